"""Forgetting, packing and checking."""

from typing import Annotated

from fourdmem.api import Memory
from fourdmem.storage.objects import SHORT_OID
from fourdmem.verbs import ERASES, Arg, Reply, Tool, verb


@verb("forget", Tool(ERASES, "Erase a note for good, if the user asks."))
def forget(
    memory: Memory,
    oid: Annotated[
        str,
        Arg("at least 8 characters of the id of a note, a principle or a goal", for_model="its id"),
    ],
) -> Reply:
    """Erase a note, a principle or an empty plan from every file."""
    gone = memory.forget(oid)
    evidence = ", with its evidence" if gone.evidence else ""
    return Reply(f"forgot {gone.oid[:SHORT_OID]}{evidence}", gone._asdict())


@verb("gc")
def gc(memory: Memory) -> Reply:
    """Pack the notes, and give space back to the disk."""
    done = memory.gc()
    line = (
        f"notes packed: {done.packed}, moved: {done.moved}; packs: {done.packs};"
        f" {done.bytes_before / 1000:,.0f} kB -> {done.bytes_after / 1000:,.0f} kB"
    )
    return Reply(line, done._asdict())


@verb("fsck")
def fsck(memory: Memory) -> Reply:
    """Check the store, and repair what can be repaired."""
    objects, events, problems = memory.fsck()
    left = sum(not problem.repaired for problem in problems)
    lines = [f"{'repaired' if p.repaired else 'not repaired'}: {p.what}" for p in problems]
    verdict = "damaged" if left else "sound again" if problems else "sound"
    if any(not p.repaired and p.what.startswith("object ") for p in problems):
        verdict += "; store a damaged note's text again to heal it, or forget the note"
    lines.append(f"objects: {objects}, events: {events}; the store is {verdict}")
    data = {"sound": not left, "objects": objects, "events": events}
    listed = [problem._asdict() for problem in problems]
    # Exit 1 tells of damage even when all of it was repaired: a disk may be failing.
    return Reply("\n".join(lines), data | {"problems": listed}, 1 if problems else 0)
