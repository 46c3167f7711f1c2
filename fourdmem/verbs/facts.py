"""Facts: triples that age, and the trace files that hold them."""

import json
import logging
import math
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError
from fourdmem.holographic.periods import day_of, moment_of
from fourdmem.render.forgery import one_line
from fourdmem.times import read_moment, to_iso, to_ticks
from fourdmem.verbs import ADDS, Arg, Reply, Tool, verb
from fourdmem.verbs.files import write_private

if TYPE_CHECKING:
    from fourdmem.facts.record import Fact, Found
    from fourdmem.holographic.portable import PortableTrace
    from fourdmem.holographic.trace import Hit

_NAMES_SHOWN = 20
_LISTED_FOR_A_MODEL = 40

Subject = Annotated[str, Arg("what the fact is about", source="text")]
Relation = Annotated[str, Arg("such as lives_in", source="text")]
Object = Annotated[str, Arg("the value", source="text")]
At = Annotated[str | None, Arg("what held then, as 2026-05", "MONTH", for_model="YYYY-MM")]
Traces = Annotated[Sequence[Path], Arg("ask this trace file; several are added", "FILE")]


@verb("fact learn")
def learn(
    memory: Memory,
    subject: Subject,
    relation: Relation,
    object: Object,
    *,
    replace: Annotated[bool, Arg("contradict the other objects")] = False,
    time: Annotated[str | None, Arg("since when it has held", "ISO")] = None,
) -> Reply:
    """Learn or confirm a triple."""
    moment = None if time is None else read_moment(time)
    fact, replaced = memory.facts.learn(subject, relation, object, time=moment, replace=replace)
    text = f"learned {_triple(fact)} (weight {fact.weight:.2f})"
    if replaced:
        text += f", in place of {_listed([old.belief.object for old in replaced])}"
    return Reply(text, _fact_json(fact) | {"replaced": [old.belief.object for old in replaced]})


@verb("fact contradict")
def contradict(
    memory: Memory,
    subject: Subject,
    relation: Relation,
    *,
    keep: Annotated[str | None, Arg("the one that holds", "OBJECT", "text")] = None,
) -> Reply:
    """Damp what a subject has for a relation."""
    struck = memory.facts.contradict(subject, relation, keep=keep)
    names = [f"{fact.belief.object} (weight {fact.weight:.2f})" for fact in struck]
    text = f"contradicted {_listed(names)}" if struck else "nothing else to contradict"
    return Reply(text, {"contradicted": [_fact_json(fact) for fact in struck]})


@verb("fact ask")
def ask(
    memory: Memory, subject: Subject, relation: Relation, *, at: At = None, trace: Traces = ()
) -> Reply:
    """The object of a subject and a relation."""
    if trace:
        return _from_trace(_sum(trace, at).ask(subject, relation))
    return _found(memory.facts.ask(subject, relation, at=at), dated=at is not None)


@verb("fact who")
def who(
    memory: Memory, relation: Relation, object: Object, *, at: At = None, trace: Traces = ()
) -> Reply:
    """The subject of a relation and an object."""
    if trace:
        return _from_trace(_sum(trace, at).who(relation, object))
    return _found(memory.facts.who(relation, object, at=at), dated=at is not None)


@verb("fact list")
def list_facts(
    memory: Memory,
    caller: Caller,
    subject: Annotated[str | None, Arg("only its facts", source="text")] = None,
    relation: Annotated[str | None, Arg("only that relation", source="text")] = None,
) -> Reply:
    """The record, with weights and dates."""
    limit = _LISTED_FOR_A_MODEL if caller.interface == "mcp" else None
    every = memory.facts.every(subject, relation)
    shown = every[:limit]
    lines = [f"{fact.weight:.2f}  {_triple(fact)}  ({_story(fact)})" for fact in shown]
    if len(shown) < len(every):
        lines.append(f"and {len(every) - len(shown)} more: name a subject or a relation")
    return Reply("\n".join(lines) or "no facts", [_fact_json(fact) for fact in shown])


@verb("fact trace")
def write_trace(
    memory: Memory,
    file: Annotated[Path | None, Arg("where to write it; stdout if none")] = None,
    *,
    dim: Annotated[int | None, Arg("the width; sized for the facts if none")] = None,
) -> Reply:
    """Export the facts as a holographic trace."""
    return _delivered(memory.facts.trace(dim), file)


@verb("fact merge")
def merge(
    files: Annotated[Sequence[Path], Arg("of the same width", "FILE")],
    *,
    out: Annotated[Path | None, Arg("stdout if none", "FILE")] = None,
) -> Reply:
    """Add trace files."""
    return _delivered(_sum(files), out)


