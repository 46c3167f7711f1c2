"""Take one check through its steps and processes, which repl/Repl/Check.lean explains."""

import json
import re
import time
from contextlib import closing, suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from fourdmem_harness.lean.process import Json, Process
from fourdmem_harness.lean.sources import Sources
from fourdmem_harness.lean.workspace import Workspace, build_modules, open_workspace

MAX_PROCESSES = 4
"""How many judges and readers a worker keeps loaded."""
MAX_TARGETS = 16
MAX_GROWTH_BYTES = 512 << 20
WEIGH_EVERY = 100

_LIKELY_TO_RUN = re.compile(
    r"^(#eval|#guard |(local |scoped )?(macro|elab|syntax|notation|infix|prefix|postfix))"
    r"|native_decide",
    re.MULTILINE,
)
_LIKELY_TO_ACT = re.compile(r"^(#eval|run_(cmd|meta|elab)|(local |scoped )?elab)", re.MULTILINE)
"""These two only save time, by starting a process early. The guard decides what may run where."""
_CAUSES_OF_READING = ("lean_error", "sorry", "axiom", "kernel", "missing_theorem", "unfilled_hole")


class Role(StrEnum):
    """What a process may run besides its imports: nothing, harmless code, or anything."""

    JUDGE = "judge"
    READER = "reader"
    THROWAWAY = "throwaway"


class Duty(NamedTuple):
    """What a process is for. It holds one set of imports for life."""

    role: Role
    modules: tuple[str, ...]
    module_header: str = ""


class Decided(Exception):
    """Ends a check early, with this answer."""

    def __init__(self, answer: Json) -> None:
        self.answer = answer


class LoadedProcess(Process):
    """A process with a duty, or a judge that has yet to be given one."""

    duty: Duty | None = None
    loaded: frozenset[str] | None = None
    """All the modules that it holds, once it has said so."""
    _checks = 0
    _first_weight = 0

    def has_grown(self) -> bool:
        """Lean keeps caches, and the pages that one large proof needed."""
        self._checks += 1
        if self._checks % WEIGH_EVERY:
            return False
        weight = self.memory()
        self._first_weight = self._first_weight or weight
        return weight > self._first_weight + MAX_GROWTH_BYTES


