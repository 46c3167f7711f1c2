import Repl.Versions

/-! # Headers, and the environments that they import -/

open Lean Elab

namespace Repl

structure Header where
  imports : Array Import
  isModule : Bool

instance : BEq Header :=
  ⟨fun a b => a.isModule == b.isModule && toString a.imports == toString b.imports⟩

/-- Source text, with the place where its commands begin. -/
structure Source where
  input : Parser.InputContext
  start : Parser.ModuleParserState := {}
  header : Header := ⟨implicitImports, false⟩
  messages : MessageLog := {}

def Source.withoutHeader (text : String) : Source :=
  { input := Parser.mkInputContext text "<input>" }

/-- The last few texts and their headers, since Lean builds an empty environment to parse one. -/
initialize parsed : IO.Ref (List (String × Option String × Source)) ← IO.mkRef []

def Source.slice (source : Source) (start : Nat) (stop : Option Nat := none) : String :=
  let bytes := source.input.fileMap.source.toUTF8
  String.fromUTF8! (bytes.extract start (stop.getD bytes.size))

/-- Whether a command plainly begins in the text right after this beginning. -/
private def endsHeader (header text : String) : Bool :=
  ["theorem ", "lemma ", "example ", "def ", "abbrev ", "open ", "set_option ", "namespace ", "/--"]
    |>.any fun word => text.startsWith (header ++ word)

def Source.parse (text : String) : IO Source := do
  let plain := Source.withoutHeader text
  if text.isEmpty || endsHeader "" text then return plain
  let recent ← parsed.get
  let alike := recent.find? fun (other, header, source) =>
    other == text || !source.messages.hasErrors && header.any (endsHeader · text)
  if let some (_, _, source) := alike then return { source with input := plain.input }
  let (imports, isModule, start, messages) ← readHeader plain.input
  let source := { plain with start, messages, header := ⟨imports, isModule⟩ }
  let written := source.slice 0 start.pos.byteIdx
  -- Only a header that ends its line is sure to end there in another text too.
  parsed.set ((text, (some written).filter (·.endsWith "\n"), source) :: recent.take 7)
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
  let env ← importWhole header.imports header.isModule
  imported.modify ((header, env) :: ·)
  return env

end Repl
