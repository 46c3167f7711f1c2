"""Drive a community REPL that the user already has. Its replies are passed on, not audited."""

import json
import re
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from fourdmem_harness.child import Child
from fourdmem_harness.lean.check import (
    DEFAULT_TIMEOUT,
    check_timeout,
    or_undecided,
    verdict,
)
from fourdmem_harness.lean.environment import launcher_environment
from fourdmem_harness.lean.errors import LeanInputError, LeanUnavailableError
from fourdmem_harness.lean.framing import paragraphs
from fourdmem_harness.lean.process import MAX_MEMORY_BYTES, read_line
from fourdmem_harness.lean.request import source_text
from fourdmem_harness.lean.workspace import project_folder
from fourdmem_harness.verdict import Outcome, Verdict

# A word in a comment or a string claims nothing. In doubt, as in a nested comment, it does.
_CLAIM = re.compile(
    r"""--[^\n]*|/-.*?-/|'\\?.'|"(?:\\.|[^"\\])*"|(?<![\w.])(theorem|lemma|example)(?![\w'])""",
    re.DOTALL,
)


def check_with_repl(
    command: str,
    code: str,
    *,
    statement: str | None = None,
    preamble: str | None = None,
    problem: str | None = None,
    answers: object = None,
    project: Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Never `proved`. Each check gets a new process, since that REPL keeps every import."""

    def decide() -> Verdict:
        check_timeout(timeout)
        text = source_text(code, "code")
        if preamble is not None or problem is not None or answers:
            given = "problem" if preamble is None else "preamble"
            raise LeanInputError(f"a {given} needs the audit, which --repl does not have")
        with closing(_start(command, project_folder(project))) as child:
            child.write_all(json.dumps({"cmd": text}, ensure_ascii=False).encode() + b"\n\n")
            reply = _read_reply(child, time.monotonic() + timeout)
        claimed = statement is not None or any(_CLAIM.findall(text))
        return verdict(*_judge(reply, claimed), {"reply": reply})

    return or_undecided(decide, timeout)


def _start(command: str, project: Path | None) -> Child:
    try:
        words = shlex.split(command, posix=sys.platform != "win32")
        return Child(words, MAX_MEMORY_BYTES, cwd=project, env=launcher_environment())
    except (ValueError, IndexError):
        raise LeanInputError(f"{command!r} is not a command") from None
    except OSError as error:
        raise LeanUnavailableError(f"cannot start {command}: {error.strerror}") from None


def _read_reply(child: Child, deadline: float) -> dict[str, Any]:
    def lines() -> Iterator[bytes]:
        # Lake, which usually launches the REPL, reports its progress first.
        while not (line := read_line(child, deadline)).startswith(b"{"):
            pass
        while True:
            yield line
            line = read_line(child, deadline)

    try:
        return dict(json.loads(next(paragraphs(lines()))))
    except ValueError:
        raise LeanUnavailableError("the REPL's reply is not JSON") from None


def _judge(reply: dict[str, Any], claimed: bool) -> tuple[Outcome, str, str]:
    if "env" not in reply:
        return Outcome.ERROR, "unavailable", f"the REPL said: {reply.get('message', reply)}"
    for message in reply.get("messages", ()):
        if message["severity"] == "error" or message["data"].startswith("declaration uses"):
            return (
                Outcome.REJECTED,
                "lean_error",
                f"line {message['pos']['line']}: {message['data']}",
            )
    if reply.get("sorries"):
        return Outcome.REJECTED, "sorry", "the code uses sorry"
    if claimed:
        reason = "no error was shown, but a proof cannot be audited through --repl"
        return Outcome.ERROR, "unaudited", reason
    return Outcome.CHECKED, "nothing_claimed", ""
