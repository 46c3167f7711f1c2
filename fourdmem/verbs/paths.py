"""Saving, listing and following paths."""

from collections.abc import Sequence
from typing import Any

from fourdmem.api import Memory
from fourdmem.palace.rooms import counted, spell
from fourdmem.storage.paths import Path
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.verbs.palace import seen_json
from fourdmem.verbs.reply import Reply


def path_save(memory: Memory, name: str, stops: Sequence[str] = ()) -> Reply:
    path = memory.palace.save_path(name, stops)
    return Reply(f"saved {_line(path)}", _path_json(path))


def path_list(memory: Memory) -> Reply:
    paths = memory.palace.paths()
    return Reply("\n".join(map(_line, paths)) or "no paths yet", [_path_json(p) for p in paths])


def follow(memory: Memory, name: str, *, budget: int = DEFAULT_BUDGET) -> Reply:
    path, seen = memory.palace.follow(name, budget=budget)
    return Reply(seen.text, _path_json(path) | seen_json(seen) | {"cell": memory.palace.cell})


def _line(path: Path) -> str:
    ends = f"from {spell(path.rooms[0])} to {spell(path.rooms[-1])}"
    return f"{path.name}: {counted(len(path.rooms), 'stop')} {ends}, echo {path.echo_count}"


def _path_json(path: Path) -> dict[str, Any]:
    return {"name": path.name, "oid": path.oid, "rooms": path.rooms, "echo_count": path.echo_count}
