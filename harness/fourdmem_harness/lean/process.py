"""One confined process of our REPL. Its side of the protocol is in repl/Main.lean."""

import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from fourdmem_harness.child import Child, ChildEndedError, ChildMemoryError
from fourdmem_harness.lean.build import repl_program
from fourdmem_harness.lean.environment import bare_environment
from fourdmem_harness.lean.errors import LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.sandbox import confinement, is_confined
from fourdmem_harness.lean.workspace import Workspace

Json = dict[str, Any]
MAX_MEMORY_BYTES = 8 << 30
IMPORT_SECONDS = 600.0
"""Importing runs no submitted code and can be slow on a cold disk, so it has its own limit."""


class Process:
    def __init__(self, workspace: Workspace) -> None:
        program = workspace.program or repl_program(workspace.toolchain)
        self._scratch = Path(tempfile.mkdtemp(prefix="fourdmem-lean-"))
        environment = bare_environment(workspace.toolchain.tools, self._scratch)
        if sys.platform != "win32":
            environment["OWN_PROCESS_GROUP"] = "1"
        readable = (program, *workspace.readable)
        sandbox = confinement(readable, self._scratch) if is_confined() else nullcontext()
        command = [str(program), *map(str, workspace.search_path)]
        with sandbox as confine:
            folder = workspace.project or self._scratch
            self._child = Child(
                command, MAX_MEMORY_BYTES, cwd=folder, env=environment, preexec_fn=confine
            )

    def ask(self, step: str, request: object, seconds: float = IMPORT_SECONDS) -> Json:
        self.send(step, request)
        return self.receive(seconds)

    def send(self, step: str, request: object) -> None:
        self._child.prefix = os.urandom(16).hex().encode()
        body = json.dumps(request, ensure_ascii=False, separators=(",", ":"))
        self._child.write_all(self._child.prefix + f" {step} {body}\n".encode(errors="replace"))

    def receive(self, seconds: float = IMPORT_SECONDS) -> Json:
        deadline, tag = time.monotonic() + seconds, self._child.prefix
        while not (line := read_line(self._child, deadline)).startswith(tag):
            pass
        try:
            answer: Json = {**json.loads(line.removeprefix(tag))}
        except (ValueError, TypeError, RecursionError):
            answer = {"failure": "its reply was garbled"}
        if "failure" in answer:
            self.close()
            raise LeanUnavailableError(f"Lean failed: {answer['failure']}")
        return answer

    def memory(self) -> int:
        return self._child.memory()

    def alive(self) -> bool:
        return self._child.alive()

    def close(self) -> None:
        self._child.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def read_line(lean: Child, deadline: float) -> bytes:
    """The next line from a Lean process, or the error that a check reports."""
    try:
        return lean.read_line(deadline)
    except TimeoutError:
        raise LeanTimeoutError from None
    except ChildMemoryError as limit:
        raise LeanUnavailableError(f"Lean took more than {limit} of memory") from None
    except ChildEndedError as words:
        raise LeanUnavailableError(f"Lean ended without a reply. {words}".strip(". ")) from None
