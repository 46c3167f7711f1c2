"""Fitting the network that weighs the signals, on plans replayed as the judge meets them."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from fourdmem.judge import WINDOW
from fourdmem.judge.genres import profile
from fourdmem.judge.relevance import Case, Reading, read, signals
from fourdmem.judge.score import CAUTION, readable, valence
from fourdmem.judge.weights import Array, Embed, Network, Space, WordingWeights
from fourdmem_evals.fitting.judge.corpus import Corpus, fold_of, mixed
from fourdmem_evals.fitting.judge.genres import fit_vector, fit_wording
from fourdmem_evals.fitting.judge.space import fit_space
from fourdmem_evals.tasks.cats import Episode, Note

FOLDS = 3
NETWORKS, UNITS, PENALTY = 3, 10, 10
# A note from another project in the same field looks much like a plan's own next step.
SOURCE_WEIGHTS = {"other-project": 0.3, "chatter": 4, "anywhere": 2, "talk-on-topic": 6, "rule": 2}
PUBLIC_WEIGHT, WRITTEN_WEIGHT, OWN_WEIGHT = 2, 2.5, 0.35


class Reader(NamedTuple):
    """All the weights but the network's."""

    wording: WordingWeights
    genres: Array
    space: Space


class Example(NamedTuple):
    episode: Episode
    reader: Reader
    weight: float


def fit_reader(corpus: Corpus, embed: Embed, multilingual: bool) -> Reader:
    genres = fit_vector(corpus.lines, embed)
    return Reader(fit_wording(corpus.lines), genres, fit_space(corpus, embed, multilingual))


def replay(
    episode: Episode, reader: Reader, embed: Embed, judge: Callable[[Note, Case, Reading], float]
) -> list[float]:
    """Each note's score, where the notes before it have the valences that `judge` gave them."""
    texts = [episode.goal, *(note.text for note in episode.notes)]
    whole = read(reader.space, np.array([embed(text) for text in texts]))
    of_goal = profile(reader.wording, episode.goal)
    scores: list[float] = []
    for row, note in enumerate(episode.notes, 1):
        rows = np.r_[0, max(1, row - WINDOW) : row + 1]
        found = profile(reader.wording, note.text, whole.vector[row], reader.genres)
        case = Case(episode.goal, note.text, found, of_goal, [*map(valence, scores[-WINDOW:])])
        scores.append(judge(note, case, Reading(*(part[rows] for part in whole))))
    return scores


def fit_network(corpus: Corpus, embed: Embed, multilingual: bool) -> Network:
    """First on histories made from the labels, then on those that this first judge makes."""
    examples = list(_examples(corpus, embed, multilingual))
    rng = random.Random(0)

    def by_label(note: Note, _: Array) -> float:
        return rng.choice((1, 3, 4.5, 6, 6) if note.good else (-1, -1, -1, 1))

    inputs, labels, weights = _rows(examples, embed, by_label)
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    first = LogisticRegression(C=0.3, max_iter=300).fit((inputs - centre) / scale, labels, weights)
    slope, bias = first.coef_[0] / scale, first.intercept_[0] + CAUTION
    inputs, _, _ = _rows(examples, embed, lambda _, found: float((found - centre) @ slope + bias))
    members = [
        MLPClassifier(
            [UNITS], "tanh", solver="lbfgs", alpha=PENALTY, max_iter=100, random_state=seed
        ).fit((inputs - centre) / scale, labels, sample_weight=weights)
        for seed in range(NETWORKS)
    ]
    # The mean of several networks is one wider network, which takes the signals unscaled.
    hidden = np.hstack([each.coefs_[0] for each in members]) / scale[:, None]
    biases = np.hstack([each.intercepts_[0] for each in members]) - centre @ hidden
    output = np.hstack([each.coefs_[1][:, 0] for each in members])
    output = np.append(output, sum(each.intercepts_[1] for each in members)) / NETWORKS
    return Network(np.vstack([hidden, biases]).astype(np.float32), output.astype(np.float32))


def _examples(corpus: Corpus, embed: Embed, multilingual: bool) -> Iterator[Example]:
    """Each is read with weights that never saw it, or the network would trust them too much."""
    for fold in range(FOLDS):
        held, rest = corpus.split(lambda name: fold_of(name, FOLDS, "inner"), fold)
        reader = fit_reader(rest, embed, multilingual)
        yield from (Example(each, reader, PUBLIC_WEIGHT) for each in held.public)
        yield from (Example(each, reader, WRITTEN_WEIGHT) for each in held.written + held.work)
        yield from (Example(each, reader, OWN_WEIGHT) for each in mixed(held))


def _rows(
    examples: list[Example], embed: Embed, score: Callable[[Note, Array], float]
) -> tuple[Array, Array, Array]:
    """The signals, label and weight of each note that the model can read."""
    rows = []
    for example in examples:

        def judge(note: Note, case: Case, seen: Reading, example: Example = example) -> float:
            found = signals(example.reader.space, case, seen, embed)
            if readable(seen):
                rows.append((found, note.good, example.weight * SOURCE_WEIGHTS.get(note.source, 1)))
            return score(note, found)

        replay(example.episode, example.reader, embed, judge)
    inputs, labels, weights = map(np.array, zip(*rows, strict=True))
    return inputs, labels, weights
