import Lean

/-! Proves `False` in a kernel that has lean4 14807. `Box h` is a proposition for a variable `h`,
but its sort is stuck for `proof`, so the kernel lets a `Bool` be taken out of it. -/

open Lean

def walk (n : Nat) (h : Acc (· < ·) n) : Unit × Nat :=
  h.rec fun m _ rest => match m, rest with
    | 0, _ => ((), 7)
    | k + 1, rest => rest k (Nat.lt_succ_self k)

theorem walk_eq (n : Nat) (h : Acc (· < ·) n) : walk n h = ((), 7) := by
  induction h with
  | intro n _ ih => cases n with
    | zero => rfl
    | succ k => exact ih k (Nat.lt_succ_self k)

opaque start : Acc (· < ·) 1 := Nat.lt_wfRel.wf.apply 1
def first := walk 1 start
def second := walk 1 (.intro 1 fun _ => start.inv)
def third := walk 0 (start.inv Nat.one_pos)
def Near : Prop := first = second
opaque proof : first = third := (walk_eq ..).trans (walk_eq ..).symm
def Stuck (h : Near) : Type := Eq.rec (motive := fun _ _ => Type) Prop h

theorem absurd_of (p : Prop) (read : p → Bool) (put : Bool → p) (h : ∀ b, read (put b) = b) : False :=
  Bool.noConfusion ((h false).symm.trans (h true))

run_meta do
  let (near, bool, box) := (mkConst ``Near, mkConst ``Bool, mkConst `Box)
  let define (name : Name) (type value : Expr) := addDecl <|
    .defnDecl { name, levelParams := [], type, value, hints := .abbrev, safety := .safe }
  let arrow := mkForall `x .default
  addDecl <| .inductDecl [] 1 [⟨`Box, arrow near (.app (mkConst ``Stuck) (.bvar 0)),
    [⟨`Box.mk, arrow near (arrow bool (.app box (.bvar 1)))⟩]⟩] false
  define `family (arrow near (.sort 0)) (mkLambda `h .default near (.app box (.bvar 0)))
  define `boxed (.sort 0) (.app (mkConst `family) (mkConst ``proof))
  let boxed := mkConst `boxed
  define `take (arrow boxed bool) (mkLambda `b .default boxed (.proj `Box 0 (.bvar 0)))
  let put := Expr.app (mkConst `Box.mk) (mkConst ``proof)
  let same := mkLambda `b .default bool (mkApp2 (mkConst ``Eq.refl [1]) bool (.bvar 0))
  addDecl <| .thmDecl {
    name := `bad, levelParams := [], type := mkConst ``False
    value := mkApp4 (mkConst ``absurd_of) boxed (mkConst `take) put same }
