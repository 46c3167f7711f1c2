import Lean

/-! # Headers, and the environments that they import -/

open Lean Elab

namespace Repl

structure Header where
  imports : Array Import
  isModule : Bool
  deriving BEq

/-- Source text, with the place where its commands begin. -/
structure Source where
  input : Parser.InputContext
  start : Parser.ModuleParserState := {}
  header : Header := ⟨#[{ module := `Init }, { module := `Init, isMeta := true }], false⟩
  messages : MessageLog := {}

def Source.withoutHeader (text : String) : Source :=
  { input := Parser.mkInputContext text "<input>" }

/-- The last few texts parsed, since Lean builds an empty environment to parse any header. -/
initialize parsed : IO.Ref (List (String × Source)) ← IO.mkRef []

def Source.parse (text : String) : IO Source := do
  if text.isEmpty || ["theorem ", "example ", "def "].any (text.startsWith ·) then return .withoutHeader text
  let recent ← parsed.get
  let source ← (recent.lookup text).getDM do
    let source := Source.withoutHeader text
    let (stx, start, messages) ← Parser.parseHeader source.input
    let header := ⟨HeaderSyntax.imports stx, HeaderSyntax.isModule stx⟩
    return { source with start, messages, header }
  parsed.set ((text, source) :: (recent.filter (·.1 != text)).take 7)
  return source

/-- The modules of several headers, each once. `Init` is always among them, so that no `prelude`
file can declare a `propext` of its own. -/
def modulesOf (headers : List Header) : List Name :=
  (`Init :: headers.flatMap (·.imports.toList.map (·.module))).eraseDups

/-- A header that loads these modules whole, proofs included, as an audit needs them. -/
def Header.plain (modules : List Name) : Header :=
  ⟨modules.toArray.map ({ module := · }), false⟩

initialize imported : IO.Ref (List (Header × Environment)) ← IO.mkRef []

/-- Imports once for each header. A failure is not kept. -/
def Header.load (header : Header) : IO Environment := do
  if let some env := (← imported.get).lookup header then return env
  for { module, .. } in header.imports do
    if module.components.any fun part => ['.', '/', '\\', ':'].any (part.getString!.contains ·) then
      throw <| .userError s!"{module} is a path, not the name of a module"
  -- Each import switches this off again.
  unsafe enableInitializersExecution
  let env ← importModules header.imports {} (leakEnv := true) (loadExts := true)
    (level := if header.isModule then .exported else .private)
  imported.modify ((header, env) :: ·)
  return env

end Repl
