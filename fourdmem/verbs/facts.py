"""Facts: triples that age, and the trace files that hold them."""

import json
import logging
import shlex
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import BadInputError
from fourdmem.render.forgery import one_line
from fourdmem.render.secrets import masked_object
from fourdmem.text import is_stand_in
from fourdmem.times import to_iso, to_ticks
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
    learned = memory.facts.learn(subject, relation, object, time=time, replace=replace)
    fact, replaced = learned.fact, [_shown(old) for old in learned.replaced]
    text = f"learned {_triple(fact)} (weight {fact.weight:.2f})"
    if fact.state != "held":
        text += f", which does not hold now ({_story(fact)})"
    if replaced:
        text += f", in place of {_listed(replaced)}"
    return Reply(text, _fact_json(fact) | {"replaced": replaced})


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
    names = [f"{_shown(fact)} (weight {fact.weight:.2f})" for fact in struck]
    text = f"contradicted {_listed(names)}" if struck else "nothing else to contradict"
    return Reply(text, {"contradicted": [_fact_json(fact) for fact in struck]})


@verb("fact forget")
def forget(
    memory: Memory,
    subject: Subject,
    relation: Relation,
    object: Annotated[str | None, Arg("only this value", source="text")] = None,
) -> Reply:
    """Erase facts from every file."""
    count = memory.facts.forget(subject, relation, object)
    return Reply(f"forgot {count} fact{'s' * (count != 1)}", {"forgotten": count})


@verb("fact ask")
def ask(
    memory: Memory, subject: Subject, relation: Relation, *, at: At = None, trace: Traces = ()
) -> Reply:
    """The object of a subject and a relation."""
    if trace:
        return _from_trace(
            _sum(trace, at).ask(subject, relation), partial(masked_object, subject, relation)
        )
    return _found(memory.facts.ask(subject, relation, at=at), dated=at is not None)


@verb("fact who")
def who(
    memory: Memory, relation: Relation, object: Object, *, at: At = None, trace: Traces = ()
) -> Reply:
    """The subject of a relation and an object."""
    if trace:
        return _from_trace(_sum(trace, at).who(relation, object), str)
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
            names = [subject or None, relation or None]
            if not memory.facts.every(*names):
                names = [None if name and is_stand_in(name) else name for name in names]
            return list_facts(memory, caller, *names)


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


def _from_trace(hits: "list[Hit]", shown: Callable[[str], str]) -> Reply:
    """The answer that a trace file gave."""
    if not hits:
        return _answer([], 0.0, [], {"z": None})
    return _answer(
        [shown(hit.name) for hit in hits], hits[0].weight, [], {"z": round(hits[0].z, 1)}
    )


def _found(found: "Found", *, dated: bool) -> Reply:
    def name(fact: "Fact") -> str:
        return _shown(fact) if found.role == "object" else fact.subject

    def told(fact: "Fact") -> str:
        is_plain = fact.state == "held" or (fact.state == "faded" and fact is found.facts[0])
        return name(fact) + ("" if is_plain and not dated else f" ({_story(fact)})")

    best = found.facts[0] if found.facts else None
    remarks = ["more: see `fact list`"] if found.more else []
    if best and best.state == "faded" and not dated:
        remarks.append(f"last confirmed {best.confirmed.date()}")
    if found.former:
        remarks.append(f"it used to be {_listed([told(fact) for fact in found.former])}")
    near = [
        (known, relation)
        if found.role == "object"
        else (relation, masked_object("", relation, known))
        for known, relation in found.near
    ]
    if near:
        remarks.append(f"did you mean {one_line(' or '.join(map(shlex.join, near)))}?")
    data = {
        "answer": name(best) if best else None,
        "others": [name(fact) for fact in found.facts[1:]],
        "state": best.state if best else None,
        "confirmed": _iso(best.confirmed) if best else None,
        "more": found.more,
        "former": [name(fact) for fact in found.former],
    } | ({"near": near} if near else {})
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


def _shown(fact: "Fact") -> str:
    return masked_object(fact.subject, fact.relation, fact.object)


def _triple(fact: "Fact") -> str:
    return one_line(f"{fact.subject} {fact.relation} {_shown(fact)}")


def _story(fact: "Fact") -> str:
    if fact.until:
        return f"{fact.since.date()} to {fact.until.date()}, {fact.state}"
    faded = f", last confirmed {fact.confirmed.date()}" if fact.state == "faded" else ""
    return f"{'from' if fact.state == 'upcoming' else 'since'} {fact.since.date()}{faded}"


def _fact_json(fact: "Fact") -> dict[str, Any]:
    times = {name: _iso(getattr(fact, name)) for name in ("since", "until", "confirmed")}
    return vars(fact) | {"object": _shown(fact), "weight": round(fact.weight, 4)} | times


def _iso(moment: datetime | None) -> str | None:
    return None if moment is None else to_iso(to_ticks(moment))
