"""Fit the weights of recall's signals, and cross-validate them through the real `recall`.

    python scripts/fit_recall.py ../shared/data/recall/*.jsonl evals/*/data/recall/*.jsonl [--write]

A set with several episodes is folded by episode, a set with one by runs of consecutive questions.
The model is a softmax over each question's shortlist, in which every data set weighs the same.
"""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fourdmem.api import Memory
from fourdmem.recall.matches import SHORTLIST, view_of
from fourdmem.recall.scope import Scope
from fourdmem.search import ranking
from fourdmem.search.catalog import Array
from fourdmem.search.question import read_question
from fourdmem.search.signals import Signals
from fourdmem.search.survey import Survey, hits_of
from fourdmem.storage import plans
from fourdmem_evals.datasets import read_data
from fourdmem_evals.tasks.recall.episodes import Question, episodes_of, remembering

FOLDS = 5
RIDGE = 0.01
FULL_SET = 150
"""A set of fewer questions than this weighs less than the others."""
NEVER_AGAINST = ("meaning", "words", "spelling", "relative")
"""Matching better must never lower a note, whatever would suit the data."""


class Case(NamedTuple):
    data: str
    fold: int
    memory: Memory
    question: Question


class Example(NamedTuple):
    case: Case
    signals: Signals
    wanted: Array
    """For each shortlisted note, its share of the question's evidence."""


def cases_of(path: Path, stores: ExitStack) -> list[Case]:
    episodes = episodes_of(read_data(path))
    cases = []
    for number, episode in enumerate(episodes):
        memory = stores.enter_context(remembering(episode))
        for at, question in enumerate(episode.questions):
            fold = number if len(episodes) > 1 else at * FOLDS // len(episode.questions)
            cases.append(Case(path.stem, fold % FOLDS, memory, question))
    return cases


def example_of(case: Case) -> Example:
    engine = case.memory.engine
    model = engine.model()
    question = read_question(case.question.text, model, engine.now())
    with engine.database.reading() as db:
        catalog = engine.index.catalog(db, model)
        view = view_of(db, catalog, Scope(db, plans.every(db)[0].id, 1, False, None), False)
        survey = Survey(catalog, question, hits_of(db, catalog, question), view)
        _, texts, signals = ranking.shortlisted(db, survey, SHORTLIST)
    evidence = case.question.evidence
    return Example(case, signals, np.array([text in evidence for text in texts]) / len(evidence))


def fit(examples: list[Example]) -> dict[str, float]:
    names = list(examples[0].signals)
    values = np.concatenate([np.stack(list(e.signals.values()), axis=1) for e in examples])
    spread = values.std(axis=0, dtype=float) + 1e-9
    values = (values - values.mean(axis=0)) / spread
    sets = [example.case.data for example in examples]
    wanted = np.concatenate([e.wanted / max(sets.count(e.case.data), FULL_SET) for e in examples])
    sizes = np.array([len(example.wanted) for example in examples])
    starts = np.cumsum(sizes) - sizes
    mass = np.repeat(np.add.reduceat(wanted, starts), sizes)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = values @ weights
        chances = odds - np.repeat(np.logaddexp.reduceat(odds, starts), sizes)
        slope = (mass * np.exp(chances) - wanted) @ values
        return RIDGE * weights @ weights / 2 - wanted @ chances, slope + RIDGE * weights

    bounds = [(0 if name in NEVER_AGAINST else None, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x / spread
    return {name: round(float(w), 3) for name, w in zip(names, weights, strict=True) if w}


def cross_validate(mode: str, examples: list[Example]) -> None:
    found: dict[str, list[float]] = {example.case.data: [] for example in examples}
    for fold in range(FOLDS):
        ranking.WEIGHTS[mode] = fit([each for each in examples if each.case.fold != fold])
        for data, its_fold, memory, question in (example.case for example in examples):
            if its_fold == fold:
                found[data].append(question.found_in(memory.recall(question.text).text))
    for data, shares in found.items():
        print(f"{mode}, {data}: {fmean(shares):.3f} of the evidence, on {len(shares)} questions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    given = parser.parse_args()
    fitted = {}
    with ExitStack() as stores:
        cases = [case for path in given.data for case in cases_of(path, stores)]
        for mode in ("with a model", "words only"):
            examples = [example_of(case) for case in cases]
            cross_validate(mode, examples)
            fitted[mode] = fit(examples)
            for case in cases:
                case.memory.engine.model = lambda: None  # type: ignore[method-assign]
    text = json.dumps(fitted, indent=2) + "\n"
    if given.write:
        ranking.WEIGHTS_FILE.write_text(text)
    else:
        print(text)


if __name__ == "__main__":
    main()
