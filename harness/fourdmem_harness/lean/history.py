"""How each environment and proof state of `--serve` came about, which is also what a pickle holds.

A state can so be made again in any process, with its notation, instances and attributes.
"""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fourdmem_harness.files import write_file
from fourdmem_harness.lean.errors import LeanInputError
from fourdmem_harness.lean.process import Json

ENV, PROOF = "env", "proofState"
"""The two kinds of state, as the protocol's fields name them."""
_FORMAT = "fourdmem pickle 1"


@dataclass(eq=False)
class Step:
    """A request that Lean has answered, and the state that it started from."""

    request: Json
    start: "State | None"
    outcome: int
    """See `outcome_of`."""
    numbers: dict[str, list[int]] = field(default_factory=dict)
    """For each kind, what the process calls the states that the step has made."""
    process: int = 0
    """Which of the session's processes that is, counting from 1."""


class State(NamedTuple):
    """The state that a step has made as its n-th of that kind."""

    step: Step
    kind: str
    place: int

    def history(self) -> list["State"]:
        """The states on the way here, oldest first, ending with this one."""
        states = [self]
        while start := states[-1].step.start:
            states.append(start)
        return states[::-1]


def holders(reply: Json, kind: str) -> list[Json]:
    """The parts of a reply that name a new state of this kind, in the order of their numbers."""
    parts = (reply, *reply.get("sorries", ()), *reply.get("tactics", ()))
    return sorted((part for part in parts if kind in part), key=lambda part: part[kind])


def outcome_of(reply: Json) -> int:
    """A checksum of the goals and the errors' places, to tell if a step still does the same."""
    goals = [part.get("goal", part.get("goals")) for part in holders(reply, PROOF)]
    errors = [each["pos"] for each in reply.get("messages", ()) if each["severity"] == "error"]
    return zlib.crc32(json.dumps([goals, errors], sort_keys=True).encode())


def write_pickle(name: str, state: State) -> None:
    """Save the history of a state as JSON."""
    steps = [[step.request, step.outcome, kind, place] for step, kind, place in state.history()]
    try:
        write_file(Path(name), json.dumps({"format": _FORMAT, "steps": steps}, ensure_ascii=False))
    except (OSError, ValueError) as error:
        raise LeanInputError(f"cannot write {name}: {error}") from None


def read_pickle(name: str, data: bytes, env: State | None) -> State:
    """The saved state, built on `env`. Of the steps that led to `env`, none is taken twice."""
    state, shared = env, env.history() if env else []
    try:
        saved = json.loads(data)
        if saved["format"] != _FORMAT or not saved["steps"]:
            raise ValueError
        for request, outcome, kind, place in saved["steps"]:
            if not (isinstance(request, dict) and kind in (ENV, PROOF) and isinstance(place, int)):
                raise ValueError
            known = shared.pop(0).step if shared else None
            if not known or (known.request, known.outcome) != (request, outcome):
                state, shared = State(Step(request, state, outcome), kind, place), []
            elif kind == PROOF:
                state, shared = State(known, kind, range(len(known.numbers[kind]))[place]), []
    except (ValueError, TypeError, LookupError, RecursionError):
        raise LeanInputError(f"{name} is not a pickle of this REPL") from None
    assert state
    return state
