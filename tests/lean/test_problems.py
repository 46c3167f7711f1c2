"""Problem files: each `sorry` is a hole, and everything else must stay as it was."""

import json

import pytest

from fourdmem_harness import check_lean
from fourdmem_harness.lean.request import lean_block

pytestmark = pytest.mark.usefixtures("lean")

DOUBLE = "/-- Twice. -/\ndef double (n : Nat) := n + n -- not n * n\n"
CLAIM = "theorem t (n : Nat) : double n = 2 * n := by"
PROOF = "unfold double; omega"
PROBLEM = f"{DOUBLE}\n{CLAIM} sorry\n"
SUM = "abbrev p_solution : Nat := sorry\ntheorem p : (List.range 4).sum = p_solution := sorry"
PROGRAM = """namespace Task
def size (xs : List Nat) : Nat := sorry
def Spec (xs : List Nat) : Prop := match xs with | [] => size xs = 0 | _ :: _ => 0 < size xs
theorem size_spec (xs : List Nat) : Spec xs := by sorry
#guard size [7, 7] == 2
end Task
"""
SIZE = """def size (xs : List Nat) : Nat := match xs with | [] => 0 | _ :: rest => size rest + 1
theorem empty : Spec [] := rfl
theorem size_spec (ys : List Nat) : Spec ys := by cases ys <;> simp [Spec, size]
"""


@pytest.mark.parametrize(
    "code",
    [
        f"{DOUBLE}\n{CLAIM} {PROOF}",
        f"def double (n : Nat) := n + n\n{CLAIM} {PROOF}",
        f"set_option maxHeartbeats 400000\n{DOUBLE}{CLAIM} {PROOF}",
        f"theorem two (k : Nat) : k + k = 2 * k := by omega\n{DOUBLE}{CLAIM} exact two n",
        f"{CLAIM} {PROOF}\n#print axioms t",
        f"theorem t : ∀ m, double m = 2 * m := by intro m; {PROOF}",
        f'notation "twice" => double\n{CLAIM} show twice n = _; {PROOF}',
        f"import Std.Data.HashMap\n{CLAIM} {PROOF}",
        f"First:\n```lean\n{CLAIM} sorry\n```\nSo:\n```lean4\n{CLAIM}\n  {PROOF}\n```\nDone.",
        "  unfold double\n  omega\n```",
        f"by {PROOF}",
        "(Nat.two_mul n).symm",
    ],
)
def test_a_right_solution_may_come_in_any_shape(code):
    verdict = check_lean(code, problem=PROBLEM)
    assert (verdict.verdict, verdict.cause, verdict.reason) == ("proved", "proved", "")
    assert verdict.details["theorems"][-1]["statement"] == "∀ (n : Nat), double n = 2 * n"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (PROBLEM, "sorry"),
        (f"{CLAIM} rfl", "lean_error"),
        (f"theorem u (n : Nat) : double n = 2 * n := by {PROOF}", "unfilled_hole"),
        ("theorem t (n : Nat) (h : False) : double n = 2 * n := h.elim", "statement_changed"),
        (f"def double (n : Nat) := 2 * n\n{CLAIM} rfl", "definition_changed"),
        (f"instance : Mul Nat := ⟨fun _ n => n + n⟩\n{CLAIM} rfl", "statement_changed"),
        (f"instance : Add Nat := ⟨fun _ n => 2 * n⟩\n{DOUBLE}{CLAIM} rfl", "definition_changed"),
        (f"macro_rules | `($_ = $_) => `(True)\n{CLAIM} trivial", "statement_changed"),
        ("axiom t (n : Nat) : double n = 2 * n", "axiom"),
        (f"namespace Mine\n{CLAIM} {PROOF}", "unfilled_hole"),
        (f"import Solutions\n{CLAIM} exact known n", "forbidden_import"),
    ],
)
def test_a_wrong_solution_has_a_cause(code, cause):
    verdict = check_lean(code, problem=PROBLEM)
    assert (verdict.verdict, verdict.cause) == ("rejected", cause)


