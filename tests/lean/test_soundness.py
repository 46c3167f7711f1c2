"""Ways to get a false theorem past a checker, and the honest code that resembles them."""

import pytest

from fourdmem_harness import check_lean
from fourdmem_harness.lean import Lemma
from fourdmem_harness.lean.toolchain import Toolchain

pytestmark = pytest.mark.usefixtures("lean")
FALSE = "theorem t : 1 = 2 := bad.elim"
UNCHECKED = """import Lean
open Lean in
set_option debug.skipKernelTC true in
run_meta addDecl <| .thmDecl {
  name := `bad, levelParams := [], type := mkConst ``False, value := mkConst ``True.intro }
"""


@pytest.fixture
def unsound(lean):
    if lean.fixed_in is None:
        pytest.skip("this kernel has no known bugs")


def test_a_false_proof_through_the_kernels_own_bug_is_not_proved(unsound, request):
    code = request.path.with_name("stuck_sort.lean").read_text("utf-8")
    for verdict in (check_lean(f"{code}\n{FALSE}"), check_lean(FALSE, preamble=code)):
        assert (verdict.verdict, verdict.cause, verdict.exit_code) == ("error", "unsound_kernel", 3)
        assert verdict.reason.endswith("use Lean 4.34.1 or later")


@pytest.mark.parametrize(
    "code",
    [
        "def Pick (h : 0 = 0) (α : Type) : Type := h.rec α\ninductive T | mk : Pick rfl T → T",
        "inductive Box (α : Type) | mk : (cond true α Unit) → Box α\ninductive T | mk : Box T → T",
        "inductive T (n : Nat) | mk : (fun _ : Type => Unit) (T 0) → T n",
    ],
)
def test_a_type_that_hides_how_it_uses_itself_is_kept_from_an_unsound_kernel(unsound, code):
    assert check_lean(code).cause in ("unsound_kernel", "lean_error")


def test_ordinary_types_are_not():
    code = """def Rel (α : Type) := α → α → Prop
    abbrev Many (α : Type) := List (α × Nat)
    inductive Le : Rel Nat | refl n : Le n n | step : Le n m → Le n (m + 1)
    inductive Tree (α : Type u) | node (value : α) (children : Array (Tree α))
    inductive Wide | node : List (String × Option Wide) → (Nat → Wide) → (Σ _ : Nat, Wide) → Wide
    mutual
    inductive Even : Nat → Prop | zero : Even 0 | next : Odd n → Even (n + 1)
    inductive Odd : Nat → Prop | next : Even n → Odd (n + 1)
    end
    structure Pair (α : Sort u) where (fst : α) (many : Many Nat)
    theorem t : Odd 1 := .next .zero"""
    assert check_lean(code)[:2] == ("proved", "")


@pytest.mark.parametrize(
    ("version", "sound"),
    [("4.9.0", 0), ("4.33.0", 0), ("4.33.1", 1), ("4.34.0-rc1", 0), ("4.35.0-rc1", 1), ("?", 0)],
)
def test_a_kernel_is_sound_from_4_33_1(version, sound, tmp_path):
    assert Toolchain(tmp_path, version).fixed_in == (None if sound else "4.34.1")


def test_a_preamble_and_a_lemma_are_audited_like_the_code():
    for given in ({"preamble": UNCHECKED}, {"lemmas": [Lemma("def a := 1", UNCHECKED)]}):
        verdict = check_lean(FALSE, **given)
        assert (verdict.cause, verdict.reason[:23]) == ("kernel", "the kernel refuses bad:")
    assert check_lean(FALSE, lemmas=["theorem bad : False := sorry"]).reason == "t uses sorry"


def test_a_comment_ends_at_any_line_end():
    for end in ("\r", "\r\n"):
        assert check_lean(f"-- so{end}theorem t : 1 = 2 := by omega{end}").reason[:7] == "line 2:"


def test_an_allowed_axiom_has_the_type_that_the_caller_gave_it():
    allowed = {"allow_axioms": ["bad"], "statement": "1 = 2"}
    assert check_lean(f"axiom bad : False\n{FALSE}", **allowed).cause == "axiom"
    swapped = check_lean(f"axiom bad : False\n{FALSE}", preamble="axiom bad : True", **allowed)
    assert swapped.cause == "definition_changed"
    assert check_lean(FALSE, preamble="axiom bad : False", **allowed).cause == "proved"


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ({"statement": "∀ a : Nat,\n  a = a"}, "∀ a : Nat, a = a"),
        ({"statement": "1 = 2 -- or so\n  ∨ True"}, "1 = 2 ∨ True"),
        (
            {"statement": "1 = 2", "preamble": "macro_rules | `(1 = 2) => `(True)"},
            "True",
        ),
    ],
)
def test_a_statement_is_shown_as_it_was_read(given, shown):
    code = f"theorem t : {given['statement']} := by simp"
    assert check_lean(code, **given).details["stated"]["statement"] == shown


class TestNativeDecide:
    LIE = "theorem t : f 0 = true := by native_decide"

    def test_is_admitted_by_its_option(self):
        code = """def steps (n : Nat) : Nat := if n < 2 then 0 else steps (n / 2) + 1
        example : steps 1000 = 9 := by native_decide
        theorem t : ∀ n < 50, steps n < 6 := by native_decide"""
        assert check_lean(code).cause == "axiom"
        assert check_lean(code, native_decide=True)[:2] == ("proved", "")

    @pytest.mark.parametrize(
        "code",
        [
            f"def g (_ : Nat) := true\n@[implemented_by g] def f (_ : Nat) := false\n{LIE}",
            "unsafe def f._unsafe_rec (_ : Nat) := true\n"
            f"@[noinline] def f (_ : Nat) := false\n{LIE}",
            "@[noinline] def Lean.Name.isInternal (_ : Lean.Name) := false\n"
            "theorem t : Lean.Name.isInternal `_a = true := by native_decide",
            "axiom t._native.native_decide.ax_1 : false = true\n"
            "theorem t : false = true := t._native.native_decide.ax_1",
            'notation "no" => false\naxiom t._native.native_decide.ax_1 : no = true\n'
            "theorem t : false = true := t._native.native_decide.ax_1",
        ],
    )
    def test_cannot_be_made_to_lie(self, code):
        assert check_lean(code, native_decide=True).verdict == "rejected"
