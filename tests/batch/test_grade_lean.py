"""Lean proofs, graded and rewarded."""

import json

import pytest

from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.rewards import lean_reward

PROBLEM = "theorem t (n : Nat) : n + 0 = n := by\n  sorry\n"
PROOFS = [
    "Here it is.\n```lean\ntheorem t (n : Nat) : n + 0 = n := by\n  rfl\n```",
    "theorem t : 4 = 4 := rfl",
    PROBLEM,
    "",
]


def test_lean_proofs_get_pass_at_k(cli, saved, lean):
    statement = PROBLEM.removesuffix("  sorry\n")
    rows = [{"header": "open Nat", "formal_statement": statement, "code": each} for each in PROOFS]
    rows.append({"header": "", "formal_statement": "theorem u : no_such := sorry", "code": "def"})
    words = ["--problem-field", "header+formal_statement", "--k", "1,2", "--json"]
    found = cli("grade", saved(rows), *words).json
    assert (found["problems"], found["verdicts"]["proved"], found["maj_at"]) == (2, 1, {})
    assert [each["value"] for each in found["pass_at"].values()] == [0.125, 0.5]
    assert [each["place"] for each in found["unreadable_golds"]] == ["line 5"]


def test_the_lean_reward_is_none_only_for_a_broken_problem(lean):
    chats = [[{"role": "assistant", "content": each}] for each in [*PROOFS, PROOFS[0]]]
    problems = [*[PROBLEM] * 4, "theorem t : no_such := sorry"]
    assert lean_reward(completions=chats, problem=problems, prompts=[]) == [1, 0, 0, 0, None]


def test_a_hole_is_held_to_its_gold_in_a_run_and_in_a_batch(cli, saved, lean):
    problem = "abbrev p_solution : Nat := sorry\ntheorem p : p_solution > 1 := sorry\n"
    codes = [problem.replace("sorry", str(n), 1).replace("sorry", "by decide") for n in (2, 3)]
    row = {"problem": problem, "answers": {"p_solution": 2, "other_solution": None}}
    found = cli("grade", saved([row | {"proofs": codes}]), "--problem-field", "problem", "--json")
    assert found.json["verdicts"] == {"proved": 1, "rejected": 1}
    ran = cli("harness", "lean", "--batch", saved([row | {"code": code} for code in codes]))
    assert [json.loads(line)["cause"] for line in ran.raw.splitlines()] == [
        "proved",
        "wrong_answer",
    ]
    assert lean_reward(codes, [problem] * 2, answers=[{"p_solution": "3", "x": None}] * 2) == [0, 1]


def test_the_lean_reward_raises_without_lean(monkeypatch):
    missing = Verdict(Outcome.ERROR, "Lean is not installed", cause="unavailable")
    monkeypatch.setattr("fourdmem_harness.lean.check_lean", lambda **_: missing)
    with pytest.raises(RuntimeError, match="Lean is not installed"):
        lean_reward(PROOFS[:1], [PROBLEM])
