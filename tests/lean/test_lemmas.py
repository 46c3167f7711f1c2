"""A prover's memory: building on verified notes, and what a model reads of a check."""

from dataclasses import replace

import pytest
from mcp import Client

from fourdmem import LeanClaim, Memory
from fourdmem.agent.mcp.server import Policy, build_server
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence
from fourdmem_harness import check_lean

pytestmark = pytest.mark.usefixtures("lean")
DOUBLE = "def double (n : Nat) := n + n\n"
EQUATION = "@[simp] theorem double_eq (n : Nat) : double n = 2 * n := by unfold double; omega"
EVEN = "theorem double_even (n : Nat) : double n % 2 = 0 := by simp"


def store(memory, text, code, **claim):
    return memory.store(text, claim=LeanClaim(code, **claim))


def test_a_note_builds_on_notes_and_can_be_rechecked_without_them(memory):
    memory.goal("Prove facts about doubling")
    first = store(memory, "Doubling is times two", EQUATION, preamble=DOUBLE)
    second = store(memory, "A double is even", EVEN, uses=[first.short_oid])
    code = "theorem four : double 2 % 2 = 0 := double_even 2"
    third = store(memory, "So is four", code, uses=[second.short_oid, first.oid])
    assert [note.standing for note in (first, second, third)] == ["verified"] * 3
    assert (third.evidence.version, third.evidence.cause) == (first.evidence.version, "proved")
    assert third.evidence.version.startswith("4.")
    mark = "[lemma four] [verified: with definitions from the code or its lemmas, double 2 % 2 = 0]"
    assert mark in memory.recall("So is four").text
    memory.forget(first.oid)
    assert [result.after for result in memory.recheck()] == ["proved"] * 2


def test_only_a_verified_note_is_built_on(memory):
    failed = store(memory, "One is two", "theorem no : 1 = 2 := sorry")
    for note, reason in ((failed, "is not verified"), (memory.store("Plain"), "has no Lean code")):
        with pytest.raises(BadInputError, match=reason):
            store(memory, "So", "theorem t : 1 = 2 := no", uses=[note.oid])


def test_lemmas_share_what_they_both_define_and_keep_their_scopes_to_themselves():
    lemmas = [f"{DOUBLE}namespace A\nvariable (h : False)\n{EQUATION}", f"{DOUBLE}{EVEN}"]
    code = "theorem t : double 1 % 2 = 0 ∧ double 1 = 2 := ⟨double_even 1, A.double_eq 1⟩"
    assert check_lean(code, lemmas=lemmas).details["theorems"][0]["name"] == "t"
    clash = check_lean(code, lemmas=[DOUBLE, "def double := 1"])
    assert clash.reason == "a lemma, line 1: `double` has already been declared"


def test_a_lemma_serves_a_problem_but_cannot_change_it():
    problem = f"{DOUBLE}theorem t : double 3 = 6 := sorry"
    assert check_lean("by simp", problem=problem, lemmas=[DOUBLE + EQUATION]).passed
    odd = f"instance : Add Nat := ⟨fun _ _ => 6⟩\n{DOUBLE}"
    assert check_lean("rfl", problem=problem, lemmas=[odd]).cause == "definition_changed"


def test_recheck_withdraws_an_old_mark_that_rests_on_a_kernel_bug(
    memory, lean, request, monkeypatch
):
    if lean.fixed_in is None:
        pytest.skip("this kernel has no known bugs")
    code = request.path.with_name("stuck_sort.lean").read_text("utf-8")
    with monkeypatch.context() as old:
        passed = evidence.evidence_for(LeanClaim(code), "proved", "", "False")
        old.setattr(evidence, "check", lambda _: replace(passed))
        assert store(memory, "False holds", code).standing == "verified"
    (result,) = memory.recheck()
    assert (result.changed, result.note.standing) == (True, "failed")
    assert result.note.evidence.version == lean.version


@pytest.mark.anyio
async def test_a_model_reads_goals_tries_tactics_and_uses_its_notes(memory):
    async with Client(build_server(memory, Policy(allow_exec=True))) as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        oid = store(memory, "Doubling is times two", DOUBLE + EQUATION).short_oid
        assert await call("cas", oid=oid, lean=True) == DOUBLE + EQUATION
        code = "example (n : Nat) : double n = n * 2 := by\n  sorry"
        tactics = ["rfl", "rw [double_eq]", "rw [double_eq]; omega", "sorry", "no such"]
        text = await call("harness_lean", code=code, uses=[oid], tactics=tactics)
        assert text.startswith(
            "rejected: example uses sorry\nline 2 goal:\nn : Nat\n⊢ double n = n * 2\n`rfl` fails: "
        )
        assert (
            "`rw [double_eq]` leaves:\nn : Nat\n⊢ 2 * n = n * 2\n"
            "`rw [double_eq]; omega` closes the goal\n`sorry`: Incomplete: contains sorry\n"
            "`no such` fails: "
        ) in text
        text = await call("harness_lean", code="\n".join(["#check nope"] * 9))
        assert text.splitlines()[::5] == ["rejected: 9 errors", "(and 5 more)"]
        assert await call("harness_lean", code="theorem t : 1 = 1 := rfl") == "proved\nt : 1 = 1"


def test_the_command_takes_its_lemmas_from_the_store_that_is_named(cli, tmp_path):
    with Memory(tmp_path / "other") as other:
        oid = store(other, "Doubling is times two", DOUBLE + EQUATION).short_oid
    words = "harness", "lean", "--lean-cmd", EVEN, "--uses", oid
    assert (cli(*words, "--store", tmp_path / "other").code, cli(*words).code) == (0, 2)