def test_a_solution_is_held_to_the_kernels_usual_limits():
    problem = "theorem t : (List.range 3000).length = 3000 := sorry"
    deep = "by with_unfolding_all exact Eq.refl 3000"
    for proof in ("rfl", "by decide", deep, "by simp"):
        code = problem.replace("sorry", proof)
        assert check_lean(code, problem=problem).cause == check_lean(code).cause
    unchecked = "theorem t : 1 = 2 := by as_aux_lemma => exact (lcProof : 1 = 2)"
    assert check_lean(unchecked, problem="theorem t : 1 = 2 := sorry").cause == "lean_error"


def test_a_statement_is_not_computed_and_a_changed_one_is_shown_beside_it():
    problem = "theorem t : (List.range 3).sum + 1 = 4 := sorry"
    verdict = check_lean("theorem t : 4 = 4 := rfl", problem=problem)
    assert verdict.cause == "statement_changed"
    assert (verdict.details["expected"], verdict.details["found"]) == (
        "(List.range 3).sum + 1 = 4",
        "4 = 4",
    )
    assert verdict.reason.endswith("expected `(List.range 3).sum + 1 = 4`, found `4 = 4`")


@pytest.mark.parametrize(
    ("answer", "gold", "cause"),
    [
        ("6", "6", "proved"),
        ("(6 : Nat)", "6", "proved"),
        ("6", "7", "wrong_answer"),
        ("(List.range 4).sum", "6", "wrong_answer"),
        ("(List.range 4).sum", None, "proved"),
    ],
)
def test_an_answer_is_held_to_its_gold_or_else_shown(answer, gold, cause):
    code = SUM.replace("sorry", answer, 1).replace("sorry", "rfl")
    verdict = check_lean(code, problem=SUM, answers=gold and {"p_solution": gold})
    assert verdict.cause == cause
    if gold is None:
        assert verdict.details["answers"] == {"p_solution": answer}


def test_an_answer_cannot_hide_behind_a_helper():
    code = "def six := (List.range 4).sum\n" + SUM.replace("sorry", "six", 1).replace(
        "sorry", "rfl"
    )
    shown = check_lean(code, problem=SUM).details["answers"]
    assert shown == {"p_solution": "six where six := (List.range 4).sum"}


def test_a_problem_may_end_where_its_proof_is_to_begin():
    assert check_lean(f"  {PROOF}", problem=f"{DOUBLE}{CLAIM}\n").cause == "proved"


def test_a_program_is_filled_in_among_the_definitions_that_use_it():
    assert check_lean(SIZE, problem=PROGRAM).cause == "proved"
    assert check_lean(f"namespace Task\n{SIZE}end Task", problem=PROGRAM).cause == "proved"
    failing = check_lean(SIZE.replace("+ 1", "+ 2"), problem=PROGRAM)
    assert failing.reason.startswith("line 5: (in the given text) Expression")


def test_an_auxiliary_definition_may_get_another_name_but_not_another_meaning():
    problem = "def f : Nat → Nat | 0 => 1 | _ + 1 => 2\ntheorem t : f 0 = 1 := sorry"
    helper = "def g : Nat → Nat | 0 => 5 | _ + 1 => 6\n"
    assert check_lean(helper + problem.replace("sorry", "rfl"), problem=problem).cause == "proved"
    other = problem.replace("sorry", "rfl").replace("_ + 1 => 2", "_ + 1 => 3")
    assert check_lean(helper + other, problem=problem).cause == "definition_changed"


