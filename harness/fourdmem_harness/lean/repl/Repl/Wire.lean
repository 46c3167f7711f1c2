import Repl.Submission

/-!
# Declarations as JSON

This is how declarations leave a process that has run foreign code. The reader builds every term
anew from numbers and strings, so the writer's state of mind does not matter. Terms are rows of a
table, each pointing at earlier rows, since a proof is a graph with much sharing.
-/

open Lean

namespace Repl.Wire

private def nameJson (name : Name) : Json := .arr (parts name)
where
  parts : Name → Array Json
    | .anonymous => #[]
    | .str parent part => (parts parent).push part
    | .num parent part => (parts parent).push part

private def readName (json : Json) : Except String Name := do
  (← json.getArr?).foldlM (init := .anonymous) fun name part =>
    name.str <$> part.getStr? <|> name.num <$> part.getNat?

/-- Lean's own instances go through `toString`, which does not tell all names apart. -/
scoped instance (priority := high) : ToJson Name := ⟨nameJson⟩
scoped instance (priority := high) : FromJson Name := ⟨readName⟩

private def levelJson : Level → Json
  | .succ level => .arr #["succ", levelJson level]
  | .max left right => .arr #["max", levelJson left, levelJson right]
  | .imax left right => .arr #["imax", levelJson left, levelJson right]
  | .param name => .arr #["param", toJson name]
  | .zero => .arr #["zero"]
  | .mvar _ => .null

private partial def readLevel : Json → Except String Level
  | .arr #[.str "succ", level] => .succ <$> readLevel level
  | .arr #[.str "max", left, right] => .max <$> readLevel left <*> readLevel right
  | .arr #[.str "imax", left, right] => .imax <$> readLevel left <*> readLevel right
  | .arr #[.str "param", name] => .param <$> fromJson? name
  | .arr #[.str "zero"] => pure .zero
  | _ => throw "not a universe level"

local instance : ToJson Level := ⟨levelJson⟩
local instance : FromJson Level := ⟨readLevel⟩
local instance : ToJson UInt32 := ⟨(toJson ·.toNat)⟩
local instance : FromJson UInt32 := ⟨(.ofNat <$> ·.getNat?)⟩
deriving instance ToJson, FromJson for BinderInfo, ReducibilityHints

structure Table where
  rows : Array Json := #[]
  numbers : ExprStructMap Nat := {}

private partial def term (expr : Expr) : StateM Table Json := do
  let expr := expr.consumeMData
  if let some number := numberOf (← get).numbers expr then return number
  let row : Array Json ← match expr with
    | .bvar index => pure #["bvar", toJson index]
    | .sort level => pure #["sort", toJson level]
    | .const name levels => pure #["const", toJson name, toJson levels]
    | .app function argument => pure #["app", ← term function, ← term argument]
    | .lam name type body info => pure #["lam", toJson name, ← term type, ← term body, toJson info]
    | .forallE name type body info =>
      pure #["pi", toJson name, ← term type, ← term body, toJson info]
    | .letE name type value body _ =>
      pure #["let", toJson name, ← term type, ← term value, ← term body]
    | .lit (.natVal number) => pure #["nat", toJson (toString number)]
    | .lit (.strVal text) => pure #["str", toJson text]
    | .proj name index struct => pure #["proj", toJson name, toJson index, ← term struct]
    | _ => pure #[]
  modifyGet fun { rows, numbers } =>
    (rows.size, { numbers := numbers.insert expr rows.size, rows := rows.push (.arr row) })

private def readTerm (terms : Array Expr) (json : Json) : Except String Expr := do
  terms[← json.getNat?]?.getDM (throw "no such term")

/-- Lean packs these numbers into a few bits, and aborts on one that is too large. -/
private def readIndex (json : Json) : Except String Nat := do
  let index ← json.getNat?
  if index < 2 ^ 19 then pure index else throw "an index is too large"

