"""The commands' options and output, with a stand-in for Lean."""

import json
import shlex
from contextlib import suppress

import pytest

import fourdmem_harness
from fourdmem.caller import Caller
from fourdmem.cli.main import main
from fourdmem.verbs import lean as verbs
from fourdmem_harness.lean import setup
from fourdmem_harness.verdict import Outcome, Verdict

LEAN = ("harness", "lean")
PROVED = {"verdict": "proved", "cause": "proved", "reason": ""}
REJECTED = PROVED | {"verdict": "rejected", "cause": "sorry", "reason": "no"}


def asked(stand_in):
    names = ("code", "statement", "given", "allowAxioms")
    return [[request[name] for name in names] for request in stand_in.requests("judge")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--serve --port 1", "--port goes with --http"),
        ("--http --repl x", "--http needs the audit, which --repl does not have"),
        ("--http --jobs 0", "--jobs must be at least 1"),
        ("", "give one of --lean-cmd, --file, --batch, --serve and --http"),
        ("--lean-cmd x --file -", "give one of --lean-cmd, --file, --batch, --serve and --http"),
        ("--serve --statement True", "--serve takes only --project and --timeout"),
        ("--serve --repl x", "--serve takes only --project and --timeout"),
        ("--serve --timeout nan", "the time limit must be above 0 and at most 86,400 seconds"),
        ("--file - --statement -", "only one of --file and --statement can read stdin"),
        ("--lean-cmd - --preamble -", "only one of --lean-cmd and --preamble can read stdin"),
        ("--batch - --preamble -", "only one of --preamble and --batch can read stdin"),
        ("--serve --allow-axiom a", "--serve takes only --project and --timeout"),
        ("--lean-cmd ''", "error: the code is empty"),
        ("--lean-cmd x --repl ''", "error: '' is not a command"),
        (
            "--lean-cmd x --repl x --allow-axiom a",
            "--allow-axiom needs the audit, which --repl does not have",
        ),
        (
            "--lean-cmd x --repl x --preamble -",
            "error: a preamble needs the audit, which --repl does not have",
        ),
    ],
)
def test_misuse_gets_one_line_and_exit_2(machine, cli, words, message):
    ran = cli(*LEAN, *shlex.split(words))
    assert (ran.code, ran.out, ran.err) == (2, "", f"fourdmem: {message}\n")


def test_help_explains_each_option(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "200")
    for command in ("lean", "setup"):
        with suppress(SystemExit):
            main(["harness", command, "--help"])
    shown = capsys.readouterr().out
    assert {" ".join(line.split()) for line in shown.splitlines()} >= {
        "--lean-cmd CODE the code to check; - reads stdin",
        "--file F the file to check",
        "--statement S the proposition that the code must prove",
        "--preamble FILE imports and definitions that S may mention",
        "--allow-axiom NAME one more axiom",
        "--project DIR check inside this Lake project",
        "--timeout SECONDS for each check (60)",
        "--serve speak the community REPL's protocol on stdin",
        "--repl COMMAND drive your own community REPL, with no audit",
        "--problem FILE a Lean file whose every sorry the code must fill",
        "--project DIR set up this Lake project's toolchain",
    }


def test_every_option_reaches_the_check(stand_in, cli, tmp_path):
    (tmp_path / "code").write_text("import Toy")
    (tmp_path / "preamble").write_text("P")
    stand_in.answers |= {"target": {"target": "T"}, "judge": "/bin/sleep 9"}
    files = ("--file", tmp_path / "code", "--preamble", tmp_path / "preamble")
    options = ("--allow-axiom", "a", "--allow-axiom", "b", "--project", stand_in.project)
    ran = cli(*LEAN, *files, *options, "--statement", "-", "--timeout", "0.2", stdin=b"S")
    assert (ran.code, ran.out) == (3, "")
    assert ran.err.endswith("\nfourdmem: timeout: Lean gave no answer in 0.2 s\n")
    assert asked(stand_in) == [["import Toy", "S", "P", ["a", "b"]]]
    assert stand_in.built == ["--no-cache build +Toy"]


def test_the_reply_goes_to_stdout_and_a_reason_to_stderr(stand_in, cli):
    stand_in.answers["judge"] = [REJECTED | {"reply": ["∀"]}, PROVED | {"reply": {}}, REJECTED]
    assert cli(*LEAN, "--lean-cmd", "x").err.endswith("\nfourdmem: rejected: no\n")
    ran = cli(*LEAN, "--lean-cmd", "x")
    assert (ran.code, ran.out, ran.err) == (0, "{}\n", "")
    ran = cli(*LEAN, "--lean-cmd", "x", "--json")
    assert ran.json == REJECTED | {"reply": None, "theorems": [], "lean": "4.33.0"}


