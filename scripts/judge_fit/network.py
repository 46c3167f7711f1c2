"""Fitting the network that weighs the signals, on plans replayed as the judge meets them."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from fourdmem.judge import WINDOW
from fourdmem.judge.reading import Reading, read
from fourdmem.judge.scoring import CAUTION, valence
from fourdmem.judge.signals import Case, Embed, signals
from fourdmem.judge.weights import Array, Network, Space
from fourdmem_evals.tasks.cats import Episode, Note
from judge_fit.corpus import Corpus, fold_of, mixed
from judge_fit.space import fit_space, in_english

FOLDS = 4
NETWORKS, UNITS, PENALTY = 3, 10, 10
# A note from another project in the same field looks just like a plan's own next step.
SOURCE_WEIGHTS = {"other-project": 0, "chatter": 4, "anywhere": 2, "talk-on-topic": 6}
PUBLIC_WEIGHT, WRITTEN_WEIGHT, OWN_WEIGHT = 1, 3, 0.5


class Example(NamedTuple):
    episode: Episode
    space: Space
    weight: float


def replay(
    episode: Episode, space: Space, embed: Embed, judge: Callable[[Note, Case, Reading], float]
) -> list[float]:
    """Each note's score, where the notes before it have the valences that `judge` gave them."""
    texts = [episode.goal, *(note.text for note in episode.notes)]
    whole = read(space, np.array([embed(text) for text in texts]))
    scores: list[float] = []
    for row, note in enumerate(episode.notes, 1):
        rows = np.r_[0, max(1, row - WINDOW) : row + 1]
        seen = Reading(*(part[rows] for part in whole))
        case = Case(episode.goal, note.text, seen.vector, [valence(s) for s in scores[-WINDOW:]])
        scores.append(judge(note, case, seen))
    return scores


def fit_network(corpus: Corpus, embed: Embed) -> Network:
    """First on histories made from the labels, then on those that this first judge makes."""
    examples = list(_examples(corpus, embed))
    notes = [(note, each.weight) for each in examples for note in each.episode.notes]
    labels = [note.good for note, _ in notes]
    weights = np.array([weight * SOURCE_WEIGHTS.get(note.source, 1) for note, weight in notes])
    rng = random.Random(0)

    def by_label(note: Note, _: Array) -> float:
        return rng.choice((1, 3, 4.5, 6, 6) if note.good else (-1, -1, -1, 1))

    inputs = _inputs(examples, embed, by_label)
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    first = LogisticRegression(C=0.3, max_iter=300).fit((inputs - centre) / scale, labels, weights)
    slope, bias = first.coef_[0] / scale, first.intercept_[0] + CAUTION
    inputs = _inputs(examples, embed, lambda _, found: float((found - centre) @ slope + bias))
    members = [
        MLPClassifier(
            [UNITS], "tanh", solver="lbfgs", alpha=PENALTY, max_iter=120, random_state=seed
        ).fit((inputs - centre) / scale, labels, sample_weight=weights)
        for seed in range(NETWORKS)
    ]
    # The mean of several networks is one wider network, which takes the signals unscaled.
    hidden = np.hstack([each.coefs_[0] for each in members]) / scale[:, None]
    biases = np.hstack([each.intercepts_[0] for each in members]) - centre @ hidden
    output = np.hstack([each.coefs_[1][:, 0] for each in members])
    output = np.append(output, sum(each.intercepts_[1] for each in members)) / NETWORKS
    return Network(np.vstack([hidden, biases]).astype(np.float32), output.astype(np.float32))


def _examples(corpus: Corpus, embed: Embed) -> Iterator[Example]:
    """Each is read in a space that never saw it, or the network would trust the space too much."""
    for fold in range(FOLDS):

        def held_out(name: str, _: str | None, fold: int = fold) -> bool:
            return fold_of(name, FOLDS, "inner") == fold

        space = fit_space(corpus.where(lambda name, domain: not held_out(name, domain)), embed)
        held = corpus.where(held_out)
        yield from (Example(each, space, PUBLIC_WEIGHT) for each in held.public)
        yield from (Example(each, space, WRITTEN_WEIGHT) for each in in_english(held.written))
        yield from (Example(each, space, OWN_WEIGHT) for each in mixed(held))


def _inputs(examples: list[Example], embed: Embed, score: Callable[[Note, Array], float]) -> Array:
    rows: list[Array] = []
    for episode, space, _ in examples:

        def judge(note: Note, case: Case, seen: Reading, space: Space = space) -> float:
            rows.append(signals(space, case, seen, embed))
            return score(note, rows[-1])

        replay(episode, space, embed, judge)
    return np.array(rows)
