import Repl.Frontend

/-! # Tactic mode: goals frozen together with everything needed to go on from them -/

open Lean Elab Meta

namespace Repl

structure ProofState where
  coreContext : Core.Context
  core : Core.State
  metaContext : Meta.Context
  metaState : Meta.State
  term : Term.State := {}
  goals : List MVarId
  /-- The goals whose proof decides whether the whole is complete. -/
  roots : List MVarId

/-- A goal that the source left open, or passed through. -/
structure Site where
  stx : Syntax
  fileMap : FileMap
  state : ProofState

namespace ProofState

def inspect (state : ProofState) (action : MetaM α) : IO α :=
  (·.1) <$> action.toIO state.coreContext state.core state.metaContext state.metaState

def goalTexts (state : ProofState) : IO (List String) :=
  state.inspect <| state.goals.mapM fun goal => return toString (← Meta.ppGoal goal)

private def freeze (context : ContextInfo) (lctx : LocalContext) (roots : Option (List MVarId))
    (goals : MetaM (List MVarId)) : IO ProofState :=
  -- Fresh names must not meet those that elaboration went on to use.
  { context with ngen := context.ngen.mkChild.1 }.runMetaM lctx do
    withLocalInstances (lctx.decls.toList.filterMap id) do
      let goals ← goals
      return {
        goals, roots := roots.getD goals
        coreContext := ← readThe Core.Context, core := ← getThe Core.State
        metaContext := ← readThe Meta.Context, metaState := ← getThe Meta.State }

def beforeTactic (context : ContextInfo) (info : TacticInfo) (goals : List MVarId)
    (roots : Option (List MVarId)) : IO ProofState :=
  let lctx := (goals.head?.bind info.mctxBefore.findDecl?).elim {} (·.lctx)
  freeze { context with mctx := info.mctxBefore } lctx roots (pure goals)

def ofTerm (context : ContextInfo) (lctx : LocalContext) (type : Expr)
    (roots : Option (List MVarId)) : IO ProofState :=
  freeze context lctx roots do return [(← mkFreshExprMVar type).mvarId!]

/-- Run a tactic. The new state holds only that tactic's messages, traces and info trees. -/
def step (state : ProofState) (tactic : String) : IO ProofState := do
  let stx ← IO.ofExcept <| Parser.runParserCategory state.core.env `tactic tactic
  let action : TermElabM Tactic.State := do
    let (_, after) ← (Tactic.evalTactic stx { elaborator := .anonymous }).run ⟨state.goals⟩
    Term.synthesizeSyntheticMVarsNoPostponing
    return after
  let core := { state.core with messages := {}, traceState := {}, infoState := {} }
  let ((after, term), core, metaState) ←
    (action.run {} state.term).toIO state.coreContext core state.metaContext state.metaState
  return { state with core, metaState, term, goals := after.goals }

def traces (state : ProofState) : IO (List String) :=
  state.core.traceState.traces.toList.mapM fun trace =>
    return trimmed (← trace.msg.toString)

/-- The info trees of the step that led from `old` to `state`. -/
def treesSince (state old : ProofState) : IO (List InfoTree) := do
  let context ← old.inspect CommandContextInfo.save
  let info := state.core.infoState
  return info.trees.toList.map fun tree =>
    .context (.commandCtx context) (tree.substitute info.assignment)

private def judge (root : MVarId) : MetaM String := root.withContext do
  let some proof ← getExprMVarAssignment? root | return "Error: Goal not assigned"
  let proof ← instantiateMVars proof
  let type ← instantiateMVars (← inferType proof)
  let wanted ← instantiateMVars (← root.getType)
  unless ← isDefEq type wanted do
    return s!"Error: proof has type {type} but root goal has type {wanted}"
  -- The declaration being proved is a hidden local. Left free, it makes the kernel refuse.
  let locals := (← getLCtx).foldl (init := #[]) fun locals decl =>
    if decl.isImplementationDetail then locals else locals.push decl.toExpr
  let value ← instantiateMVars (← mkLambdaFVars locals proof (usedOnly := true))
  if value.hasExprMVar then return "Incomplete: contains metavariable(s)"
  let type ← instantiateMVars (← inferType value)
  let levelParams := (collectLevelParams (collectLevelParams {} type) value).params.toList
  try
    addDecl <| .defnDecl
      { name := .anonymous, levelParams, type, value, hints := .opaque, safety := .safe }
  catch error =>
    return s!"Error: kernel type check failed: {← error.toMessageData.toString}"
  return if value.hasSorry then "Incomplete: contains sorry" else "Completed"

def status (state : ProofState) : IO String :=
  match state.goals, state.roots with
  | [], [root] => state.inspect (judge root)
  | [], _ => pure "Not verified: more than one initial goal"
  | _, _ => pure "Incomplete: open goals remain"

end ProofState
end Repl
