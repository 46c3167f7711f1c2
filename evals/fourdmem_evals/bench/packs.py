"""Packs beside `git gc --aggressive`, on the same objects in a SHA-256 repository.

Both sides count every file of their pack folder. Ours also counts its rows in the database's
list of packs, which is all that the database keeps of a packed object. Git is given no trees or
commits to store: its index file, which is not counted, keeps the blobs alive.
"""

import json
import random
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from fourdmem import Memory
from fourdmem.memory.store import Draft, keep
from fourdmem.storage import objects, ties
from fourdmem_evals.bench.measure import Row, Setup, SkippedError, seconds

_GIT = "git gc --aggressive"
_SHORT_NOTES = ("recall/locomo.jsonl", "recall/history.jsonl", "cats/public.jsonl")
_SCATTERED = 300


def run(setup: Setup) -> Iterator[Row]:
    if shutil.which("git") is None:
        raise SkippedError("needs git")
    rng = random.Random(0)
    for name, texts in _logs(rng, setup.size("logs", 200)).items():
        yield _compared(setup.scratch / name, f"{len(texts)} logs, {name}", texts, bar=1)[0]
    short: list[str] = []
    for file in _SHORT_NOTES:
        lines = setup.data_file(file).read_text("utf-8").rstrip("\n").split("\n")
        texts = list({note["text"]: 0 for line in lines for note in json.loads(line)["notes"]})
        name = Path(file).stem
        yield _compared(setup.scratch / name, f"{len(texts):,} notes, {name}", texts, bar=2)[0]
        short += texts
    count = setup.size("notes", 10_000)
    texts = [f"{text} ({number})" for number, text in enumerate(islice(cycle(short), count))]
    _, timed = _compared(setup.scratch / "many", f"{count:,} notes", texts, bar=2)
    yield timed
    yield Row(f"gc of {count:,} notes, against its limit", timed.value, bar=5)
    yield _scattered_reads(setup.scratch / "many" / "store", rng)


def _compared(folder: Path, name: str, texts: Sequence[str], bar: float) -> tuple[Row, Row]:
    """The sizes, and the times. Our `gc` also reorganizes the palace."""
    with Memory(folder / "store") as memory:
        goal = memory.goal("keep these notes").plan.goal
        keep(memory.engine, [Draft(text, goal) for text in texts])
        our_seconds = seconds(memory.gc)
        with memory.engine.database.reading() as db:
            (listed,) = db.execute("SELECT sum(length(name) + 16) FROM packs").fetchone()
    ours = _kilobytes(folder / "store" / "packs") + listed / 1000
    repository = _repository(folder / "git", [text.encode() for text in texts])
    git_seconds = seconds(lambda: _git(repository, "gc", "--aggressive"))
    theirs = _kilobytes(repository / ".git" / "objects" / "pack")
    return (
        Row(f"pack and index: {name}", ours, "kB", _GIT, theirs, bar),
        Row(f"gc of {name}", our_seconds, "s", _GIT, git_seconds),
    )


def _repository(folder: Path, blobs: Sequence[bytes]) -> Path:
    folder.mkdir()
    _git(folder, "init", "--object-format=sha256")
    _git(folder, "fast-import", stdin=b"".join(b"blob\ndata %d\n%b\n" % (len(b), b) for b in blobs))
    entries = (f"100644 {objects.oid_of('blob', blob)}\t{at}\n" for at, blob in enumerate(blobs))
    _git(folder, "update-index", "--index-info", stdin="".join(entries).encode())
    return folder


def _git(folder: Path, *words: str, stdin: bytes = b"") -> None:
    # Newer versions add a reverse index, which git can do without.
    command = ["git", "-C", str(folder), "-c", "pack.writeReverseIndex=false", *words]
    subprocess.run(command, input=stdin, capture_output=True, check=True)


def _kilobytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1000


def _scattered_reads(store: Path, rng: random.Random) -> Row:
    with Memory(store) as memory, memory.engine.database.reading() as db:
        ids = ties.every_note(db)
        picked = rng.sample(ids, min(_SCATTERED, len(ids)))
        took = seconds(lambda: [objects.get(db, id_) for id_ in picked])
    return Row(f"read {len(picked)} scattered packed notes, none cached", took)


def _logs(rng: random.Random, count: int) -> dict[str, list[str]]:
    """Three ways in which logs are nearly copies of each other."""

    def line() -> str:
        minute, second = rng.randrange(60), rng.randrange(60)
        path = f"{rng.choice(['users', 'orders', 'items'])}/{rng.randrange(10**5)}"
        return f"12:{minute:02}:{second:02} INFO GET /api/{path} took {rng.randrange(900)} ms\n"

    def edited(lines: list[str]) -> list[str]:
        changed = rng.sample(range(len(lines)), 2)
        return [line() if at in changed else old for at, old in enumerate(lines)]

    original = [line() for _ in range(100)]
    edits, growth = [original], [original]
    for _ in range(count - 1):
        edits.append(edited(edits[-1]))
        growth.append([*growth[-1], line()])
    copies = [edited(original) for _ in range(count)]
    kinds = {"edited copies": copies, "successive edits": edits, "growing": growth}
    return {name: ["".join(lines) for lines in logs] for name, logs in kinds.items()}
