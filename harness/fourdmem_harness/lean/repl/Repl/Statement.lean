import Repl.Frontend

/-! # Reading and printing statements, out of reach of the submitted code -/

open Lean Elab Meta

namespace Repl

/-- How many allocations one attempt may make: a tenth of Lean's default for a command. -/
def heartbeats := 20000000

/-- Run with no options, namespaces or names of the submitted code. `none` on any failure. -/
def attempt (env : Environment) (action : MetaM α) (limit := heartbeats) : IO (Option α) := do
  let context := { fileName := "", fileMap := default, maxHeartbeats := limit }
  return (← (action.toIO context { env }).toBaseIO).toOption.map (·.1)

private partial def universeNames (stx : Syntax) (inLevel := false) : List Name :=
  if stx.isIdent then if inLevel then [stx.getId] else []
  else if stx.isOfKind ``Parser.Term.explicitUniv then
    universeNames stx[0] ++ universeNames stx[2] true
  else
    let inLevel := inLevel || stx.isOfKind ``Parser.Term.type || stx.isOfKind ``Parser.Term.sort
    stx.getArgs.toList.flatMap (universeNames · inLevel)

/-- A closed term of this type, or else a closed type. No variable is bound automatically;
universes are, since a mistyped one can only make a statement more general. -/
def readTerm (text : String) (type : Option Expr := none) : TermElabM Expr := do
  let stx ← ofExcept <| Parser.runParserCategory (← getEnv) `term text "<statement>"
  Term.setLevelNames (universeNames stx ++ (← Term.getLevelNames)).eraseDups
  let term ← Term.withoutErrToSorry <| Term.withSynthesize <|
    if type.isSome then Term.elabTermEnsuringType stx type else Term.elabType stx
  let term ← instantiateMVars (← Term.levelMVarToParam (← instantiateMVars term))
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then
    throwError error.data
  if term.hasMVar || term.hasSorry then throwError "it has holes"
  return term

/-- Marks for explicit printing each application to an instance that Lean would not have chosen. -/
private def exposeInstances (type : Expr) : MetaM Expr :=
  Meta.transform type (post := fun expr => do
    let parameters := (← getFunInfoNArgs expr.getAppFn expr.getAppNumArgs).paramInfo
    let unusual ← (parameters.zip expr.getAppArgs).anyM fun (parameter, argument) => do
      unless parameter.binderInfo.isInstImplicit do return false
      try return !(← isDefEq argument (← synthInstance (← inferType argument)))
      catch _ => return true
    return .done (if unusual then expr.setPPExplicit true else expr))

private def oneLine (text : String) : String :=
  " ".intercalate (((text.splitOn "\n").map trimmed).filter (!·.isEmpty))

private def print (style : List Name) (type : Expr) : MetaM String :=
  withOptions (style.foldl (·.setBool · true)) do
    return oneLine ((← ppExpr type).pretty (width := 1000000))

/-- Ever more explicit ways to print. -/
private def printers : List (Expr → MetaM String) :=
  let typed := [`pp.funBinderTypes, `pp.coercions.types]
  print [] :: [typed, `pp.numericTypes :: `pp.proofs :: typed, [`pp.analyze, `pp.proofs]].map
    fun style => exposeInstances >=> print style

/-- The plainest line that reads back as this very type: the `written` text, if that does and has
no comment. `env` has the submitted constants but none of their notation or instances, so a `+` that
is not the usual one gets spelled out. -/
def describe (env : Environment) (type : Expr) (written : Option String := none) : IO String := do
  let written := written.filter fun text =>
    ["--", "/-"].all fun mark => (text.splitOn mark).length == 1
  for printer in written.toList.map (fun text _ => pure (oneLine text)) ++ printers do
    let faithful : MetaM String := do
      let text ← printer type
      let read ← (Term.withDeclName `_statement (readTerm text)).run'
      guard (← withReducibleAndInstances (isDefEq read type))
      return text
    if let some text ← attempt env faithful then return text
  return (← attempt env (print [`pp.explicit, `pp.proofs] type)).getD "⋯"

/-- Any term, with the instances that Lean would not have chosen spelled out. -/
def showTerm (env : Environment) (term : Expr) : IO String :=
  return (← attempt env (exposeInstances term >>= print [])).getD "⋯"

end Repl
