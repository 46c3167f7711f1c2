"""Fit the judge's weights, or cross-validate the whole fit.

Usage: python scripts/fit_judge.py ../shared/data [--validate episode|domain]
"""

import argparse
import warnings
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fourdmem.judge.scoring import fitted_score
from fourdmem.judge.signals import Embed
from fourdmem.judge.weights import FILE, Weights
from fourdmem.language.model import load_model
from fourdmem_evals.datasets import read_data
from fourdmem_evals.report.table import table
from fourdmem_evals.results import US, Measured, Result
from fourdmem_evals.tasks import cats
from fourdmem_evals.tasks.cats import Episode, Note
from fourdmem_evals.tasks.recall.episodes import episodes_of
from judge_fit.corpus import Corpus, fold_of, mixed, read_corpus
from judge_fit.network import fit_network, replay
from judge_fit.space import fit_space

FOLDS = 6

Judged = dict[str, list[tuple[Episode, list[float]]]]


def fit(corpus: Corpus, embed: Embed, fingerprint: str = "") -> Weights:
    return Weights(fingerprint, fit_space(corpus, embed), fit_network(corpus, embed))


def validate(corpus: Corpus, unfitted: dict[str, list[Episode]], by: str, embed: Embed) -> Judged:
    """Score each episode with weights that saw nothing of it, or nothing of its domain."""
    domains = sorted({each.domain for each in corpus.public})

    def fold(name: str, domain: str | None) -> int:
        if by == "domain" and domain:
            return (
                domains.index(domain) % FOLDS if domain in domains else fold_of(domain, FOLDS, "")
            )
        return fold_of(name, FOLDS, "outer")

    judged: Judged = defaultdict(list)
    for held_out in range(FOLDS):
        weights = fit(corpus.where(lambda *item, k=held_out: fold(*item) != k), embed)
        held = corpus.where(lambda *item, k=held_out: fold(*item) == k)
        sets = {"cats/public": held.public, "cats/written": held.written}
        sets["the fit's own text"] = list(mixed(held))
        sets |= {name: episodes[held_out::FOLDS] for name, episodes in unfitted.items()}
        for name, episodes in sets.items():
            judged[name] += [(each, _scores(weights, each, embed)) for each in episodes]
    return judged


def _scores(weights: Weights, episode: Episode, embed: Embed) -> list[float]:
    return replay(episode, weights.space, embed, lambda _, *c: fitted_score(weights, *c, embed))


def all_good(path: Path) -> list[Episode]:
    """A recall set, where every note is the work. Nothing is fitted on these."""
    return [
        Episode(each.goal, path.stem, [Note(note.text, True, "plan") for note in each.notes])
        for each in episodes_of(read_data(path))
    ]


def report(judged: Judged) -> str:
    results = []
    for name, pairs in judged.items():
        kept = [[score >= 0 for score in scores] for _, scores in pairs]
        measured = Measured(cats.scores_of(US, [episode for episode, _ in pairs], kept))
        results.append(Result("cats, cross-validated,", name, "", measured, {}))
    return table(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--validate", choices=("episode", "domain"), help="write no weights")
    arguments = parser.parse_args()
    # The networks are stopped early on purpose.
    warnings.simplefilter("ignore", ConvergenceWarning)
    model = load_model(None)
    if model is None:
        parser.error("the default embedding model is not to be had")
    embed: Callable[[str], np.ndarray] = cache(model.embed_one)
    corpus = read_corpus(arguments.data)
    if arguments.validate:
        recall = sorted((arguments.data / "recall").glob("*.jsonl"))
        unfitted = {f"recall/{path.stem}": all_good(path) for path in recall}
        print(report(validate(corpus, unfitted, arguments.validate, embed)))
    else:
        fingerprint, space, network = fit(corpus, embed, model.fingerprint)
        np.savez_compressed(FILE, fingerprint=fingerprint, **space._asdict(), **network._asdict())
        print(f"wrote {FILE}")


if __name__ == "__main__":
    main()
