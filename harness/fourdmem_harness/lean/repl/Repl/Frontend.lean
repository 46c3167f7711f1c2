import Repl.Imports

/-! # Elaborating source text, one command at a time -/

open Lean Elab

namespace Repl

/-- Where parsing stands. -/
structure Cursor where
  input : Parser.InputContext
  parser : Parser.ModuleParserState

/-- A command that has been parsed. -/
structure Parsed where
  stx : Syntax
  /-- Where it begins. -/
  cursor : Cursor
  errors : MessageLog
  /-- It comes from a preamble or a problem, and not from the code among which it runs. -/
  isGiven : Bool := false

/-- One command, and what elaborating it left behind. -/
structure Step where
  command : Parsed
  start : Command.State
  after : Command.State
  trees : List InfoTree
  messages : Array Message

def Step.stx (step : Step) : Syntax := step.command.stx

def Step.before (step : Step) : Environment := step.start.env

structure Run where
  state : Command.State
  steps : Array Step
  messages : Array Message

def Cursor.read (cursor : Cursor) (state : Command.State) : Parsed × Cursor :=
  let { opts, currNamespace, openDecls, .. } := state.scopes.head!
  let context := { env := state.env, options := opts, currNamespace, openDecls }
  let (stx, parser, errors) := Parser.parseCommand cursor.input context cursor.parser {}
  ({ stx, cursor, errors }, { cursor with parser })

/-- The commands, as far as they can be read without running any. -/
def Source.commands (source : Source) (state : Command.State) : Array Parsed := Id.run do
  let mut cursor : Cursor := ⟨source.input, source.start⟩
  let mut commands := #[]
  repeat
    let (command, next) := cursor.read state
    if command.stx.isOfKind ``Parser.Command.eoi then break
    commands := commands.push command
    cursor := next
  return commands

/-- The state after one command, with only that command's messages. What it prints is one. -/
private def elaborate (stx : Syntax) (earlier : Array Syntax) (cursor : Cursor)
    (state : Command.State) : IO Command.State := do
  let { fileName, fileMap, .. } := cursor.input
  let cmdPos := cursor.parser.pos
  let ref ← IO.mkRef { withoutBackground state with messages := {}, traceState := {} }
  let context := { commandContext fileName fileMap with cmdPos }
  let (output, _) ← IO.FS.withIsolatedStreams <| EIO.toBaseIO <| elabTopLevel stx earlier context ref
  let state ← ref.get
  if output.isEmpty then return state
  let pos := fileMap.toPosition cmdPos
  let messages := state.messages.add { fileName, pos, data := output, severity := .information }
  return { state with messages }

/-- Waits for what the command left running in the background. -/
private def Step.of (command : Parsed) (start after : Command.State) : Step :=
  let all := command.errors.toArray ++ after.messages.toArray ++ backgroundMessages after
  let messages := if !command.isGiven then all.filter (!isSilent ·)
    else (all.filter (·.severity == .error)).map fun error =>
      { error with data := m!"(in the given text) {error.data}" }
  { command, start, messages, trees := finishedTrees after.infoState
    after := { withoutBackground after with messages := {}, infoState := {} } }

/-- Elaborate another command in this one's place. -/
def Step.again (step : Step) (stx : Syntax) : IO Step :=
  Step.of { step.command with stx } step.start <$> elaborate stx #[] step.command.cursor step.start

/-- A run in the making, whose proofs may still be at work in the background. -/
structure Progress where
  state : Command.State
  /-- Leaves the kernel's check to a replay, instead of paying for it twice. -/
  skipKernel : Bool := false
  commands : Array Syntax := #[]
  started : Array (Parsed × Command.State × Command.State) := #[]

def Progress.add (progress : Progress) (command : Parsed) : IO Progress := do
  let scopes := if !progress.skipKernel then progress.state.scopes
    else progress.state.scopes.map fun scope =>
      { scope with opts := scope.opts.setBool `debug.skipKernelTC true }
  let before := { progress.state with scopes, infoState := { enabled := true } }
  let state ← elaborate command.stx progress.commands command.cursor before
  return { progress with
           state, commands := progress.commands.push command.stx
           started := progress.started.push (command, before, state) }

def Progress.finish (progress : Progress) (header : MessageLog := {}) : IO Run :=
  -- In `IO`, so that the waiting is over before the caller asks whether the guard has tripped.
  IO.lazyPure fun _ =>
    let steps := progress.started.map fun (command, before, after) => Step.of command before after
    { state := { withoutBackground progress.state with messages := {}, infoState := {} }
      steps, messages := header.toArray ++ steps.flatMap (·.messages) }

/-- Elaborate to the end, or until `stop` says so. -/
def Source.run (source : Source) (start : Command.State) (stop : IO Bool := pure false) :
    IO Run := do
  let mut cursor : Cursor := ⟨source.input, source.start⟩
  let mut progress : Progress := { state := start }
  repeat
    let (command, next) := cursor.read progress.state
    progress ← progress.add command
    cursor := next
    if Parser.isTerminalCommand command.stx || (← stop) then break
  progress.finish source.messages

def firstError? (messages : Array Message) : IO (Option String) :=
  (messages.find? (·.severity == .error)).mapM fun message =>
    return s!"line {message.pos.line}: {← message.data.toString}"

/-- Every node, parents first, without the descendants of those that are `opaque`. -/
partial def infoNodes (trees : List InfoTree) (opaque? : Info → Bool := fun _ => false) :
    Array (ContextInfo × Info) :=
  trees.foldl (visit none) #[]
where
  visit (context : Option ContextInfo) (found : Array (ContextInfo × Info)) : InfoTree → _
    | .context inner tree => visit (inner.mergeIntoOuter? context) found tree
    | .node info children =>
      let found := context.elim found (found.push ⟨·, info⟩)
      if opaque? info then found else children.foldl (visit context) found
    | .hole _ => found

end Repl
