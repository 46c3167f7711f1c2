"""Child processes within limits: one that answers line by line, and a command that runs once."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from pexpect import EOF
from pexpect.fdpexpect import fdspawn

MAX_LINE_BYTES = 256 << 20
_CHUNK_BYTES = 1 << 16
_FASTEST_GROWTH = 10 << 30
"""In bytes a second. A child is weighed as often as it could fill its limit."""
_POLL_SECONDS = 0.1


class ChildEndedError(Exception):
    """It died. The message is its last line that was no reply, which may tell why."""


class ChildMemoryError(Exception):
    """It went past its limit. The message is that limit."""


class Child:
    """Has a process group of its own, so that `close` also ends what it started.

    It may take `max_memory` bytes, or a quarter of the machine's if that is less. The `options`
    are those of `subprocess.Popen`.
    """

    def __init__(self, command: Sequence[str], max_memory: int, **options: Any) -> None:
        options.setdefault("stderr", subprocess.STDOUT)
        self.process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            **options,
        )
        self.max_memory = max_memory
        self.prefix = b""
        """Lines that start otherwise are dropped as they arrive."""
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()
        self._last_words = b""
        self._closed = False
        # Pipes have no time-out on Windows, but a queue has.
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()

    def write_all(self, data: bytes) -> None:
        """A child that has died is reported by the read that follows."""
        assert self.process.stdin
        rest = memoryview(data)
        with suppress(OSError, ValueError):
            while rest:
                rest = rest[self.process.stdin.write(rest) :]

    def read_line(self, deadline: float) -> bytes:
        """The next line, by `deadline` on the monotonic clock.

        Raises TimeoutError, ChildMemoryError or ChildEndedError, and then the child is closed.
        """
        try:
            while (left := deadline - time.monotonic()) > 0:
                try:
                    line = self._lines.get(timeout=min(left, self.max_memory / _FASTEST_GROWTH))
                except Empty:
                    self._check_memory()
                    continue
                if line is None:
                    self._lines.put(None)
                    raise ChildEndedError(self._last_words.decode(errors="replace").strip())
                return line
            raise TimeoutError
        except BaseException:
            self.close()
            raise

    def memory(self) -> int:
        """Bytes held by the child and its descendants, without the files that they map."""
        import psutil

        with suppress(psutil.Error):
            child = psutil.Process(self.process.pid)
            usage = [process.memory_info() for process in (child, *child.children(recursive=True))]
            return sum(part.rss - getattr(part, "shared", 0) for part in usage)
        return 0

    def alive(self) -> bool:
        """Whether it is running and has not been closed."""
        return not self._closed and self.process.poll() is None

    def close(self) -> None:
        """Kill it and all that it started. Any thread may call this, and more than once."""
        if not self._closed:
            self._closed = True
            _kill_group(self.process)
            assert self.process.stdin
            self.process.stdin.close()
            # The reader closes the other pipe, unless a process outside the group holds it open.
            self._reader.join(_POLL_SECONDS)

    def _read_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOF):
            output, line = fdspawn(pipe, use_poll=True), bytearray()
            while len(line) < MAX_LINE_BYTES:
                *ends, rest = output.read_nonblocking(_CHUNK_BYTES, timeout=None).split(b"\n")
                for end in ends:
                    self._take(b"".join((line, end, b"\n")))
                    line.clear()
                line += rest
        self._lines.put(None)

    def _take(self, line: bytes) -> None:
        if line.startswith(self.prefix):
            self._lines.put(line)
        if b"{" not in line and line.strip():
            self._last_words = line[:200]

    def _check_memory(self) -> None:
        import psutil

        limit = min(self.max_memory, psutil.virtual_memory().total // 4)
        if self.memory() > limit:
            raise ChildMemoryError(f"{limit >> 20:,} MiB")


def run_once(
    command: str | Sequence[str],
    folder: str | Path,
    output: IO[bytes],
    seconds: float,
    *,
    environment: Mapping[str, str] | None = None,
    cancelled: threading.Event | None = None,
    keep_background: bool = False,
) -> int | None:
    """The exit code, or None if the command ran out of time or was cancelled. Text is for a shell.

    `output` is a file, since a process that the command leaves behind would hold a pipe open.
    Such processes are killed, unless the command ended by itself and `keep_background` is set.
    """
    deadline = time.monotonic() + seconds
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )
    try:
        while (left := deadline - time.monotonic()) > 0 and not (cancelled and cancelled.is_set()):
            with suppress(subprocess.TimeoutExpired):
                return process.wait(min(left, _POLL_SECONDS))
        return None
    finally:
        if process.returncode is None or not keep_background:
            _kill_group(process)


def _kill_group(process: "subprocess.Popen[Any]") -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
