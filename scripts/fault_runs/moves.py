"""SIGKILL while a store is migrated, and while the stores of two worktrees become one."""

import os
import random
import shutil
import sqlite3
import subprocess
import zipfile
from collections import Counter
from contextlib import chdir, closing
from functools import partial
from pathlib import Path

from fault_runs.children import Child, Say
from fault_runs.kills import attempts
from fault_runs.ledger import assert_whole, fill, new_note
from fourdmem import Memory
from fourdmem.storage.schema import FORMAT

_FORMAT_1 = Path(__file__).parents[2] / "tests" / "storage" / "format1" / "store.zip"


def run_migrations(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """Every other time, a second process migrates the same store at once."""
    store, counts = scratch / "store", Counter[str]()

    def migrate(_: object = None) -> None:
        Memory(store).status()

    for attempt in attempts(rng, size, counts):
        shutil.rmtree(store, ignore_errors=True)
        with zipfile.ZipFile(_FORMAT_1) as stored:
            stored.extractall(store)
        record = _exported(store)
        rivals = [Child(migrate) for _ in range(counts["kills"] % 2)]
        attempt(migrate)
        assert all(rival.wait()[0] == 0 for rival in rivals), "the second process failed"
        with closing(sqlite3.connect(store / "fourdmem.db")) as db:
            (format_,) = db.execute("PRAGMA user_version").fetchone()
        assert format_ == FORMAT or not rivals
        counts[f"left at format {format_}"] += 1
        assert_whole(store, [line["text"] for line in record if line.get("type") == "blob"])
        assert _exported(store) == record, "the record changed"
    return counts


def run_moves(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """Meanwhile another process writes to the store that is being merged."""
    work, start, counts = scratch / "work", scratch / "start", Counter[str]()
    (work / "main").mkdir(parents=True)
    who = ["-c", "user.name=faults", "-c", "user.email=faults@example.com"]
    for words in ("init -q", "commit -q --allow-empty -m start", "worktree add -q ../branch"):
        subprocess.run(["git", *who, *words.split()], cwd=work / "main", check=True)
    stores = [work / tree / ".fourdmem" for tree in ("main", "branch")]
    notes = [text for store in stores for text in fill(store, rng, 9)]
    record = [line for store in stores for line in _exported(store)[1:-1]]
    work.rename(start)
    os.environ.pop("FOURDMEM_STORE", None)
    for attempt in attempts(rng, size, counts):
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(start, work)
        fresh = [new_note(rng) for _ in range(4)]
        with chdir(work / "main"):
            writer = Child(partial(_write, stores[1], fresh))
            writer.hear()
            attempt(Memory)
            assert writer.wait()[0] == 0, "the writer failed"
            with Memory() as memory:
                merged = list(memory.export())
        for store in work.glob("*/.fourdmem*"):
            assert store.is_symlink(), f"{store} was left behind"
        assert all(merged.count(line) == 1 for line in record), "a line is lost or doubled"
        assert_whole(work / "main/.git/fourdmem", notes + fresh)
    return counts


def _write(store: Path, notes: list[str], say: Say) -> None:
    with Memory(store) as memory:
        for text in notes:
            memory.store(text, kind="good")
            say("stored")


def _exported(store: Path) -> list[dict]:
    with Memory(store) as memory:
        return list(memory.export())
