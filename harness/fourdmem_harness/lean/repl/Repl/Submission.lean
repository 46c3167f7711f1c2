import Repl.Versions

/-! # What code leaves for the kernel: declarations, and nothing that can run -/

open Lean

namespace Repl

/-- An `example` is kept by no environment, so it travels with the declarations that it needs. -/
structure Example where
  name : Name
  declarations : Array Declaration

structure Submission where
  /-- Each after those that it mentions. -/
  declarations : Array Declaration := #[]
  theorems : Array Name := #[]
  examples : Array Example := #[]

/-- Why a step ends early. -/
structure Failure where
  verdict : String := "rejected"
  cause : String
  reason : String
  details : List (String × Json) := []

def Failure.toJson (failure : Failure) : Json :=
  .mkObj <| [("verdict", .str failure.verdict), ("cause", .str failure.cause),
    ("reason", .str failure.reason)] ++ failure.details

/-- The guard has tripped, so the step is for a process that may run more. -/
def Failure.runsCode : Failure := { verdict := "error", cause := "runs_code", reason := "" }

abbrev AuditM := ExceptT Failure IO

def reject (cause reason : String) : AuditM α := throw { cause, reason }

def badInput (reason : String) : AuditM α :=
  throw { verdict := "error", cause := "bad_input", reason }

def isImported (env : Environment) (name : Name) : Bool := (env.getModuleIdxFor? name).isSome

def isExample (name : Name) : Bool := name.eraseMacroScopes matches .str _ "_example"

/-- A constant as its author knows it. -/
def label (name : Name) : String :=
  if isExample name then "example" else toString (privateToUserName name.eraseMacroScopes)

/-- The constants that must exist, and be sound, for this one to be. -/
def dependencies (info : ConstantInfo) : Array Name :=
  info.type.getUsedConstants ++ match info with
    | .defnInfo { value, .. } | .thmInfo { value, .. } | .opaqueInfo { value, .. } =>
      value.getUsedConstants
    | .inductInfo type => (type.all ++ type.ctors).toArray
    | .ctorInfo constructor => #[constructor.induct]
    | .recInfo recursor => recursor.all.toArray
    | _ => #[]

/-- The constants that the file itself has added. -/
def localConstants (env : Environment) : Array ConstantInfo :=
  env.constants.foldStage2 (fun all _ info => all.push info) #[]

/-- Unsafe and partial constants are outside the logic: the kernel lets nothing safe use them. -/
def inLogic (info : ConstantInfo) : Bool := !info.isUnsafe && !info.isPartial

private def inductiveBlock (env : Environment) (type : InductiveVal) :
    List ConstantInfo × Declaration :=
  let members := type.all.filterMap (constantOf env)
  let constructors : ConstantInfo → List ConstantInfo
    | .inductInfo member => member.ctors.filterMap (constantOf env)
    | _ => []
  let types := members.map fun member =>
    ⟨member.name, member.type, (constructors member).map fun c => ⟨c.name, c.type⟩⟩
  (members ++ members.flatMap constructors, .inductDecl type.levelParams type.numParams types false)

/-- The declaration that made this constant, and the constants that it made with it. -/
private def origin (env : Environment) (info : ConstantInfo) :
    Option (List ConstantInfo × Declaration) :=
  let blockOf (name : Name) := match constantOf env name with
    | some (.inductInfo type) => some (inductiveBlock env type)
    | _ => none
  match info with
  | .defnInfo value => some ([info], .defnDecl value)
  | .thmInfo value => some ([info], .thmDecl value)
  | .opaqueInfo value => some ([info], .opaqueDecl value)
  | .axiomInfo value => some ([info], .axiomDecl value)
  | .inductInfo value => blockOf value.name
  | .ctorInfo value => blockOf value.induct
  | .recInfo value => value.all.head?.bind blockOf
  | .quotInfo _ => none

/-- The declarations of `roots` and of what they mention, short of what is `known`, in order. -/
partial def declarationsOf (env : Environment) (roots : Array Name) (known : Name → Bool) :
    Array Declaration :=
  (roots.forM visit |>.run ({}, #[])).2.2
where
  visit (name : Name) : StateM (NameSet × Array Declaration) Unit := do
    if known name || (← get).1.contains name then return
    let some (made, declaration) := (constantOf env name).filter inLogic |>.bind (origin env)
      | return
    let fresh := !made.any ((← get).1.contains ·.name)
    modify <| Prod.map (made.foldl (·.insert ·.name) <| ·.insert name) id
    unless fresh do return
    for info in made do (dependencies info).forM visit
    modify <| Prod.map id (·.push declaration)

end Repl
