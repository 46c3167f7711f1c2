"""Forgetting, packing and checking."""

from fourdmem.api import Memory
from fourdmem.storage.objects import SHORT_OID
from fourdmem.verbs.reply import Reply


def forget(memory: Memory, oid: str) -> Reply:
    gone = memory.forget(oid)
    evidence = ", with its evidence" if gone.evidence else ""
    return Reply(f"forgot {gone.oid[:SHORT_OID]}{evidence}", gone._asdict())


def gc(memory: Memory) -> Reply:
    done = memory.gc()
    line = (
        f"notes packed: {done.packed}, moved: {done.moved}; packs: {done.packs};"
        f" {done.bytes_before / 1000:,.0f} kB -> {done.bytes_after / 1000:,.0f} kB"
    )
    return Reply(line, done._asdict())


def fsck(memory: Memory) -> Reply:
    """Exit 1 tells of damage even when all of it was repaired: a disk may be failing."""
    objects, events, problems = memory.fsck()
    left = sum(not problem.repaired for problem in problems)
    lines = [f"{'repaired' if p.repaired else 'not repaired'}: {p.what}" for p in problems]
    verdict = "damaged" if left else "sound again" if problems else "sound"
    if any(not p.repaired and p.what.startswith("object ") for p in problems):
        verdict += "; store a damaged note's text again to heal it, or forget the note"
    lines.append(f"objects: {objects}, events: {events}; the store is {verdict}")
    data = {"sound": not left, "objects": objects, "events": events}
    listed = [problem._asdict() for problem in problems]
    return Reply("\n".join(lines), data | {"problems": listed}, 1 if problems else 0)
