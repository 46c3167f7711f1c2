"""The protocol of the community REPL, for existing clients. It gives replies, never verdicts."""

import json
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

from fourdmem_harness.lean.errors import LeanInputError, LeanTimeoutError, LeanUnavailableError
from fourdmem_harness.lean.framing import paragraphs
from fourdmem_harness.lean.history import (
    ENV,
    PROOF,
    State,
    Step,
    holders,
    outcome_of,
    read_pickle,
    write_pickle,
)
from fourdmem_harness.lean.process import Json, Process
from fourdmem_harness.lean.request import MAX_BYTES, check_infotree, source_text
from fourdmem_harness.lean.workspace import build_modules, open_workspace

_COMMAND = (ENV, "allTactics", "rootGoals", "infotree", "setOptions", "incrementality")
_REQUESTS = {
    ("tactic", PROOF): (),
    ("pickleTo", ENV): (),
    ("pickleTo", PROOF): (),
    ("unpickleEnvFrom",): (),
    ("unpickleProofStateFrom",): (ENV,),
    ("cmd",): _COMMAND,
    ("path",): _COMMAND,
}
"""For each kind of request, the fields that it needs and those that it may have."""
_TYPES = {ENV: int, PROOF: int, "setOptions": list}
_TYPES |= dict.fromkeys(("allTactics", "rootGoals", "incrementality"), bool)
_TYPE_NAMES = {int: "a whole number", bool: "true or false", list: "a list", str: "text"}
_KIND_NAMES = {ENV: "environment", PROOF: "proof state"}
_MAX_PICKLE_BYTES = 256 << 20


def serve(requests: IO[bytes], replies: IO[bytes], project: Path | None, timeout: float) -> None:
    """Answer requests until they end."""
    with closing(Session(project, timeout)) as session:
        for request in paragraphs(requests):
            if not request.startswith((b"#", b"--")):
                reply = json.dumps(session.answer(request), ensure_ascii=False)
                replies.write(f"{reply}\n\n".encode(errors="replace"))
                replies.flush()