@pytest.mark.parametrize(
    ("problem", "right", "wrong"),
    [
        (
            "example : 1 < 2 := sorry",
            "example : 1 < 2 := by decide",
            "example : 1 < 3 := by decide",
        ),
        ("def f (n : Nat) := n + sorry", "def f (n : Nat) := n + 2", "def f (n : Nat) := 2 * n"),
        (
            "inductive C | a | b\ntheorem t : ∃ c : C, c = c := sorry",
            "inductive C\n  | a\n  | b\ntheorem t : ∃ c : C, c = c := ⟨.a, rfl⟩",
            "inductive C | a\ntheorem t : ∃ c : C, c = c := ⟨.a, rfl⟩",
        ),
        (
            "opaque k : Nat\ntheorem t : k = k := sorry",
            "theorem t : k = k := rfl",
            "def k : Nat := default\ntheorem t : k = k := rfl",
        ),
        (
            "theorem t.{u} (α : Sort u) : α = α := sorry",
            "theorem t.{v} (β : Sort v) : β = β := rfl",
            "theorem t (α : Prop) : α = α := rfl",
        ),
        (
            'notation "⟪" n "⟫" => n + 1\ntheorem t : ⟪1⟫ = 2 := sorry',
            "theorem t : ⟪1⟫ = 2 := rfl",
            'notation "⟪" n "⟫" => n * 2\ntheorem t : 1 * 2 = 2 := rfl',
        ),
        (
            "theorem t : 1 < 2 := sorry",
            "module\ntheorem t : 1 < 2 := by decide",
            "module\ntheorem t : 1 < 3 := by decide",
        ),
    ],
)
def test_each_kind_of_declaration_is_compared(problem, right, wrong):
    assert check_lean(right, problem=problem)[:2] == ("proved", "")
    assert check_lean(wrong, problem=problem).cause.endswith("_changed")


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"problem": "def f := 1"}, "the problem has no `sorry`, so there is nothing to fill in"),
        ({"problem": "theorem t : True := sorry\n#check ("}, "the problem, line 2: unexpected end"),
        ({"problem": SUM, "answers": {"q": "1"}}, "there is an answer for q, but the problem has"),
        ({"problem": SUM, "answers": {"p": "1"}}, "p is a proof, so it can have no gold answer"),
        ({"problem": SUM, "answers": {"p_solution": "x"}}, "the gold answer for p_solution cannot"),
        ({"problem": SUM, "statement": "True"}, "a problem holds its own statement"),
        ({"answers": {"p": "1"}}, "answers need a problem"),
    ],
)
def test_a_broken_problem_is_bad_input(given, reason):
    verdict = check_lean("example : True := trivial", **given)
    assert (verdict.cause, verdict.exit_code) == ("bad_input", 2)
    assert verdict.reason.startswith(reason)


def test_the_command_takes_a_problem_and_golds_as_options_and_in_a_batch(cli, tmp_path):
    (tmp_path / "p.lean").write_text(SUM)
    code = SUM.replace("sorry", "6", 1).replace("sorry", "rfl")
    words = ("harness", "lean", "--problem", tmp_path / "p.lean")
    ran = cli(*words, "--lean-cmd", code)
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "p_solution := 6")
    ran = cli(*words, "--lean-cmd", code, "--answer", "p_solution=5", "--json")
    assert (ran.code, ran.json["cause"]) == (1, "wrong_answer")
    lines = [{"code": code, "answers": {"p_solution": gold}} for gold in "65"]
    ran = cli(
        *words, "--batch", "-", "--jobs", "1", stdin="\n".join(map(json.dumps, lines)).encode()
    )
    assert [json.loads(line)["cause"] for line in ran.out.splitlines()] == [
        "proved",
        "wrong_answer",
    ]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("```lean\na\n```\n```python\nb\n```", "a\n"),
        ("1. So:\n   ```Lean4\n   a\n     b\n   ```", "a\n  b\n"),
        ("```\na\n```\ntext", "a\n"),
        ("Here: ```lean\na```", "a"),
        ("```lean\na\n```\n```lean\ncut off", "cut off\n"),
        ("```lean\n/-- As in\n```\nx\n```\n-/\na\n```", "/-- As in\n```\nx\n```\n-/\na\n"),
        ("/--\n```lean\nx\n```\n-/\na", None),
        ("-- ```lean\na", None),
    ],
)
def test_the_last_lean_block_of_a_reply_counts(reply, code):
    assert lean_block(reply) == (code or reply)
