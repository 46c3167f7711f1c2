import Repl.Claims
import Repl.Guard

/-!
# Holding a throwaway process to what was stated before its code could run

Graders often put a model's text after a theorem's header of their own. That text may take over the
throwaway process and hand in some other theorem of the same name. So a reader notes, up to the
command that tripped the guard, what each claim states and how its terms are defined.
-/

open Lean Elab

namespace Repl

/-- The command with `sorry` for each of its proofs. -/
private def withoutProofs (command : Syntax) : Syntax :=
  let hole := mkNode ``Parser.Command.declValSimple #[mkAtom ":=",
    mkNode ``Parser.Term.sorry #[mkAtom "sorry"],
    mkNode ``Parser.Termination.suffix #[mkNullNode, mkNullNode], mkNullNode]
  let isSignature (stx : Syntax) :=
    stx.isOfKind ``Parser.Command.declSig || stx.isOfKind ``Parser.Command.optDeclSig
  Id.run <| command.replaceM fun stx => do
    -- Mathlib's `lemma` keeps its parts in a group.
    unless [``Parser.Command.theorem, ``Parser.Command.example, groupKind].contains stx.getKind do
      return none
    return (stx.getArgs.findIdx? isSignature).map fun at_ =>
      stx.setArgs ((stx.getArgs.take (at_ + 1)).push hole)

private def claimOf (name : Name) (type : Expr) : Declaration :=
  .axiomDecl ⟨⟨name, [], type⟩, false⟩

/-- A claim without its proof. Any other declaration stays whole. -/
private def outline : Declaration → Declaration
  | .thmDecl { name, type, .. } | .axiomDecl { name, type, .. } => claimOf name type
  | whole@(.defnDecl { name, type, .. }) => if isExample name then claimOf name type else whole
  | whole => whole

private def Step.stated (step : Step) : IO (Array Declaration) := do
  if step.command.isGiven || (claimsIn step.stx).isEmpty then return #[]
  Guard.tripped.set false
  let again ← step.again (withoutProofs step.stx)
  if ← Guard.tripped.get then return #[]
  -- An example takes in the section variables that its proof uses.
  let hasVariables := !step.start.scopes.head!.varDecls.isEmpty
    || (step.stx.find? (·.isOfKind ``Parser.Command.variable)).isSome
  return again.declared.flatMap fun (name, env) => Id.run do
    let some info := constantOf env name | return #[]
    let type := info.type
    let terms := declarationsOf env type.getUsedConstants (isImported env)
    let ownTerms := terms.any (·.getNames.any (!step.before.contains ·))
    let isClaim := info matches .thmInfo _ || isExample name && !hasVariables && !ownTerms
    if !isClaim || type.hasSorry then return #[]
    return (terms.map outline).push (claimOf name type)

def Run.stated (run : Run) : IO Submission :=
  return { declarations := ← run.steps.flatMapM (·.stated) }

/-- Both must have crossed the wire, which drops what the kernel ignores. -/
def requireAsStated (stated submission : Submission) : AuditM Unit := do
  let examples := submission.examples.flatMap fun { name, declarations } =>
    declarations.filter fun declaration => isExample name && declaration.getNames == [name]
  let (statedExamples, others) := stated.declarations.partition (·.getNames.any isExample)
  for (expected, found) in [(others, submission.declarations), (statedExamples, examples)] do
    let found := found.map outline
    if let some changed := expected.find? (!found.contains ·) then
      reject "statement_changed"
        s!"{label (changed.getNames.headD .anonymous)} is not declared as it was written"

end Repl
