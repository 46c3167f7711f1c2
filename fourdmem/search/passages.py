"""Cutting a long note into the passages by which it is searched and shown."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence

WHOLE = 800
"""A note of up to this many characters is one passage."""
WIDTH = 480
MOST_EMBEDDED = 256

_BREAKS = (
    re.compile(r"(?s).*\n"),
    re.compile(r"(?s).*(?:[.!?] |[。！？])"),
    re.compile(r"(?s).*\s"),
)


def spans_of(text: str) -> list[tuple[int, int]]:
    """They cover the text, and end where a line, else a sentence, else a word does."""
    if len(text) <= WHOLE:
        return [(0, len(text))]
    spans, start = [], 0
    while len(text) - start > WIDTH:
        breaks = (each.match(text, start + WIDTH // 3, start + WIDTH) for each in _BREAKS)
        stop = next((found.end() for found in breaks if found), start + WIDTH)
        spans.append((start, stop))
        start = stop
    return [*spans, (start, len(text))]


def worth_embedding(passages: Sequence[str]) -> set[int]:
    """Which of a note's passages, given as their words, are also searched by meaning.

    Embedding all of a huge log would take minutes, so it is those least like the rest.
    """
    if len(passages) <= MOST_EMBEDDED:
        return set(range(len(passages)))
    spread = Counter(word for words in passages for word in _plain(words))
    oddness = [sum(1 / spread[word] for word in _plain(words)) for words in passages]
    return set(heapq.nlargest(MOST_EMBEDDED, range(len(passages)), key=oddness.__getitem__))


def _plain(words: str) -> dict[str, None]:
    return dict.fromkeys(filter(str.isalpha, words.split()))
