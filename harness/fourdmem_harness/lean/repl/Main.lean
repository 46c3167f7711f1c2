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
  | "number-from" =>
    let (environment, proofState) ← IO.ofExcept (fromJson? request)
    set ({ environments.first := environment, proofStates.first := proofState } : Session)
    return .mkObj []
  | _ => throw <| .userError s!"no step is called {step}"

/-- Reads in a thread of its own, so that the end of the input, which is how the parent's death
shows, ends even a check that would never finish, and whatever that check has started. -/
def readRequests (requests : Std.Channel.Sync String) : IO Unit := do
  let stdin ← IO.getStdin
  repeat
    let line ← stdin.getLine
    if line.isEmpty then break
    requests.send line
  if (← IO.getEnv "OWN_PROCESS_GROUP").isSome then discard Guard.killProcessGroup.toBaseIO
  IO.Process.forceExit 0

def main (arguments : List String) : IO Unit := do
  searchPathRef.set (arguments.map (⟨·⟩))
  let requests ← Std.Channel.Sync.new
  discard <| IO.asTask (readRequests requests) .dedicated
  let stdout ← IO.getStdout
  let session ← IO.mkRef ({} : Session)
  repeat
    let tag :: step :: body := (← requests.recv).splitOn " " | continue
    let answer ← try handle step (← IO.ofExcept (Json.parse (" ".intercalate body))) session
      catch error => pure (.mkObj [("failure", toString error)])
    stdout.putStr s!"\n{tag}{answer.compress}\n"
    stdout.flush
