"""Stores for the memory benchmarks: a recall set's notes, buried under filler in one plan."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import chain, count, islice, pairwise
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from fourdmem.api import Memory
from fourdmem.engine import DEFAULT_AGENT
from fourdmem.memory.goals import spelled
from fourdmem.memory.store import Draft, keep
from fourdmem.storage.schema import SCHEMA, TICKS_PER_SECOND
from fourdmem.times import to_ticks
from fourdmem_evals.bench.filler import GOAL, filler
from fourdmem_evals.bench.measure import Setup, SkippedError
from fourdmem_evals.datasets import read_data
from fourdmem_evals.jobs import shipped
from fourdmem_evals.tasks.recall.episodes import Question, episodes_of

FILLED_FROM = datetime(2024, 1, 1, tzinfo=UTC)
_MOST_BURIED = 500
_BATCH = 256


class Haystack(NamedTuple):
    goal: str
    """It covers the filler too: what the judge keeps out would bury nothing."""
    buried: dict[str, int | None]
    """Each text, with its time."""
    questions: list[Question]

    def drafts(self) -> Iterator[Draft]:
        """The buried notes, given as good since the judge has its own eval; then filler."""
        for text, time in self.buried.items():
            yield Draft(text, self.goal, kind="good", time=time)
        minutes = count(to_ticks(FILLED_FROM), 60 * TICKS_PER_SECOND)
        for text, time in zip(filler(), minutes, strict=False):
            yield Draft(text, self.goal, time=time)

    def found_by(self, recall: Callable[[str], str]) -> float:
        """The percentage of a question's evidence that stands whole in the reply, on average."""
        return 100 * fmean(each.found_in(recall(each.text)) for each in self.questions)


def haystack(setup: Setup, smallest: int) -> Haystack:
    """The set's first notes, for at most half of the smallest store, and their questions."""
    sets = [read_data(setup.data_file("recall/locomo.jsonl"))] if setup.data else shipped("recall")
    room = min(_MOST_BURIED, smallest // 2)
    goals, questions = [GOAL], []
    buried: dict[str, int | None] = {}
    for episode in chain.from_iterable(map(episodes_of, sets)):
        if notes := dict(episode.notes[: room - len(buried)]):
            goals.append(episode.goal)
            buried |= {text: to_ticks(time) if time else None for text, time in notes.items()}
            questions += [each for each in episode.questions if notes.keys() >= {*each.evidence}]
    if not questions:
        raise SkippedError(f"needs more than {smallest} notes, to bury the answer to a question")
    return Haystack(spelled("; ".join(goals)), buried, questions)


def opened(store: Path) -> Memory:
    memory = Memory(store, agent=DEFAULT_AGENT)
    if memory.engine.model() is None:
        raise SkippedError("needs the embedding model")
    return memory


def grown(setup: Setup, hay: Haystack, sizes: Sequence[int]) -> Iterator[Path]:
    """A store of each size, filled the way `import` fills one. Each grows from the one before."""
    smaller = None
    for held, size in pairwise([0, *sizes]):
        drafts = islice(hay.drafts(), held, size)
        smaller = setup.kept(name_of("store", hay, size), partial(_fill, hay, smaller, drafts))
        yield smaller


def name_of(kind: str, hay: Haystack, size: int, version: object = SCHEMA) -> str:
    """A kept store is used again only for the same notes in the same tables."""
    digest = hashlib.sha256(repr((hay.buried, next(filler()), version)).encode()).hexdigest()
    return f"{kind}-{size}-{digest[:8]}"


def _fill(hay: Haystack, smaller: Path | None, drafts: Iterator[Draft], store: Path) -> None:
    if smaller:
        shutil.copytree(smaller, store, dirs_exist_ok=True)
    with opened(store) as memory:
        memory.goal(hay.goal)
        while batch := list(islice(drafts, _BATCH)):
            keep(memory.engine, batch)
