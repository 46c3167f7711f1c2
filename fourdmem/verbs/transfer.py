"""Import and export."""

import json
from pathlib import Path
from typing import BinaryIO, TextIO

from fourdmem.api import Memory
from fourdmem.errors import DamagedError
from fourdmem.storage.objects import SHORT_OID
from fourdmem.verbs.reply import Reply


def import_(memory: Memory, file: Path | BinaryIO, goal: str | None = None) -> Reply:
    done = memory.import_file(file, goal=goal)
    parts = [f"{done.notes} new notes" + (f" ({done.bad} bad)" if done.bad else "")]
    counts = {"facts": done.facts, "events": done.events, "already there": done.known}
    parts += [f"{count} {what}" for what, count in counts.items() if count]
    return Reply(f"imported {done.format}: {', '.join(parts)}", done._asdict())


def export(memory: Memory, out: TextIO, *, as_one_value: bool = False) -> None:
    """Write JSON Lines, or one list. If something was damaged, raise after writing the rest."""
    opening, between, closing = ("[", ",\n", "]\n") if as_one_value else ("", "\n", "\n")
    for number, value in enumerate(memory.export()):
        out.write((between if number else opening) + json.dumps(value, ensure_ascii=False))
    out.write(closing)
    missing = [f"{value['lost_events']} lost events"] if "lost_events" in value else []
    if damaged := value["damaged"]:
        names = ", ".join(oid[:SHORT_OID] for oid in damaged[:10])
        missing.append(f"{len(damaged)} damaged objects: {names}")
    if missing:
        raise DamagedError(f"exported all but {' and '.join(missing)}")
