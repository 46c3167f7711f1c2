"""The parent's end of a maths worker: start it, ask it, and kill it when it runs away."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from fourdmem_harness.maths.grade import AnswerKey
from fourdmem_harness.pool import Pool
from fourdmem_harness.verdict import Outcome, Verdict

MAX_MEMORY_BYTES = 512 * 1024 * 1024
START_SECONDS = 120
CHECKS_PER_WORKER = 50_000
"""Then it is replaced, before its caches can grow towards the memory cap."""

# The worker imports from where we do, so a stray sympy.py in the working folder is not run.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from {} import main; main(int(sys.argv[1]))"


class WorkerStoppedError(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        self.verdict = Verdict(outcome, reason)


class MathWorker:
    def __init__(self) -> None:
        # Nothing is ever written to the lifeline: the worker dies when our end of it closes.
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        boot = _BOOT.format("fourdmem_harness.maths.worker")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", boot, str(theirs), *filter(None, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs] if os.name == "posix" else [],
            )
        finally:
            os.close(theirs)
        self.pid = self._process.pid
        self._checks = 0
        self._stopped: WorkerStoppedError | None = None

    def check(self, key: AnswerKey, answer: str, timeout: float) -> Verdict:
        if not self._checks:
            # On Windows, a virtual environment's python.exe only launches the real process.
            self.pid = int(self._exchange(b"", START_SECONDS))
        self._checks += 1
        request = json.dumps([key, answer, timeout]).encode() + b"\n"
        outcome, *rest = json.loads(self._exchange(request, timeout))
        return Verdict(Outcome(outcome), *rest)

    def alive(self) -> bool:
        return (
            not self._stopped and self._checks < CHECKS_PER_WORKER and self._process.poll() is None
        )

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout, self._lifeline)):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, request: bytes, timeout: float) -> bytes:
        """Pipes have no time-out on Windows, so a watchdog ends the wait by ending the worker."""
        assert self._process.stdin and self._process.stdout
        answered = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=(answered, timeout), daemon=True)
        watchdog.start()
        reply = b""
        try:
            with suppress(OSError, ValueError):
                self._process.stdin.write(request)
                self._process.stdin.flush()
                reply = self._process.stdout.readline()
        finally:
            answered.set()
            watchdog.join()
        if reply.endswith(b"\n"):
            return reply
        fate = (
            "died during the check" if self._checks else "cannot start: is math-verify installed?"
        )
        raise self._stopped or WorkerStoppedError(Outcome.ERROR, f"the maths worker {fate}")

    def _watch(self, answered: threading.Event, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not answered.wait(min(0.05, timeout)):
            if time.monotonic() >= deadline:
                self._stopped = WorkerStoppedError(
                    Outcome.TIMEOUT, f"undecided after {timeout:g} s"
                )
            elif self._resident_bytes() > MAX_MEMORY_BYTES:
                reason = f"the check needs over {MAX_MEMORY_BYTES >> 20} MiB of memory"
                self._stopped = WorkerStoppedError(Outcome.ERROR, reason)
            if self._stopped:
                self._process.kill()
                return

    def _resident_bytes(self) -> int:
        import psutil

        try:
            return int(psutil.Process(self.pid).memory_info().rss)
        except psutil.Error:
            return 0


WORKERS = Pool(MathWorker)


def check_in_worker(key: AnswerKey, answer: str, timeout: float) -> Verdict:
    try:
        return WORKERS.run(lambda worker: worker.check(key, answer, timeout))
    except WorkerStoppedError as stopped:
        return stopped.verdict
    except OSError as error:
        return Verdict(Outcome.ERROR, f"the maths worker cannot start: {error}")
