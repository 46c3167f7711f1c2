"""Running a shell command as the evidence for a note."""

import os
import tempfile

from fourdmem.caller import current_caller
from fourdmem.errors import BadInputError
from fourdmem.render.secrets import masked
from fourdmem.text import MAX_QUERY_BYTES, checked_bytes
from fourdmem_harness import Outcome, Verdict
from fourdmem_harness.child import run_once

MAX_SECONDS = 600
_TAIL_BYTES = 4096
_RESULT_WIDTH = 80


def run_command(command: str, folder: str) -> tuple[Verdict, str]:
    """The verdict, and the command with how it ended. Of its output, only the last line is kept."""
    if b"\0" in checked_bytes(command, "the command", MAX_QUERY_BYTES):
        raise BadInputError("the command holds a NUL character")
    cancelled = current_caller().cancelled
    with tempfile.TemporaryFile() as output:
        try:
            code = run_once(command, folder, output, MAX_SECONDS, cancelled=cancelled)
        except OSError as error:
            return Verdict(Outcome.ERROR, f"cannot run it in {folder}: {error.strerror}"), ""
        output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
        tail = masked(output.read().decode(errors="replace"))
    if code is None:
        return Verdict(Outcome.TIMEOUT, f"`{command}` was stopped before it ended"), ""
    last_line = "".join(tail.strip().splitlines()[-1:]).strip("= ")[:_RESULT_WIDTH]
    ended = f"`{command}` exit {code}" + (f": {last_line}" if last_line else "")
    return Verdict(Outcome.FALSE, ended) if code else Verdict(Outcome.TRUE), ended