def test_a_line_of_a_batch_brings_its_own_statement_and_preamble(stand_in, cli):
    lines = [{"code": "a"}, {"code": "b", "statement": "T", "preamble": "P"}]
    stdin = "\n".join(map(json.dumps, lines)).encode()
    assert cli(*LEAN, "--batch", "-", "--jobs", "1", "--statement", "S", stdin=stdin).code == 0
    assert asked(stand_in) == [["a", "S", "", []], ["b", "T", "P", []]]


def test_the_verb_gives_the_verdict_to_a_model(stand_in):
    stand_in.answers["judge"] = [PROVED | {"reply": ["∀"]}, "/bin/sleep 9"]
    given = {"statement": "S", "preamble": "import Toy", "project": str(stand_in.project)}
    reply = verbs.lean(Caller("mcp"), code="x", **given, allow_axiom=["a"])
    assert (reply.text, reply.exit_code) == ("proved", 0)
    assert asked(stand_in)[0] == ["x", "S", "import Toy", ["a"]]
    assert stand_in.built == ["--no-cache build +Toy"]
    assert (
        verbs.lean(Caller("mcp"), code="x", **given, timeout=0.01).text
        == "timeout: Lean gave no answer in 0.01 s"
    )


class TestSetup:
    @pytest.fixture(autouse=True)
    def checkers(self, stand_in, monkeypatch):
        def judge(request):
            return PROVED if request["code"] == "example : 1 + 1 = 2 := rfl" else REJECTED

        stand_in.answers["judge"] = judge
        monkeypatch.setattr(fourdmem_harness, "check_math", self.maths(Outcome.TRUE))

    @staticmethod
    def maths(outcome):
        def check(gold, answer, timeout):
            assert (gold, answer, timeout) == ("(x+1)^2", "x^2+2x+1", 60)
            return Verdict(outcome, "why")

        return check

    def test_reports_what_works(self, stand_in, machine, cli, monkeypatch):
        monkeypatch.setattr(setup, "is_confined", lambda: True)
        ran = cli("harness", "setup")
        (repl,) = machine.home.glob("cache/fourdmem/lean/repl/*/repl")
        assert ran.code == 0
        assert ran.out.splitlines() == [
            f"Lean 4.33.0: works, from {stand_in.root}",
            f"REPL: {repl}",
            "Lean code is confined by Landlock and seccomp: no files of yours, no network",
            "Math-Verify: works",
        ]
        found = {"version": "4.33.0", "toolchain": str(stand_in.root), "repl": str(repl)}
        report = cli("harness", "setup", "--json").json
        assert report == {"lean": found | {"confined": True}, "math_verify": True}

    def test_reports_what_does_not(self, cli, monkeypatch):
        monkeypatch.setattr(setup, "is_confined", lambda: False)
        monkeypatch.setattr(fourdmem_harness, "check_math", self.maths(Outcome.ERROR))
        ran = cli("harness", "setup")
        assert ran.code == 3
        assert ran.out.splitlines()[2:] == [
            "Lean code is not confined: it can read your files and use the network "
            "(needs Linux 6.2, Landlock)",
            "Math-Verify: does not work (why)",
        ]

    @pytest.mark.parametrize("always", [PROVED, REJECTED])
    def test_fails_if_lean_cannot_tell_true_from_false(self, stand_in, cli, always):
        stand_in.answers["judge"] = always
        ran = cli("harness", "setup")
        assert ran.code == 3
        assert ran.err.endswith(f"Lean is installed but does not work: {always['reason']}\n")

    def test_installs_and_tries_a_projects_own_toolchain(self, stand_in, machine, cli):
        (stand_in.project / "lean-toolchain").write_text("v4.9.0")
        words = ("harness", "setup", "--project", stand_in.project)
        machine.tool("bin/conda", "")
        assert cli(*words).err.endswith("\nfourdmem: found no v4.9.0\n")
        older = machine.toolchain("package", "4.9.0", f'echo "$1" >> .ran\n{stand_in.LAKE}')
        machine.write(older / "bin/repl", stand_in.REPL)
        (older / "lib/lean/Init").mkdir()
        machine.tool("bin/conda", f'/bin/cp -r {older} "$4"')
        assert cli(*words, "--json").json["lean"]["version"] == "4.9.0"
        assert (stand_in.project / ".ran").read_text() == "env\n"

    def test_refuses_a_folder_that_is_no_project(self, cli):
        ran = cli("harness", "setup", "--project", "/")
        message = "/ is not a Lake project: it has no lakefile.toml or .lean"
        assert (ran.code, ran.err) == (2, f"fourdmem: {message}\n")
