import Repl.Audit
import Repl.Given
import Repl.Session
import Repl.Stated
import Repl.Wire

/-!
# The steps of a check

A process has one of three roles. A *judge* never runs submitted code, and gives every verdict. It
elaborates behind the guard, which is enough for most proofs. Code that trips the guard goes to a
*reader*, whose guard lets harmless code through, and if it trips that too, to a *throwaway* process
with no guard. Those two hand the judge declarations to audit.
-/

open Lean Elab

namespace Repl

inductive Role where
  | judge | reader | throwaway
  deriving BEq, FromJson

structure Check where
  code : String
  /-- The preamble or the problem. -/
  given : String
  isProblem : Bool
  lemmas : Array (Array String)
  statement : Option String
  answers : Array (String × String)
  /-- To try on the first `sorry`. -/
  tactics : Array String
  infotree : Option String
  allowAxioms : Array String
  nativeDecide : Bool
  /-- The project's. -/
  options : Array (String × String)
  fixedIn : Option String
  role : Option Role
  modules : Option (List Name)
  /-- From a process that has neither the code nor its further imports. -/
  target : Option String
  /-- What a reader saw before the guard tripped. -/
  stated : Option String
  /-- From a reader, or with `stated` from a throwaway process. -/
  submission : Option String
  deriving FromJson

private def Check.kernel (check : Check) : Kernel := { fixedIn := check.fixedIn }

/-- A problem is read without the lemmas, which belong to its solution. -/
private def Check.trustedLemmas (check : Check) := if check.isProblem then #[] else check.lemmas

structure Texts where
  /-- Those that the target is read from. -/
  trusted : List String
  others : List String
  code : String
  deriving FromJson

/-- The modules that the trusted texts import, and that all do; and a `module` header. -/
def Texts.headers (texts : Texts) : IO Json := do
  let headers (texts : List String) := texts.mapM fun text => return (← Source.parse text).header
  let trusted ← headers texts.trusted
  let own := (← Source.parse texts.code).header
  return .mkObj [("trusted", toJson (modulesOf trusted)),
    ("all", toJson (modulesOf (trusted ++ (← headers texts.others) ++ [own]))),
    ("module", toJson (if own.isModule then toString own.imports else ""))]

