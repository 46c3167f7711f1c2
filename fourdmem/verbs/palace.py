"""Walking the palace, and seeing what lies in it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from fourdmem.api import Memory
from fourdmem.caller import current_caller
from fourdmem.errors import BadInputError
from fourdmem.lattice import project
from fourdmem.palace.results import Place, Route, spell
from fourdmem.palace.rooms import hidden_in
from fourdmem.results import Kind
from fourdmem.text import DEFAULT_BUDGET, counted
from fourdmem.verbs import ADDS, READS, Arg, Reply, Tool, verb
from fourdmem.verbs.notes import NoteText, slice_json, store

_PLACE = "a file or folder, a landmark, x,y,z[,w], or a note's id"


def valence(text: str) -> int:
    try:
        return int(text.removeprefix("w="))
    except ValueError:
        raise BadInputError(f"a valence is a whole number from -8 to +8, not {text!r}") from None


@verb("note", Tool(ADDS, "Store a note in this room."))
def note(
    memory: Memory,
    text: NoteText,
    *,
    kind: Annotated[Kind | None, Arg("decide in place of the judge", only="cli")] = None,
) -> Reply:
    """Store a note in the room where you stand."""
    return store(memory, current_caller(), text, kind=kind, at=spell(memory.palace.cell.room))


@verb("look", Tool(READS, "See this room's notes."))
def look(memory: Memory) -> Reply:
    """Show the notes of this room."""
    seen = memory.palace.look()
    return Reply(seen.shown.text, _room_json(seen.room) | slice_json(seen.shown))


@verb("go", Tool(ADDS, "See what is known of a file, or go to a room."))
def go(
    memory: Memory,
    place: Annotated[str, Arg(_PLACE, source="words", for_model="path, landmark, x,y,z")],
) -> Reply:
    """Go to the room of a file or folder, to a landmark, to x,y,z or to a note."""
    arrival = memory.palace.go(place)
    room, taken_as = arrival.room, arrival.taken_as
    reply = look(memory) if room.paths and room.in_sight else _arrived(room)
    return reply._replace(text=f"taken as {taken_as}\n{reply.text!s}") if taken_as else reply


@verb("step", Tool(ADDS, "Move one room."))
def step(memory: Memory, direction: Annotated[str, Arg("n, s, e, w, up or down")]) -> Reply:
    """Go one room n, s, e, w, up or down."""
    return _arrived(memory.palace.step(direction))


@verb("ascend", Tool(ADDS, "See only surer notes."))
def ascend(memory: Memory) -> Reply:
    """Raise your valence, to see only the surer notes."""
    return _arrived(memory.palace.ascend())


@verb("descend", Tool(ADDS, "See less sure notes, then junk."))
def descend(memory: Memory) -> Reply:
    """Lower your valence; below 0 lies the junk."""
    return _arrived(memory.palace.descend())


@verb("mark", Tool(ADDS, "Name this room, to come back."))
def mark(
    memory: Memory,
    name: Annotated[
        str | None, Arg("none lists the landmarks", source="words", for_model="none lists them")
    ] = None,
    *,
    path: Annotated[bool, Arg("name the walk instead", only="mcp")] = False,
) -> Reply:
    """Name this room, or list the landmarks."""
    if path:
        return path_save(memory, name or "")
    if name is None:
        marks = memory.palace.landmarks()
        lines = "\n".join(f"{spell(each.room)} {each.name}" for each in marks)
        return Reply(lines or "no landmarks yet", [{"name": m.name, "room": m.room} for m in marks])
    landmark = memory.palace.mark(name)
    moved = f" (it was {spell(landmark.before)})" if landmark.before else ""
    text = f"marked {spell(landmark.room)} as {landmark.name}{moved}"
    return Reply(text, asdict(landmark))


@verb("slice", Tool(READS, "See all rooms at one valence."))
def slice_(
    memory: Memory,
    w: Annotated[
        int | None, Arg("-8 to +8; by default the agent's", for_model="-8 to 8", parse=valence)
    ] = None,
    *,
    epoch: Annotated[
        str | None, Arg("only notes of that month (UTC)", "YYYY-MM", for_model="YYYY-MM")
    ] = None,
    principle: Annotated[
        str | None,
        Arg("only notes close to it: its id, or its words", source="text", for_model="near it"),
    ] = None,
    echo: Annotated[
        int, Arg("only rooms on paths followed N times", "N", for_model="times followed")
    ] = 0,
    budget: Annotated[int, Arg("tokens, at most", only="cli")] = DEFAULT_BUDGET,
) -> Reply:
    """Show all rooms at one valence."""
    flat = memory.palace.slice(w, epoch=epoch, principle=principle, echo=echo, budget=budget)
    data = slice_json(flat.shown)
    for entry, shown in zip(data["notes"], flat.shown.notes, strict=True):
        entry["point"] = project(shown.cell)
    rooms = [asdict(room) for room in flat.rooms]
    return Reply(flat.shown.text, {"w": flat.w, "scale": flat.scale, "rooms": rooms} | data)


@verb("path save")
def path_save(
    memory: Memory,
    name: Annotated[str, Arg("what to call it", source="text")],
    stops: Annotated[
        Sequence[str],
        Arg(f"each {_PLACE}; none saves the rooms walked since the last path", source="text"),
    ] = (),
) -> Reply:
    """Keep a walk under a name."""
    path = memory.palace.save_path(name, stops)
    return Reply(f"saved {_line(path)}", asdict(path))


@verb("path list")
def path_list(memory: Memory) -> Reply:
    """List the paths."""
    found = memory.palace.paths()
    return Reply("\n".join(map(_line, found)) or "no paths yet", [asdict(p) for p in found])


@verb("follow", Tool(ADDS, "Recall along a walk."))
def follow(
    memory: Memory,
    name: Annotated[str, Arg("a saved path", source="words")],
    *,
    budget: Annotated[int, Arg("tokens, at most", only="cli")] = DEFAULT_BUDGET,
) -> Reply:
    """Recall along a path."""
    followed = memory.palace.follow(name, budget=budget)
    path, seen = followed.path, followed.shown
    return Reply(seen.text, asdict(path) | slice_json(seen) | {"cell": memory.palace.cell})


@verb("reorganize")
def reorganize(memory: Memory) -> Reply:
    """Move stray notes a step toward similar ones."""
    moves = memory.palace.reorganize()
    data = {"moved": len(moves), "moves": [asdict(move) for move in moves]}
    return Reply(f"moved {counted(len(moves), 'note')}", data)


def _arrived(room: Place) -> Reply:
    hidden = "; ".join(hidden_in([room]))
    return Reply(f"{room.summary} ({hidden})" if hidden else room.summary, _room_json(room))


def _room_json(room: Place) -> dict[str, Any]:
    return asdict(room) | {"w": room.cell.w}


def _line(path: Route) -> str:
    ends = f"from {spell(path.rooms[0])} to {spell(path.rooms[-1])}"
    return f"{path.name}: {counted(len(path.rooms), 'stop')} {ends}, echo {path.echo_count}"
