"""SIGKILL at a random moment of store, import, gc and forget, or right after the reply."""

import random
import shutil
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from fault_runs.children import Child, Say
from fault_runs.ledger import assert_erased, assert_whole, fill, holds, new_note, oid, write_notes
from fourdmem import Memory

VERBS = ("store", "import", "gc", "forget")
_MOST_NOTES = 80
_LONGEST_SECONDS = 20


def run(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """`size` counts only the kills that land inside the verb."""
    store, counts = scratch / "store", Counter[str]()
    seconds = dict.fromkeys(VERBS, 0.02)
    notes: list[str] = []
    while (inside := sum(counts[f"inside {verb}"] for verb in VERBS)) < size:
        if not 0 < len(notes) <= _MOST_NOTES:
            shutil.rmtree(store, ignore_errors=True)
            notes = fill(store, rng, 30)
        verb = VERBS[inside % len(VERBS)]
        work, added, removed = _prepared(verb, store, notes, rng)
        took = kill(partial(_opened, store, work), rng.uniform(0, 1.15 * seconds[verb]))
        # The window grows until some run finishes, so that the end of the verb is reached too.
        seconds[verb] = seconds[verb] * 1.05 if took is None else took
        assert seconds[verb] < _LONGEST_SECONDS, f"{verb} never finishes"
        counts[f"inside {verb}" if took is None else "after the reply"] += 1
        with Memory(store) as memory:
            present = [text for text in added + removed if holds(memory, text)]
        if took is not None:
            assert present == added, f"an acknowledged {verb} was undone"
            for text in removed:
                assert_erased(store, text)
        notes = [text for text in notes if text not in removed] + present
        assert_whole(store, notes)
        for text in set(removed).difference(present):
            assert_erased(store, text)
            counts["forgets finished later"] += took is None
    return counts


def _prepared(
    verb: str, store: Path, notes: list[str], rng: random.Random
) -> tuple[Callable[[Memory], object], list[str], list[str]]:
    """The work, the notes that it adds, and those that it removes."""
    fresh = [new_note(rng) for _ in range(4)]
    if verb == "store":
        return lambda memory: memory.store(fresh[0]), fresh[:1], []
    if verb == "import":
        file = write_notes(store.with_name("notes.jsonl"), fresh)
        return lambda memory: memory.import_file(file), fresh, []
    if verb == "forget":
        text = rng.choice(notes)
        return lambda memory: memory.forget(oid(text)), [], [text]
    with Memory(store) as memory:
        memory.store(fresh[0])
    notes.append(fresh[0])
    return lambda memory: memory.gc(), [], []


def _opened(store: Path, work: Callable[[Memory], object]) -> Callable[[], object]:
    return partial(work, Memory(store))


def kill(prepare: Callable[[], Callable[[], object]], delay: float | None) -> float | None:
    """How long the work that `prepare` gives took, or None if it was cut short by the delay."""

    def child_work(say: Say) -> None:
        work = prepare()
        say("starting")
        started = time.perf_counter()
        work()
        say(str(time.perf_counter() - started))
        signal.raise_signal(signal.SIGKILL)

    child = Child(child_work)
    child.hear()
    if delay is not None:
        time.sleep(delay)
        child.kill()
    code, lines = child.wait()
    assert code == -signal.SIGKILL, f"the child failed by itself, with {code}"
    return float(lines[0]) if lines else None


def attempts(
    rng: random.Random, size: int, counts: Counter[str]
) -> Iterator[Callable[[Callable[[], object]], None]]:
    """Functions that kill a piece of work, until `size` kills have landed inside it."""
    # The first attempt is left to finish, and says how long the work takes.
    seconds = None

    def attempt(work: Callable[[], object]) -> None:
        nonlocal seconds
        took = kill(lambda: work, seconds and rng.uniform(0, 1.1 * seconds))
        counts["kills" if took is None else "finished"] += 1
        seconds = took or seconds

    while counts["kills"] < size:
        yield attempt
