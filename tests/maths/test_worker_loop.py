"""The child's end, run in this process."""

import faulthandler
import gc
import io
import json
import logging
import os
import signal
import sys

import pytest

from fourdmem_harness.maths import worker


class Replies(io.StringIO):
    """Only what was flushed has reached the parent."""

    def __init__(self):
        super().__init__()
        self.sent = []

    def flush(self):
        self.sent.append(self.getvalue().splitlines()[-1])


def test_each_request_gets_one_line_at_once_under_a_last_resort_timer(monkeypatch):
    timers, replies = [], Replies()
    monkeypatch.setattr(faulthandler, "dump_traceback_later", lambda *a, **k: timers.append((a, k)))
    monkeypatch.setattr(faulthandler, "cancel_dump_traceback_later", lambda: timers.append("off"))
    worker.serve(['[[["2x"]], "x+x", 60]\n', '[[["x"]], "y", 1]\n'], replies)
    pid, *verdicts = map(json.loads, replies.sent)
    assert pid == os.getpid()
    assert [verdict[:2] for verdict in verdicts] == [["true", ""], ["false", "y is not x"]]
    fatal = {"exit": True, "file": 2}
    assert timers == [((62,), fatal), "off", ((3,), fatal), "off"]


def test_a_fault_in_the_algebra_is_undecided():
    row = "\\begin{pmatrix}1&2\\end{pmatrix}"
    verdict = worker.check_here("1", row + row)
    assert verdict[:2] == ("error", "undecided: the algebra failed (ShapeError)")


@pytest.fixture
def lifeline(monkeypatch):
    """A pipe. All that a worker changes in its process is put back afterwards."""
    monkeypatch.setattr(gc, "freeze", lambda: None)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGIO)}
    digits, ends = sys.get_int_max_str_digits(), os.pipe()
    yield ends[0]
    for end in ends:
        os.close(end)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    sys.set_int_max_str_digits(digits)
    logging.disable(logging.NOTSET)


@pytest.mark.skipif(sys.platform != "linux", reason="the lifeline is for Linux")
def test_a_worker_keeps_stdout_for_replies_and_heeds_only_its_parent(lifeline, monkeypatch):
    import fcntl

    replies = Replies()
    monkeypatch.setattr(sys, "stdin", io.StringIO('[[["1"]], "1", 60]\n'))
    monkeypatch.setattr(sys, "stdout", replies)
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    worker.main(lifeline)
    assert json.loads(replies.sent[1])[0] == "true"
    assert sys.stdout is sys.stderr
    assert len(str(10**5000)) == 5001
    assert signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    assert signal.getsignal(signal.SIGIO) == signal.SIG_DFL
    assert fcntl.fcntl(lifeline, fcntl.F_GETOWN) == os.getpid()
    assert fcntl.fcntl(lifeline, fcntl.F_GETFL) & os.O_ASYNC
