"""Fit the weights of recall's signals, and try them on each data set with that set held out.

    python -m fourdmem_evals.fitting.ranker ../shared/data/recall/*.jsonl \
        ../shared/data/work/projects.jsonl [--hold-out] [--write]

The model is a softmax over each question's shortlist. A set weighs as the root of its size.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fourdmem.api import Memory
from fourdmem.recall.matches import SHORTLIST, view_of
from fourdmem.recall.scope import Request, scope_of
from fourdmem.search import ranking
from fourdmem.search.question import read_question
from fourdmem.search.shortlist import Search
from fourdmem.search.tables import Array
from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import read_data
from fourdmem_evals.tasks.recall.episodes import (
    Episode,
    Question,
    episodes_of,
    overflows,
    read_episode,
    remembering,
)

RIDGE = 0.002
NEVER_AGAINST = ("words", "bm25", "hybrid", "spelling", "phrases", "meaning")
"""Matching better must never lower a note, whatever would suit the data."""
HEDGE = {"with a model": {"hybrid": 1.0}, "words only": {"bm25": 1.0}}
"""Added after the fit. The plain method holds on any data, as the fitted signals may not."""


class Case(NamedTuple):
    data: str
    memory: Memory
    question: Question


class Example(NamedTuple):
    data: str
    signals: ranking.Signals
    wanted: Array
    """For each shortlisted note, its share of the question's evidence."""


def cases_of(path: Path, stores: ExitStack) -> Iterator[Case]:
    """Every note is stored as good, so that the weights do not hang on the judge."""
    for episode in _episodes(path):
        memory = stores.enter_context(remembering(episode, "good"))
        yield from (Case(path.stem, memory, question) for question in episode.questions)


def _episodes(path: Path) -> Iterator[Episode]:
    data = read_data(path)
    if "tasks" not in data.records[0].fields:
        yield from episodes_of(data)
        return
    for project in data.records:
        texts: dict[str, str] = {}
        tasks = [read_episode(task, texts) for task in project.records("tasks")]
        notes = [note for task in tasks for note in task.notes]
        yield Episode(tasks[0].goal, notes, [each for task in tasks for each in task.questions])


def example_of(case: Case, *, by_meaning: bool) -> Example | None:
    """None if it is to be by meaning, and the model can hardly read the question."""
    agent, engine = case.memory.agent, case.memory.engine
    model = engine.model()
    question = read_question(case.question.text, model if by_meaning else None, engine.now())
    with engine.database.reading() as db:
        catalog = engine.index.catalog(db, model)
        scope = scope_of(db, agent.goal, Request(None, "good", DEFAULT_BUDGET))
        search = Search(db, catalog, question, view_of(db, catalog, scope)[0])
        if by_meaning and search.trust < 1 / 2:
            return None
        ranked = ranking.Ranking(db, search, SHORTLIST)
    evidence = case.question.evidence
    wanted = np.array([text in evidence for text in ranked.texts]) / len(evidence)
    return Example(case.data, ranked.signals, wanted)


def fit(mode: str, examples: list[Example]) -> dict[str, float]:
    names = list(examples[0].signals)
    values = np.concatenate([np.stack(list(e.signals.values()), axis=1) for e in examples])
    spread = values.std(axis=0, dtype=float) + 1e-9
    values = (values - values.mean(axis=0)) / spread
    counts = Counter(example.data for example in examples)
    wanted = np.concatenate([e.wanted / counts[e.data] ** 0.5 for e in examples])
    wanted /= wanted.sum()
    sizes = np.array([len(example.wanted) for example in examples])
    starts = np.cumsum(sizes) - sizes
    mass = np.repeat(np.add.reduceat(wanted, starts), sizes)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = values @ weights
        odds -= np.repeat(np.maximum.reduceat(odds, starts), sizes)
        odds -= np.repeat(np.log(np.add.reduceat(np.exp(odds), starts)), sizes)
        slope = (mass * np.exp(odds) - wanted) @ values
        return RIDGE * weights @ weights / 2 - wanted @ odds, slope + RIDGE * weights

    bounds = [(0 if name in NEVER_AGAINST else None, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, tol=1e-6).x / spread
    hedged = {n: w + HEDGE[mode].get(n, 0) for n, w in zip(names, weights.tolist(), strict=True)}
    return {name: round(weight, 3) for name, weight in hedged.items() if weight}


def hold_out(cases: list[Case], examples: dict[str, list[Example]]) -> None:
    """Through the real `recall`, with weights that were fitted on the other sets alone."""
    by_set = defaultdict(list)
    for case in cases:
        by_set[case.data].append(case)
    for data, held in by_set.items():
        for mode, every in examples.items():
            ranking.WEIGHTS[mode] = fit(mode, [each for each in every if each.data != data])
        by_tokens = overflows([case.question for case in held])
        found = [
            question.score(memory.recall(question.text).text, DEFAULT_BUDGET, by_tokens=by_tokens)
            for _, memory, question in held
        ]
        print(f"{data}, held out: {fmean(found):.3f} of the evidence, on {len(found)} questions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--hold-out", action="store_true", help="try each set on the others' fit")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    given = parser.parse_args()
    with ExitStack() as stores:
        cases = [case for path in given.data for case in cases_of(path, stores)]
        examples = {
            mode: [e for case in cases if (e := example_of(case, by_meaning=mode != "words only"))]
            for mode in HEDGE
        }
        if given.hold_out:
            hold_out(cases, examples)
    text = json.dumps({mode: fit(mode, each) for mode, each in examples.items()}, indent=2) + "\n"
    if given.write:
        ranking.WEIGHTS_FILE.write_text(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
