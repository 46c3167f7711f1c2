"""Running a shell command as the evidence for a note."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import IO

from fourdmem.caller import current_caller
from fourdmem.errors import BadInputError
from fourdmem.render.secrets import masked
from fourdmem.text import MAX_QUERY_BYTES, checked_bytes
from fourdmem_harness import Outcome, Verdict

MAX_SECONDS = 600
_POLL_SECONDS = 0.1
_TAIL_BYTES = 4096
_RESULT_WIDTH = 80


def run_command(command: str, folder: str) -> tuple[Verdict, str]:
    """The verdict, and the command with how it ended. Of its output, only the last line is kept."""
    if b"\0" in checked_bytes(command, "the command", MAX_QUERY_BYTES):
        raise BadInputError("the command holds a NUL character")
    # A file, since a child that the command leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            code = _exit_code(command, folder, output)
        except OSError as error:
            return Verdict(Outcome.ERROR, f"cannot run it in {folder}: {error.strerror}"), ""
        output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
        tail = masked(output.read().decode(errors="replace"))
    if code is None:
        return Verdict(Outcome.TIMEOUT, f"`{command}` was stopped before it ended"), ""
    last_line = "".join(tail.strip().splitlines()[-1:]).strip("= ")[:_RESULT_WIDTH]
    ended = f"`{command}` exit {code}" + (f": {last_line}" if last_line else "")
    return Verdict(Outcome.FALSE, ended) if code else Verdict(Outcome.TRUE), ended


def _exit_code(command: str, folder: str, output: IO[bytes]) -> int | None:
    """None if it ran out of time, or if nobody waits for it any more."""
    deadline, cancelled = time.monotonic() + MAX_SECONDS, current_caller().cancelled
    with subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    ) as process:
        try:
            while time.monotonic() < deadline and not (cancelled and cancelled.is_set()):
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(_POLL_SECONDS)
            return None
        finally:
            if os.name == "posix":
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
