"""`--repl`, with scripts in place of the community REPL."""

import json
import shlex
import sys

import pytest

from fourdmem_harness.lean.foreign import check_with_repl

LEAN = ("harness", "lean")


def message(severity, data):
    return {"env": 0, "messages": [{"severity": severity, "pos": {"line": 2}, "data": data}]}


UNAUDITED = "no error was shown, but a proof cannot be audited through --repl"


@pytest.mark.parametrize(
    ("code", "reply", "verdict", "reason"),
    [
        ("def f := 2", {"env": 0}, "checked", ""),
        ('-- theorem\n/- lemma -/ def my_example := "example"', {"env": 0}, "checked", ""),
        ("def q := '\"'\nexample : q = q := rfl -- \"", {"env": 0}, "error", UNAUDITED),
        ("lemma t : True := trivial", message("info", "hello"), "error", UNAUDITED),
        ("example : 1 = 2 := rfl", message("error", "no"), "rejected", "line 2: no"),
        ("def f : Nat := sorry", {"env": 0, "sorries": [{}]}, "rejected", "the code uses sorry"),
        (
            "def f : Nat := sorryAx _ false",
            message("warning", "declaration uses `sorry`"),
            "rejected",
            "line 2: declaration uses `sorry`",
        ),
        ("/- ∀\nexample -/ def f := 2", {"env": 0}, "checked", ""),
        ("def f := 2", {"odd": 1}, "error", "the REPL said: {'odd': 1}"),
        ("def f := 2", {"message": "Broken."}, "error", "the REPL said: Broken."),
    ],
)
def test_a_foreign_reply_is_passed_on_and_never_proves(cli, code, reply, verdict, reason):
    text = f"Building\n{json.dumps(reply, indent=1)}\n"
    script = f"import json; assert json.loads(input()) == {{'cmd': {code!r}}}; print({text!r})"
    repl = shlex.join([sys.executable, "-ISc", script])
    ran = cli(*LEAN, "--repl", repl, "--lean-cmd", code, "--json")
    assert (found := ran.json).pop("cause")
    assert found == {"verdict": verdict, "reason": reason, "reply": reply, "theorems": []}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("print('{oops\\n')", "the REPL's reply is not JSON"),
        ("import os; print(os.environ.get('SOME_API_KEY'))", "Lean ended without a reply. None"),
    ],
)
def test_a_foreign_repl_that_fails_is_undecided(cli, monkeypatch, script, reason):
    monkeypatch.setenv("SOME_API_KEY", "hunter2")
    ran = cli(
        *LEAN, "--repl", shlex.join([sys.executable, "-ISc", script]), "--lean-cmd", "def f := 2"
    )
    assert (ran.code, ran.err) == (3, f"fourdmem: error: {reason}\n")


def test_a_statement_is_a_claim_and_the_repl_runs_in_the_project(cli, tmp_path):
    (tmp_path / "lakefile.toml").write_text("")
    repl = """sh -c 'head -n 2 > asked; cat reply'"""
    (tmp_path / "reply").write_text('{"env": 0}\n\n')
    options = ("--repl", repl, "--project", tmp_path, "--statement", "True")
    ran = cli(*LEAN, *options, "--lean-cmd", "def ∅ := 2")
    assert (ran.code, ran.err) == (3, f"fourdmem: error: {UNAUDITED}\n")
    assert (tmp_path / "asked").read_text() == '{"cmd": "def ∅ := 2"}\n\n'


@pytest.mark.parametrize(
    ("command", "code", "timeout", "verdict", "reason"),
    [
        ("sleep 9", "x", 0.01, "timeout", "Lean gave no answer in 0.01 s"),
        ("/no/repl", "x", 9, "error", "cannot start /no/repl: No such file or directory"),
        ("'open", "x", 9, "error", '"\'open" is not a command'),
        ("true", " ", 9, "error", "the code is empty"),
    ],
)
def test_a_check_that_cannot_be_made_says_why(command, code, timeout, verdict, reason):
    assert check_with_repl(command, code, timeout=timeout)[:2] == (verdict, reason)
