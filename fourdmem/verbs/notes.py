"""Storing, judging and reading back single notes."""

from typing import Any

from fourdmem.api import Memory
from fourdmem.memory.evidence import Claim
from fourdmem.results import Note
from fourdmem.times import read_moment
from fourdmem.verbs.reply import Reply

_REASON_WIDTH = 200


def store(
    memory: Memory,
    text: str,
    *,
    kind: str | None = None,
    time: str | None = None,
    replaces: str | None = None,
    at: str | None = None,
    claim: Claim | None = None,
) -> Reply:
    moment = None if time is None else read_moment(time)
    note = memory.store(text, kind=kind, time=moment, replaces=replaces, at=at, claim=claim)
    line = f"{decided(note).text!s}" + ("" if at is None else ", at {},{},{}".format(*note.cell))
    if claim is None or note.evidence is None:
        return Reply(line, note_json(note))
    from fourdmem_harness import Outcome, Verdict

    verdict = Verdict(Outcome(note.evidence.verdict), note.evidence.reason)
    line += f"; {_outcome(verdict.verdict, verdict.reason)}"
    return Reply(line, note_json(note) | verdict.to_json(), verdict.exit_code)


def judge(memory: Memory, oid: str, kind: str) -> Reply:
    return decided(memory.judge(oid, kind))


def cas(memory: Memory, oid: str) -> Reply:
    data = memory.cas(oid)
    return Reply(data, {"text": data.decode(), "size": len(data)})


def recheck(memory: Memory) -> Reply:
    results = memory.recheck()
    changed = sum(result.changed for result in results)
    undecided = sum(result.undecided for result in results)
    lines = [
        f"{result.note.short_oid} was {result.before}, now {_outcome(result.after, result.reason)}"
        for result in results
        if result.changed or result.undecided
    ]
    lines.append(f"{len(results)} rechecked, {changed} changed, {undecided} undecided")
    notes = [
        note_json(result.note)
        | {"before": result.before, "verdict": result.after, "reason": result.reason}
        for result in results
    ]
    data = {"changed": changed, "undecided": undecided, "notes": notes}
    return Reply("\n".join(lines), data, 1 if changed else 3 if undecided else 0)


def decided(note: Note) -> Reply:
    """What was decided about a note, in as few tokens as will say it."""
    hint = "" if note.kind == "good" else ", kept out of recall"
    return Reply(f"{note.short_oid} {note.kind} w={note.w:+}{hint}", note_json(note))


def _outcome(verdict: str, reason: str) -> str:
    return f"{verdict}: {' '.join(reason.split())[:_REASON_WIDTH]}" if reason else verdict


def note_json(note: Note) -> dict[str, Any]:
    data = {"oid": note.oid, "kind": note.kind, "w": note.w, "cell": list(note.cell)}
    return data | ({"standing": note.standing} if note.standing else {})
