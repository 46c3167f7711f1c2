import io
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from fourdmem_harness import Outcome, Verdict, batch
from fourdmem_harness.pool import Pool


def maths(cli, data, *words):
    ran = cli("harness", "math-verify", "--batch", "-", *words, stdin=data)
    return ran, [json.loads(line) for line in ran.raw.splitlines()]


def test_a_hanging_line_times_out_and_the_rest_go_on(cli):
    cases = [("a", "5", "9^9^9^9"), (1.5, 0.5, "1/2"), (["é"], "2x", "x+x"), ("d", "1", "2")]
    data = "\n".join(json.dumps({"id": i, "gold": g, "answer": a}) for i, g, a in cases)
    ran, lines = maths(cli, data.encode() + b"\nnonsense", "--timeout", "2", "--jobs", "2")
    assert [(line["id"], line["verdict"]) for line in lines] == [
        ("a", "timeout"),
        (1.5, "true"),
        (["é"], "true"),
        ("d", "false"),
        (None, "error"),
    ]
    assert re.fullmatch(r"5 lines in \d+\.\d s: 2 true, 1 timeout, 1 false, 1 error\n", ran.err)
    assert ran.code == 0


def test_a_file_with_no_good_line_is_bad_input(cli):
    ran, lines = maths(cli, b"gold,answer\n")
    assert (ran.code, len(lines)) == (2, 1)
    assert re.search(r"`fourdmem grade` reads .*\n1 line in \d+\.\d s: 1 error\n", ran.err)


def test_an_empty_batch_is_done(cli):
    ran, lines = maths(cli, b"")
    assert (ran.code, lines) == (0, [])
    assert re.fullmatch(r"0 lines in \d+\.\d s: nothing to check\n", ran.err)


def test_a_verdict_does_not_wait_for_the_next_line():
    command = [sys.executable, "-m", "fourdmem", "harness", "math-verify", "--batch", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"PYTHONUNBUFFERED": ""}, **pipes) as process:
        for answer, verdict in ((b"2", "true"), (b"sqrt(9)", "false")):
            process.stdin.write(b'{"gold": "2", "answer": "%s"}\n' % answer)
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["verdict"] == verdict


def test_each_line_is_its_id_and_its_verdict(cli, monkeypatch):
    clock = SimpleNamespace(monotonic=iter([10, 12.5]).__next__, sleep=batch.time.sleep)
    monkeypatch.setattr(batch, "time", clock)
    data = '{"id": "é", "gold": 1, "answer": 1}\n{"id": 1.5, "gold": 1, "answer": 2}\n{}\n{}'
    ran, _ = maths(cli, data.encode())
    assert ran.out.splitlines() == [
        '{"id": "é", "verdict": "true", "reason": "", "parsed": {"gold": "1", "answer": "1"}}',
        '{"id": 1.5, "verdict": "false", "reason": "2 is not 1",'
        ' "cause": "different", "parsed": {"gold": "1", "answer": "2"}}',
        '{"id": null, "line": 3, "verdict": "error", "reason": "line 3 has no \\"gold\\"",'
        ' "cause": "bad_input"}',
        '{"id": null, "line": 4, "verdict": "error", "reason": "line 4 has no \\"gold\\"",'
        ' "cause": "bad_input"}',
    ]
    assert (ran.err, ran.code) == ("4 lines in 2.5 s: 2 error, 1 true, 1 false\n", 0)


def test_only_what_needs_algebra_is_handed_to_the_check(cli, monkeypatch):
    def check(gold, answer, timeout, **_):
        return Verdict(Outcome.TRUE, f"{gold} {answer} {timeout}")

    monkeypatch.setattr("fourdmem_harness.maths.check.check_math", check)
    data = b'{"gold": "x", "answer": "y"}\n{"gold": 1, "answer": 1}'
    _, lines = maths(cli, data, "--timeout", "0.5")
    assert [line["reason"] for line in lines] == ["x y 0.5", ""]


@pytest.mark.parametrize("jobs", [1, 256])
def test_jobs_set_the_number_of_workers(cli, monkeypatch, jobs):
    monkeypatch.setattr(Pool, "limit", 0)
    assert maths(cli, b"", "--jobs", jobs)[0].code == 0
    assert Pool.limit == jobs


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_gets_a_bar_that_is_cleared_before_the_summary(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stderr", Terminal())
    (tmp_path / "in.jsonl").write_text('{"gold": 1, "answer": 1}\n' * 2)
    ran = cli("harness", "math-verify", "--batch", tmp_path / "in.jsonl")
    assert (ran.code, len(ran.out.splitlines())) == (0, 2)
    shown = sys.stderr.getvalue()
    assert "0 lines [00:00, ? lines/s]" in shown
    assert re.search(r"\r +\r2 lines in", shown)


def said(cli, **line):
    (verdict,) = maths(cli, json.dumps(line).encode())[1]
    return "{verdict}: {reason}".format(**verdict)


def test_a_maths_line_says_what_is_asked(cli):
    assert said(cli, gold=[1, 2], answer=2, level=5) == "true: "
    assert said(cli, gold=100, answer=101, rel_tol=0.02) == "true: "
    assert said(cli, gold=100, answer=101, rel_tol=None).startswith("false")
    assert said(cli, gold="B", answer=7, choices=[5, 7]) == "true: "
    assert said(cli, gold="B", answer=7, choices={"A": 5, "B": 7, "C": None}) == "true: "
    assert said(cli, gold=1, answer=1, rel_tol="1%").endswith("where a number is needed")
    assert said(cli, gold=[1, None], answer="None").startswith("error: line 1 has a list")


def test_an_answer_beside_a_response_is_not_taken_for_it(cli):
    assert said(cli, gold=1, answer=1, response=2).startswith(
        'error: line 1 has both "answer" and "response"'
    )


def test_fields_that_were_not_used_are_named(cli):
    ran, _ = maths(cli, b'{"gold": 1, "answer": 1, "tolerance": 0.1}')
    assert ran.err.startswith('fields not used: "tolerance"\n')


def test_progress_estimates_its_total_from_the_bytes_read():
    file, bar = io.BytesIO(b"x" * 100), SimpleNamespace()
    progress = batch.Progress(bar, file)
    file.read(25)
    progress.read(3)
    assert bar.total == 12
