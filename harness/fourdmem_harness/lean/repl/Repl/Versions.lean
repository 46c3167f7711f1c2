import Lean

/-!
# What differs between releases of Lean

The other files use only what Lean 4.9 and the newest share, or else what is defined here.
-/

open Lean Elab

namespace Repl

/-! ## Choosing -/

/-- The first of these terms that this Lean can elaborate. They run from the newest form to the
oldest, and a Lean that should have the newest is never let off with a weaker one. -/
syntax (name := firstOf) "first_of% " term:max (" or_else% " term:max)* : term

/-- The oldest release that has the newest form of everything. -/
def currentMinor := 33

@[term_elab firstOf]
def elabFirstOf : Term.TermElab := fun stx type? => do
  Term.tryPostponeIfNoneOrMVar type?
  let older := if version.minor < currentMinor then stx[2].getArgs.map (·[1]) else #[]
  let forms := #[stx[1]] ++ older
  for form in forms.pop do
    let before ← Term.saveState
    try
      let term ← Term.withoutErrToSorry <| Term.withSynthesize <|
        Term.elabTermEnsuringType form type?
      -- An error in a part that was put off is logged, and not thrown.
      unless (← Core.getMessageLog).hasErrors do return term
    catch _ => pure ()
    before.restore (restoreInfo := true)
  Term.elabTermEnsuringType forms[forms.size - 1]! type?

/-- Declares what an older library lacks. Elsewhere the definition is checked, and set aside. -/
elab "if_missing% " definition:command : command => do
  let some id := definition.raw.find? (·.isOfKind ``Parser.Command.declId) | throwUnsupportedSyntax
  let aside := mkIdent `Repl.Unused
  Command.elabCommand <| ← if (← getEnv).contains id[0].getId
    then `(namespace $aside $definition:command end $aside) else pure definition

end Repl

/-! ## The library -/

if_missing% def Array.flatMapM {m : Type → Type} [Monad m] {α β : Type} (f : α → m (Array β))
    (items : Array α) : m (Array β) :=
  items.foldlM (fun all item => return all ++ (← f item)) #[]

if_missing% def Array.flatMap {α β : Type} (f : α → Array β) (items : Array α) : Array β :=
  items.foldl (fun all item => all ++ f item) #[]

if_missing% def Array.count {α : Type} [BEq α] (wanted : α) (items : Array α) : Nat :=
  (items.filter (· == wanted)).size

if_missing% def Array.take {α : Type} (items : Array α) (count : Nat) : Array α :=
  items.extract 0 count

if_missing% def List.flatMap {α β : Type} (f : α → List β) (items : List α) : List β :=
  items.foldr (fun item all => f item ++ all) []

if_missing% def List.modifyHead {α : Type} (f : α → α) : List α → List α
  | [] => []
  | head :: rest => f head :: rest

if_missing% def Lean.Name.isInternalDetail (name : Name) : Bool := name.isInternal

if_missing% def Lean.MessageLog.toArray (log : MessageLog) : Array Message := log.toList.toArray

if_missing% def Lean.privateToUserName (name : Name) : Name := (privateToUserName? name).getD name

if_missing% def Lean.Declaration.getNames : Declaration → List Name
  | .axiomDecl d => [d.name]
  | .defnDecl d => [d.name]
  | .thmDecl d => [d.name]
  | .opaqueDecl d => [d.name]
  | .quotDecl => [``Quot, ``Quot.mk, ``Quot.lift, ``Quot.ind]
  | .mutualDefnDecl all => all.map (·.name)
  | .inductDecl _ _ types _ =>
    types.flatMap fun type => [type.name, .str type.name "rec"] ++ type.ctors.map (·.name)

namespace Repl

def trimmed (text : String) : String := first_of% text.trimAscii.copy or_else% text.trim

abbrev PairSet : Type := first_of% (Std.HashSet (Expr × Expr)) or_else% (Lean.HashSet (Expr × Expr))

def numberOf (numbers : ExprStructMap Nat) (key : ExprStructEq) : Option Nat :=
  first_of% (numbers.get? key) or_else% (numbers.find? key)

def exitAtOnce : IO Unit := first_of% (IO.Process.forceExit 0) or_else% (IO.Process.exit 0)

/-! ## The kernel -/

/-- A constant as the kernel has it. Since 4.17 that is not always what the elaborator sees. -/
def constantOf (env : Environment) (name : Name) : Option ConstantInfo :=
  first_of% (env.toKernelEnv.find? name) or_else% (env.find? name)

