import Repl.Trees

/-! # The protocol of the community REPL -/

open Lean Elab

namespace Repl

/-- The states that requests name, by their place here. -/
structure Session where
  environments : Array Command.State := #[]
  proofStates : Array ProofState := #[]

abbrev SessionM := StateRefT Session IO

private def keepProofState (state : ProofState) : SessionM Nat :=
  modifyGet fun ⟨environments, states⟩ => (states.size, ⟨environments, states.push state⟩)

private def keepEnvironment (state : Command.State) : SessionM Nat :=
  modifyGet fun ⟨environments, states⟩ => (environments.size, ⟨environments.push state, states⟩)

private def unlessEmpty (key : String) (values : Array Json) : List (String × Json) :=
  if values.isEmpty then [] else [(key, .arr values)]

private def messageJson (message : Message) : IO Json := do
  let severity := match message.severity with
    | .information => "info" | .warning => "warning" | .error => "error"
  return .mkObj [("severity", severity), ("pos", positionJson message.pos),
    ("endPos", message.endPos.elim .null positionJson), ("data", trimmed (← message.data.toString))]

/-- Keeps the site's state. One that came from tactic mode has no place in any source. -/
private def siteFields (site : Site) (goalKey : String) : SessionM (List (String × Json)) := do
  let start := site.stx.getPos?.getD 0
  let places := [("pos", start), ("endPos", site.stx.getTailPos?.getD start)].filterMap
    fun (key, offset) =>
      let place := site.fileMap.toPosition offset
      if place.line == 0 then none else some (key, positionJson place)
  let goals ← site.state.goalTexts
  let goals := if goals.isEmpty then "no goals" else "\n".intercalate goals
  return (goalKey, toJson goals) :: ("proofState", toJson (← keepProofState site.state)) :: places

private def sorryJson (site : Site) : SessionM Json :=
  .mkObj <$> siteFields site "goal"

private def tacticJson (site : Site) (used : Array Name) : SessionM Json := do
  let text ← site.state.inspect (tacticText site.stx)
  return .mkObj <| ("tactic", text) :: ("usedConstants", toJson used) :: (← siteFields site "goals")

def Run.reply (run : Run) (rootGoals allTactics := false) (infotree : Option String := none) :
    SessionM Json := do
  let mut sites ← run.steps.flatMapM (·.sorries)
  if rootGoals then sites := sites ++ (← run.steps.flatMapM (·.rootGoals))
  let sorries ← sites.mapM sorryJson
  let tactics ← if allTactics then run.steps.flatMapM (·.tactics) else pure #[]
  let tactics ← tactics.mapM fun (site, used) => tacticJson site used
  let trees ← infotree.elim (pure #[]) fun detail =>
    (run.steps.flatMap (·.trees.toArray)).flatMapM (treeJson detail none ·)
  return .mkObj <| ("env", toJson (← keepEnvironment run.state))
    :: unlessEmpty "messages" (← run.messages.mapM (messageJson ·))
    ++ unlessEmpty "sorries" sorries ++ unlessEmpty "tactics" tactics ++ unlessEmpty "infotree" trees

/-- A run that ended at its header, which could not be imported. -/
def Run.ofImportError (source : Source) (error : IO.Error) : IO Run := do
  let message := { fileName := source.input.fileName, pos := ⟨1, 0⟩, data := toString error }
  return ⟨Command.mkState (← mkEmptyEnvironment), #[], source.messages.toArray.push message⟩

structure CommandRequest where
  cmd : String
  env : Option Nat
  rootGoals : Option Bool
  allTactics : Option Bool
  infotree : Option String
  /-- As `set_option` commands. -/
  setOptions : Option String
  deriving FromJson

structure TacticRequest where
  tactic : String
  proofState : Nat
  deriving FromJson

private def refuse (text : String) : Json := .mkObj [("message", text)]

private def runCommand (request : CommandRequest) : SessionM Json := do
  let source ← if request.env.isSome then pure (.withoutHeader request.cmd) else Source.parse request.cmd
  let mut state ← match request.env with
    | some number =>
      let some state := (← get).environments[number]? | return refuse "Unknown environment."
      pure state
    | none =>
      match ← source.header.load.toBaseIO with
      | .ok env => pure (Command.mkState env)
      | .error error => return ← (← Run.ofImportError source error).reply
  if let some commands := request.setOptions then
    let run ← (Source.withoutHeader commands).run state
    if let some error ← firstError? run.messages then return refuse s!"In setOptions, {error}"
    state := run.state
  (← source.run state).reply (request.rootGoals == some true) (request.allTactics == some true)
    request.infotree

private def runTactic (request : TacticRequest) : SessionM Json := do
  let some old := (← get).proofStates[request.proofState]?
    | return refuse "Unknown proof state."
  try
    let state ← old.step request.tactic
    let sorries ← (← sorrySites (← state.treesSince old) state.roots).mapM sorryJson
    let messages := state.core.messages.toArray.filter (!isSilent ·)
    return .mkObj <| [("proofState", toJson (← keepProofState state)),
        ("goals", toJson (← state.goalTexts)), ("proofStatus", toJson (← state.status))]
      ++ unlessEmpty "messages" (← messages.mapM (messageJson ·)) ++ unlessEmpty "sorries" sorries
      ++ unlessEmpty "traces" ((← state.traces).toArray.map toJson)
  catch error => return refuse s!"Lean error:\n{error}"

def answer (request : Json) : SessionM Json :=
  match fromJson? request, fromJson? request with
  | .ok tactic, _ => runTactic tactic
  | _, .ok command => runCommand command
  | _, .error error => pure <| refuse s!"Could not parse as a valid JSON command:\n{error}"

end Repl
