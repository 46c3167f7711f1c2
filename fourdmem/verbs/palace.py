"""Walking the palace, and seeing what lies in it."""

from typing import TYPE_CHECKING, Any

from fourdmem.api import Memory
from fourdmem.lattice import project
from fourdmem.palace.rooms import Survey, counted, hidden_in, spell
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.verbs import notes as note_verbs
from fourdmem.verbs.notes import note_json
from fourdmem.verbs.reply import Reply

if TYPE_CHECKING:
    from fourdmem.results import Slice


def note(memory: Memory, text: str, *, kind: str | None = None) -> Reply:
    """Store the note in the room where the agent stands."""
    return note_verbs.store(memory, text, kind=kind, at=spell(memory.palace.cell.room))


def go(memory: Memory, place: str) -> Reply:
    room, taken_as = memory.palace.go(place)
    text, data, _ = _arrived(room)
    return Reply(f"taken as {taken_as}\n{text!s}" if taken_as else text, data)


def step(memory: Memory, direction: str) -> Reply:
    return _arrived(memory.palace.step(direction))


def ascend(memory: Memory) -> Reply:
    return _arrived(memory.palace.ascend())


def descend(memory: Memory) -> Reply:
    return _arrived(memory.palace.descend())


def look(memory: Memory) -> Reply:
    room, seen = memory.palace.look()
    return Reply(seen.text, _room_json(room) | seen_json(seen))


def mark(memory: Memory, name: str | None = None) -> Reply:
    """Name the agent's room or, with no name, list the landmarks."""
    if name is None:
        marks = memory.palace.landmarks()
        lines = "\n".join(f"{spell(each.room)} {each.name}" for each in marks)
        return Reply(lines or "no landmarks yet", [each._asdict() for each in marks])
    landmark, before = memory.palace.mark(name)
    moved = f" (it was {spell(before)})" if before else ""
    text = f"marked {spell(landmark.room)} as {landmark.name}{moved}"
    return Reply(text, landmark._asdict() | {"before": before})


def slice_(
    memory: Memory,
    w: int | None = None,
    *,
    epoch: str | None = None,
    principle: str | None = None,
    echo: int = 0,
    budget: int = DEFAULT_BUDGET,
) -> Reply:
    flat = memory.palace.slice(w, epoch=epoch, principle=principle, echo=echo, budget=budget)
    data = seen_json(flat.shown)
    for entry, shown in zip(data["notes"], flat.shown.notes, strict=True):
        entry["point"] = project(shown.cell)
    rooms = [room._asdict() for room in flat.rooms]
    return Reply(flat.shown.text, {"w": flat.w, "scale": flat.scale, "rooms": rooms} | data)


def reorganize(memory: Memory) -> Reply:
    moves = memory.palace.reorganize()
    data = {"moved": len(moves), "moves": [move._asdict() for move in moves]}
    return Reply(f"moved {counted(len(moves), 'note')}", data)


def seen_json(seen: "Slice") -> dict[str, Any]:
    notes = [note_json(each) | {"text": each.text} for each in seen.notes]
    return {"text": seen.text, "tokens": seen.tokens, "notes": notes}


def _arrived(room: Survey) -> Reply:
    hidden = "; ".join(hidden_in([room]))
    return Reply(f"{room.summary} ({hidden})" if hidden else room.summary, _room_json(room))


def _room_json(room: Survey) -> dict[str, Any]:
    return room._asdict() | {"w": room.cell.w}
