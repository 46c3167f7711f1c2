"""The parent's end of a maths worker: start it, ask it, and kill it when it runs away."""

import json
import os
import subprocess
import sys
import time

from fourdmem_harness.child import Child, ChildEndedError, ChildMemoryError
from fourdmem_harness.maths.verdicts import AnswerKey
from fourdmem_harness.pool import Pool
from fourdmem_harness.verdict import Outcome, Verdict

MAX_MEMORY_BYTES = 512 * 1024 * 1024
START_SECONDS = 120
CHECKS_PER_WORKER = 50_000
"""Then it is replaced, before its caches can grow towards the memory cap."""

# The worker imports from where we do, so a stray sympy.py in the working folder is not run.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from {} import main; main(int(sys.argv[1]))"


class WorkerStoppedError(Exception):
    """The worker is gone, and `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class MathWorker:
    """A process that does the algebra, one check at a time."""

    def __init__(self) -> None:
        # Nothing is ever written to the lifeline: the worker dies when our end of it closes.
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        boot = _BOOT.format("fourdmem_harness.maths.worker")
        try:
            self._child = Child(
                [sys.executable, "-P", "-c", boot, str(theirs), *filter(None, sys.path)],
                MAX_MEMORY_BYTES,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs] if os.name == "posix" else [],
            )
        finally:
            os.close(theirs)
        self.pid = self._child.process.pid
        self._checks = 0

    def check(self, key: AnswerKey, answer: str, timeout: float) -> Verdict:
        """Raises WorkerStoppedError if there is no verdict. Starting does not count as time."""
        if not self._checks:
            self._read(START_SECONDS)
        self._checks += 1
        self._child.write_all(json.dumps([key, answer, timeout]).encode() + b"\n")
        outcome, *rest = json.loads(self._read(timeout))
        return Verdict(Outcome(outcome), *rest)

    def alive(self) -> bool:
        return self._checks < CHECKS_PER_WORKER and self._child.alive()

    def close(self) -> None:
        self._child.close()
        self._lifeline.close()

    def _read(self, seconds: float) -> bytes:
        try:
            return self._child.read_line(time.monotonic() + seconds)
        except TimeoutError:
            outcome, cause, reason = Outcome.TIMEOUT, "timeout", f"undecided after {seconds:g} s"
        except ChildMemoryError as limit:
            outcome, cause = Outcome.ERROR, "undecided"
            reason = f"the check needs over {limit} of memory"
        except ChildEndedError:
            outcome, cause = Outcome.ERROR, "unavailable"
            reason = "the maths worker cannot start: is math-verify installed?"
            reason = "the maths worker died during the check" if self._checks else reason
        raise WorkerStoppedError(Verdict(outcome, reason, cause=cause))


WORKERS = Pool(MathWorker)


def check_in_worker(key: AnswerKey, answer: str, timeout: float) -> Verdict:
    try:
        return WORKERS.run(lambda worker: worker.check(key, answer, timeout))
    except WorkerStoppedError as stopped:
        return stopped.verdict
    except OSError as error:
        return Verdict(
            Outcome.ERROR, f"the maths worker cannot start: {error}", cause="unavailable"
        )
