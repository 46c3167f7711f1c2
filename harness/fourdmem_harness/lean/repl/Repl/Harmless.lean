import Repl.Guard
import Repl.Kernel
import Repl.Statement

/-!
# Code that can only compute

A notation, a macro, a tactic's configuration and the test behind `native_decide` are programs, but
well-typed pure ones: they return a value and leave the process as it was. Such code is *harmless*.
-/

open Lean Meta

namespace Repl

/-- Whether the compiled code of this file may differ from what the kernel has checked. -/
private def escapesKernel (env : Environment) (info : ConstantInfo) : Bool :=
  -- `@[csimp]` may be local to a section, so its lemmas are known by their shape.
  let swapsCode := info.type.eq?.any fun (_, left, right) =>
    left.isConst && right.isConst && !right.isConstOf ``Bool.true
  -- Only Lean itself makes the `partial` twin through which a recursive definition runs.
  let forged := (Compiler.isUnsafeRecName? info.name).isSome && !info.isPartial
  info.isUnsafe || forged || swapsCode || isExtern env info.name || hasInitAttr env info.name
    || (Compiler.getImplementedBy? env info.name).isSome
    || (getExportNameFor? env info.name).isSome

/-- What lets a program act, or be ill-typed. A `module` sees imported theorems as axioms. -/
initialize effects : Search ← return {
  wanted := fun info => [``sorryAx, ``IO.RealWorld, ``EIO, ``BaseIO, ``IO].contains info.name
  clear := ← IO.mkRef {} }

/-- The constants of the file that running this one may involve. -/
private partial def involved (env : Environment) (name : Name) :
    StateM (NameMap ConstantInfo) Unit := do
  if isImported env name || (← get).contains name then return
  let some info := constantOf env name | return
  modify (·.insert name info)
  ((dependencies info).push (Compiler.mkUnsafeRecName name)).forM (involved env)

/-- The kernel checks the code here, since an option can switch its usual check off. -/
private def isHarmless (kernel : Kernel) (imported env : Environment)
    (constants : Array ConstantInfo) : IO Bool := do
  let names := constants.map (·.name)
  if (localConstants env).any (escapesKernel env) || constants.any (· matches .axiomInfo _) then
    return false
  unless (← effects.run env names).isEmpty do return false
  let twins := constants.filterMap fun
    | .defnInfo twin => if twin.safety == .partial then some twin else none
    | _ => none
  let declarations := declarationsOf env names (isImported env)
    ++ twins.map (fun twin => .axiomDecl ⟨twin.toConstantVal, false⟩)
    ++ twins.map fun twin => .defnDecl { twin with name := twin.name.num 0, safety := .safe }
  return (← (kernel.replay imported declarations).run).toBool

/-- For the guard: whether the interpreter may run a function of the checked file. -/
def permitHarmless (kernel : Kernel) (imported : Environment) : IO Guard.Permit := do
  let passed ← IO.mkRef ({} : NameMap ConstantInfo)
  return fun env name => do
    if isImported env name then return false
    -- What the compiler has split off a function is reached only through that function.
    let some info := constantOf env name | return !(← passed.get).isEmpty
    if ((← passed.get).find? name).any (unsafe ptrEq · info) then return true
    let constants := ((involved env name).run {}).2.toList.toArray.map (·.2)
    unless ← isHarmless kernel imported env constants do return false
    passed.modify fun passed => constants.foldl (fun all info => all.insert info.name info) passed
    return true

/-- The test, if this is the kind of axiom that `native_decide` adds: `test = true`. -/
def nativeTest? (name : Name) (type : Expr) : Option Expr := do
  guard (name.components.contains `_native)
  let (_, test, result) ← type.eq?
  guard (result.isConstOf ``Bool.true)
  return test

/-- Runs each such test again, as nothing else tells these axioms from ones that were typed in. -/
def confirmNative (env : Environment) (declarations : Array Declaration) : AuditM Unit := do
  for declaration in declarations do
    let .axiomDecl { name, type, .. } := declaration | continue
    let some test := nativeTest? name type | continue
    let evaluate : MetaM Bool := unsafe evaluateTest test
    unless (← attempt env evaluate (limit := 0)) == some true do
      reject "axiom" s!"{label name} is an axiom, and computing does not bear it out"

end Repl
