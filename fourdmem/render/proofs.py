"""A Lean verdict as a model reads it: what was proved, or the errors and the open goals."""

from collections.abc import Iterator, Mapping
from typing import Any

from fourdmem_harness import Verdict

_MOST_OF_A_KIND = 4
_PART_CHARACTERS = 700


def verdict_text(verdict: Verdict) -> str:
    """The first line is the verdict. Each kind of detail is cut to a few short parts."""
    details = verdict.details
    reply = details["reply"] if isinstance(details["reply"], dict) else {}
    messages = _objects(reply.get("messages"))
    errors = [each for each in messages if each.get("severity") == "error"]
    # The verdict says so already.
    others = [
        each
        for each in messages
        if each not in errors and not str(each.get("data")).startswith("declaration uses")
    ]
    shows_error = errors and verdict.cause == "lean_error"
    reason = f"{len(errors)} error{'s' * (len(errors) > 1)}" if shows_error else verdict.reason
    lines = [": ".join(filter(None, [verdict.verdict.value, reason]))]
    lines += _few([f"{each['name']} : {each['statement']}" for each in details["theorems"][::-1]])
    lines += _few([f"{hole} := {term}" for hole, term in details.get("answers", {}).items()])
    lines += _few([f"{_place(each)} error: {each.get('data')}" for each in errors])
    lines += _few([f"{_place(e)} goal:\n{e.get('goal')}" for e in _objects(reply.get("sorries"))])
    lines += _few([f"{_place(each)} {each.get('severity')}: {each.get('data')}" for each in others])
    if details.get("tried") == []:
        lines.append("no tactic was tried: put sorry where they should go")
    lines += [_cut(_attempt(each)) for each in _objects(details.get("tried"))]
    return "\n".join(lines)


def _attempt(tried: Mapping[str, Any]) -> str:
    name = f"`{' '.join(str(tried.get('tactic')).split())}`"
    if "error" in tried:
        return f"{name} fails: {_cut(str(tried['error']), _PART_CHARACTERS // 3)}"
    said = "".join(f"\n{message}" for message in tried.get("messages", ()))
    if goals := tried.get("goals"):
        count = "" if len(goals) == 1 else f" {len(goals)} goals"
        return f"{name} leaves{count}:\n" + "\n".join(map(str, goals)) + said
    status = tried.get("status")
    return f"{name} closes the goal{said}" if status == "Completed" else f"{name}: {status}"


def _objects(value: object) -> list[dict[str, Any]]:
    """Code that runs programs can put anything in its reply."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _place(part: Mapping[str, Any]) -> str:
    place = part.get("pos")
    return f"line {place.get('line') if isinstance(place, dict) else '?'}"


def _few(parts: list[str]) -> Iterator[str]:
    yield from map(_cut, parts[:_MOST_OF_A_KIND])
    if len(parts) > _MOST_OF_A_KIND:
        yield f"(and {len(parts) - _MOST_OF_A_KIND} more)"


def _cut(text: str, width: int = _PART_CHARACTERS) -> str:
    """Without its middle, since a goal comes last."""
    return text if len(text) <= width else f"{text[: width // 2]} … {text[-width // 2 :]}"
