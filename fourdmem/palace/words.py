"""The few words that stand for a note on the map."""

import re
from collections import Counter
from collections.abc import Collection
from math import sqrt

from fourdmem.render.secrets import MASK, masked
from fourdmem.search.words import STOP_WORDS

OPENING = 1024
"""A note is placed and described by this many of its first characters."""
KEY_WORDS = 8

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{3,20}(?![^\W_])")
_VAGUE = """
above after again against all already also always another aren around because before below between
both cannot couldn didn doesn doing don down during each either else even ever every few further
get gets got here hers however isn itself just let like made make many more most much must need
needs never nor now off once one only other out over own really same see seems shouldn since
something still such therefore though through thus too under until upon use used uses using very
wasn whether while within without won yes yet
"""
FILLERS = STOP_WORDS.union(_VAGUE.split())
"""A search may want "before" or "never", but they describe no room."""


def opening_of(text: str) -> str:
    """Without credentials, so that no part of one can end up as a room's word."""
    return masked(text, 0, OPENING).replace(MASK, " ").lower()


def content_words(opening: str) -> Counter[str]:
    return Counter(word for word in _WORD.findall(opening) if word not in FILLERS)


def most_telling(words: Counter[str]) -> list[str]:
    """The most frequent and, among equals, the longest: long words are the rarer ones."""
    return sorted(words, key=lambda word: (-words[word], -len(word)))[:KEY_WORDS]


def key_words(text: str) -> list[str]:
    return most_telling(content_words(opening_of(text)))


def overlap(one: Collection[str], other: Collection[str]) -> float:
    """The cosine of two sets of words."""
    shared = len(set(one).intersection(other))
    return shared and shared / sqrt(len(one) * len(other))
