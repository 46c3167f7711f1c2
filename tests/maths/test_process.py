"""The parent's end, against a stand-in worker that starts at once and does as the gold says."""

import os
import sys
from contextlib import closing

import psutil
import pytest

from fourdmem_harness import Outcome
from fourdmem_harness.maths import process
from fourdmem_harness.maths.process import MathWorker, WorkerStoppedError, check_in_worker

STAND_IN = """
import json, os, sys, time
print(os.getpid(), flush=True)
for request in sys.stdin:
    gold, answer, timeout = json.loads(request)
    exec(gold)
    print(json.dumps(["true", answer, dict(timeout=timeout)]), flush=True)
"""


@pytest.fixture(autouse=True)
def stand_in(monkeypatch):
    monkeypatch.setattr(process, "_BOOT", STAND_IN)
    monkeypatch.setattr(process, "START_SECONDS", 10)
    process.WORKERS.close()
    yield
    process.WORKERS.close()


@pytest.fixture
def worker():
    with closing(MathWorker()) as started:
        yield started


def stopped(worker, gold, timeout=10):
    with pytest.raises(WorkerStoppedError) as raised:
        worker.check(gold, "", timeout)
    return raised.value.verdict[:2]


def test_a_reply_becomes_a_verdict():
    verdict = check_in_worker("pass", "é", 9)
    assert verdict.verdict is Outcome.TRUE
    assert (verdict.reason, verdict.details) == ("é", {"timeout": 9})


def test_a_worker_is_told_our_import_path_and_not_the_working_folder(worker, capfd):
    script = "print('noise', file=sys.stderr); answer = [sys.flags.safe_path, *sys.argv[2:]]"
    assert worker.check(script, "", 10).reason == [True, *filter(None, sys.path)]
    assert capfd.readouterr().err == ""


def test_the_lifeline_is_a_pipe_that_stays_open(worker):
    script = "import select; answer = select.select([int(sys.argv[1])], [], [], 0)[0]"
    assert worker.check(script, "", 10).reason == []


def test_a_worker_is_worn_after_its_checks(worker, monkeypatch):
    monkeypatch.setattr(process, "CHECKS_PER_WORKER", 3)
    fit = [(worker.check("pass", "", 10), worker.alive())[1] for _ in range(3)]
    assert fit == [True, True, False]


def test_closing_leaves_no_process_and_no_descriptor():
    before = psutil.Process().num_fds()
    worker = MathWorker()
    pid = worker.pid
    assert worker.check("answer = os.getpid()", "", 10).reason == pid == worker.pid
    worker.close()
    worker.close()
    assert (psutil.pid_exists(pid), worker.alive()) == (False, False)
    assert psutil.Process().num_fds() == before


def test_a_check_past_its_time_is_stopped(worker):
    assert stopped(worker, "time.sleep(3)", 0.01) == ("timeout", "undecided after 0.01 s")
    assert not worker.alive()


def test_a_slow_check_within_its_limits_is_left_alone(worker):
    assert worker.check("time.sleep(0.15)", "done", 10).reason == "done"


def test_a_check_past_the_memory_cap_is_stopped(monkeypatch):
    monkeypatch.setattr(process, "MAX_MEMORY_BYTES", 32 << 20)
    verdict = check_in_worker("hog = b'x' * (40 << 20); time.sleep(9)", "", 10)
    assert verdict[:2] == ("error", "the check needs over 32 MiB of memory")


@pytest.mark.parametrize("script", ["os._exit(1)", "os.write(1, b'[1'); os._exit(1)"])
def test_a_worker_that_dies_in_a_check_is_an_error(script):
    assert check_in_worker(script, "", 10)[:2] == (
        "error",
        "the maths worker died during the check",
    )


def test_a_worker_that_is_gone_before_a_check_is_an_error(worker):
    worker.check("pass", "", 10)
    os.kill(worker.pid, 9)
    os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    assert stopped(worker, "pass") == ("error", "the maths worker died during the check")
    worker.close()
    assert stopped(worker, "pass") == ("error", "the maths worker died during the check")


def test_a_worker_that_cannot_start_says_why(monkeypatch, tmp_path):
    monkeypatch.setattr(process, "_BOOT", "import not_installed")
    reason = "the maths worker cannot start: is math-verify installed?"
    assert check_in_worker("", "", 10)[:2] == ("error", reason)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    reason = (
        f"the maths worker cannot start: [Errno 2] No such file or directory: '{tmp_path}/gone'"
    )
    assert check_in_worker("", "", 10)[:2] == ("error", reason)
