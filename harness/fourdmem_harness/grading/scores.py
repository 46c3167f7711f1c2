"""pass@k and majority@k, from samples in any order, without holding them in memory."""

import heapq
import sqlite3
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, groupby
from math import comb
from operator import itemgetter
from typing import NamedTuple

from fourdmem_harness.stats import Estimate, estimate_mean, estimate_share

_ROWS_AT_ONCE = 1000
RIGHT = ""
"""The vote of every right answer. A wrong one votes for its own text, and None abstains."""


class Votes(NamedTuple):
    """How the samples of one problem fell."""

    samples: int
    right: int
    wrong: tuple[int, ...]
    """How many gave each wrong answer."""


def pass_at(votes: Votes, k: int) -> float:
    """The chance that k samples, drawn without replacement, hold a right one."""
    return 1 - comb(votes.samples - votes.right, k) / comb(votes.samples, k)


@lru_cache(4096)
def majority_at(votes: Votes, k: int) -> float:
    """The chance that the commonest answer of k drawn samples is right. A tie is drawn by lot."""
    chance, draws = 0.0, comb(votes.samples, k)
    others = votes.samples - votes.right
    for right in range(max(1, k - others), min(votes.right, k) + 1):
        rest = k - right
        # Only an answer that can reach `right` votes needs following; the rest are one pool.
        rivals = [size for size in votes.wrong if size >= right] if rest >= right else []
        ways = {(0, 0): comb(votes.right, right)}
        for size in rivals:
            grown: dict[tuple[int, int], int] = defaultdict(int)
            for (drawn, ties), count in ways.items():
                for more in range(min(right, rest - drawn) + 1):
                    grown[drawn + more, ties + (more == right)] += count * comb(size, more)
            ways = grown
        pool = others - sum(rivals)
        for (drawn, ties), count in ways.items():
            chance += count * comb(pool, rest - drawn) / (draws * (ties + 1))
    return min(1.0, chance)


MEASURES: dict[str, Callable[[Votes, int], float]] = {"pass": pass_at, "maj": majority_at}


