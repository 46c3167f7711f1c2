import Repl.Claims
import Repl.Guard

/-!
# The given text, and code that completes it

The *given* text is a preamble or a problem, after any lemmas. Code may repeat any part of it or
none: its commands run among those of the given text that it leaves out. Nothing here is trusted.
Whether the outcome still means what the given text did is for `Target.lean` to say.
-/

open Lean Elab

namespace Repl

private def isSorry (stx : Syntax) : Bool :=
  [``Parser.Term.sorry, ``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit].contains
    stx.getKind

private partial def sorriesIn (stx : Syntax) : Array Syntax :=
  if isSorry stx then #[stx]
  else if stx.isOfKind choiceKind then sorriesIn stx[0]
  else stx.getArgs.flatMap sorriesIn

private def partOf (kind : Name) (stx : Syntax) : Option Syntax :=
  if (stx.find? (·.isQuot)).isSome && !stx.isOfKind ``Parser.Command.declaration then none
  else stx.find? (·.isOfKind kind)

private def writtenName? (stx : Syntax) : Option Name :=
  (partOf ``Parser.Command.declId stx).map (·[0].getId)

private def qualify (space name : Name) : Name :=
  if name.getRoot == `_root_ then name.replacePrefix `_root_ .anonymous else space ++ name

private def Step.namespace (step : Step) : Name := step.start.scopes.head!.currNamespace

def Step.addsConstants (step : Step) : Bool :=
  (localConstants step.after.env).size != (localConstants step.before).size

/-- A command of the given text. -/
structure Part extends Step where
  isHole : Bool
  /-- Whether it adds constants, so that running it twice is not the same as running it once. -/
  declares : Bool
  isLemma : Bool

structure Given where
  source : Source
  isProblem : Bool
  start : Command.State
  parts : Array Part := #[]

def Given.stateAt (given : Given) (index : Nat) : Command.State :=
  if index == 0 then given.start else (given.parts[index - 1]?.map (·.after)).getD given.start

def Given.state (given : Given) : Command.State := given.stateAt given.parts.size

private def Given.lastHole? (given : Given) : Option Nat :=
  (List.range given.parts.size).reverse.find? (given.parts[·]?.any (·.isHole))

/-- A lemma's `open`s, variables and options end with it. -/
private def Given.leaveLemma (given : Given) (state : Command.State) : Command.State :=
  { state with scopes := given.start.scopes }

/-- Adds a text's commands, but for declarations that an earlier lemma has made word for word. -/
private def Given.add (given : Given) (source : Source) (isLemma endsLemma : Bool) :
    AuditM Given := do
  let role :=
    if isLemma then "a lemma" else if given.isProblem then "the problem" else "the preamble"
  let mut cursor : Cursor := ⟨source.input, source.start⟩
  let mut progress : Progress := { state := given.state }
  repeat
    let (command, next) := cursor.read progress.state
    cursor := next
    let space := progress.state.scopes.head!.currNamespace
    unless given.parts.any fun part =>
        part.declares && part.namespace == space && part.stx.structEq command.stx do
      progress ← progress.add command
    if Parser.isTerminalCommand command.stx || (← Guard.tripped.get) then break
  let steps := (← progress.finish).steps
  if ← Guard.tripped.get then throw .runsCode
  let mut parts := given.parts
  if let some error ← firstError? source.messages.toArray then badInput s!"{role}, {error}"
  for step in steps do
    let isHole := !isLemma && !(sorriesIn step.stx).isEmpty
    -- A test of a program cannot pass while that program is a hole.
    let isTest := given.isProblem && !isHole && parts.any (·.isHole)
      && !step.command.errors.hasErrors && (writtenName? step.stx).isNone
    if let (false, some error) := (isTest, ← firstError? step.messages) then
      badInput s!"{role}, {error}"
    let part : Part := { step with isHole, isLemma, declares := step.addsConstants }
    if !Parser.isTerminalCommand step.stx then parts := parts.push part
    else if endsLemma then parts := parts.push { part with after := given.leaveLemma step.after }
  return { given with parts }

/-- Each lemma is a list of texts that go on from one another. -/
def Given.read (start : Command.State) (lemmas : Array (Array String)) (text : String)
    (isProblem : Bool) : AuditM Given := do
  let mut given : Given := { source := ← Source.parse text, isProblem, start }
  for texts in lemmas do
    for index in [:texts.size] do
      given ← given.add (← Source.parse texts[index]!) true (index + 1 == texts.size)
  if text.isEmpty then return given else given.add given.source false false

/-- Whether a command without a name stands for this one. -/
private def Part.isLike (part : Part) (stx : Syntax) : Bool :=
  let signature (stx : Syntax) :=
    partOf ``Parser.Command.instance stx >>= partOf ``Parser.Command.declSig
  let isExample (stx : Syntax) := (partOf ``Parser.Command.example stx).isSome
  part.stx.structEq stx || part.isHole && isExample part.stx && isExample stx
    || (signature part.stx).any fun own => (signature stx).any own.structEq

