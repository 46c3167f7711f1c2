"""Recall among a million notes.

Embedding so many would take half an hour, so the filler's vectors are random, and it is neither
judged nor placed. Its texts, their word index and the questions are real. So the times are those
of a real store, but nothing is learnt here of recall's quality.
"""

from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from fourdmem.engine import DEFAULT_AGENT
from fourdmem.lattice import X_SIZE, Y_SIZE, Z_SIZE
from fourdmem.memory.store import keep
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.ties import DOUBTFUL, Tie
from fourdmem_evals.bench.footprint import peak_megabytes
from fourdmem_evals.bench.haystack import Haystack, haystack, name_of, opened
from fourdmem_evals.bench.measure import FOURDMEM, Row, Setup, command_seconds, seconds

_BATCH = 20_000


def run(setup: Setup) -> Iterator[Row]:
    size = setup.size("million", 1_000_000)
    hay = haystack(setup, size)
    store = setup.kept(name_of("synthetic", hay, size), partial(_fill, hay, size))
    questions, among = cycle(question.text for question in hay.questions), f"{size:,} notes"
    with opened(store) as memory:
        yield Row(
            f"first recall of a process, {among}", seconds(lambda: memory.recall(next(questions)))
        )
        warm = seconds(lambda: memory.recall(next(questions)), setup.size("rounds", 100))
        yield Row(f"recall, {among}", warm, bar=0.15)
        yield Row(f"recall with no question, {among}", seconds(memory.recall, 5))
    words = [
        *FOURDMEM,
        "recall",
        "--store",
        str(store),
        "--agent",
        DEFAULT_AGENT,
        hay.questions[0].text,
    ]
    yield Row(f"one-shot CLI recall, {among}", command_seconds(words, setup.size("repeat", 3)))
    yield Row(f"resident, one-shot recall, {among}", peak_megabytes(words), "MB")


def _fill(hay: Haystack, size: int, store: Path) -> None:
    dice, drafts = np.random.default_rng(0), islice(hay.drafts(), size)
    with opened(store) as memory:
        engine = memory.engine
        with engine.database.writing() as db:
            plan = plans.open_plan(db, hay.goal, engine.now(), memory.agent.name)
        keep(engine, list(islice(drafts, len(hay.buried))))
        model = engine.model()
        assert model is not None
        dimensions = len(model.embed_one(hay.goal))
        with engine.database.connected() as db:
            db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;")
        while batch := list(islice(drafts, _BATCH)):
            entries = engine.index.prepare([draft.text for draft in batch], None)
            vectors = dice.standard_normal((len(batch), dimensions), np.float32)
            rooms = dice.integers((X_SIZE, Y_SIZE, Z_SIZE), size=(len(batch), 3)).tolist()
            with engine.database.writing() as db:
                for draft, entry, vector, (x, y, z) in zip(
                    batch, entries, vectors, rooms, strict=True
                ):
                    note, time = objects.put(db, objects.NOTE, draft.text.encode()), draft.time or 0
                    passages = [passage._replace(vector=vector) for passage in entry.passages]
                    engine.index.add(db, note, entry._replace(model=model, passages=passages))
                    ties.save(db, Tie(plan.id, note.id, time, x, y, z, DOUBTFUL), time)
