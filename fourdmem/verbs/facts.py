"""Facts: triples that age."""

import math
from typing import TYPE_CHECKING, Any

from fourdmem.api import Memory
from fourdmem.facts.record import Fact, Found
from fourdmem.holographic.periods import day_of, moment_of
from fourdmem.render.forgery import one_line
from fourdmem.times import read_moment, to_iso, to_ticks
from fourdmem.verbs.reply import Reply

if TYPE_CHECKING:
    from fourdmem.holographic.trace import Hit

_NAMES_SHOWN = 20


def learn(
    memory: Memory,
    subject: str,
    relation: str,
    object_: str,
    *,
    time: str | None = None,
    replace: bool = False,
) -> Reply:
    moment = None if time is None else read_moment(time)
    fact, replaced = memory.facts.learn(subject, relation, object_, time=moment, replace=replace)
    text = f"learned {_triple(fact)} (weight {fact.weight:.2f})"
    if replaced:
        text += f", in place of {_listed([old.belief.object for old in replaced])}"
    return Reply(text, _fact_json(fact) | {"replaced": [old.belief.object for old in replaced]})


def contradict(memory: Memory, subject: str, relation: str, *, keep: str | None = None) -> Reply:
    struck = memory.facts.contradict(subject, relation, keep=keep)
    names = [f"{fact.belief.object} (weight {fact.weight:.2f})" for fact in struck]
    text = f"contradicted {_listed(names)}" if struck else "nothing else to contradict"
    return Reply(text, {"contradicted": [_fact_json(fact) for fact in struck]})


def ask(memory: Memory, subject: str, relation: str, *, at: str | None = None) -> Reply:
    return _found(memory.facts.ask(subject, relation, at=at), dated=at is not None)


def who(memory: Memory, relation: str, object_: str, *, at: str | None = None) -> Reply:
    return _found(memory.facts.who(relation, object_, at=at), dated=at is not None)


def list_facts(
    memory: Memory,
    subject: str | None = None,
    relation: str | None = None,
    *,
    limit: int | None = None,
) -> Reply:
    """`limit` is for a front end whose reader pays for every line."""
    every = memory.facts.every(subject, relation)
    shown = every[:limit]
    lines = [f"{fact.weight:.2f}  {_triple(fact)}  ({_story(fact)})" for fact in shown]
    if len(shown) < len(every):
        lines.append(f"and {len(every) - len(shown)} more: name a subject or a relation")
    return Reply("\n".join(lines) or "no facts", [_fact_json(fact) for fact in shown])


def from_trace(hits: "list[Hit]") -> Reply:
    """The answer that a trace file gave."""
    if not hits:
        return _answer([], 0.0, [], {"z": None})
    return _answer([hit.name for hit in hits], hits[0].weight, [], {"z": round(hits[0].z, 1)})


def _found(found: Found, *, dated: bool) -> Reply:
    def told(fact: Fact) -> str:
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


def _triple(fact: Fact) -> str:
    return one_line(" ".join(fact.belief[:3]))


def _story(fact: Fact) -> str:
    belief = fact.belief
    if belief.until < math.inf:
        return f"{day_of(belief.since)} to {day_of(belief.until)}, {fact.state}"
    faded = f", last confirmed {day_of(belief.confirmed)}" if fact.state == "faded" else ""
    return f"since {day_of(belief.since)}{faded}"


def _fact_json(fact: Fact) -> dict[str, Any]:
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
