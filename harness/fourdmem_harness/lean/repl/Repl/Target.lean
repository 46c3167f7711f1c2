import Repl.Kernel
import Repl.Statement

/-!
# What must be proved, and whether a solution has kept to it

The *target* is what the given text, the statement and the gold answers declare when no submitted
code is near. A solution is compared with it declaration by declaration, as the kernel sees them.
-/

open Lean Meta

namespace Repl

/-- The constant whose value is the statement that the caller asked for. -/
def statementName : Name := `_statement

/-- The constant whose value is the gold answer for a hole. -/
def goldName (hole : Name) : Name := .str hole "_gold"

/-- Whether it comes from the statement or a gold answer, which no solution declares. -/
private def isAsked (name : Name) : Bool :=
  name.components.any fun part => part == statementName || part == `_gold

structure Target where
  isProblem : Bool
  imported : Environment
  env : Environment
  /-- The constants that the given text declares by name. -/
  named : Array Name
  /-- Those of them that hold a `sorry`. -/
  holes : Array Name
  /-- A problem's open examples, each with an environment that holds it. -/
  examples : Array (Environment × ConstantInfo)
  /-- The declarations that rest on no hole, which most solutions repeat exactly. -/
  fixed : NameMap Declaration
  fixedEnv : Environment
  /-- The statement's and the holes' types as text, since printing can take as long as a proof. -/
  printed : List (Expr × String)

private partial def holdsSorry (env : Environment) (named : Array Name) (name : Name) :
    StateM NameSet Bool := do
  if name == ``sorryAx then return true
  if isImported env name || (← get).contains name then return false
  modify (·.insert name)
  let used := (constantOf env name).elim #[] dependencies
  (used.filter (!named.contains ·)).anyM (holdsSorry env named)

def Target.statement? (target : Target) : Option DefinitionVal :=
  match constantOf target.env statementName with
  | some (.defnInfo statement) => some statement
  | _ => none

/-- `exported.theorems` has the named constants. They are replayed like any other code. -/
def Target.replay (kernel : Kernel) (imported : Environment) (exported : Submission)
    (isProblem : Bool) (statement : Option String) : AuditM Target := do
  let mut open_ : NameSet := NameSet.insert {} ``sorryAx
  let mut fixed : NameMap Declaration := {}
  let mut fixedEnv := imported
  let mut rest := #[]
  for declaration in exported.declarations do
    let names := declaration.getNames
    let isOpen := names.any isAsked || (Id.run <| declaration.foldExprM (a := false)
      fun found expr => pure (found || expr.getUsedConstants.any open_.contains))
    if isOpen then
      open_ := names.foldl (·.insert ·) open_
      rest := rest.push declaration
    else
      fixed := names.foldl (·.insert · declaration) fixed
      fixedEnv ← kernel.replay fixedEnv #[declaration]
  let env ← kernel.replay fixedEnv rest
  let named := exported.theorems.filter (constantOf env · |>.isSome)
  let holes := named.filter fun name => open_.contains name && (holdsSorry env named name).run' {}
  let examples ← exported.examples.filterMapM fun { name, declarations } => do
    let env ← kernel.replay env declarations
    return (constantOf env name).map (env, ·)
  if isProblem && holes.isEmpty && examples.isEmpty then
    badInput "the problem has no `sorry`, so there is nothing to fill in"
  let target : Target := { isProblem, imported, env, named, holes, examples, fixed, fixedEnv
                           printed := [] }
  let theorems := (holes.filterMap (constantOf env)).filter (isProblem && · matches .thmInfo _)
  let printed ← theorems.toList.mapM fun info => return (info.type, ← describe env info.type)
  let stated ← target.statement?.toList.mapM fun { value, .. } =>
    return (value, ← describe env value statement)
  return { target with printed := stated ++ printed }

/-- The environment to replay these declarations on: with the fixed ones, unless one differs. -/
def Target.base (target : Target) (declarations : Array Declaration) : Environment :=
  let agrees (declaration : Declaration) :=
    declaration.getNames.all fun name => (target.fixed.find? name).all (· == declaration)
  if declarations.all agrees then target.fixedEnv else target.imported