/-- A judge ignores `module`, which hides the imported proofs from an audit. -/
private def Check.import (check : Check) : AuditM Environment := do
  let source ← Source.parse check.code
  let modules := check.modules.getD []
  let mut header := Header.plain modules
  if check.role != some .judge && source.header.isModule then
    let given ← (#[check.given] ++ check.lemmas.flatten).toList.mapM (Source.parse ·)
    let imports := (Header.plain (modulesOf (given.map (·.header)))).imports
    header := { source.header with imports := imports ++ source.header.imports }
  match ← header.load.toBaseIO with
  | .ok env => return env
  | .error error =>
    let missing ← modules.findM? fun module =>
      return !(← (findOLean module >>= IO.FS.realPath).toBaseIO).toBool
    let reply ← (← Run.ofImportError source error).reply.run' {}
    throw { cause := if missing.isSome then "unknown_import" else "lean_error"
            reason := toString error, details := [("reply", reply), ("missing", toJson missing)] }

/-- Names all that the imports bring with them. -/
def Check.load (check : Check) : AuditM Json :=
  return .mkObj [("loaded", toJson (← check.import).allImportedModuleNames)]

/-- The imports, with the guard set for this process's role. -/
private def Check.enter (check : Check) : AuditM Environment := do
  let imported ← check.import
  if check.role == some .throwaway then return imported
  unless ← Guard.works imported do throw .runsCode
  if check.role == some .reader then Guard.raise imported (← permitHarmless check.kernel imported)
  return imported

private def outcomeOf (action : AuditM α) : AuditM (Except Failure α) := ExceptT.lift action.run

/-- The results for the last few keys, since samples come problem by problem. -/
private def remember (kept : IO.Ref (List (String × Except Failure α))) (key : Json)
    (make : AuditM α) : AuditM α := do
  let key := key.compress
  let result ← ((← kept.get).lookup key).getDM (outcomeOf make)
  kept.modify fun all => (key, result) :: (all.filter (·.1 != key)).take 7
  MonadExcept.ofExcept result

initialize givens : IO.Ref (List (String × Except Failure Given)) ← IO.mkRef []
initialize targets : IO.Ref (List (String × Except Failure Target)) ← IO.mkRef []

private def Check.start (check : Check) (imported : Environment) : AuditM Command.State := do
  let options ← match ← (readOptions check.options).toBaseIO with
    | .ok options => pure options
    | .error error => badInput s!"the project's leanOptions: {error}"
  -- Else the interpreter would take a function of Lean's own for one of the same name in the code.
  let env := inPackage imported "checked"
  let state := Command.mkState env {} options
  if !isModuleFile env || check.given.isEmpty && check.lemmas.isEmpty then return state
  -- Else the given definitions would get private names, which the target does not use.
  return (← (Source.withoutHeader "@[expose] public section").run state).state

private def Check.read (check : Check) (imported : Environment) (lemmas := check.lemmas) :
    AuditM Given :=
  remember givens (toJson (check.given, check.isProblem, lemmas)) do
    Given.read (← check.start imported) lemmas check.given check.isProblem

/-- Adds a definition whose value is read in the scope of `state`. -/
private def declare (state : Command.State) (name : Name) (what : String)
    (read : TermElabM (List Name × Expr × Expr)) : AuditM Command.State := do
  let add : TermElabM Unit := Term.withDeclName name do
    let (levelParams, type, value) ← read
    addDecl <| .defnDecl { name, levelParams, type, value, hints := .abbrev, safety := .safe }
  let context := commandContext "" default
  let scopes := state.scopes.modifyHead fun scope =>
    { scope with opts := scope.opts.setBool `Elab.async false }
  let result ← ((Command.liftTermElabM add context).run { state with scopes }).toBaseIO
  if ← Guard.tripped.get then throw .runsCode
  match result with
  | .ok (_, state) => return state
  | .error error => badInput s!"{what} cannot be read: {← error.toMessageData.toString}"

/-- The declarations of the given text, the statement and the gold answers. -/
private def Check.export (check : Check) (imported : Environment) : AuditM Submission := do
  let given ← check.read imported check.trustedLemmas
  let mut state := given.state
  if let some text := check.statement then
    let what := "the statement, which sees the preamble but not the code,"
    state ← declare state statementName what do
      let value ← readTerm text
      unless ← Meta.isProp value do throwError "it is not a proposition"
      return ((collectLevelParams {} value).params.toList, .sort .zero, value)
  let declared := given.parts.flatMap fun part =>
    part.declared.map fun (name, env) => (part, name, env)
  let (examples, named) := declared.partition (isExample ·.2.1)
  for (written, gold) in check.answers do
    let fits := named.filter fun (part, name, _) => part.isHole && Claim.isMetBy written.toName name
    let some (part, name, _) := fits.find? (label ·.2.1 == written) <|> fits[0]?
      | badInput s!"there is an answer for {written}, but the problem has no such hole"
    let some (.defnInfo hole) := constantOf state.env name
      | badInput s!"{written} is a proof, so it can have no gold answer"
    state ← declare { state with scopes := part.start.scopes } (goldName name)
      s!"the gold answer for {written}" do
        Term.setLevelNames hole.levelParams
        return (hole.levelParams, hole.type, ← readTerm gold hole.type)
  let env := state.env
  return {
    declarations := declarationsOf env ((localConstants env).map (·.name)) (isImported env)
    theorems := (named.map (·.2.1)).toList.eraseDups.toArray
    examples := (examples.filter (check.isProblem && ·.1.isHole)).map fun (part, name, own) =>
      ⟨name, declarationsOf own #[name] part.before.contains⟩ }

def Check.exportTarget (check : Check) : AuditM Json :=
  return .mkObj [("target", Wire.write (← check.export (← check.enter)))]

private def readWire (text : String) : AuditM Submission :=
  match Wire.read text with
  | .ok submission => pure submission
  | .error reason => reject "kernel" reason

private def Check.replayTarget (check : Check) (imported : Environment) : AuditM Target :=
  let { given, isProblem, statement, answers, .. } := check
  let key := toJson (check.target, given, isProblem, check.trustedLemmas, statement, answers)
  remember targets key do
    let exported ← match check.target with
      | some text => readWire text
      | none =>
        if check.given.isEmpty && check.lemmas.isEmpty && check.statement.isNone then pure {}
        else check.export (← check.enter)
    Target.replay check.kernel imported exported check.isProblem check.statement

private def Check.verdict (check : Check) (target : Target) (submission : Submission)
    (kernel := check.kernel) : AuditM Json := do
  let audit : Audit := {
    kernel, target, allowAxioms := check.allowAxioms
    nativeDecide := check.nativeDecide
    confirmed := check.submission.isSome && check.stated.isNone }
  let isGiven (name : Name) := check.lemmas.isEmpty && (constantOf target.env name).isSome
    && !target.holes.contains name
  let (proved, fields) ← audit.run submission isGiven
  let (verdict, cause) := if proved then ("proved", "proved") else ("checked", "nothing_claimed")
  return .mkObj <| [("verdict", toJson verdict), ("cause", toJson cause), ("reason", "")] ++ fields

/-- What each tactic makes of the first goal that the code leaves open. -/
private def tryTactics (run : Run) (tactics : Array String) : IO (Array Json) := do
  let some site := (← run.steps.flatMapM (·.sorries))[0]? | return #[]
  tactics.mapM fun tactic => do
    let outcome : IO (List (String × Json)) := do
      let state ← site.state.step s!"({tactic}\n)"
      let messages := state.core.messages.toArray
      if let some error := messages.find? (·.severity == .error) then
        throw (.userError (← error.data.toString))
      let said ← (messages.filter (·.severity == .information)).mapM (·.data.toString)
      return [("goals", toJson (← state.goalTexts)), ("status", toJson (← state.status)),
        ("messages", toJson said)]
    let fields ← try outcome catch error => pure [("error", toJson (toString error))]
    return .mkObj (("tactic", toJson tactic) :: fields)

/-- Elaborates the code, and adds Lean's reply to whatever `finish` makes of it. -/
private def Check.elaborateThen (check : Check) (finish : Submission → AuditM Json)
    (skipKernel := false) : AuditM Json := do
  let given ← check.read (← check.enter)
  let { run, unfilled } ←
    given.complete (← Source.parse check.code) skipKernel Guard.tripped.get
  let tried ← if check.tactics.isEmpty then pure #[] else tryTactics run check.tactics
  let submit : AuditM Submission := do
    if ← Guard.tripped.get then throw .runsCode
    let confirms := check.role == some .reader && (check.nativeDecide || !check.allowAxioms.isEmpty)
    let isGiven := given.state.env.contains
    let submission ← run.submission isGiven (!check.isProblem && isGiven ·) unfilled
      fun env declarations => do if confirms then confirmNative env declarations
    return submission
  let submitted ← outcomeOf submit
  if ← Guard.tripped.get then
    let stated ← if check.role == some .reader then run.stated else pure {}
    throw { Failure.runsCode with details := [("stated", Wire.write stated)] }
  let answer := match ← outcomeOf (MonadExcept.ofExcept submitted >>= finish) with
    | .ok answer => answer
    | .error failure => failure.toJson
  let answer := if check.tactics.isEmpty then answer else answer.setObjVal! "tried" (.arr tried)
  return answer.setObjVal! "reply" (← (run.reply (infotree := check.infotree)).run' {})

/-- In a reader or a throwaway process: a rejection, or a submission for the judge. -/
def Check.elaborate (check : Check) : AuditM Json :=
  check.elaborateThen fun submission => return .mkObj [("submission", Wire.write submission)]

/-- A solution to a problem is one of many, so it first gets a pass without what cannot change its
verdict: linters, and the kernel's own check. One that the replay refuses is elaborated again as
Lean would have, since a tactic may count on that check to fail. -/
private def Check.judgeCode (check : Check) (target : Target) : AuditM Json := do
  let mentions (word : String) := (check.code.splitOn word).length > 1
  if check.isProblem && check.tactics.isEmpty
      && !["kernel", "decide!", "guard_msgs", "warningAsError"].any mentions
      && !check.options.any (·.1.endsWith "warningAsError") then
    let options := (← check.read (← check.enter)).state.scopes.head!.opts
    let kernel := { check.kernel with
      heartbeats := Core.getMaxHeartbeats options, depth := maxRecDepth.get options }
    let linters ← Command.lintersRef.swap #[]
    let answer ← try check.elaborateThen (check.verdict target · kernel) (skipKernel := true)
      finally Command.lintersRef.set linters
    unless answer.getObjValD "cause" == "kernel" do return answer
  check.elaborateThen (check.verdict target)

/-- In a judge: the verdict on the submission if there is one, and else on the code. -/
def Check.judge (check : Check) : AuditM Json := do
  let imported ← check.import
  Guard.raise imported
  let target ← check.replayTarget imported
  let some text := check.submission | check.judgeCode target
  let submission ← readWire text
  if let some stated := check.stated then
    -- The throwaway process may have lied about what the source claims.
    let claims := (← Source.parse check.code).claims (Command.mkState imported)
    let own := claims.filter (!·.any fun written => target.named.any (Claim.isMetBy written))
    requireMet own submission.theorems submission.examples.size
    unless stated.isEmpty do requireAsStated (← readWire stated) submission
  check.verdict target submission

end Repl
