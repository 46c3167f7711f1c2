import Repl.Sites

/-! # Info trees as JSON: what Lean noted about each command, term and tactic -/

open Lean Elab

namespace Repl

/-- The name of an `Info`'s constructor. Each release of Lean has its own list of those. -/
local elab "constructor_of% " info:term : term => do
  let cases ← (← getConstInfoInduct ``Info).ctors.toArray.mapM fun name =>
    `(Parser.Term.matchAltExpr| | $(mkIdent name):ident .. => $(quote name.getString!))
  Term.elabTerm (← `(match $info:term with $cases:matchAlt*)) none

private def kindOf (info : Info) : String :=
  let name : String := constructor_of% info
  (name.toList.drop "of".length).foldl String.push ""

private def syntaxJson (context : ContextInfo) (stx : Syntax) (text : Option String) : Json :=
  let start := stx.getPos?.getD 0
  let range := Json.mkObj [("start", positionJson (context.fileMap.toPosition start)),
    ("finish", positionJson (context.fileMap.toPosition (stx.getTailPos?.getD start))),
    ("synthetic", toJson (!isOriginal stx))]
  .mkObj [("pp", toJson text), ("range", range), ("kind", toJson (toString stx.getKind)),
    ("argKinds", toJson (stx.getArgs.map (toString ·.getKind)))]

private def elaborated (context : ContextInfo) (lctx : LocalContext) (info : ElabInfo) :
    IO (List (String × Json)) := do
  let text := (← context.ppSyntax lctx info.stx).pretty
  let text := if text.startsWith "failed to pretty print" then none else some text
  let elaborator := if info.elaborator.isAnonymous then Json.null else toJson info.elaborator
  return [("stx", syntaxJson context info.stx text), ("elaborator", elaborator)]

private def nodeJson (context : ContextInfo) : Info → IO Json
  | .ofCommandInfo info => Json.mkObj <$> elaborated context {} info.toElabInfo
  | .ofTermInfo info => do
    let print (expr : Expr) : IO String := context.runMetaM info.lctx do
      return (← Meta.ppExpr expr).pretty
    return .mkObj <| (← elaborated context info.lctx info.toElabInfo) ++ [
      ("expr", toJson (← print info.expr)), ("isBinder", toJson info.isBinder)]
      ++ Json.opt "expectedType" (← info.expectedType?.mapM print)
  | .ofTacticInfo info => do
    let print (mctx : MetavarContext) (goals : List MVarId) : IO (List String) :=
      { context with mctx }.runMetaM {} (goals.mapM fun goal => return (← Meta.ppGoal goal).pretty)
    let text ← context.runMetaM {} (tacticText info.stx)
    return .mkObj [("stx", syntaxJson context info.stx text),
      ("name", if info.stx matches .node .. then toJson info.stx.getKind else .null),
      ("goalsBefore", toJson (← print info.mctxBefore info.goalsBefore)),
      ("goalsAfter", toJson (← print info.mctxAfter info.goalsAfter))]
  | _ => pure .null

private def isShown (detail : String) : Info → Bool
  | .ofTacticInfo { stx, .. } =>
    (detail != "original" || isOriginal stx) && (detail != "substantive" || isSubstantive stx)
  | _ => detail == "full"

/-- A node that this `detail` leaves out gives way to its children. -/
partial def treeJson (detail : String) (context : Option ContextInfo) : InfoTree → IO (Array Json)
  | .context inner tree => treeJson detail (inner.mergeIntoOuter? context) tree
  | .hole _ => pure #[]
  | .node info children => do
    let children ← children.toArray.flatMapM (treeJson detail context)
    let (true, some context) := (isShown detail info, context) | return children
    return #[.mkObj [("kind", toJson (kindOf info)), ("node", ← nodeJson context info),
      ("children", .arr children)]]

end Repl
