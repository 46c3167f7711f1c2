"""`fourdmem eval lattice` passes on the proofs as they are, and on nothing less."""

import re
import shutil
import tomllib

import pytest

from fourdmem.errors import UnavailableError
from fourdmem_evals.tasks import lattice
from fourdmem_harness import Outcome, Verdict


def test_the_command_proves_every_theorem_and_writes_nothing_beside_the_sources(lean, cli):
    before = sorted(lattice.PROOFS.rglob("*"))
    ran = cli("eval", "lattice", "--json")
    [result] = ran.json["results"]
    assert ran.code == 0
    assert [(each["metric"], each["value"], each["items"]) for each in result["scores"]] == [
        ("theorems proved", 1, 26),
        ("keys equal to Lean's", 1, 34_816),
    ]
    assert sorted(lattice.PROOFS.rglob("*")) == before


def test_the_manual_names_every_theorem():
    names = tomllib.loads((lattice.PROOFS / "statements.toml").read_text("utf-8"))
    manual = (lattice.PROOFS.parents[1] / "docs" / "MATH.md").read_text("utf-8")
    assert re.findall(r"^\| `([a-zA-Z]+_\w+)` \|", manual, re.MULTILINE) == list(names)


def test_a_stronger_statement_or_a_missing_theorem_counts_against_the_score(proofs, monkeypatch):
    (proofs / "statements.toml").write_text(
        'key_injective = "∀ c d : Lattice4, hilbertEncode c = hilbertEncode d → c = d"\n'
        'key_lt = "∀ c : Lattice4, hilbertEncode c < 2 ^ 16"\n'
        'unwritten = "True"\n'
        'poles_inside = "False"\n',
        "utf-8",
    )
    encode = lattice.hilbert_encode
    monkeypatch.setattr(lattice, "hilbert_encode", lambda *cell: encode(*cell) + (cell[2] == 0))
    measured = lattice.measure(proofs)
    assert [score.value for score in measured.scores] == [1 / 4, 7 / 8]
    assert [remark.split(": ")[:2] for remark in measured.remarks] == [
        ["proved", "key_injective"],
        ["NOT PROVED", "key_lt"],
        ["NOT PROVED", "unwritten"],
        ["NOT PROVED", "poles_inside"],
    ]


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        ("theorem shaky : 1 = 2 := sorry", "does not build"),
        ("theorem shaky : 1 = 2 := lie", "rests on the axiom lie"),
    ],
)
def test_a_hole_or_an_axiom_in_the_package_is_no_proof(lean, tmp_path, proof, reason):
    for name in ["lakefile.toml", "lean-toolchain"]:
        shutil.copy(lattice.PROOFS / name, tmp_path)
    (tmp_path / "statements.toml").write_text('shaky = "1 = 2"')
    (tmp_path / "FourDMem.lean").write_text(
        f"axiom lie : 1 = 2\n{proof}\ndef FourDMem.Hilbert.a := 0\ndef FourDMem.Memory.a := 0\n"
    )
    measured = lattice.measure(tmp_path)
    assert [(score.metric, score.value) for score in measured.scores] == [("theorems proved", 0)]
    assert reason in measured.remarks[0]


def test_code_that_fails_gives_no_values(ask_lean):
    with pytest.raises(UnavailableError, match=r"^Lean could not evaluate its definitions: "):
        ask_lean("noSuchName")


@pytest.mark.parametrize(
    ("other", "fix"),
    [(None, "fourdmem harness setup"), ("4.0", "elan toolchain install leanprover/lean4:v4.33.0")],
)
def test_without_its_lean_the_task_is_undecided_and_says_what_to_run(cli, monkeypatch, other, fix):
    monkeypatch.setattr(lattice, "choose_toolchain", lambda release: None if release else other)
    ran = cli("eval", "lattice")
    assert ran.code == 3
    assert f"the proofs need leanprover/lean4:v4.33.0: run `{fix}`" in ran.out + ran.err


@pytest.mark.parametrize(
    "answers",
    [
        [Verdict(Outcome.ERROR, "gave up")],
        [Verdict(Outcome.PROVED), Verdict(Outcome.TIMEOUT, "gave up")],
    ],
)
def test_a_lean_that_gives_no_answer_refutes_nothing(lean, cli, monkeypatch, answers):
    monkeypatch.setattr(lattice, "check_lean", lambda *_, **__: answers.pop(0))
    ran = cli("eval", "lattice")
    assert ran.code == 3
    assert "gave up" in ran.out + ran.err
