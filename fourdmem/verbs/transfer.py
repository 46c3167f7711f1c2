"""Import and export."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fourdmem.api import Memory
from fourdmem.caller import Caller
from fourdmem.errors import DamagedError
from fourdmem.render.forgery import one_line
from fourdmem.storage.objects import SHORT_OID
from fourdmem.verbs import Arg, Reply, verb

_MOST_FAULTS = 10


@verb("import")
def import_(
    memory: Memory,
    file: Annotated[str, Arg("the file; - reads stdin")],
    *,
    goal: Annotated[str | None, Arg("another plan, by its goal or id", source="text")] = None,
) -> Reply:
    """Read an export, notes, Markdown or an agent's transcript."""
    before = memory.palace.principles()
    source = sys.stdin.buffer if file == "-" else Path(file)
    done = memory.import_file(source, goal=goal, progress=True)
    parts = [f"{done.notes} new notes" + (f" ({done.bad} bad)" if done.bad else "")]
    counts = {"facts": done.facts, "events": done.events, "already there": done.known}
    parts += [f"{count} {what}" for what, count in counts.items() if count]
    principles = [each for each in memory.palace.principles() if each not in before]
    lines = [f"imported {done.format}: {', '.join(parts)}"]
    lines += [f"skipped {fault}" for fault in done.skipped[:_MOST_FAULTS]]
    if more := done.skipped[_MOST_FAULTS:]:
        lines.append(f"skipped {len(more)} more")
    lines += [f"imported principle {each.short_oid}: {one_line(each.text)}" for each in principles]
    return Reply("\n".join(lines), asdict(done) | {"principles": list(map(asdict, principles))})


@verb("export")
def export(memory: Memory, caller: Caller) -> int:
    """Write everything as JSON Lines."""
    opening, between, closing = ("[", ",\n", "]\n") if caller.as_json else ("", "\n", "\n")
    for number, value in enumerate(memory.export()):
        sys.stdout.write((between if number else opening) + json.dumps(value, ensure_ascii=False))
    sys.stdout.write(closing)
    missing = [f"{value['lost_events']} lost events"] if "lost_events" in value else []
    if damaged := value["damaged"]:
        names = ", ".join(oid[:SHORT_OID] for oid in damaged[:10])
        missing.append(f"{len(damaged)} damaged objects: {names}")
    if missing:
        raise DamagedError(f"exported all but {' and '.join(missing)}")
    return 0
