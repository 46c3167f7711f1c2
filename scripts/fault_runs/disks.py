"""A disk that is full, and one that cannot be written."""

import ctypes
import io
import os
import random
import resource
import shutil
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

from fault_runs.children import Child, Say
from fault_runs.ledger import assert_erased, assert_whole, fill, holds, new_note, oid, write_notes
from fourdmem import Memory
from fourdmem.cli.main import main

_SMALL_DISK = 64 * 1024 * 1024
_CAPABILITIES_V3, _CAP_DAC_OVERRIDE = 0x20080522, 1


def run_full(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """Commands with little room. On a large disk, a limit on the size of files stands in."""
    store, ballast, counts = scratch / "store", scratch / "ballast", Counter[str]()
    notes = fill(store, rng, 40)
    for turn in range(size):
        fresh, doomed = [new_note(rng) for _ in range(3)], rng.choice(notes)
        words, added = [
            (["store", fresh[0]], fresh[:1]),
            (["import", str(write_notes(scratch / "notes.jsonl", fresh))], fresh),
            (["gc"], []),
            (["forget", oid(doomed)], []),
        ][turn % 4]
        room = int(2 ** rng.uniform(12, 20.5))
        disk = shutil.disk_usage(scratch)
        if disk.total < _SMALL_DISK:
            ballast.write_bytes(bytes(max(0, disk.free - room)))
            room = resource.RLIM_INFINITY
        code, said = Child(partial(_with_room, room, store, words)).wait()
        ballast.unlink(missing_ok=True)
        assert (code, len(said)) in ((0, 0), (3, 1)), (words[0], code, said)
        counts[f"{words[0]} exit {code}"] += 1
        with Memory(store) as memory:
            notes += [text for text in added if code == 0 or holds(memory, text)]
            forgotten = words[0] == "forget" and (code == 0 or not holds(memory, doomed))
        if forgotten:
            notes.remove(doomed)
        assert_whole(store, notes)
        if forgotten:
            assert_erased(store, doomed)
    return counts


def _with_room(room: int, store: Path, words: list[str], say: Say) -> int:
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    code, _, errors = _command(store, words)
    for line in errors.splitlines():
        say(line)
    return code


def _command(store: Path, words: list[str]) -> tuple[int, str, str]:
    out = io.TextIOWrapper(io.BytesIO(), write_through=True)
    with redirect_stdout(out), redirect_stderr(io.StringIO()) as errors:
        code = main([*words, "--store", str(store)])
    return code, out.buffer.getvalue().decode(), errors.getvalue()


def run_read_only(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """Everything can be read, every write exits 3, and no byte changes."""
    store = scratch / "store"
    notes = fill(store, rng, size)
    reads = [["status"], ["recall"], ["recall", "cache"], ["export"], ["fsck"], ["look"]]
    reads += [["cas", oid(text)] for text in notes]
    writes = [["store", "one more"], ["goal", "another"], ["gc"], ["forget", oid(notes[0])]]
    answers = [_command(store, words) for words in reads]
    files = {file: file.read_bytes() for file in store.rglob("*") if file.is_file()}
    for path in (scratch, store, *store.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)

    def use(_: Say) -> None:
        if os.getuid() == 0:
            _obey_permissions()
        for words, answer in zip(reads, answers, strict=True):
            assert (got := _command(store, words)) == answer and got[0] == 0, (words, got)
        for words in writes:
            code, _, errors = _command(store, words)
            assert (code, errors.count("\n")) == (3, 1), (words, code, errors)

    assert Child(use).wait()[0] == 0
    assert files == {file: file.read_bytes() for file in store.rglob("*") if file.is_file()}
    return Counter({"reads": len(reads), "writes refused": len(writes)})


def _obey_permissions() -> None:
    """Give up root's right to write anywhere, on Linux. Another user could not import our code."""
    libc, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0)
    sets = (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    for effective_or_permitted in (0, 1):
        sets[effective_or_permitted] &= ~(1 << _CAP_DAC_OVERRIDE)
    assert libc.capset(header, sets) == 0