private def readRow (terms : Array Expr) (row : Json) : Except String Expr :=
  let term := readTerm terms
  match row with
  | .arr #[.str "bvar", index] => .bvar <$> readIndex index
  | .arr #[.str "sort", level] => .sort <$> fromJson? level
  | .arr #[.str "const", name, levels] => .const <$> fromJson? name <*> fromJson? levels
  | .arr #[.str "app", function, argument] => .app <$> term function <*> term argument
  | .arr #[.str "lam", name, type, body, info] =>
    .lam <$> fromJson? name <*> term type <*> term body <*> fromJson? info
  | .arr #[.str "pi", name, type, body, info] =>
    .forallE <$> fromJson? name <*> term type <*> term body <*> fromJson? info
  | .arr #[.str "let", name, type, value, body] =>
    return .letE (← fromJson? name) (← term type) (← term value) (← term body) false
  | .arr #[.str "nat", .str digits] => mkRawNatLit <$> digits.toNat?.getDM (throw "not a number")
  | .arr #[.str "str", .str text] => pure (mkStrLit text)
  | .arr #[.str "proj", name, index, struct] =>
    .proj <$> fromJson? name <*> readIndex index <*> term struct
  | _ => throw "not a closed term"

private def constant (value : ConstantVal) : StateM Table Json :=
  return .arr #[toJson value.name, toJson value.levelParams, ← term value.type]

private def declaration : Declaration → StateM Table Json
  | .axiomDecl d => return .arr #["axiom", ← constant d.toConstantVal]
  | .thmDecl d => return .arr #["theorem", ← constant d.toConstantVal, ← term d.value]
  | .opaqueDecl d => return .arr #["opaque", ← constant d.toConstantVal, ← term d.value]
  | .defnDecl d => return .arr #["def", ← constant d.toConstantVal, ← term d.value, toJson d.hints]
  | .inductDecl levels parameters types _ => do
    let types ← types.mapM fun type => do
      let constructors ← type.ctors.mapM fun c => return (c.name, ← term c.type)
      return (type.name, ← term type.type, constructors)
    return .arr #["inductive", toJson levels, toJson parameters, toJson types]
  | _ => pure .null

private def readDeclaration (terms : Array Expr) (json : Json) : Except String Declaration :=
  let term := readTerm terms
  let constant : Json → Except String ConstantVal
    | .arr #[name, levels, type] => .mk <$> fromJson? name <*> fromJson? levels <*> term type
    | _ => throw "not a constant"
  match json with
  | .arr #[.str "axiom", head] => return .axiomDecl ⟨← constant head, false⟩
  | .arr #[.str "theorem", head, value] =>
    return .thmDecl { toConstantVal := ← constant head, value := ← term value }
  | .arr #[.str "opaque", head, value] =>
    return .opaqueDecl { toConstantVal := ← constant head, value := ← term value
                         isUnsafe := false }
  | .arr #[.str "def", head, value, hints] =>
    return .defnDecl { toConstantVal := ← constant head, value := ← term value
                       hints := ← fromJson? hints, safety := .safe }
  | .arr #[.str "inductive", levels, parameters, types] => do
    let types : List (Name × Json × List (Name × Json)) ← fromJson? types
    let types ← types.mapM fun (name, type, constructors) => do
      return ⟨name, ← term type, ← constructors.mapM fun (name, type) => return ⟨name, ← term type⟩⟩
    return .inductDecl (← fromJson? levels) (← readIndex parameters) types false
  | _ => throw "not a declaration"

private abbrev Packed := Array Json × Array Json × Array Name × Array (Name × Array Json)

def write (submission : Submission) : String :=
  let pack : StateM Table Packed := do
    let declarations ← submission.declarations.mapM declaration
    let examples ← submission.examples.mapM fun { name, declarations } =>
      return (name, ← declarations.mapM declaration)
    return ((← get).rows, declarations, submission.theorems, examples)
  (toJson (pack.run {}).1).compress

def read (text : String) : Except String Submission := do
  let (rows, declarations, theorems, examples) : Packed ← fromJson? (← Json.parse text)
  let terms ← rows.foldlM (fun terms row => terms.push <$> readRow terms row) #[]
  let readAll (all : Array Json) := all.mapM (readDeclaration terms)
  return { theorems, declarations := ← readAll declarations
           examples := ← examples.mapM fun (name, own) => Example.mk name <$> readAll own }

end Repl.Wire
