import Repl.Submission

/-! # Replaying declarations in the kernel, and following them down to their axioms -/

open Lean

namespace Repl

/-!
## Plain inductive types

Definitional equality is not transitive, so a type can reduce for one check of the kernel and be
stuck for the next. Each known way to prove `False` in Lean 4.33.0 (lean4 14582, 14806, 14807 and
14843) declares an inductive type whose sort, or whose use of itself, hangs on such a reduction.
A type is *plain* if unfolding definitions is enough to see both, as nearly every real one is.
-/

/-- Reduces the head by the steps that no other check can influence. -/
private def unfoldHead (env : Environment) (expr : Expr) : (fuel : Nat := 1000) → Expr
  | 0 => expr
  | fuel + 1 =>
    let apply (head : Expr) := unfoldHead env (head.beta expr.getAppArgs) fuel
    match expr.getAppFn with
    | .mdata _ head => apply head
    | .letE _ _ value body _ => apply (body.instantiate1 value)
    | head@(.lam ..) => if expr.isApp then apply head else expr
    | .const name levels =>
      match constantOf env name with
      | some (.defnInfo info) => apply (info.value.instantiateLevelParams info.levelParams levels)
      | _ => expr
    | _ => expr

private partial def hasPlainSort (env : Environment) (type : Expr) : Bool :=
  match unfoldHead env type with
  | .forallE _ _ body _ => hasPlainSort env body
  | .sort level => level == .zero || level.isNeverZero
  | _ => false

/-- The rest of a constructor's type, after these parameters. -/
private def afterParameters (type : Expr) (parameters : Array Expr) : Option Expr :=
  parameters.foldlM (init := type) fun type parameter =>
    match type.consumeMData with
    | .forallE _ _ body _ => some (body.instantiate1 parameter)
    | _ => none

private structure Block where
  env : Environment
  names : List Name

private def Block.occursIn (block : Block) (expr : Expr) : Bool :=
  (expr.find? fun | .const name _ => block.names.contains name | _ => false).isSome

/-- The state is the other types, such as `List Tree`, whose constructors have been looked at. -/
private abbrev PlainM := StateT (List Expr) Option

mutual
private partial def Block.field (block : Block) (type : Expr) : PlainM Unit := do
  unless block.occursIn type do return
  let type := unfoldHead block.env type
  unless block.occursIn type do return
  if type.isBinding then
    guard (!block.occursIn type.bindingDomain!)
    return ← block.field type.bindingBody!
  let .const name levels := type.getAppFn | failure
  let arguments := type.getAppArgs
  if block.names.contains name then return ← guard (!arguments.any block.occursIn)
  let some (.inductInfo outer) := constantOf block.env name | failure
  let parameters := arguments.extract 0 outer.numParams
  guard (!(arguments.extract outer.numParams arguments.size).any block.occursIn)
  guard (!parameters.any (·.hasLooseBVars))
  let nested := mkAppN type.getAppFn parameters
  if (← get).contains nested then return
  modify (nested :: ·)
  parameters.forM block.field
  for member in outer.all do
    let some (.inductInfo member) := constantOf block.env member | failure
    for constructor in member.ctors.filterMap (constantOf block.env) do
      let type := constructor.type.instantiateLevelParams constructor.levelParams levels
      block.fields (← afterParameters type parameters)

private partial def Block.fields (block : Block) (type : Expr) : PlainM Unit := do
  let .forallE _ domain body _ := type.consumeMData | block.field type
  block.field domain
  block.fields body
end

private def isPlain (env : Environment) : Declaration → Bool
  | .inductDecl levels count types _ =>
    let parameters := (Array.range count).map fun index => Expr.fvar ⟨.num `parameter index⟩
    let names := types.map (·.name)
    let uniform := names.map fun name => mkAppN (.const name (levels.map .param)) parameters
    let block : Block := { env, names }
    let isPlainConstructor (constructor : Constructor) : Option Unit := do
      guard (!constructor.type.getUsedConstants.any (·.getRoot == `_nested))
      let type ← afterParameters constructor.type parameters
      let blanked := type.replace fun part => if uniform.contains part then mkConst ``Unit else none
      guard (!block.occursIn blanked)
      (block.fields type).run' []
    types.all fun type =>
      hasPlainSort env type.type && type.ctors.all (isPlainConstructor · |>.isSome)
  | _ => true

/-! ## The replay -/

/-- What the kernel of this Lean must be kept from. -/
structure Kernel where
  /-- Set if it has known bugs, to a release that is free of them. -/
  fixedIn : Option String
  /-- Lean's own limits, for declarations that it has not yet checked within them. -/
  heartbeats : Nat := 0
  depth : Nat := 0

def Kernel.replay (kernel : Kernel) (env : Environment) (declarations : Array Declaration) :
    AuditM Environment :=
  declarations.foldlM (init := env) fun env (declaration : Declaration) => do
    let name := label (declaration.getNames.headD .anonymous)
    let add (env : Environment) (declaration : Declaration) : AuditM Environment := do
      match addToKernel env declaration kernel.heartbeats kernel.depth with
      | .ok env => pure env
      | .error error =>
        reject "kernel" s!"the kernel refuses {name}: {← error.toString}"
    let (some release, .inductDecl levels _ types _) := (kernel.fixedIn, declaration)
      | add env declaration
    unless isPlain env declaration do
      throw { verdict := "error", cause := "unsound_kernel", reason :=
        s!"the kernel of Lean {versionString} has soundness bugs that a type such as {name} \
          can reach: use Lean {release} or later" }
    let env ← add env declaration
    -- Before 4.32.2 the kernel checked only a rewritten copy of a nested constructor.
    for constructor in types.flatMap (·.ctors) do
      discard <| add env (.axiomDecl ⟨⟨`_constructor, levels, constructor.type⟩, false⟩)
    return env

/-! ## Axioms -/

def standardAxioms := [``propext, ``Classical.choice, ``Quot.sound]

/-- Finds constants of one kind among all that others rest on, through the imports too: the
summaries that Lean stores with those have been seen to leave axioms out. -/
structure Search where
  wanted : ConstantInfo → Bool
  /-- Imported constants that lead to none. A process has one set of imports for life. -/
  clear : IO.Ref NameHashSet
  deriving Nonempty

/-- Each find, after the first root that leads to it. -/
def Search.run (search : Search) (env : Environment) (roots : Array Name) :
    IO (Array (Name × ConstantInfo)) := do
  let mut seen : NameHashSet := {}
  let mut found := #[]
  let clear ← search.clear.get
  for root in roots do
    let mut pending := #[root]
    while let some name := pending.back? do
      pending := pending.pop
      if clear.contains name || seen.contains name then continue
      seen := seen.insert name
      let some info := constantOf env name | continue
      if search.wanted info then found := found.push (root, info)
      pending := pending ++ dependencies info
  if found.isEmpty then
    search.clear.modify fun clear => seen.fold (init := clear) fun clear name =>
      if isImported env name then clear.insert name else clear
  return found

initialize otherAxioms : Search ← return {
  wanted := fun info => info matches .axiomInfo _ && !standardAxioms.contains info.name
  clear := ← IO.mkRef {} }

end Repl