@verb("fact", Tool(ADDS, "Keep or ask a value that may change."), on_command_line=False)
def fact(
    memory: Memory,
    caller: Caller,
    action: Annotated[
        Literal["learn", "replace", "contradict", "ask", "who", "list"],
        Arg("contradict spares object"),
    ],
    subject: Annotated[str, Arg("api", literal=True)] = "",
    relation: Annotated[str, Arg("port", literal=True)] = "",
    object: Annotated[str, Arg("8080", literal=True)] = "",
    at: At = None,
) -> Reply:
    """The fact commands as one tool, which costs a model fewer tokens than five."""
    if at is not None and action not in ("ask", "who"):
        raise BadInputError("at goes with ask and who")
    match action:
        case "learn" | "replace":
            return learn(memory, subject, relation, object, replace=action == "replace")
        case "contradict":
            return contradict(memory, subject, relation, keep=object or None)
        case "ask":
            return ask(memory, subject, relation, at=at)
        case "who":
            return who(memory, relation, object, at=at)
        case "list":
            return list_facts(memory, caller, subject or None, relation or None)


def _sum(files: Sequence[Path], at: str | None = None) -> "PortableTrace":
    from fourdmem.holographic.portable import PortableTrace
    from fourdmem.holographic.trace_file import read_trace

    if at is not None:
        raise BadInputError("a trace file holds the present only, so --at cannot go with it")
    return reduce(PortableTrace.merged, map(read_trace, files))


def _delivered(made: "PortableTrace", out: Path | None) -> Reply:
    from fourdmem.holographic.trace_file import is_replaceable, to_json

    if made.overloaded:
        logging.getLogger("fourdmem").warning(
            "%d dimensions are too few for these facts, so the trace may be silent", made.dim
        )
    data = to_json(made)
    text = json.dumps(data, ensure_ascii=False)
    if out is None:
        return Reply(text, data, exact=True)
    if out.exists() and not is_replaceable(out):
        raise BadInputError(f"{out} exists and is not a trace file, so it is left as it is")
    write_private(out, f"{text}\n")
    return Reply(f"wrote {out}, of {made.dim} dimensions", {"path": str(out), "dim": made.dim})


def _from_trace(hits: "list[Hit]") -> Reply:
    """The answer that a trace file gave."""
    if not hits:
        return _answer([], 0.0, [], {"z": None})
    return _answer([hit.name for hit in hits], hits[0].weight, [], {"z": round(hits[0].z, 1)})


def _found(found: "Found", *, dated: bool) -> Reply:
    def told(fact: "Fact") -> str:
        plain = fact.state == "held" and not dated
        return found.name_in(fact) + ("" if plain else f" ({_story(fact)})")

    remarks = ["more: see `fact list`"] if found.more else []
    if found.former:
        remarks.append(f"it used to be {_listed([told(fact) for fact in found.former])}")
    data = {
        "answer": found.answer,
        "others": found.others,
        "state": found.facts[0].state if found.facts else None,
        "more": found.more,
        "former": [found.name_in(fact) for fact in found.former],
    }
    return _answer([told(fact) for fact in found.facts], found.weight, remarks, data)


def _answer(names: list[str], weight: float, remarks: list[str], data: dict[str, Any]) -> Reply:
    """The best name alone on the first line, so that a script can take it."""
    lines = [one_line(names[0]) if names else "no answer"]
    if names[1:]:
        lines.append(f"also {_listed(names[1:])}")
    plain = {"answer": names[0] if names else None, "others": names[1:], "weight": round(weight, 4)}
    return Reply("\n".join(lines + remarks), plain | data, 0 if names else 1)


def _listed(names: list[str]) -> str:
    unshown = len(names) - _NAMES_SHOWN
    return one_line(", ".join(names[:_NAMES_SHOWN])) + (
        f" and {unshown} more" if unshown > 0 else ""
    )


def _triple(fact: "Fact") -> str:
    return one_line(" ".join(fact.belief[:3]))


def _story(fact: "Fact") -> str:
    belief = fact.belief
    if belief.until < math.inf:
        return f"{day_of(belief.since)} to {day_of(belief.until)}, {fact.state}"
    faded = f", last confirmed {day_of(belief.confirmed)}" if fact.state == "faded" else ""
    return f"since {day_of(belief.since)}{faded}"


def _fact_json(fact: "Fact") -> dict[str, Any]:
    belief = fact.belief
    times = {"since": belief.since, "until": belief.until, "confirmed": belief.confirmed}
    return {
        "subject": belief.subject,
        "relation": belief.relation,
        "object": belief.object,
        "weight": round(fact.weight, 4),
        "state": fact.state,
    } | {
        name: None if t == math.inf else to_iso(to_ticks(moment_of(t))) for name, t in times.items()
    }