/-! ## Comparison -/

private structure Sides where
  given : Environment
  solution : Environment
  named : Array Name

/-- The state is the pairs that were found alike, or are being compared. -/
private abbrev CompareM := ReaderT Sides (StateM PairSet)

private partial def isOpen : Expr → Bool
  | .lam _ _ body _ | .mdata _ body => isOpen body
  | expr => expr.getAppFn.isConstOf ``sorryAx

/-- A part of a constant, with universes named by their position. -/
private def withNumberedLevels (info : ConstantInfo) (part : Expr) : Expr :=
  part.instantiateLevelParams info.levelParams <|
    (List.range info.levelParams.length).map (.param <| .num `u ·)

mutual
/-- Alike but for names of binders and auxiliary definitions, proofs, and what fills a `sorry`.
Nothing is unfolded or computed, or any true equation between numbers would be like any other. -/
private partial def alike (given found : Expr) : CompareM Bool := do
  let (given, found) := (given.consumeMData, found.consumeMData)
  if isOpen given || (← get).contains (given, found) then return true
  modify (·.insert (given, found))
  if let .const name _ := given.getAppFn then
    if constantOf (← read).given name matches some (.thmInfo _) then return true
  match given, found with
  | .app f a, .app g b => alike f g <&&> alike a b
  | .lam _ s a _, .lam _ t b _ | .forallE _ s a _, .forallE _ t b _ => alike s t <&&> alike a b
  | .letE _ s v a _, .letE _ t w b _ => alike s t <&&> alike v w <&&> alike a b
  | .proj s i a, .proj t j b => pure (s == t && i == j) <&&> alike a b
  | .sort u, .sort v => return u.isEquiv v
  | .const a us, .const b vs => pure (us.isEqv vs Level.isEquiv) <&&> alikeNames a b
  | _, _ => return given == found

private partial def alikeNames (given found : Name) : CompareM Bool := do
  let sides ← read
  -- A named constant has a comparison of its own.
  if isImported sides.given given || sides.named.contains given then return given == found
  let (some a, some b) := (constantOf sides.given given, constantOf sides.solution found)
    | return false
  pure (given == found || a matches .defnInfo _) <&&> alikeTypes a b <&&> alikeBodies a b

private partial def alikeTypes (given found : ConstantInfo) : CompareM Bool :=
  pure (given.levelParams.length == found.levelParams.length)
    <&&> alike (withNumberedLevels given given.type) (withNumberedLevels found found.type)

private partial def alikeBodies (given found : ConstantInfo) : CompareM Bool := do
  let values (a b : Expr) := alike (withNumberedLevels given a) (withNumberedLevels found b)
  let members (names : List Name) : CompareM Bool := names.allM fun name => do
    let sides ← read
    let (some a, some b) := (constantOf sides.given name, constantOf sides.solution name)
      | return false
    alikeTypes a b
  match given, found with
  | .thmInfo _, _ | .axiomInfo _, .axiomInfo _ => return true
  | .defnInfo a, .defnInfo b => values a.value b.value
  | .opaqueInfo a, .opaqueInfo b => values a.value b.value
  | .defnInfo { value, .. }, _ | .opaqueInfo { value, .. }, _ => return isOpen value
  | .inductInfo a, .inductInfo b =>
    pure (a.ctors == b.ctors && a.all == b.all && a.numParams == b.numParams) <&&> members a.ctors
      <&&> a.all.allM fun name => alike (.const name []) (.const name [])
  | .ctorInfo a, .ctorInfo b => alike (.const a.induct []) (.const b.induct [])
  | .recInfo a, .recInfo b => pure (a.all == b.all)
  | _, _ => return false
end

private def Target.compare (target : Target) (solution : Environment) (test : CompareM Bool)
    (given := target.env) : Bool :=
  (test.run { given, solution, named := target.named }).run' {}

private def valueOf : ConstantInfo → Option Expr
  | .defnInfo { value, .. } | .opaqueInfo { value, .. } => some value
  | _ => none

private def differs (cause reason expected found : String) : AuditM α :=
  throw { cause, reason := s!"{reason}: expected `{expected}`, found `{found}`"
          details := [("expected", expected), ("found", found)] }

/-- Each named definition means what it did, and each hole keeps its type and has its gold. -/
def Target.requireKept (target : Target) (base env : Environment) : AuditM Unit := do
  for given in target.named.filterMap (constantOf target.env) do
    let name := label given.name
    let isHole := target.holes.contains given.name
    if (constantOf base given.name).isSome then continue
    if given matches .thmInfo _ && !(isHole && target.isProblem) then continue
    let some found := constantOf env given.name
      | if isHole then reject "unfilled_hole" s!"{name} is not filled in"
        else reject "definition_changed" s!"{name} is missing"
    unless target.compare env (alikeTypes given found) do
      let (cause, reason) := if isHole then ("statement_changed", s!"the statement of {name}")
        else ("definition_changed", s!"the type of {name}")
      differs cause s!"{reason} was changed" (← describe target.env given.type)
        (← describe env found.type)
    unless target.compare env (alikeBodies given found) do
      let reason := s!"the definition of {name} was changed"
      let (some a, some b) := (valueOf given, valueOf found) | reject "definition_changed" reason
      differs "definition_changed" reason (← showTerm target.env a) (← showTerm env b)
    if let some gold@(.defnInfo { value, .. }) := constantOf target.env (goldName given.name) then
      unless target.compare env (alikeBodies gold found) do
        differs "wrong_answer" s!"{name} is not the gold answer" (← showTerm target.env value)
          (← showTerm env ((valueOf found).getD (.const found.name [])))

/-- Each open example of a problem is among those that were proved. -/
def Target.requireExamples (target : Target) (proved : Array (Environment × ConstantInfo)) :
    AuditM Unit := do
  for (given, wanted) in target.examples do
    unless proved.any fun (env, found) => target.compare env (alikeTypes wanted found) given do
      let some (env, found) := proved.back? | reject "unfilled_hole" "the example is not filled in"
      differs "statement_changed" "the statement of the example was changed"
        (← describe given wanted.type) (← describe env found.type)

/-- The statement's declarations, for a solution in which its words mean what they did. -/
def Target.statementFor (target : Target) (env : Environment) : AuditM (Array Declaration) := do
  let all := declarationsOf target.env #[statementName] (isImported target.env)
  let (shared, own) := all.partition (·.getNames.any (constantOf env · |>.isSome))
  for name in shared.flatMap (·.getNames.toArray) do
    unless target.compare env (alikeNames name name) do
      reject "definition_changed" s!"the definition of {label name} was changed"
  return own

/-- Whether this is an axiom of the imports or the given text, and not of the code. -/
def Target.hasAxiom (target : Target) (env : Environment) (found : ConstantInfo) : Bool :=
  isImported env found.name || (constantOf target.env found.name).any fun given =>
    given matches .axiomInfo _ && target.compare env (alikeTypes given found)

/-- What stands in each hole that is no proof, with the solution's own definitions that it uses,
behind whose names it could otherwise hide. -/
def Target.answers (target : Target) (env : Environment) : IO (List (String × Json)) :=
  target.holes.toList.filterMapM fun name => do
    let some value := (constantOf env name).bind valueOf | return none
    if isOpen value then return none
    let isGiven (other : Name) := isImported env other || target.named.contains other
    let helpers ← (declarationsOf env value.getUsedConstants isGiven).reverse.filterMapM fun
      | .defnDecl { name, value, .. } => return some s!"{label name} := {← showTerm env value}"
      | _ => pure none
    let after := if helpers.isEmpty then "" else s!" where {"; ".intercalate helpers.toList}"
    return some (label name, toJson s!"{← showTerm env value}{after}")

end Repl
