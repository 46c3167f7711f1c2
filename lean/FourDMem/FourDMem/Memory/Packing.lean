/-!
# Packing lines into a budget, as in `fourdmem/render/page.py`

Lines are taken greedily by their own sizes. A tokenizer may count the whole reply differently,
so it is counted again, and lines are dropped from its end until it fits.
-/

namespace FourDMem.Memory

variable {Line : Type}

/-- A tokenizer, about which nothing is assumed. -/
structure Tokens (Line : Type) where
  line : Line → Nat
  /-- The size of the whole reply that shows these lines, with all that it says around them. -/
  reply : List Line → Nat

def fill (tokens : Tokens Line) (room : Nat) : List Line → List Line
  | [] => []
  | line :: rest =>
    if tokens.line line ≤ room then line :: fill tokens (room - tokens.line line) rest
    else fill tokens room rest

def trim (tokens : Tokens Line) (budget : Nat) (lines : List Line) : List Line :=
  if lines.length = 0 ∨ tokens.reply lines ≤ budget then lines
  else trim tokens budget lines.dropLast
termination_by lines.length
decreasing_by grind

/-- `none` when not even a reply without lines fits. Python raises there. -/
def pack (tokens : Tokens Line) (budget : Nat) (lines : List Line) : Option (List Line) :=
  if tokens.reply [] ≤ budget then
    some (trim tokens budget (fill tokens (budget - tokens.reply []) lines))
  else none

variable {tokens : Tokens Line} {budget : Nat} {lines packed : List Line}

theorem fill_sublist (room : Nat) : (fill tokens room lines).Sublist lines := by
  fun_induction fill <;> simp [*]

theorem trim_sublist : (trim tokens budget lines).Sublist lines := by
  fun_induction trim with
  | case1 => exact .refl _
  | case2 lines _ ih => exact ih.trans lines.dropLast_sublist

theorem trim_fits (empty : tokens.reply [] ≤ budget) :
    tokens.reply (trim tokens budget lines) ≤ budget := by
  fun_induction trim <;> grind [List.length_eq_zero_iff]

theorem pack_sublist (h : pack tokens budget lines = some packed) : packed.Sublist lines := by
  obtain ⟨_, rfl⟩ := Option.ite_some_none_eq_some.1 h
  exact trim_sublist.trans (fill_sublist _)

theorem pack_fits (h : pack tokens budget lines = some packed) : tokens.reply packed ≤ budget := by
  obtain ⟨empty, rfl⟩ := Option.ite_some_none_eq_some.1 h
  exact trim_fits empty

end FourDMem.Memory