class Ballots:
    """Each sample's problem and vote, in a temporary database that spills to disk."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._waiting: list[int | str | None] = []
        # An interrupt may close it while another thread adds to it.
        self._open = threading.Lock()
        self._db.execute("CREATE TABLE ballots (problem INTEGER, vote TEXT)")
        self._db.execute("CREATE TABLE same (problem, vote, as_, PRIMARY KEY (problem, vote))")

    def add(self, ballots: Iterable[tuple[int, str | None]]) -> None:
        """Many rows to a statement: each step gives up the GIL, and waits to get it back."""
        self._waiting += chain.from_iterable(ballots)
        while len(self._waiting) >= 2 * _ROWS_AT_ONCE:
            self._insert()

    def _insert(self) -> None:
        values = self._waiting[: 2 * _ROWS_AT_ONCE]
        del self._waiting[: len(values)]
        if rows := ", ".join(["(?, ?)"] * (len(values) // 2)):
            with self._open:
                self._db.execute(f"INSERT INTO ballots VALUES {rows}", values)

    def fewest(self) -> int:
        """The number of samples that every problem has."""
        self._insert()
        sizes = "SELECT count(*) AS size FROM ballots GROUP BY problem"
        return int(self._db.execute(f"SELECT min(size) FROM ({sizes})").fetchone()[0])

    def contested(self, ks: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        """The wrong answers, commonest first, where a majority may hang on which are the same."""
        if max(ks) < 3:
            return
        for problem, answers in self._answers():
            counts = dict(answers)
            samples, right = sum(counts.values()), counts.pop(RIGHT, 0)
            wrong = {answer: count for answer, count in counts.items() if answer}
            if not right or len(wrong) < 2:
                continue
            is_close = max(wrong.values()) <= right <= sum(wrong.values())
            if any(2 < k < samples or (k == samples and is_close) for k in ks):
                yield problem, sorted(wrong, key=lambda answer: (-wrong[answer], answer))

    def merge(self, problem: int, vote: str, into: str) -> None:
        """Count two spellings as one answer."""
        self._db.execute("INSERT OR IGNORE INTO same VALUES (?, ?, ?)", (problem, vote, into))

    def _answers(self) -> Iterator[tuple[int, Iterator[tuple[str | None, int]]]]:
        self._insert()
        rows = self._db.execute(
            "SELECT problem, coalesce(as_, vote) AS answer, count(*) FROM ballots"
            " LEFT JOIN same USING (problem, vote) GROUP BY problem, answer ORDER BY problem"
        )
        for problem, answers in groupby(rows, itemgetter(0)):
            yield problem, map(itemgetter(1, 2), answers)

    def problems(self) -> Iterator[tuple[int, Votes]]:
        """In the order of their keys."""
        for problem, answers in self._answers():
            samples, right, wrong = 0, 0, []
            for answer, count in answers:
                samples += count
                if answer:
                    wrong.append(count)
                elif answer == RIGHT:
                    right = count
            yield problem, Votes(samples, right, tuple(sorted(wrong)) if right else ())

    def close(self) -> None:
        with self._open:
            self._db.close()


class Score(NamedTuple):
    """A measure at one k, over the problems that have k samples."""

    estimate: Estimate
    problems: int


Scores = dict[str, dict[int, Score]]
"""By "pass" or "maj", and then by k."""


def accuracy(problems: Counter[Votes]) -> Estimate:
    """The share of all samples that are right."""
    clusters: Counter[tuple[float, int]] = Counter()
    for votes, times in problems.items():
        clusters[votes.right, votes.samples] += times
    return estimate_share(clusters)


def scores(problems: Counter[Votes], measures: Sequence[str], ks: Sequence[int]) -> Scores:
    """Each problem counts once, however many samples it has."""

    def score(measure: str, k: int) -> Score:
        clusters: Counter[tuple[float, int]] = Counter()
        draws = 0
        for votes, times in problems.items():
            if votes.samples >= k:
                clusters[MEASURES[measure](votes, k), 1] += times
                draws += votes.samples // k * times
        return Score(estimate_share(clusters, draws), clusters.total())

    return {measure: {k: score(measure, k) for k in ks} for measure in measures}


def paired(one: Ballots, other: Ballots) -> Counter[tuple[Votes, Votes]]:
    """The problems that both runs have."""
    both = heapq.merge(one.problems(), other.problems(), key=itemgetter(0))
    found = ([votes for _, votes in runs] for _, runs in groupby(both, itemgetter(0)))
    return Counter((runs[0], runs[1]) for runs in found if len(runs) == 2)


def differences(
    pairs: Counter[tuple[Votes, Votes]], measures: Sequence[str], ks: Sequence[int]
) -> Scores:
    """The first run's score less the second's, problem by problem, which cancels difficulty."""
    found: Scores = {measure: {} for measure in measures}
    for measure, by_k in found.items():
        for k in ks:
            clusters: Counter[tuple[float, int]] = Counter()
            for (one, other), times in pairs.items():
                if min(one.samples, other.samples) >= k:
                    clusters[MEASURES[measure](one, k) - MEASURES[measure](other, k), 1] += times
            if clusters:
                by_k[k] = Score(_difference(clusters), clusters.total())
    return found


def _difference(clusters: Counter[tuple[float, int]]) -> Estimate:
    value, low, high = estimate_mean(clusters)
    if high - low < 1e-9:
        # No spread was seen, but a share of the problems, up to this, may yet differ in any way.
        unseen = estimate_share({(0, 1): clusters.total()}).high
        low, high = value - unseen * (1 + value), value + unseen * (1 - value)
    return Estimate(value, max(-1.0, low), min(1.0, high))
