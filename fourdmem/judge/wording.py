"""A text's wording as numbers: its character n-grams and its shape, in any language or script."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

OPENING = 600
"""How many characters of a text are read."""
_BITS = 15
BUCKETS = 1 << _BITS
"""How many features there are. N-grams are hashed into them, so no vocabulary is kept."""

SHAPES = 22
"""The first features are the text's shape."""

_LONGEST_GRAM = 5
_PREFIXES = 16
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SHAPE_WEIGHT = 0.15
_DIGITS = re.compile(r"\d+")
_SPACE = re.compile(r"\s+")
_LETTERS = re.compile(r"[^\W\d_]")
_NAMES_CODE = re.compile(r"`|[a-z][_./][a-z]|[a-z][A-Z]|\(\)| --?[a-z]")
_CLAUSES = re.compile(r"[,;:] |[，；：、]")
_LENGTHS = (8, 14, 20, 28, 38, 50, 70, 100, 160, 300)
"""In UTF-8 bytes, which say about as much in Chinese as in English."""
_LETTER_SHARES = (0.1, 0.3, 0.5, 0.6, 0.7)


def features(text: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The buckets that the text fills, and how much."""
    # Capitals and a final stop are a writer's habit, and say nothing of a note's worth.
    opening = text[:OPENING].replace("’", "'").strip().removesuffix("。")
    opening = opening if opening.endswith("..") else opening.removesuffix(".")
    shape = np.flatnonzero(_shape(opening))
    grams = _grams(opening)
    amounts = np.full(len(shape) + len(grams), len(grams) ** -0.5, np.float32)
    amounts[: len(shape)] = _SHAPE_WEIGHT
    return np.concatenate([shape, grams]), amounts


def _grams(opening: str) -> NDArray[np.intp]:
    plain = unicodedata.normalize("NFKC", opening).casefold()
    plain = f"\2 {_SPACE.sub(' ', _DIGITS.sub('0', plain))} \3"
    letters = np.frombuffer(plain.encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    hashes = [letters * _MIX]
    for extra in range(1, _LONGEST_GRAM):
        hashes.append((hashes[-1][:-1] ^ letters[extra:]) * _MIX)
    # How a note opens tells most: "let me", "never", "tried".
    prefixes = np.cumsum(hashes[1][:_PREFIXES], dtype=np.uint64) * _MIX
    buckets = np.concatenate([*hashes, prefixes]) >> np.uint64(64 - _BITS)
    return np.unique(buckets).astype(np.intp)


def _shape(opening: str) -> list[bool]:
    size = len(opening.encode(errors="replace"))
    letters = len(_LETTERS.findall(opening)) / max(1, len(opening))
    numbers, clauses = len(_DIGITS.findall(opening)), len(_CLAUSES.findall(opening))
    return [
        *(size > length for length in _LENGTHS),
        *(letters < share for share in _LETTER_SHARES),
        *(numbers > count for count in (0, 1, 3)),
        *(clauses > count for count in (0, 1)),
        bool(_NAMES_CODE.search(opening)),
        "\n" in opening,
    ]
