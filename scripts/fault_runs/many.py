"""More notes than SQLite takes variables in a statement."""

import random
from collections import Counter
from pathlib import Path

from fault_runs.ledger import assert_erased, assert_whole, new_note, oid
from fourdmem import Memory
from fourdmem.palace.codes import add_code
from fourdmem.storage import objects, plans, ties


def run(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    store = scratch / "store"
    notes = [new_note(rng) for _ in range(size)]
    with Memory(store) as memory:
        _fill_without_model(memory, notes, rng)
        assert memory.status().notes == size
        exported = list(memory.export())
        collected = memory.gc()
        assert collected.packed == size
        # Reorganizing adds events after those that were there.
        assert list(memory.export())[: len(exported) - 1] == exported[:-1]
        assert memory.gc().packed == 0
        secret = notes.pop(size // 2)
        memory.forget(oid(secret))
        assert_erased(store, secret)
        assert memory.status().notes == size - 1
    assert_whole(store, notes)
    return Counter({"notes": size, "packs": collected.packs, "lines exported": len(exported)})


def _fill_without_model(memory: Memory, notes: list[str], rng: random.Random) -> None:
    engine, plan = memory.engine, memory.goal("hold many notes").plan
    with engine.database.writing() as db:
        plan = plans.find(db, plan.goal)
        for text, entry in zip(notes, engine.index.prepare(notes, None), strict=True):
            note, now = objects.put(db, objects.NOTE, text.encode()), engine.now()
            engine.index.add(db, note, entry)
            add_code(db, note)
            room = rng.randrange(16), rng.randrange(16), rng.randrange(8)
            ties.save(db, ties.Tie(plan.id, note.id, now, *room, 1), now)
