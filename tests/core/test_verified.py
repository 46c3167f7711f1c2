import json

import pytest

from fourdmem import Memory
from fourdmem.memory import evidence
from fourdmem.memory.evidence import LeanClaim, MathClaim

HALF = MathClaim("1/2", "0.5")
WRONG = MathClaim("1/2", "1/3")
CATS = "I saw cats on screen."
GOLDBACH = "def Goldbach := True\ntheorem t : Goldbach := trivial"


@pytest.fixture
def lean_file(lean, tmp_path):
    def write(code):
        (tmp_path / "claim.lean").write_text(code)
        return tmp_path / "claim.lean"

    return write


@pytest.fixture
def checker_now_says(monkeypatch):
    """Stands for a changed toolchain or project, which gives the same claim another verdict."""

    def say(verdict):
        monkeypatch.setattr(
            evidence, "check", lambda claim: evidence.evidence_for(claim, verdict, "why", "what")
        )

    return say


def test_a_true_answer_puts_the_note_at_the_pole(cli):
    cli("goal", "bake bread")
    ran = cli("store", CATS, "--gold", "1/2", "--answer", "0.5", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["w"]) == (0, "true", 8)
    assert cli("recall", "--json").json["notes"][0]["standing"] == "verified"


def test_a_false_answer_stays_on_the_plan_as_a_failed_attempt(cli):
    cli("goal", "prove Hilbert 4D encode/decode is bijective")
    ran = cli("store", CATS, "--gold", "1/2", "--answer", "-1/3")
    assert ran.code == 1 and ran.out.startswith("be773062 good w=+1; false")
    assert cli("recall", "--json").json["notes"][0]["standing"] == "failed"


def test_an_unreadable_gold_stores_nothing(cli, store_path):
    assert cli("store", "x", "--gold", "\\frac{4}{", "--answer", "1").code == 2
    assert not store_path.exists()


def test_a_proof_is_shown_with_what_was_really_proved(cli, lean_file):
    ran = cli("store", "Fermat holds", "--lean", lean_file("theorem t : 2 = 2 := rfl"), "--json")
    assert (ran.code, ran.json["verdict"], ran.json["w"]) == (0, "proved", 8)
    assert "2 = 2" in cli("recall").out
    assert cli("recheck").out == "1 rechecked, 0 changed, 0 undecided\n"


def test_a_proof_of_something_else_is_a_failed_attempt(cli, lean_file):
    file = lean_file("theorem t : 2 = 2 := rfl")
    ran = cli("store", "one is two", "--lean", file, "--statement", "1 = 2", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["standing"]) == (1, "rejected", "failed")
    assert (ran.json["kind"], ran.json["w"]) == ("good", 1)


def test_a_preamble_gives_the_statement_its_words(cli, lean_file, tmp_path):
    (tmp_path / "words.lean").write_text("def two := 2")
    options = ["--statement", "two = 2", "--preamble", tmp_path / "words.lean", "--json"]
    ran = cli("store", "two", "--lean", lean_file("theorem t : two = 2 := rfl"), *options)
    assert ran.json["verdict"] == "proved"
    assert "[verified: with definitions from a preamble, two = 2]" in cli("recall").out


@pytest.mark.parametrize(
    ("code", "statement", "preamble", "mark"),
    [
        ("theorem a : 1 = 1 := rfl\nexample : 2 = 2 := rfl", None, None, "2 = 2; 1 = 1"),
        (GOLDBACH, None, None, "with definitions from the code, Goldbach"),
        (GOLDBACH, "True", None, "True"),
        (
            f"{GOLDBACH}\nexample : n = 1 := rfl",
            None,
            "def n := 1",
            "with definitions from the code and a preamble, n = 1; Goldbach",
        ),
    ],
)
def test_a_mark_says_who_defined_its_words(cli, memory, lean, code, statement, preamble, mark):
    memory.store("Goldbach holds", claim=LeanClaim(code, statement, preamble))
    assert f"[verified: {mark}] Goldbach holds" in cli("recall").out


def test_a_mark_says_that_a_project_defined_its_words(lean, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "toy"')
    claim = LeanClaim("example : True := trivial", project=str(tmp_path))
    assert evidence.check(claim).checked == "with definitions from a project, True"


def test_code_that_claims_nothing_is_no_pass(memory, lean):
    note = memory.store("f is defined", claim=LeanClaim("def f := 2"))
    assert (note.evidence.verdict, note.standing, note.w) == ("checked", "unchecked", 1)


def test_a_failed_attempt_does_not_displace_a_pass(memory):
    memory.store("a half", claim=HALF)
    again = memory.store("a half", claim=WRONG)
    assert (again.evidence.verdict, again.standing, again.w) == ("true", "verified", 8)
    assert again.attempt.verdict == "false"
    assert evidence.claim_in(memory.recall().notes[0].evidence) == HALF


def test_recheck_demotes_a_note_whose_verdict_changed(cli, memory, checker_now_says):
    memory.store("a half", claim=HALF)
    checker_now_says("false")
    ran = cli("recheck")
    assert ran.code == 1
    assert ran.out[8:] == " was true, now false: why\n1 rechecked, 1 changed, 0 undecided\n"
    assert [(note.standing, note.w) for note in memory.recall().notes] == [("failed", 1)]
    assert cli("recheck").code == 0


def test_recheck_leaves_an_explicit_judgment(memory, checker_now_says):
    memory.judge(memory.store("a half", claim=WRONG).oid, "bad")
    checker_now_says("true")
    assert [(each.note.standing, each.note.w) for each in memory.recheck()] == [("verified", -8)]


@pytest.mark.parametrize("verdict", ["timeout", "error"])
def test_what_recheck_cannot_decide_changes_nothing(cli, memory, checker_now_says, verdict):
    memory.store("a half", claim=HALF)
    checker_now_says(verdict)
    ran = cli("recheck", "--json")
    assert (ran.code, ran.json["changed"], ran.json["undecided"]) == (3, 0, 1)
    assert (ran.json["notes"][0]["before"], ran.json["notes"][0]["verdict"]) == ("true", verdict)
    assert [(note.standing, note.w) for note in memory.recall().notes] == [("verified", 8)]


def test_imported_evidence_is_unchecked_and_not_run_until_recheck(
    memory, tmp_path, checker_now_says, monkeypatch
):
    memory.store("a half", claim=HALF)
    checker_now_says("true")
    memory.store("a third is a half", claim=WRONG)
    file = tmp_path / "export.jsonl"
    file.write_text("\n".join(map(json.dumps, memory.export())))
    with Memory(tmp_path / "other") as other:
        monkeypatch.setattr(evidence, "check", None)
        other.import_file(file)
        assert {(note.standing, note.w) for note in other.recall().notes} == {("unchecked", 7)}
        monkeypatch.undo()
        assert [(each.note.standing, each.note.w, each.changed) for each in other.recheck()] == [
            ("verified", 8, False),
            ("failed", 7, True),
        ]
        assert other.import_file(file).events == 0
