"""Forgetting, packing and checking."""

from dataclasses import asdict
from typing import Annotated

from fourdmem.api import Memory
from fourdmem.capture.conversation import is_named_after
from fourdmem.storage.objects import SHORT_OID
from fourdmem.verbs import ERASES, Arg, Reply, Tool, verb


@verb("forget", Tool(ERASES, "Erase a note for good, if the user asks."))
def forget(
    memory: Memory,
    oid: Annotated[
        str | None,
        Arg(
            "at least 8 characters of the id of a note, a principle or a goal",
            for_model="its id",
            needed=True,
        ),
    ] = None,
    *,
    name: Annotated[
        str | None, Arg("erase the landmark, path or agent of this name", only="cli")
    ] = None,
) -> Reply:
    """Erase a note, a principle, an empty plan or a name from every file."""
    gone = memory.forget(oid, name=name)
    if gone.oid is None:
        return Reply(f"forgot the {' and the '.join(gone.named)}", {"named": list(gone.named)})
    evidence = ", with its evidence" if gone.evidence else ""
    data = {"oid": gone.oid, "plans": gone.plans, "evidence": gone.evidence}
    lines = [f"forgot {gone.oid[:SHORT_OID]}{evidence}"]
    lines += [
        f"the goal of plan {plan.name} has its words too: forget that plan's notes, then the plan"
        for plan in memory.goals()
        if is_named_after(plan.goal, gone.oid[:SHORT_OID])
    ]
    return Reply("\n".join(lines), data)


@verb("gc")
def gc(memory: Memory) -> Reply:
    """Pack the notes, and give space back to the disk."""
    done = memory.gc()
    line = (
        f"notes packed: {done.packed}, moved: {done.moved}; packs: {done.packs};"
        f" {done.bytes_before / 1000:,.0f} kB -> {done.bytes_after / 1000:,.0f} kB"
    )
    return Reply(line, asdict(done))


@verb("fsck")
def fsck(memory: Memory) -> Reply:
    """Check the store, and repair what can be repaired."""
    found = memory.fsck()
    problems = found.problems
    lines = [f"{'repaired' if p.repaired else 'not repaired'}: {p.what}" for p in problems]
    verdict = "damaged" if not found.sound else "sound again" if problems else "sound"
    if any(not p.repaired and p.what.startswith("object ") for p in problems):
        verdict += "; store a damaged note's text again to heal it, or forget the note"
    lines.append(f"objects: {found.objects}, events: {found.events}; the store is {verdict}")
    # Exit 1 tells of damage even when all of it was repaired: a disk may be failing.
    return Reply("\n".join(lines), {"sound": found.sound} | asdict(found), 1 if problems else 0)
