import Repl.Frontend
import Repl.Submission

/-! # What the source claims, and whether each claim became a declaration -/

open Lean Elab

namespace Repl

/-- A theorem's name as written, or `none` for an example. -/
abbrev Claim := Option Name

def Claim.isMetBy (written declared : Name) : Bool :=
  let plain (name : Name) :=
    (privateToUserName name.eraseMacroScopes).replacePrefix `_root_ .anonymous
  (plain written).isSuffixOf (plain declared)

/-- The claims in a command, however it wraps them. A quotation only mentions its theorems. -/
partial def claimsIn (stx : Syntax) : Array Claim :=
  if stx.isQuot then #[]
  else if stx.isOfKind ``Parser.Command.example then #[none]
  else if stx.isOfKind ``Parser.Command.theorem || stx.getKind matches .str _ "lemma" then
    (stx.find? (·.isOfKind ``Parser.Command.declId)).toArray.map (·[0].getId)
  else if stx.isOfKind choiceKind then claimsIn stx[0]
  else stx.getArgs.flatMap claimsIn

/-- The claims that can be read without running anything. Once new syntax has derailed the
parser, only a command at the margin is taken for one. -/
def Source.claims (source : Source) (state : Command.State) : Array Claim := Id.run do
  let mut derailed := false
  let mut claims := #[]
  for { stx, errors, .. } in source.commands state do
    let atMargin := stx.getPos?.any fun start => (source.input.fileMap.toPosition start).column == 0
    if atMargin || !derailed then claims := claims ++ claimsIn stx
    derailed := derailed || errors.hasErrors
  return claims

/-- Each claim needs a theorem or an example of its own. -/
def requireMet (claims : Array Claim) (theorems : Array Name) (examples : Nat) :
    AuditM Unit := do
  if claims.count none > examples then
    reject "missing_theorem" "an example was written but never declared"
  let mut left := theorems
  for written in claims.filterMap id do
    let some met := left.find? (Claim.isMetBy written)
      | reject "missing_theorem" s!"theorem {written.eraseMacroScopes} was written but never declared"
    left := left.erase met

/-- The claims as they stand once macros have been expanded. -/
private partial def expandedClaims : InfoTree → Array Claim
  | .context _ tree => expandedClaims tree
  | .node (.ofCommandInfo info) children =>
    let inner := children.toArray.flatMap expandedClaims
    if inner.isEmpty then claimsIn info.stx else inner
  | .node (.ofMacroExpansionInfo _) children => children.toArray.flatMap expandedClaims
  | _ => #[]

private partial def claimNodes (stx : Syntax) : Array Syntax :=
  if stx.isQuot then #[]
  else if [``Parser.Command.theorem, ``Parser.Command.example].contains stx.getKind then #[stx]
  else stx.getArgs.flatMap claimNodes

/-- Whether the code's own macro or elaborator took a claim and did not hand it to Lean unchanged,
or stands for syntax that only reads as one. -/
private def Step.redefinesClaim (step : Step) (known : Name → Bool) : Bool :=
  let commands := (infoNodes step.trees (· matches .ofTacticInfo _)).filterMap fun
    | (_, .ofCommandInfo info) => some info
    | _ => none
  let (own, usual) := commands.partition fun info =>
    step.before.contains info.elaborator && !known info.elaborator
  let declaring := [``Parser.Command.declaration, ``Parser.Command.mutual]
  let handedOn := (usual.filter (declaring.contains ·.stx.getKind)).flatMap (claimNodes ·.stx)
  own.any fun info =>
    (claimNodes info.stx).any (fun claim => !handedOn.any claim.structEq)
      || info.stx.getArgs.any fun part => part.isToken "theorem" || part.isToken "example"

/-- The constants that a command declared by name, each with an environment that holds it. -/
def Step.declared (step : Step) : Array (Name × Environment) :=
  (infoNodes step.trees (· matches .ofTacticInfo _)).filterMap fun
    | (context, .ofTermInfo { isBinder := true, expr := .const name _, .. }) =>
      if step.before.contains name then none else some (name, context.env)
    | _ => none

/-- An unsafe constant is never replayed, so it may neither pose as a proof nor hide a `sorry`. -/
private def checkOutsideLogic (env : Environment) (info : ConstantInfo) :
    AuditM Unit := do
  let name := label info.name
  if (dependencies info).contains ``sorryAx then reject "sorry" s!"{name} uses sorry"
  if info.name matches .str _ "_unsafe_rec" then return
  let context := { fileName := "", fileMap := default }
  if (← (Meta.isProp info.type).toIO context { env }).1 then
    reject "kernel" s!"{name} is an unsafe proof, which the kernel does not check"

/-- What the run adds to its imports, or why it is no proof whatever the kernel says. `inspect` is
shown each group of declarations with its environment. -/
def Run.submission (run : Run) (isGiven isExempt : Name → Bool) (unfilled : Option String)
    (inspect : Environment → Array Declaration → AuditM Unit) : AuditM Submission := do
  if let some error ← firstError? run.messages then reject "lean_error" error
  unless run.steps.back?.any (·.stx.isOfKind ``Parser.Command.eoi) do
    reject "missing_theorem" "#exit leaves the rest of the file unchecked"
  if let some hole := unfilled then reject "unfilled_hole" s!"{hole} is not filled in"
  let env := run.state.env
  let mut submission : Submission := {}
  for step in run.steps.filter (!·.command.isGiven) do
    if step.redefinesClaim isGiven then
      reject "missing_theorem" "the code changes what `theorem` or `example` means"
    let written := claimsIn step.stx
    let generated := step.trees.toArray.flatMap expandedClaims
    if written.isEmpty && generated.isEmpty then continue
    let (examples, named) := step.declared.partition (isExample ·.1)
    let names := (written ++ generated).filterMap id
    let theorems := (named.map (·.1)).toList.eraseDups.toArray.filter fun declared =>
      names.any (Claim.isMetBy · declared)
    for claims in [written, generated] do requireMet claims theorems examples.size
    let examples ← examples.mapM fun (name, own) => do
      let declarations := declarationsOf own #[name] step.before.contains
      inspect own declarations
      return Example.mk name declarations
    submission := { submission with
      theorems := submission.theorems ++ theorems, examples := submission.examples ++ examples }
  let added := localConstants env
  for info in added do
    unless inLogic info || isExempt info.name do checkOutsideLogic env info
  let declarations := declarationsOf env (added.map (·.name)) (isImported env)
  inspect env declarations
  return { submission with declarations }

end Repl
