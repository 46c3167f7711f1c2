"""What is kept and said of a check. Lean's own verdicts are in test_verified.py."""

import json

import pytest

from fourdmem import notes
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence
from fourdmem.memory.evidence import LeanClaim, MathClaim, evidence_for
from fourdmem.verbs.notes import note_json

HALF = MathClaim("1/2", "0.5")
WRONG = MathClaim("1/2", "1/3")


@pytest.fixture
def checker_says(monkeypatch):
    def say(verdict, reason=""):
        monkeypatch.setattr(
            evidence, "check", lambda claim: evidence_for(claim, verdict, reason, "S")
        )

    return say


@pytest.mark.parametrize(
    ("verdict", "code", "standing", "w"),
    [
        ("proved", 0, "verified", 8),
        ("true", 0, "verified", 8),
        ("rejected", 1, "failed", 1),
        ("false", 1, "failed", 1),
        ("checked", 0, "unchecked", 1),
        ("timeout", 3, "unchecked", 1),
        ("error", 3, "unchecked", 1),
    ],
)
def test_only_proved_and_true_are_a_pass(cli, checker_says, verdict, code, standing, w):
    checker_says(verdict)
    ran = cli("store", "x", "--gold", "1", "--answer", "1", "--json")
    assert (ran.code, ran.json["standing"], ran.json["w"]) == (code, standing, w)
    assert cli("store", "x", "--gold", "1", "--answer", "1").out.endswith(f"w=+{w}; {verdict}\n")
    assert cli("store", "x").out.endswith(f"w=+{w}\n")


def test_a_reason_is_one_short_line_and_whole_in_json(cli, checker_says):
    checker_says("false", "first\n  second " + "x" * 300)
    words = ["store", "x", "--gold", "1", "--answer", "2"]
    assert cli(*words).out.endswith(f"; false: first second {'x' * 187}\n")
    assert cli(*words, "--json").json["reason"] == "first\n  second " + "x" * 300


def test_the_lean_options_make_the_claim(cli, memory, checker_says, tmp_path, monkeypatch):
    checker_says("proved")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.lean").write_text("\ufeffdef two := 2")
    options = ["--lean", "-", "--preamble", "words.lean", "--statement", "S", "--project", "lake"]
    cli("store", "x", *options, stdin="\ufeffthe code".encode())
    claim = LeanClaim("the code", "S", "def two := 2", str(tmp_path / "lake"))
    assert evidence.claim_in(memory.recall().notes[0].evidence) == claim


@pytest.mark.parametrize("option", ["--gold", "--answer", "--statement"])
def test_a_part_of_a_claim_may_come_from_stdin(cli, memory, checker_says, option):
    checker_says("true")
    given = {"--gold": "1", "--answer": "1"} if option != "--statement" else {"--lean": __file__}
    words = [word for pair in (given | {option: "-"}).items() for word in pair]
    cli("store", "x", *words, stdin=b"piped")
    assert memory.recall().notes[0].evidence.claim[option[2:]] == "piped"


def test_evidence_is_kept_as_readable_json(memory):
    note = memory.store("a half", claim=MathClaim("½", "so the answer is 0.5"))
    kept = memory.cas(notes.evidence_oid(note.evidence)).decode()
    assert '"claim": {"gold": "½", "answer": "so the answer is 0.5"}' in kept
    assert (json.loads(kept)["checker"], json.loads(kept)["verdict"]) == ("math", "true")
    assert note.evidence.checked == "answer 0.5 equals gold \\frac{1}{2}"


def test_lean_evidence_comes_back_as_it_was_claimed(memory, checker_says):
    checker_says("timeout")
    oid = notes.evidence_oid(memory.store("x", claim=LeanClaim("code")).evidence)
    (kept,) = (line for line in memory.export() if line.get("oid") == oid)
    fields = json.loads(kept["text"])
    assert (kept["type"], fields["checker"]) == ("evidence", "lean")
    assert fields["claim"] == {"code": "code", "statement": None, "preamble": None, "project": None}
    assert memory.recall().notes[0].standing == "unchecked"


@pytest.mark.parametrize(("gold", "answer"), [("1", None), (None, "1")])
def test_half_of_a_claim_is_refused(gold, answer):
    with pytest.raises(BadInputError, match="go together"):
        evidence.claim_of(None, None, None, None, gold, answer)


def test_a_claim_that_cannot_be_read_gives_the_cause(memory):
    with pytest.raises(BadInputError, match="gold"):
        memory.store("x", claim=MathClaim("", "1"))


def test_a_second_pass_brings_its_own_evidence(memory):
    memory.store("a half", claim=HALF)
    memory.store("a half", claim=MathClaim("2/4", "0.5"))
    assert memory.recall().notes[0].evidence.claim["gold"] == "2/4"


def test_a_pass_that_overturned_a_judgment_falls_with_its_verdict(memory, checker_says):
    memory.store("a half", kind="bad")
    assert memory.store("a half", claim=HALF).w == 8
    checker_says("false")
    assert [(each.note.standing, each.note.w) for each in memory.recheck()] == [("failed", 1)]


@pytest.mark.parametrize(("kind", "w"), [("good", 8), ("bad", -8)])
def test_an_explicit_judgment_outlasts_every_recheck(memory, checker_says, kind, w):
    memory.store("a half", kind=kind, claim=HALF)
    for verdict in ("false", "true", "false"):
        checker_says(verdict)
        assert [each.note.w for each in memory.recheck()] == [w]


def test_a_judgment_that_a_pass_agrees_with_stays_explicit(memory, checker_says):
    memory.store("a half", kind="good")
    memory.store("a half", claim=HALF)
    checker_says("false")
    assert [each.note.w for each in memory.recheck()] == [8]


def test_a_recheck_that_finds_the_same_records_nothing(cli, memory):
    notes = [memory.store("a half", claim=HALF), memory.store("a third", claim=WRONG)]
    before, ran = list(memory.export()), cli("recheck", "--json")
    assert (ran.code, list(memory.export())) == (0, before)
    assert ran.json["notes"][1] == note_json(notes[1]) | {
        "before": "false",
        "verdict": "false",
        "reason": notes[1].evidence.reason,
    }
    assert cli("recheck").out == "2 rechecked, 0 changed, 0 undecided\n"


def test_evidence_that_can_no_longer_be_read_is_undecided(cli, memory, checker_says, monkeypatch):
    def refuse(_):
        raise BadInputError("the project is gone")

    oid = memory.store("a half", claim=HALF).short_oid
    monkeypatch.setattr(evidence, "check", refuse)
    assert cli("recheck").out.splitlines() == [
        f"{oid} was true, now error: the project is gone",
        "1 rechecked, 0 changed, 1 undecided",
    ]
