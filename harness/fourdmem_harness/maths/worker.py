"""The child process: one JSON request a line on stdin, one verdict a line on stdout."""

import faulthandler
import gc
import json
import logging
import os
import signal
import sys
from collections.abc import Iterable
from typing import TextIO

from fourdmem_harness.maths.algebra import relative_gap, same_quantity
from fourdmem_harness.maths.comparison import Engine
from fourdmem_harness.maths.conditions import same_condition
from fourdmem_harness.maths.units import measure
from fourdmem_harness.maths.verdicts import AnswerKey, grade
from fourdmem_harness.verdict import Outcome, Verdict

ENGINE = Engine(same_quantity, same_condition, relative_gap, measure)


def check_here(gold: str | AnswerKey, answer: str) -> Verdict:
    """The whole check, with no limit on time or memory."""
    try:
        return grade(AnswerKey([gold]) if isinstance(gold, str) else gold, answer, ENGINE)
    except Exception as error:
        return Verdict(
            Outcome.ERROR,
            f"undecided: the algebra failed ({type(error).__name__})",
            cause="undecided",
        )


def main(lifeline: int) -> None:
    _die_with_parent(lifeline)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    sys.set_int_max_str_digits(0)
    replies, sys.stdout = sys.stdout, sys.stderr
    gc.freeze()
    serve(sys.stdin, replies)


def serve(requests: Iterable[str], replies: TextIO) -> None:
    print(os.getpid(), file=replies, flush=True)
    for request in requests:
        key, answer, timeout = json.loads(request)
        # Where no signal tells of the parent's death, this ends an orphan. It needs no GIL.
        faulthandler.dump_traceback_later(timeout + 2, exit=True, file=2)
        verdict = check_here(AnswerKey(*key), answer)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(verdict), file=replies, flush=True)


def _die_with_parent(lifeline: int) -> None:
    """Have SIGIO kill us when the pipe closes, even in the middle of one huge multiplication."""
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
