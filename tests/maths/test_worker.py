import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import psutil
import pytest

from fourdmem_harness import check_math
from fourdmem_harness.maths import process
from fourdmem_harness.maths.process import WORKERS

BOMB = "9^9^9^9"


def worker_pid():
    check_math("\\sqrt{4}", "2")
    return WORKERS.run(lambda each: each.pid)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_verdict_serves_as_a_reward():
    rewards = [float(check_math("1/2", answer)) for answer in ("0.5", "0.6", "", "\\sqrt{1/4}")]
    assert rewards == [1.0, 0.0, 0.0, 1.0]


@pytest.mark.parametrize("gold", [0.5, Decimal("0.50"), Fraction(1, 2)])
def test_a_gold_may_be_a_number(gold):
    assert check_math(gold, "1/2").verdict == "true"


def test_a_huge_integer_keeps_its_digits():
    assert check_math(10**5000, "1e5000").verdict == "true"


@pytest.mark.parametrize(
    ("gold", "answer", "timeout", "reason"),
    [
        (None, "1", 5, "the gold must be text or a number, not NoneType"),
        ("1", [1], 5, "the answer must be text or a number, not list"),
        (float("nan"), "nan", 5, "the gold must be text or a number, not nan"),
        ("1", "1", 0, "the time limit must be above 0 and at most 86,400 seconds"),
        (
            "1",
            " " * 1_000_001,
            5,
            "the answer is over the limit of 1,000,000 characters",
        ),
    ],
    ids=["none", "list", "nan", "timeout", "long"],
)
def test_bad_arguments_give_a_verdict(gold, answer, timeout, reason):
    verdict = check_math(gold, answer, timeout=timeout)
    assert (verdict.verdict, verdict.reason, verdict.exit_code) == ("error", reason, 2)


def test_a_long_response_is_read_to_its_end():
    assert check_math("4", "We think. " * 50_000 + "\\boxed{4}").verdict == "true"


def test_the_worker_stays_warm_until_it_is_worn(monkeypatch):
    first = worker_pid()
    assert worker_pid() == first
    monkeypatch.setattr(process, "CHECKS_PER_WORKER", 1)
    assert worker_pid() != first


def test_any_thread_may_check():
    with ThreadPoolExecutor(8) as threads:
        verdicts = threads.map(lambda n: check_math(f"\\sqrt{{{n * n}}}", n + n % 2), range(16))
    assert [verdict.verdict for verdict in verdicts] == ["true", "false"] * 8


def test_a_runaway_is_killed_and_the_next_check_works():
    pid = worker_pid()
    verdict = check_math("5", BOMB, timeout=0.2)
    assert (verdict.verdict, verdict.reason) == ("timeout", "undecided after 0.2 s")
    assert not psutil.pid_exists(pid)
    assert check_math("\\sqrt{4}", "2").verdict == "true"


def test_a_memory_hog_is_killed(monkeypatch):
    WORKERS.close()
    monkeypatch.setattr(process, "MAX_MEMORY_BYTES", 128 << 20)
    verdict = check_math("5", "2^(2^36)", timeout=60)
    assert (verdict.verdict, verdict.reason) == ("error", "the check needs over 128 MiB of memory")


def test_a_worker_that_died_while_idle_is_replaced():
    dead = psutil.Process(worker_pid())
    dead.kill()
    wait_until(lambda: dead.status() == psutil.STATUS_ZOMBIE)
    assert check_math("\\sqrt{4}", "2").verdict == "true"


def test_a_module_in_the_working_folder_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "sympy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    WORKERS.close()
    assert check_math("\\sqrt{4}", "2").verdict == "true"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it lives until its time limit")
def test_a_busy_worker_dies_with_its_parent():
    script = (
        "from fourdmem_harness import check_math\n"
        "check_math('sqrt(4)', '2'); print(flush=True)\n"
        f"check_math('5', '{BOMB}', timeout=100)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (child,) = parent.children()
        started = child.cpu_times().user
        wait_until(lambda: child.cpu_times().user > started + 0.1)
        parent.kill()

    def gone():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone)