class Worker:
    """The processes that one thread uses, most recently used last."""

    def __init__(self, on_trial: Workspace | None = None) -> None:
        self._on_trial = on_trial
        self._workspace: Workspace
        self._sources: Sources | None = None
        self._built: set[str] = set()
        self._targets: dict[str, str] = {}
        self._processes: list[LoadedProcess] = []
        self._trusted: tuple[str, ...] = ()
        self._given = "preamble"
        self._seconds_left = 0.0

    def check(self, request: Json, project: Path | None, timeout: float) -> Json:
        """The answer: `verdict`, `cause`, `reason` and `lean`, and whatever else Lean has said."""
        self._enter(project)
        self._seconds_left = timeout
        toolchain = self._workspace.toolchain
        request = request | {"options": self._workspace.options, "fixedIn": toolchain.fixed_in}
        try:
            answer = self._decide(request)
        except Decided as decided:
            answer = decided.answer
        finally:
            self._drop_throwaway()
        return answer | {"lean": toolchain.version}

    def _decide(self, request: Json) -> Json:
        code = request["code"]
        modules, module_header = self._imports(request)
        judge, reader, throwaway = (
            Duty(role, modules, "" if role == Role.JUDGE else module_header) for role in Role
        )
        has_target = request["given"] or request["lemmas"] or request["statement"] is not None
        asks = request["isProblem"] or request["statement"] is not None
        runs = module_header or _LIKELY_TO_RUN.search(code)
        if has_target and (runs or modules != self._trusted or self._has_target(request)):
            request = request | {"target": self._target(request, modules, apart=asks)}
        if not runs:
            if not _tripped(answer := self._ask(judge, "judge", request)):
                return answer
            if has_target:
                request = request | {"target": self._target(request, modules, apart=asks)}
        for duty in (reader, judge, *([throwaway] if _LIKELY_TO_ACT.search(code) else [])):
            self._start(duty, request)
        if _tripped(read := self._ask(reader, "elaborate", request)):
            # Where there is no guard, nothing was stated either.
            request = request | {"stated": read.get("stated", "")}
            read = self._ask(throwaway, "elaborate", request)
        seen = {name: read[name] for name in ("reply", "tried") if name in read}
        if isinstance(submission := read.get("submission"), str):
            return seen | self._ask(judge, "judge", request | {"submission": submission})
        cause = read.get("cause") if read.get("cause") in _CAUSES_OF_READING else "lean_error"
        return seen | _rejection(str(cause), str(read.get("reason")))

    def _imports(self, request: Json) -> tuple[tuple[str, ...], str]:
        """The modules to check with, built, and the code's header if it is a `module`."""
        lemmas = [text for lemma in request["lemmas"] for text in lemma]
        trusted, others = ([], lemmas) if request["isProblem"] else (lemmas, [])
        texts = {"trusted": [request["given"], *trusted], "others": others, "code": request["code"]}
        headers = self._any_judge().ask("headers", texts)
        self._trusted = tuple(headers["trusted"])
        self._given = "problem" if request["isProblem"] else "preamble"
        self._build(self._trusted)
        further = headers["all"][len(self._trusted) :]
        if further and len(self._trusted) > 1:
            loaded = self._ready(Duty(Role.JUDGE, self._trusted), request).loaded or ()
            further = [name for name in further if name not in loaded]
        foreign = [name for name in further if not self._workspace.toolchain.ships(name)]
        if foreign and request["isProblem"]:
            reason = f"the problem does not import {foreign[0]}, so a solution may not"
            raise Decided(_rejection("forbidden_import", reason))
        self._build(further)
        return (*self._trusted, *further), headers["module"]

    def _target(self, request: Json, modules: tuple[str, ...], *, apart: bool) -> str:
        """What must be proved, read without the code's imports, which could change its meaning.

        If the preamble is not enough to read a statement, Lean's own libraries may give it names.
        """
        stock = tuple(filter(self._workspace.toolchain.ships, modules[len(self._trusted) :]))
        choices = [self._trusted if apart else modules]
        if request["statement"] is not None and stock:
            choices.append(self._trusted + stock)
        for choice in choices:
            key = _target_key(request, choice)
            if key in self._targets:
                return self._targets[key]
            for role in Role:
                answer = self._ask(Duty(role, choice), "target", request | {"code": ""})
                if not _tripped(answer):
                    break
            if isinstance(target := answer.get("target"), str):
                self._targets = dict([*self._targets.items()][1 - MAX_TARGETS :]) | {key: target}
                return target
        reason = str(answer.get("reason"))
        raise Decided({"verdict": "error", "cause": "bad_input", "reason": reason})

    def _has_target(self, request: Json) -> bool:
        return bool(self._targets) and _target_key(request, self._trusted) in self._targets

    def _enter(self, project: Path | None) -> None:
        if self._sources is None or self._workspace.project != project or self._sources.changed():
            self.close()
            self._workspace = self._on_trial or open_workspace(project)
            self._built, self._targets = set(), {}
            self._sources = Sources(self._workspace.sources)
        for process in [process for process in self._processes if not process.alive()]:
            self._drop(process)

    def _build(self, modules: tuple[str, ...] | list[str]) -> None:
        due = [name for name in modules if name not in self._built]
        try:
            built = build_modules(self._workspace, due)
        except ModuleNotFoundError as error:
            raise Decided(self._no_module(str(error.name))) from None
        self._built.update(due)
        # A sandbox cannot admit a folder that Lake has only now made.
        for process in [process for process in self._processes if built and not process.duty]:
            self._drop(process)

    def _no_module(self, name: str) -> Json:
        if name not in self._trusted:
            return _rejection("unknown_import", f"unknown module {name}: it cannot be imported")
        reason = f"the {self._given} imports {name}, which does not exist"
        return {"verdict": "error", "cause": "bad_input", "reason": reason}

    def _ask(self, duty: Duty, step: str, request: Json) -> Json:
        process = self._ready(duty, request)
        started = time.monotonic()
        answer = process.ask(step, _at(duty, request), self._seconds_left)
        self._seconds_left -= time.monotonic() - started
        if duty.role == Role.THROWAWAY or process.has_grown():
            self._drop(process)
        return answer

    def _ready(self, duty: Duty, request: Json) -> LoadedProcess:
        process = self._start(duty, request)
        if process.loaded is None:
            answer = process.receive()
            if "loaded" not in answer:
                self._drop(process)
                missing = answer.get("missing")
                raise Decided(answer | (self._no_module(missing) if missing else {}))
            process.loaded = frozenset(answer["loaded"])
        return process

    def _start(self, duty: Duty, request: Json) -> LoadedProcess:
        """The process for this duty, which may still be importing."""
        process = next((each for each in self._processes if each.duty == duty), None)
        if process is None:
            spare = (each for each in self._processes if not each.duty and duty.role == Role.JUDGE)
            process = next(spare, None) or self._new_process(duty.role)
            process.duty = duty
            process.send("load", _at(duty, request))
        self._processes.sort(key=lambda each: each is process)
        return process

    def _any_judge(self) -> LoadedProcess:
        for each in reversed(self._processes):
            if not each.duty or (each.duty.role == Role.JUDGE and each.loaded is not None):
                return each
        return self._new_process(Role.JUDGE)

    def _new_process(self, role: Role) -> LoadedProcess:
        if len(self._processes) >= MAX_PROCESSES and role != Role.THROWAWAY:
            self._drop(self._processes[0])
        self._processes.append(LoadedProcess(self._workspace))
        return self._processes[-1]

    def _drop_throwaway(self) -> None:
        for each in list(self._processes):
            if each.duty and each.duty.role == Role.THROWAWAY:
                self._drop(each)

    def _drop(self, process: LoadedProcess) -> None:
        with closing(process), suppress(ValueError):
            self._processes.remove(process)

    def alive(self) -> bool:
        """Always, since it replaces its own processes."""
        return True

    def close(self) -> None:
        """End every process. The next check starts anew."""
        for process in list(self._processes):
            process.close()
        sources, self._sources = self._sources, None
        if sources:
            sources.close()


def _at(duty: Duty, request: Json) -> Json:
    return request | {"role": duty.role, "modules": duty.modules}


def _target_key(request: Json, modules: tuple[str, ...]) -> str:
    names = ("given", "isProblem", "lemmas", "statement", "answers")
    return json.dumps([modules, *(request[name] for name in names)])


def _tripped(answer: Json) -> bool:
    return answer.get("cause") == "runs_code"


def _rejection(cause: str, reason: str) -> Json:
    return {"verdict": "rejected", "cause": cause, "reason": reason}
