import Repl.Versions

/-!
# The guard

Every way in which Lean source can run a program of its own (`#eval`, a macro, a tactic, a
simproc, `native_decide`, the kernel's `reduceBool`) ends in the interpreter asking for the
program's compiled body. The linker routes that question, and the starting of processes, through
this file. While the guard is up only trusted code is found, so the process stays as it was built.
-/

open Lean

namespace Repl.Guard

/-- Whether a function that is not imported may run. -/
abbrev Permit := Environment → Name → IO Bool

/-- While the guard is up, the imports, whose code may still run, and what else may. -/
initialize trusted : IO.Ref (Option (Environment × Permit)) ← IO.mkRef none

/-- Set when other code than that was asked for. -/
initialize tripped : IO.Ref Bool ← IO.mkRef false

@[extern "real_lean_ir_find_env_decl"]
private opaque findCode (env : Environment) (name : Name) : Option IR.Decl

@[extern "real_lean_ir_find_env_decl_boxed"]
private opaque findBoxedCode (env : Environment) (name : Name) : Option IR.Decl

@[extern "real_lean_io_process_spawn"]
private opaque spawn (args : IO.Process.SpawnArgs) : IO (IO.Process.Child args.toStdioConfig)

/-- The environment in which to look for this function's code. -/
private def codeSource (env : Environment) (name : Name) : BaseIO Environment := do
  let some (imported, permit) ← trusted.get | return env
  if (findCode imported name).isSome then return imported
  return if (← (permit env name).toBaseIO) matches .ok true then env else imported

@[export guarded_lean_ir_find_env_decl]
unsafe def guardedFindCode (env : Environment) (name : Name) : Option IR.Decl := unsafeBaseIO do
  let code := findCode (← codeSource env name) name
  if code.isNone && (← trusted.get).isSome then tripped.set true
  return code

@[export guarded_lean_ir_find_env_decl_boxed]
unsafe def guardedFindBoxedCode (env : Environment) (name : Name) : Option IR.Decl :=
  unsafeBaseIO do return findBoxedCode (← codeSource env name) name

@[export guarded_lean_io_process_spawn]
def guardedSpawn (args : IO.Process.SpawnArgs) : IO (IO.Process.Child args.toStdioConfig) := do
  -- The toolchain's own solver, which `bv_decide` calls.
  if (← trusted.get).isNone || args.cmd == "cadical" then spawn args
  else
    tripped.set true
    throw <| .userError "no program may start here"

/-- Kill this process and all that it started. -/
def killProcessGroup : IO Unit := do
  discard (← spawn { cmd := "sh", args := #["-c", "kill -9 0"] }).wait

/-- Let only imported code run, and what `permit` passes. The guard is never lowered again, as a
check may leave tasks behind. -/
def raise (imported : Environment) (permit : Permit := fun _ _ => pure false) : IO Unit := do
  trusted.set (some (imported, permit))
  tripped.set false

/-- Whether the interpreter really asks here. The linker of macOS cannot make it. -/
def works (env : Environment) : IO Bool := do
  raise env
  let name := Name.num `_canary (← IO.monoNanosNow)
  discard (IO.ofExcept (unsafe evaluateConstant env name)).toBaseIO
  tripped.swap false

end Repl.Guard