/-- The one call of the kernel. A limit of 0 is none. That on depth is new in 4.33. -/
def addToKernel (env : Environment) (declaration : Declaration) (heartbeats depth : Nat := 0) :
    Except MessageData Environment :=
  first_of% (Except.mapError (Kernel.Exception.toMessageData · {})
    (env.addDeclCore heartbeats.toUSize depth.toUSize declaration none))
  or_else% ((env.addDeclCore heartbeats.toUSize declaration none).mapError (·.toMessageData {}))
  or_else% ((env.addDecl (maxHeartbeats.set {} (heartbeats / 1000)) declaration).mapError
    (·.toMessageData {}))
  or_else% ((env.addDecl declaration).mapError (·.toMessageData {}))

/-! ## Imports, and `module` files where there are any -/

def implicitImports : Array Import :=
  first_of% #[{ module := `Init }, { module := `Init, isMeta := true }]
  or_else% #[{ module := `Init }]

/-- The imports, whether this is a `module`, where the commands begin, and any errors. -/
def readHeader (input : Parser.InputContext) :
    IO (Array Import × Bool × Parser.ModuleParserState × MessageLog) := do
  let (stx, rest) ← Parser.parseHeader input
  let imports : Array Import := first_of% (HeaderSyntax.imports stx) or_else% (headerToImports stx)
  return (imports, (first_of% (HeaderSyntax.isModule stx) or_else% false : Bool), rest)

/-- Before 4.19 an import always loaded notation and attributes. -/
def importWhole (imports : Array Import) (isModule : Bool) : IO Environment :=
  first_of% (importModules imports {} (leakEnv := true) (loadExts := true)
    (level := if isModule then .exported else .private))
  or_else% (importModules imports {} (leakEnv := true) (loadExts := true))
  or_else% (importModules imports {} (leakEnv := true))

def isModuleFile (env : Environment) : Bool := first_of% env.header.isModule or_else% false

def inPackage (env : Environment) (package : String) : Environment :=
  first_of% (env.setModulePackage package) or_else% env

unsafe def evaluateConstant (env : Environment) (name : Name) : Except String Nat :=
  first_of% (env.evalConst Nat {} name (checkMeta := false)) or_else% (env.evalConst Nat {} name)

unsafe def evaluateTest (test : Expr) : MetaM Bool :=
  first_of% (Meta.evalExpr Bool (mkConst ``Bool) test (checkMeta := false))
  or_else% (Meta.evalExpr Bool (mkConst ``Bool) test)

/-! ## Elaboration -/

/-- Options as a lakefile has them. One that no import declares is left out. -/
def readOptions (written : Array (String × String)) : IO Options := do
  let declared ← getOptionDecls
  let known := written.filter (declared.contains ·.1.toName)
  let options : Options ← (first_of%
    (Language.Lean.reparseOptions <| known.foldl (init := ({} : Options)) fun all (name, value) =>
      all.insert name.toName (.ofString value))
    or_else% (known.foldlM (init := ({} : Options)) fun all (name, value) =>
      setOptionFromString all s!"{name}={value}") : IO Options)
  -- As the `lean` command does.
  return if version.minor < 19 || options.contains `Elab.async then options
    else options.setBool `Elab.async true

def commandContext (fileName : String) (fileMap : FileMap) : Command.Context :=
  first_of% { fileName, fileMap, snap? := none, cancelTk? := none }
  or_else% { fileName, fileMap, snap? := none, cancelTk? := none, tacticCache? := none }

def elabTopLevel (stx : Syntax) (earlier : Array Syntax) : Command.CommandElabM Unit :=
  first_of% (Command.withLoggingExceptions (Command.elabCommandTopLevel stx earlier))
  or_else% (Command.withLoggingExceptions (Command.elabCommandTopLevel stx))
  or_else% (Command.elabCommandTopLevel stx)

/-- Waits for the tasks that a command left running, where commands can leave any. -/
def backgroundMessages (state : Command.State) : Array Message :=
  first_of% (state.snapshotTasks.flatMap fun task =>
    task.get.getAll.flatMap fun snapshot => snapshot.diagnostics.msgLog.toArray)
  or_else% #[]

def withoutBackground (state : Command.State) : Command.State :=
  first_of% { state with snapshotTasks := #[] } or_else% state

def finishedTrees (info : InfoState) : List InfoTree :=
  first_of% info.substituteLazy.get.trees.toList or_else% info.trees.toList

def isSilent (message : Message) : Bool := first_of% message.isSilent or_else% false

/-- Whether the declaration that these goals belong to may already be in `env`. -/
def mayHoldOwnDeclaration (env : Environment) (lctx : LocalContext) : Bool :=
  first_of% (lctx.auxDeclToFullName.toList.any (env.contains ·.2)) or_else% true

end Repl
