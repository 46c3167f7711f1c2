import json
import shlex
import sys

from fourdmem_harness.lean import is_confined

LEAN = ("harness", "lean")


def test_the_reply_is_printed(lean, cli):
    ran = cli(*LEAN, "--lean-cmd", "def f := 2")
    assert (ran.code, ran.out, ran.err) == (0, '{"env": 0}\n', "")


def test_a_rejection_exits_1_with_its_reason_beside_the_reply(lean, cli):
    ran = cli(*LEAN, "--lean-cmd", "-", stdin=b"axiom a : False")
    assert (ran.code, ran.out, ran.err) == (
        1,
        '{"env": 0}\n',
        "fourdmem: rejected: a is an axiom\n",
    )


def test_json_holds_the_verdict_the_reply_and_the_theorems(lean, cli, tmp_path):
    (tmp_path / "trusted.lean").write_text("def n := 3\naxiom given : n = 4")
    (tmp_path / "proof.lean").write_bytes(b"\xef\xbb\xbftheorem t : n = 4 :=\r\n  given\r\n")
    files = ("--file", tmp_path / "proof.lean", "--preamble", tmp_path / "trusted.lean")
    ran = cli(*LEAN, *files, "--statement", "n = 4", "--allow-axiom", "given", "--json")
    assert ran.code == 0
    assert ran.json == {
        "verdict": "proved",
        "cause": "proved",
        "lean": lean.version,
        "stated": {"statement": "n = 4", "uses": []},
        "reason": "",
        "reply": {"env": 0},
        "theorems": [{"name": "t", "statement": "n = 4", "uses": []}],
    }


def test_a_line_of_a_batch_overrides_the_statement(lean, cli):
    lines = [
        {"id": 1, "code": "example : True := trivial"},
        {"id": 2, "code": "example : 1 = 1 := rfl"},
        {"id": 3, "code": "example : a = 1 := rfl", "statement": "a = 1", "preamble": "def a := 1"},
        {"id": 4},
    ]
    stdin = "\n".join(map(json.dumps, lines)).encode()
    ran = cli(*LEAN, "--batch", "-", "--jobs", "1", "--statement", "True", stdin=stdin)
    verdicts = [(line["id"], line["verdict"]) for line in map(json.loads, ran.out.splitlines())]
    assert verdicts == [(1, "proved"), (2, "rejected"), (3, "proved"), (4, "error")]


def test_setup_reports_what_works(lean, cli):
    lines = cli("harness", "setup").out.splitlines()
    assert lines[0] == f"Lean {lean.version}: works, from {lean.root}"
    assert lines[2].startswith("Lean code is " + ("confined" if is_confined() else "not confined"))
    assert lines[3] == "Math-Verify: works"


def test_our_own_server_can_be_driven_as_a_community_repl(lean, cli, monkeypatch):
    monkeypatch.setenv("PATH", str(lean.tools))
    repl = shlex.join([sys.executable, "-m", "fourdmem", *LEAN, "--serve"])
    ran = cli(*LEAN, "--repl", repl, "--lean-cmd", "theorem t : 1 = 1 := rfl")
    assert (ran.code, ran.out) == (3, '{"env": 0}\n')


def test_the_benchmark_runs(lean, cli):
    ran = cli("bench", "lean", "--size", "checks=4", "--size", "repeat=1", "--size", "files=9")
    assert "a check in a batch of 4 on one worker" in ran.out
    assert "one check that runs code" in ran.out
    assert "what a project of 9 files adds" in ran.out