/-- For each command that stands for a part, where it begins and the number of the part. -/
private def Given.align (given : Given) (commands : Array Syntax) : List (Nat × Nat) := Id.run do
  let inner := (given.stateAt (given.lastHole?.filter (fun _ => given.isProblem)
    |>.getD given.parts.size)).scopes.head!.currNamespace
  let mut pairs : List (Nat × Nat) := []
  let mut spaces : List Name := []
  let mut next := 0
  -- In code that starts with a declaration of its own, an `open` or an `end` is its own as well.
  let mut following := true
  for stx in commands do
    let space := spaces.headD .anonymous
    let name := (writtenName? stx).map (qualify space)
    let fits (index : Nat) (part : Part) :=
      match name, (writtenName? part.stx).map (qualify part.namespace) with
      | some name, some full =>
        full == name || full == (if part.isHole then part.namespace else inner) ++ name
      | none, none =>
        (part.declares || part.isHole || following && index ≥ next && !part.isLemma)
          && part.isLike stx
      | _, _ => false
    let found := (List.range given.parts.size).find? fun index =>
      given.parts[index]?.any (fits index) && !pairs.any (·.2 == index)
    if let (some index, some start) := (found, stx.getPos?) then
      pairs := (start.byteIdx, index) :: pairs
      next := index + 1
      following := true
    else if name.isSome || !(claimsIn stx).isEmpty then following := !pairs.isEmpty
    if stx.isOfKind ``Parser.Command.namespace then spaces := (space ++ stx[1].getId) :: spaces
    else if stx.isOfKind ``Parser.Command.section then spaces := space :: spaces
    else if stx.isOfKind ``Parser.Command.end then spaces := spaces.drop 1
  return pairs

/-- The problem with a bare term or tactic script in the place of its only `sorry`. -/
private def Given.filledWith? (given : Given) (text : String) (env : Environment) :
    Option String := do
  let #[hole] := (given.parts.filter (·.isHole)).flatMap (sorriesIn ·.stx) | none
  let text := if text.startsWith ":=" then (Source.withoutHeader text).slice 2 else text
  let parses (term : String) := (Parser.runParserCategory env `term term).toBool
  let (asTerm, asTactics) := (s!"(\n{text}\n)", s!"(by\n{text}\n)")
  let term := if parses asTerm && !parses asTactics then asTerm else asTactics
  let filler := if hole.isOfKind ``Parser.Term.sorry then term else s!"exact {term}"
  let (start, stop) := (← hole.getPos?, ← hole.getTailPos?)
  return given.source.slice 0 start.byteIdx ++ filler ++ given.source.slice stop.byteIdx

structure Completion where
  run : Run
  /-- The first hole of a problem for which the code has no command. -/
  unfilled : Option String

private structure Merge where
  progress : Progress
  /-- The parts that have been dealt with. -/
  done : Array Bool
  /-- The first part that has not. -/
  next : Nat := 0
  /-- Nothing has run yet but a beginning of the given text, whose states are known. -/
  known : Bool := true
  unfilled : Option String := none

private def Merge.pass (merge : Merge) (index : Nat) : Merge :=
  { merge with done := merge.done.set! index true }

/-- Runs the parts before `stop` that are still due, up to the first that the code will bring. -/
private def Given.catchUp (given : Given) (merge : Merge) (stop : Nat) (comes : Nat → Bool) :
    IO Merge := do
  let mut merge := merge
  for index in [merge.next:stop] do
    let some part := given.parts[index]? | break
    unless merge.done[index]! do
      if comes index then break
      let missing := given.isProblem && part.isHole
      if missing && merge.unfilled.isNone then
        let name := (writtenName? part.stx).elim "the example" (·.toString)
        merge := { merge with unfilled := some name }
      let known := merge.known && !missing && !part.messages.any (·.severity == .error)
      let progress ←
        if known then pure { merge.progress with state := part.after }
        else if Parser.isTerminalCommand part.stx then
          pure { merge.progress with state := given.leaveLemma merge.progress.state }
        else merge.progress.add { part.command with isGiven := true }
      merge := { merge with progress, known }.pass index
    merge := { merge with next := index + 1 }
  return merge

/-- Elaborates the code to its end, or until `stop` says so. -/
def Given.complete (given : Given) (source : Source) (skipKernel : Bool) (stop : IO Bool) :
    IO Completion := do
  if given.parts.isEmpty then return ⟨← source.run given.start stop, none⟩
  let lastHole := given.lastHole?.filter fun _ => given.isProblem
  let reading := given.stateAt (lastHole.getD given.parts.size)
  let mut source := source
  let mut commands := (source.commands reading).map (·.stx)
  if given.isProblem && commands.all fun stx => (writtenName? stx).isNone && (claimsIn stx).isEmpty
      && !stx.isOfKind ``Parser.Command.declaration then
    let hasHeader := source.header.imports.any (·.module != `Init)
    let body := source.slice (if hasHeader then source.start.pos.byteIdx else 0)
    if let some filled := given.filledWith? body reading.env then
      source ← Source.parse filled
      commands := (source.commands reading).map (·.stx)
  let pairs := given.align commands
  -- What follows the last hole, such as an `end`, waits for the rest of the code.
  let early := lastHole.elim given.parts.size fun last => pairs.foldl (max · ·.2) last + 1
  let mut merge : Merge :=
    { progress := { state := given.start, skipKernel }, done := given.parts.map fun _ => false }
  let mut cursor : Cursor := ⟨source.input, source.start⟩
  repeat
    merge ← given.catchUp merge early fun index => pairs.any (·.2 == index)
    let (command, next) := cursor.read merge.progress.state
    cursor := next
    if Parser.isTerminalCommand command.stx then
      merge ← given.catchUp merge given.parts.size fun _ => false
    let index := command.stx.getPos?.bind (pairs.lookup ·.byteIdx)
    let repeated := (index.filter (· == merge.next)).bind (given.parts[·]?) |>.filter fun part =>
      merge.known && !(given.isProblem && part.isHole) && !command.errors.hasErrors
        && part.stx.structEq command.stx && !(claimsIn part.stx).contains none
        && !part.messages.any (·.severity == .error)
    merge ← match repeated with
      | some part => pure { merge with progress.state := part.after }
      | none => pure { merge with progress := ← merge.progress.add command, known := false }
    merge := index.elim merge merge.pass
    if Parser.isTerminalCommand command.stx || (← stop) then break
  return ⟨← merge.progress.finish source.messages, merge.unfilled⟩

end Repl
