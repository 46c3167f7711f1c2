"""`store --run`, and what `recheck` may and may not run."""

import io
import json
import time
from pathlib import Path

import pytest

from fourdmem import BadInputError, CommandClaim, LeanClaim, Memory
from fourdmem.memory import commands, evidence
from fourdmem.memory.evidence import evidence_for


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def moved(memory, folder):
    other = Memory(folder)
    other.import_file(io.BytesIO("\n".join(map(json.dumps, memory.export())).encode()))
    return other


def test_exit_0_verifies_and_the_mark_shows_the_command_and_its_result(cli):
    ran = cli("store", "The suite passes.", "--run", "echo start; echo '== 3 passed =='")
    assert (ran.code, ran.out[9:]) == (0, "good w=+8; true\n")
    mark = "[verified: `echo start; echo '== 3 passed =='` exit 0: 3 passed] The suite passes."
    assert mark in cli("recall").out


def test_any_other_exit_is_a_failed_attempt(cli):
    ran = cli("store", "The build works.", "--run", "echo DB_PASS=$((41+1))abcdef >&2; exit 4")
    assert ran.code == 1 and ran.out.endswith("exit 4: DB_PASS=[masked]\n")
    assert "[failed attempt: `echo" in cli("recall").out and "42abcdef" not in cli("export").out


def test_the_same_command_failing_later_takes_the_mark_away_and_another_does_not(memory, cli):
    Path("flag").touch()
    memory.store("The flag is there.", run="test -e flag")
    other = cli("store", "The flag is there.", "--run", "false")
    assert other.code == 1 and other.out.endswith("; its earlier pass stands\n")
    Path("flag").unlink()
    again = memory.store("The flag is there.", run="test -e flag")
    assert (again.standing, again.evidence.verdict) == ("failed", "false")


def test_a_command_that_hangs_is_stopped_with_its_children(memory, monkeypatch):
    monkeypatch.setattr(commands, "MAX_SECONDS", 0.1)
    note = memory.store("It ends.", run="(sleep 0.6; touch late) & sleep 30")
    time.sleep(0.9)
    assert (note.standing, note.attempt.verdict, Path("late").exists()) == (
        "unchecked",
        "timeout",
        False,
    )


def test_bad_commands_store_nothing(memory):
    for given in ({"run": " "}, {"run": "a\0b"}, {"run": "true", "claim": CommandClaim("true")}):
        with pytest.raises(BadInputError):
            memory.store("x", **given)
    assert memory.status().notes == 0


def test_recheck_runs_commands_only_when_asked_and_shows_them_first(memory, spawn):
    oid = memory.store("It appends.", run="echo x >> log; test ! -e broken").short_oid
    Path("broken").touch()
    unasked = spawn("recheck")
    assert (unasked.code, Path("log").read_text()) == (0, "x\n")
    assert unasked.out.startswith(f"{oid} not run: give --run to run it: 'echo x >> log;")
    asked = spawn("recheck", "--run")
    assert (asked.code, Path("log").read_text()) == (1, "x\nx\n")
    assert asked.err.startswith("running 'echo x >> log; test ! -e broken' in ")


def test_an_imported_command_is_never_run(memory, tmp_path):
    memory.store("It appends.", run="echo x >> log")
    with moved(memory, tmp_path / "other") as other:
        (result,) = other.recheck(run=True)
    assert (result.skipped, result.note.standing, Path("log").read_text()) == (
        True,
        "unchecked",
        "x\n",
    )


def test_an_imported_project_is_built_only_if_the_user_names_it(memory, tmp_path, monkeypatch):
    def check(claim):
        projects.append(claim.project)
        return evidence_for(claim, "proved", "", "True")

    projects = []
    monkeypatch.setattr(evidence, "check", check)
    monkeypatch.setattr("fourdmem_harness.lean.is_confined", lambda: True)
    memory.store("It holds.", claim=LeanClaim("code", project="/theirs"))
    with moved(memory, tmp_path / "other") as other:
        assert other.recheck(run=True)[0].undecided and projects == ["/theirs"]
        assert other.recheck(project="/mine")[0].note.standing == "verified"
        other.recheck()
    assert projects == ["/theirs", "/mine", "/mine"]


def test_imported_lean_is_not_run_unconfined_unasked(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "check", lambda claim: evidence_for(claim, "proved", "", "True"))
    monkeypatch.setattr("fourdmem_harness.lean.is_confined", lambda: False)
    memory.store("It holds.", claim=LeanClaim("code"))
    with moved(memory, tmp_path / "other") as other:
        assert [other.recheck(run=run)[0].after for run in (False, True)] == ["error", "proved"]
