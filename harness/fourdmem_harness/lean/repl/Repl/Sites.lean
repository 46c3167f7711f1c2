import Repl.ProofState

/-! # Finding the places in a proof from which tactic mode can go on -/

open Lean Elab

namespace Repl

private def isSorryTactic : Info → Bool
  | .ofTacticInfo info => info.stx.isOfKind ``Parser.Tactic.tacticSorry
  | _ => false

/-- The tactic `sorry`s, then the term `sorry`s. -/
def sorrySites (trees : List InfoTree) (roots : Option (List MVarId) := none) :
    IO (Array Site) := do
  let mut tactics := #[]
  let mut terms := #[]
  for (context, info) in infoNodes trees isSorryTactic do
    let site := Site.mk info.stx context.fileMap
    match info with
    | .ofTacticInfo tactic =>
      if let (true, goal :: _) := (isSorryTactic info, tactic.goalsBefore) then
        tactics := tactics.push <| site (← ProofState.beforeTactic context tactic [goal] roots)
    | .ofTermInfo term =>
      if let (true, some type) := (term.stx.isOfKind ``Parser.Term.sorry, term.expectedType?) then
        terms := terms.push <| site (← ProofState.ofTerm context term.lctx type roots)
    | _ => pure ()
  return tactics ++ terms

/-- A proof must not find the declaration that it is the proof of. -/
def Step.hideOwnDeclarations (step : Step) (site : Site) : Site :=
  if mayHoldOwnDeclaration site.state.core.env site.state.metaContext.lctx then
    { site with state.core.env := step.before }
  else site

def Step.sorries (step : Step) : IO (Array Site) :=
  return (← sorrySites step.trees).map step.hideOwnDeclarations

/-- The tactic blocks that stand in no other. -/
private def blocks (step : Step) : Array (ContextInfo × TacticInfo) :=
  (infoNodes step.trees (· matches .ofTacticInfo _)).filterMap fun
    | (context, .ofTacticInfo info) => some (context, info)
    | _ => none

def Step.rootGoals (step : Step) : IO (Array Site) :=
  (blocks step).mapM fun (context, info) => do
    let state ← ProofState.beforeTactic context info info.goalsBefore none
    let start := info.stx.getPos?.getD 0
    return step.hideOwnDeclarations ⟨.atom (.synthetic start start) "", context.fileMap, state⟩

def isOriginal (stx : Syntax) : Bool := stx.getHeadInfo matches .original ..

/-- Whether this tactic does more than arrange others. -/
def isSubstantive (stx : Syntax) : Bool :=
  let arranging := [nullKind, `Lean.cdot, `Lean.cdotTk, `cdot, `cdotTk, ``Parser.Term.byTactic,
    ``Parser.Tactic.paren, ``Parser.Tactic.tacticSeq, ``Parser.Tactic.tacticSeq1Indented,
    ``Parser.Tactic.«tactic_<;>_»]
  stx matches .node .. && !arranging.contains stx.getKind

def tacticText (stx : Syntax) : MetaM String :=
  try return (← PrettyPrinter.ppTactic ⟨stx⟩).pretty
  catch _ => return "<failed to pretty print>"

def positionJson (place : Position) : Json :=
  .mkObj [("line", toJson place.line), ("column", toJson place.column)]

/-- The constants in what has been put for these goals, and for the goals within that. -/
private partial def constantsFor (mctx : MetavarContext) (found : NameSet) (goal : MVarId) :
    NameSet :=
  (mctx.getExprAssignmentCore? goal).elim found fun proof =>
    (proof.collectMVars {}).result.foldl (constantsFor mctx)
      (proof.foldConsts found (flip NameSet.insert))

/-- Every written tactic, with the constants in the proof term that it made. -/
def Step.tactics (step : Step) : IO (Array (Site × Array Name)) := do
  let written : Info → Bool
    | .ofTacticInfo info => isOriginal info.stx && isSubstantive info.stx
    | _ => false
  let mut found := #[]
  let mut outer : Option TacticInfo := none
  for (context, info) in infoNodes step.trees do
    let (true, .ofTacticInfo tactic) := (written info, info) | continue
    let inside (outer : TacticInfo) := outer.stx.getRange?.any fun range =>
      tactic.stx.getPos?.any (range.contains ·)
    let root := (outer.filter inside).getD tactic
    outer := root
    let state ← ProofState.beforeTactic context tactic tactic.goalsBefore root.goalsBefore
    let used := tactic.goalsBefore.foldl (constantsFor tactic.mctxAfter) {}
    let site := step.hideOwnDeclarations ⟨tactic.stx, context.fileMap, state⟩
    found := found.push (site, used.toArray)
  return found

end Repl
