"""The protocol of the community REPL, for existing clients. It gives replies, never verdicts."""

import json
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from fourdmem_harness.lean.errors import LeanInputError, LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.framing import paragraphs
from fourdmem_harness.lean.process import Json, Process
from fourdmem_harness.lean.request import MAX_BYTES, source_text
from fourdmem_harness.lean.workspace import build_modules, open_workspace

_PICKLING = {"pickleTo", "unpickleEnvFrom", "unpickleProofStateFrom"}
_RESTARTED = "It was restarted, and has lost its environments and proof states."


def serve(requests: IO[bytes], replies: IO[bytes], project: Path | None, timeout: float) -> None:
    with closing(Session(project, timeout)) as session:
        for request in paragraphs(requests):
            reply = json.dumps(session.answer(request), ensure_ascii=False)
            replies.write(f"{reply}\n\n".encode(errors="replace"))
            replies.flush()


class Session:
    def __init__(self, project: Path | None, timeout: float) -> None:
        self._workspace = open_workspace(project)
        self._timeout = timeout
        self._next = {"env": 0, "proofState": 0}
        self._built: list[list[str]] = []
        self._process = Process(self._workspace)

    def answer(self, text: bytes) -> Json:
        try:
            reply = self._ask(_read_request(text))
        except LeanInputError as error:
            return {"message": str(error)}
        except LeanTimeoutError:
            return {"message": f"Lean gave no answer in {self._timeout:g} s. {_RESTARTED}"}
        except LeanUnavailableError as error:
            return {"message": f"{error}. {'' if self._process.alive() else _RESTARTED}".strip()}
        for part in (reply, *reply.get("sorries", ()), *reply.get("tactics", ())):
            for key in self._next.keys() & part.keys():
                self._next[key] = max(self._next[key], part[key] + 1)
        return reply

    def _ask(self, request: Json) -> Json:
        if not self._process.alive():
            self._process.close()
            self._process = Process(self._workspace)
            # An old number must not come to mean something new.
            self._process.ask("number-from", list(self._next.values()))
        if isinstance(request.get("cmd"), str) and request.get("env") is None:
            self._import(request["cmd"])
        return self._process.ask("repl", request, self._timeout)

    def _import(self, code: str) -> None:
        if self._workspace.project:
            check = {"trusted": [], "others": [], "code": code}
            modules = self._process.ask("headers", check)["all"]
            if modules not in self._built:
                # Lean will report it.
                with suppress(ModuleNotFoundError):
                    build_modules(self._workspace, modules)
                self._built.append(modules)
        self._process.ask("load-repl", code)

    def close(self) -> None:
        self._process.close()


def _read_request(text: bytes) -> Json:
    try:
        request = json.loads(text.decode("utf-8-sig"), strict=False)
        json.dumps(request, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise LeanInputError(f"Could not parse JSON:\n{error}") from None
    if not isinstance(request, dict):
        raise LeanInputError("A request must be a JSON object.")
    if _PICKLING & request.keys():
        raise LeanInputError("Pickling is not supported by this REPL.")
    if request.get("infotree") is not None:
        raise LeanInputError("Info trees are not supported by this REPL.")
    if "cmd" not in request and isinstance(request.get("path"), str):
        request["cmd"] = _read_file(request.pop("path"))
    return request


def _read_file(name: str) -> str:
    """Read here, since the sandbox hides the client's files from Lean."""
    try:
        with Path(name).open("rb") as file:
            text = file.read(MAX_BYTES + 4).decode(errors="surrogateescape")
    except FileNotFoundError:
        raise LeanInputError(f"no such file or directory (error code: 2)\n  file: {name}") from None
    except (OSError, ValueError) as error:
        raise LeanInputError(f"cannot read {name}: {error}") from None
    return source_text(text, f"file {name}", may_be_empty=True)
