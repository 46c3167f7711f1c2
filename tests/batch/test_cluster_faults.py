"""What the runner makes of each thing that Dask can do, with a stand-in for Dask."""

import sys
from concurrent.futures import CancelledError
from types import SimpleNamespace

import pytest

from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.checkers import Checker
from fourdmem_harness.cluster import ClusterError, ClusterRunner

ADDRESS = "tcp://127.0.0.1:8786"
LOST = f"lost the Dask scheduler at {ADDRESS}"
ECHO = Checker(lambda a: Verdict(Outcome.TRUE, a), ("a",))


class KilledWorker(Exception):
    pass


class Dask:
    """The module and its client in one. A wait raises each of `faults` before it succeeds."""

    KilledWorker = KilledWorker
    status = "running"

    def __init__(self):
        self.faults, self.waits, self.threads = [], [], {"worker": 1}

    def Client(self, address, **options):
        if address.endswith(":1"):
            raise OSError
        self.connection = address, options
        return self

    def submit(self, task, *, pure):
        assert pure is False, "equal lines must each be run"

        def result(timeout):
            self.waits.append(timeout)
            if self.faults:
                raise self.faults.pop(0)
            return task()

        return SimpleNamespace(result=result)

    def nthreads(self):
        return self.threads

    def close(self):
        self.status = "closed"


@pytest.fixture
def dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", Dask())
    return sys.modules["distributed"]


def failure(call, *arguments):
    with pytest.raises(ClusterError) as raised:
        call(*arguments)
    return str(raised.value)


def test_a_line_waits_as_long_as_there_are_workers(dask):
    dask.faults = [TimeoutError]
    assert ClusterRunner(ADDRESS).submit(ECHO, {"a": "x"})()[:2] == ("true", "x")
    assert dask.connection == (ADDRESS, {"timeout": 10, "set_as_default": False})
    assert dask.waits == [60, 60]


def test_a_line_that_outlives_its_workers_is_an_error(dask):
    dask.faults = [KilledWorker]
    verdict = ClusterRunner(ADDRESS).submit(ECHO, {"a": "x"})()
    assert verdict[:2] == ("error", "every Dask worker that took this line died")


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (TimeoutError, "running", f"the cluster at {ADDRESS} has no workers"),
        (TimeoutError, "connecting", LOST),
        (CancelledError, "running", LOST),
        (
            ImportError("no module"),
            "running",
            "the cluster cannot run the check (no module); is fourdmem installed on it?",
        ),
    ],
)
def test_a_cluster_that_cannot_go_on_ends_the_batch(dask, fault, status, message):
    pending = ClusterRunner(ADDRESS).submit(ECHO, {"a": "x"})
    dask.faults, dask.status, dask.threads = [fault], status, {}
    assert failure(pending) == message


def test_nothing_is_submitted_once_the_scheduler_is_gone(dask):
    runner = ClusterRunner(ADDRESS)
    runner.close()
    assert failure(runner.submit, ECHO, {"a": "x"}) == LOST


def test_a_cluster_that_cannot_be_reached_says_why(dask, monkeypatch):
    with pytest.raises(ValueError, match="'no-port' is not an address"):
        ClusterRunner("no-port")
    assert failure(ClusterRunner, "127.0.0.1:1") == "no Dask scheduler answers at 127.0.0.1:1"
    monkeypatch.setitem(sys.modules, "distributed", None)
    advice = "a scheduler needs Dask: pip install 'fourdmem[cluster]'"
    assert failure(ClusterRunner, ADDRESS) == advice


def test_the_command_sends_its_lines_to_the_scheduler(dask, cli):
    words = ("harness", "math-verify", "--batch", "-", "--scheduler")
    assert cli(*words, ADDRESS, stdin=b'{"gold": 1, "answer": 1}').json["verdict"] == "true"
    assert (dask.connection[0], dask.status) == (ADDRESS, "closed")
    ran = cli(*words, "x")
    assert (ran.err, ran.code) == ("fourdmem: 'x' is not an address like tcp://HOST:8786\n", 2)
