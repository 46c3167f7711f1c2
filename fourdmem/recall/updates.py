"""Which later notes speak to the same point as a note: a changed value, or a correction.

No wording marks them. They are alike in meaning, and share words with it and with the question.
"""

import re
from typing import NamedTuple

import numpy as np

from fourdmem.search.ranking import Ranking, products
from fourdmem.search.tables import Array
from fourdmem.search.words import STOP_WORDS, words_of

# Likenesses.
_MAYBE = 0.55
_LIKELY = 0.72
_SURELY = 0.85
_BEYOND_DOUBT = 1.15
_FOR_NUMBERS = 0.15
_FOR_SHARED_WORDS = 0.5
_FOR_THE_QUESTION = 0.25
_LEADERS = 2
_RIVALS = 4
_MOST_COMPARED = 8
_STEM = 5
_STEMS = re.compile(rf"(?<![a-z])[a-z]{{3,{_STEM}}}")
_NUMBER = re.compile(r"\d")
_DIGITS = frozenset("0")
"""Stands among the stems of a note for any number."""
_SMALL = frozenset(word[:_STEM] for word in STOP_WORDS)


class Update(NamedTuple):
    place: int
    needed: bool
    """The older note is not to be shown without it. Otherwise it only stands above, if shown."""


class Updates:
    """Notes are known by their places in the shortlist. Only `allowed` ones are updates.

    An outdated note does most harm at the top of a reply, so there less likeness is enough.
    """

    def __init__(self, ranking: Ranking, odds: Array, times: Array, allowed: Array) -> None:
        self._ranking = ranking
        self._ranks = np.argsort(np.argsort(np.where(allowed, -odds, np.inf), kind="stable"))
        order = np.argsort(np.argsort(times, kind="stable"))
        shapes, cosines = ranking.search.column("shape", ranking.rows), ranking.cosines
        asked = ranking.held.T * ranking.search.weights
        self._likeness = _FOR_THE_QUESTION * products(asked, ranking.held.T.astype(np.float32))
        self._likeness += 2 * (shapes[:, None] == shapes)
        # Where the question names a label or a day, notes of others are not on the point.
        for named in (ranking.search.label[ranking.rows], ranking.search.date[ranking.rows] == 1):
            self._likeness -= 3 * (named[:, None] > named)
        self._for_words = _FOR_SHARED_WORDS if cosines.any() else 2 * _FOR_SHARED_WORDS
        if cosines.any():
            # In a small plan the mean says more of these few notes than of what is usual.
            usual = (cosines.sum() - cosines.trace()) / (cosines.size + 100)
            self._likeness += (cosines - usual) / (1 - usual)
        least = np.where(self._ranks < _LEADERS, _MAYBE, _LIKELY + _FOR_NUMBERS)
        within_reach = self._likeness >= least[:, None] - 0.7 * self._for_words
        self._near = within_reach & allowed & (order > order[:, None])
        self._order: list[int] = order.tolist()
        self._stems: dict[int, frozenset[str]] = {}
        self._found: dict[int, list[Update]] = {}

    def of(self, place: int) -> list[Update]:
        """The most alike first."""
        if place not in self._found:
            self._found[place] = self._find(place)
        return self._found[place]

    def _find(self, place: int) -> list[Update]:
        leads = self._ranks[place] < _LEADERS
        likeness = self._likeness[place]
        scores = {
            other: float(likeness[other]) for other in self._near[place].nonzero()[0].tolist()
        }
        compared = sorted(scores, key=lambda n: (scores[n], self._order[n]))
        compared = compared[-_MOST_COMPARED:] if leads else compared[-_MOST_COMPARED // 2 :]
        scores = {other: scores[other] + self._by_wording(place, other) for other in compared}
        rivals = {other for other in scores if leads and self._ranks[other] < _RIVALS}
        found = [n for n in scores if scores[n] >= (_MAYBE if n in rivals else _LIKELY)]
        found.sort(key=lambda other: -scores[other])
        sure = [other for other in found if scores[other] >= (_SURELY if leads else _BEYOND_DOUBT)]
        # The most alike is the likeliest to be a correction, and the latest to be the value now.
        needed = [other for other in found if other in sure or other in rivals][:1]
        needed += sorted(sure, key=self._order.__getitem__)[-1:]
        return [Update(other, other in needed) for other in found]

    def _by_wording(self, one: int, other: int) -> float:
        ours, theirs = self._stems_of(one), self._stems_of(other)
        shared = len((ours & theirs) - _DIGITS) / max(min(len(ours), len(theirs)), 3)
        numbers = shared and _DIGITS & ours & theirs
        return self._for_words * shared + _FOR_NUMBERS * bool(numbers)

    def _stems_of(self, place: int) -> frozenset[str]:
        if place not in self._stems:
            text = self._ranking.texts[place] or ""
            if text.isascii():
                stems = frozenset(_STEMS.findall(text.lower()))
            else:
                words = filter(str.isalpha, words_of(text))
                stems = frozenset(w[:_STEM] for w in words if len(w) > 2 or w >= "\u3400")
            self._stems[place] = stems - _SMALL | (_DIGITS if _NUMBER.search(text) else set())
        return self._stems[place]