class Session:
    """The states that a client knows by number. They outlive the process that made them."""

    def __init__(self, project: Path | None, timeout: float) -> None:
        self._workspace = open_workspace(project)
        self._timeout = timeout
        self._states: dict[str, list[State]] = {ENV: [], PROOF: []}
        self._built: list[list[str]] = []
        self._process = Process(self._workspace)
        self._processes = 1

    def answer(self, text: bytes) -> Json:
        """The reply to one request. If there is none, it is a `message` that says why."""
        if not self._process.alive():
            self._process.close()
            self._process = Process(self._workspace)
            self._processes += 1
        try:
            return self._answer(_read_request(text))
        except LeanInputError as error:
            return {"message": str(error)}
        except LeanTimeoutError:
            return {"message": f"Lean gave no answer in {self._timeout:g} s."}
        except LeanUnavailableError as error:
            return {"message": f"{error}."}

    def close(self) -> None:
        self._process.close()

    def _answer(self, request: Json) -> Json:
        kind = PROOF if PROOF in request else ENV
        number = request.pop(kind, None)
        if number is not None and not 0 <= number < len(self._states[kind]):
            raise LeanInputError(f"Unknown {_KIND_NAMES[kind]}.")
        state = None if number is None else self._states[kind][number]
        if state and "pickleTo" in request:
            write_pickle(request["pickleTo"], state)
            return {ENV: number} if kind == ENV else self._show(state)
        for field, kind in (("unpickleEnvFrom", ENV), ("unpickleProofStateFrom", PROOF)):
            if field in request:
                return self._unpickle(request[field], kind, state)
        if "path" in request:
            name = request.pop("path")
            text = _read_file(name, MAX_BYTES + 4).decode(errors="surrogateescape")
            request["cmd"] = source_text(text, f"file {name}", may_be_empty=True)
        # It asks only for speed, and a header is imported once anyway.
        request.pop("incrementality", None)
        if "setOptions" in request:
            request["setOptions"] = "\n".join(map(self._set_option, request["setOptions"]))
        return self._take(request, state)

    def _set_option(self, setting: Any) -> str:
        match setting:
            case [["Elab", "async"], _] if self._workspace.toolchain.numbers < (4, 19):
                # LeanInteract sets it for every command. It changes only the speed.
                return ""
            case [[*parts], bool() | int() | str() as value] if parts:
                name = ".".join(f"«{part}»" for part in parts)
                return f"set_option {name} {json.dumps(value, ensure_ascii=False)}"
        raise LeanInputError('Each of "setOptions" must be like [["pp", "all"], true].')

    def _unpickle(self, name: str, kind: str, env: State | None) -> Json:
        state = read_pickle(name, _read_file(name, _MAX_PICKLE_BYTES), env)
        if state.kind != kind:
            raise LeanInputError(f"{name} holds no {_KIND_NAMES[kind]}")
        if kind == PROOF:
            return self._show(state)
        self._number_in_process(state)
        self._states[ENV].append(state)
        return {ENV: len(self._states[ENV]) - 1}

    def _show(self, state: State) -> Json:
        return self._take({"tactic": "skip"}, state)

    def _take(self, request: Json, start: State | None) -> Json:
        """Take a new step, and give what it makes the client's next numbers."""
        step = Step(request, start, 0)
        reply = self._run(step)
        step.outcome = outcome_of(reply)
        # A replay shows nobody its trees.
        request.pop("infotree", None)
        for kind, states in self._states.items():
            for place, holder in enumerate(holders(reply, kind)):
                holder[kind] = len(states)
                states.append(State(step, kind, place))
        return reply

    def _run(self, step: Step) -> Json:
        request = step.request
        if step.start:
            request = request | {step.start.kind: self._number_in_process(step.start)}
        else:
            self._import(str(request.get("cmd")))
        reply = self._process.ask("repl", request, self._timeout)
        step.numbers = {
            kind: [each[kind] for each in holders(reply, kind)] for kind in (ENV, PROOF)
        }
        step.process = self._processes
        return reply

    def _number_in_process(self, state: State) -> int:
        """Takes the steps again that this process has not seen: a pickle's, or a dead process's."""
        if state.step.process != self._processes:
            for step, kind, place in state.history():
                if step.process == self._processes:
                    continue
                outcome = outcome_of(self._run(step))
                if outcome != step.outcome or not 0 <= place < len(step.numbers[kind]):
                    step.process = 0
                    raise LeanInputError(
                        f"The {_KIND_NAMES[state.kind]} cannot be restored: "
                        "the code that made it now gives other goals or errors."
                    )
        return state.step.numbers[state.kind][state.place]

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


def _read_request(text: bytes) -> Json:
    """A request of a known kind, with no field that would be ignored."""
    try:
        request = json.loads(text.decode("utf-8-sig"), strict=False)
        json.dumps(request, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise LeanInputError(f"Could not parse JSON:\n{error}") from None
    if not isinstance(request, dict):
        raise LeanInputError("A request must be a JSON object.")
    request = {name: value for name, value in request.items() if value is not None}
    needed = next((names for names in _REQUESTS if request.keys() >= {*names}), None)
    if needed is None:
        kinds = "; ".join(" and ".join(names) for names in _REQUESTS)
        raise LeanInputError(f"Could not parse as a valid JSON command:\nit needs one of: {kinds}")
    for name, value in [*request.items()]:
        if name in needed or name in _REQUESTS[needed]:
            if type(value) is not (wanted := _TYPES.get(name, str)):
                raise LeanInputError(f'The field "{name}" must be {_TYPE_NAMES[wanted]}.')
        elif name in ("declarations", "gc") and value is False:
            # Forks of the REPL have these, and their clients may say that they are not wanted.
            del request[name]
        else:
            raise LeanInputError(f'The field "{name}" is not supported with "{needed[0]}".')
    check_infotree(request.get("infotree"))
    return request


def _read_file(name: str, limit: int) -> bytes:
    """Read here, since the sandbox hides the client's files from Lean."""
    try:
        with Path(name).open("rb") as file:
            return file.read(limit)
    except FileNotFoundError:
        raise LeanInputError(f"no such file or directory (error code: 2)\n  file: {name}") from None
    except (OSError, ValueError) as error:
        raise LeanInputError(f"cannot read {name}: {error}") from None
