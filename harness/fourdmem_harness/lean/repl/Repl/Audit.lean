import Repl.Harmless
import Repl.Target

/-! # The audit: replay in the kernel, the axioms, and the target -/

open Lean Meta

namespace Repl

structure Audit where
  kernel : Kernel
  target : Target
  allowAxioms : Array String
  nativeDecide : Bool
  /-- Whether a process that ran only harmless code has computed each `native_decide` again. -/
  confirmed : Bool

private def Audit.checkAxioms (audit : Audit) (env : Environment) (roots : Array Name) :
    AuditM Unit := do
  for (root, info) in ← otherAxioms.run env roots do
    let (user, name) := (label root, info.name)
    let named := audit.allowAxioms.contains name.toString
    if named && audit.target.hasAxiom env info then continue
    if name == ``sorryAx then reject "sorry" s!"{user} uses sorry"
    if (nativeTest? name info.type).isSome && (named || audit.nativeDecide) then
      if audit.confirmed || isImported env name then continue
      reject "axiom" s!"{label name} cannot be confirmed, as the code runs programs that do more \
        than compute, or swaps compiled code"
    reject "axiom" <|
      if named then s!"the axiom {name} is allowed only if the preamble or the problem declares it"
      else if name == root then s!"{user} is an axiom"
      else s!"{user} rests on the axiom {name}"

/-- A replayed constant, with an environment that holds it. -/
private abbrev Result := Environment × ConstantInfo

/-- Whether the kernel takes the constant, at some choice of its universes, for a proof. -/
private def proves (statement : DefinitionVal) : Result → IO Bool := fun (env, info) => do
  let { levelParams, value := type, .. } := statement
  -- Unlike the kernel, this gives up on a long computation at once.
  let unify : MetaM Expr := do
    let proof ← mkConstWithFreshMVarLevels info.name
    guard (← withTransparency .all (isDefEq (← inferType proof) type))
    return (← instantiateMVars proof).replaceLevel fun | .mvar _ => some .zero | _ => none
  let isSame := info.type == type && info.levelParams.isEmpty
  let some value ← if isSame then pure (some (mkConst info.name)) else attempt env unify
    | return false
  let declaration := .thmDecl { name := statementName.num 0, levelParams, type, value }
  return (addToKernel env declaration heartbeats).toBool

private def Audit.entry (audit : Audit) (env : Environment) (type : Expr) (isGiven : Name → Bool) :
    IO (List (String × Json)) := do
  let text ← (audit.target.printed.lookup type |>.filter fun _ => !type.hasSorry).getDM
    (describe env type)
  let own := type.getUsedConstants.filter fun name => !isImported env name && !isGiven name
  return [("statement", toJson text), ("uses", toJson (own.map label))]

/-- Replays the declarations that `env` lacks, and names what they add besides the claims in `first`
and what the given text declares. -/
private def Audit.extend (audit : Audit) (env : Environment) (declarations : Array Declaration)
    (first : Array Name) : AuditM (Environment × Array Name) := do
  let offered := declarations.flatMap (·.getNames.toArray)
  if let some name := first.find? (fun name => !offered.contains name || isImported env name) then
    reject "kernel" s!"{label name} was not checked by the kernel"
  let declarations := declarations.filter (!·.getNames.all (constantOf env · |>.isSome))
  let env ← audit.kernel.replay env declarations
  let names := declarations.flatMap (·.getNames.toArray)
  return (env, names.filter fun name =>
    !first.contains name && (constantOf audit.target.env name).isNone)

/-- Whether anything was proved, and the verdict's fields that say what. Throws a rejection. -/
def Audit.run (audit : Audit) (submission : Submission) (isGiven : Name → Bool) :
    AuditM (Bool × List (String × Json)) := do
  let { target, kernel, .. } := audit
  let base := target.base submission.declarations
  let (env, others) ← audit.extend base submission.declarations submission.theorems
  target.requireKept base env
  let holes := if target.isProblem then target.holes else #[]
  audit.checkAxioms env (holes ++ submission.theorems ++ others)
  let results (env : Environment) (names : Array Name) : Array Result :=
    (names.filterMap (constantOf env)).map (env, ·)
  let mut claims := results env submission.theorems
  if let some (_, info) := claims.find? (!·.2 matches .thmInfo _) then
    reject "missing_theorem" s!"{label info.name} was declared, but not as a theorem"
  let mut examples := #[]
  for { name, declarations } in submission.examples do
    let (own, added) ← audit.extend env declarations #[name]
    audit.checkAxioms own (#[name] ++ added)
    examples := examples ++ results own #[name]
  target.requireExamples examples
  claims := claims ++ examples
  let mut fields := []
  if let some statement := target.statement? then
    let candidates := claims.reverse ++ results env (others.filter (!·.isInternalDetail))
    let (same, unlike) := candidates.partition (·.2.type == statement.value)
    let some proof ← (same ++ unlike).findM? fun (own, info) => do
        let own ← kernel.replay own (← target.statementFor own)
        unless ← proves statement (own, info) do return false
        audit.checkAxioms own #[statementName]
        return true
      | reject "statement_not_proved" "no theorem proves the statement"
    unless claims.any (·.2.name == proof.2.name) do claims := claims.push proof
    fields := [("stated", .mkObj (← audit.entry target.env statement.value isGiven))]
  let answers ← target.answers env
  if target.isProblem || !answers.isEmpty then fields := ("answers", .mkObj answers) :: fields
  let theorems ← claims.mapM fun (env, info) =>
    return Json.mkObj (("name", toJson (label info.name)) :: (← audit.entry env info.type isGiven))
  return (target.isProblem || !claims.isEmpty, ("theorems", .arr theorems) :: fields)

end Repl
