"""Cross-validating the judge: each episode is scored with weights that saw nothing of it."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fourdmem.judge.genres import inference
from fourdmem.judge.relevance import Case, Reading
from fourdmem.judge.score import score_by_model, valence
from fourdmem.judge.weights import Embed, ModelWeights
from fourdmem_evals.datasets import read_data
from fourdmem_evals.fitting.judge.corpus import Corpus, fold_of, mixed
from fourdmem_evals.fitting.judge.network import Reader, fit_network, fit_reader, replay
from fourdmem_evals.report.table import table
from fourdmem_evals.results import US, Measured, Result
from fourdmem_evals.tasks.cats import Episode, Judgment, Note, judgment_scores
from fourdmem_evals.tasks.recall.episodes import episodes_of

SPLITS = ("episode", "domain", "set")
"""The projects of the work set are held out whole in each of them."""
FOLDS = 3
MOST_UNFITTED = 150


class Judged(NamedTuple):
    episode: Episode
    judgments: list[Judgment]


def unfitted_sets(data: Path) -> dict[str, list[Episode]]:
    """The opening notes of the recall sets, where every note is the work."""
    return {
        f"recall/{path.stem}": [
            Episode(
                e.goal, path.stem, [Note(n.text, True, "plan") for n in e.notes[:MOST_UNFITTED]]
            )
            for e in episodes_of(read_data(path))
        ]
        for path in sorted((data / "recall").glob("*.jsonl"))
    }


def validate(
    corpus: Corpus, unfitted: dict[str, list[Episode]], by: str, embed: Embed, multilingual: bool
) -> dict[str, list[Judged]]:
    fold = _folds(corpus, by)
    judged: dict[str, list[Judged]] = defaultdict(list)
    for number in range(FOLDS):
        held, rest = corpus.split(fold, number)
        reader = fit_reader(rest, embed, multilingual)
        weights = ModelWeights(reader.genres, reader.space, fit_network(rest, embed, multilingual))
        sets = {"work": held.work, "cats/public": held.public, "cats/written": held.written}
        sets["the fit's own text"] = list(mixed(held))
        sets |= {name: episodes[number::FOLDS] for name, episodes in unfitted.items()}
        for name, episodes in sets.items():
            judged[name] += [_judged(each, reader, weights, embed) for each in episodes]
    return judged


def report(judged: dict[str, list[Judged]]) -> str:
    results = []
    for name, rows in judged.items():
        scores = judgment_scores(US, [row.episode for row in rows], [row.judgments for row in rows])
        results.append(Result("cats, cross-validated,", name, "", Measured(scores), {}))
    return table(results)


def _folds(corpus: Corpus, by: str) -> Callable[[str], int]:
    """The fold of a goal or a loose line."""
    sets = (corpus.work, corpus.public, corpus.written)
    fixed: dict[str, int] = {}
    for number, episodes in enumerate(sets):
        domains = sorted({each.domain for each in episodes})
        if by == "set":
            fixed |= {each.goal: number for each in episodes}
        elif by == "domain" or episodes is corpus.work:
            fixed |= {each.goal: domains.index(each.domain) % FOLDS for each in episodes}
    return lambda name: fixed.get(name, fold_of(name, FOLDS, "outer"))


def _judged(episode: Episode, reader: Reader, weights: ModelWeights, embed: Embed) -> Judged:
    judgments = []

    def judge(_: Note, case: Case, seen: Reading) -> float:
        score = score_by_model(weights, case, seen, embed)
        judgments.append(Judgment(valence(score), *inference(reader.wording, case.profile, None)))
        return score

    replay(episode, reader, embed, judge)
    return Judged(episode, judgments)
