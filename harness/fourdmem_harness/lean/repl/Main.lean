import Repl.Check

/-!
# The request loop

A request is one line: a tag, a step's name and a JSON value, with a space between. Its answer is a
line that starts with the same tag, which is random, so that nothing printed is taken for one.
-/

open Lean Repl

def handle (step : String) (request : Json) : SessionM Json := do
  let check (action : Check → AuditM Json) : IO Json := do
    let answer ← (action (← IO.ofExcept (fromJson? request))).run
    return match answer with | .ok json => json | .error failure => failure.toJson
  match step with
  | "headers" => Texts.headers (← IO.ofExcept (fromJson? request))
  | "load" => check (·.load)
  | "target" => check (·.exportTarget)
  | "judge" => check (·.judge)
  | "elaborate" => check (·.elaborate)
  | "repl" => answer request
  | "load-repl" =>
    discard (← Source.parse (← IO.ofExcept request.getStr?)).header.load.toBaseIO
    return .mkObj []
  | _ => throw <| .userError s!"no step is called {step}"

/-- Reads ahead in a thread of its own, so that the end of the input, which is how the parent's
death shows, ends even a check that would never finish, and whatever that check has started. -/
def nextRequest : IO (Task (Except IO.Error String)) := IO.asTask (prio := .dedicated) do
  let line ← (← IO.getStdin).getLine
  if line.isEmpty then
    if (← IO.getEnv "OWN_PROCESS_GROUP").isSome then discard Guard.killProcessGroup.toBaseIO
    exitAtOnce
  return line

def main (arguments : List String) : IO Unit := do
  searchPathRef.set (arguments.map (⟨·⟩))
  let mut next ← nextRequest
  let stdout ← IO.getStdout
  let session ← IO.mkRef ({} : Session)
  repeat
    let line ← IO.ofExcept (← IO.wait next)
    next ← nextRequest
    let tag :: step :: body := line.splitOn " " | continue
    let answer ← try handle step (← IO.ofExcept (Json.parse (" ".intercalate body))) session
      catch error => pure (.mkObj [("failure", toString error)])
    stdout.putStr s!"\n{tag}{answer.compress}\n"
    stdout.flush
