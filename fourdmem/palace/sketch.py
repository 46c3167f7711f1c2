"""A note's wording as 256 numbers, and those as 8 bytes.

Nothing is trained, so it works from the first note, and all sums are of small whole numbers, so
a text has the same code on every machine.
"""

from collections.abc import Collection
from hashlib import blake2s, shake_256

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float32]
Codes = NDArray[np.uint8]

BITS = 256
CODE_BYTES = 8
_CENTROIDS = 256
_GRAM = 4
_WEIGHT = 16
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _signs(data: bytes) -> Numbers:
    return np.unpackbits(np.frombuffer(data, np.uint8)).astype(np.float32) * 2 - 1


_CODEBOOKS = _signs(shake_256(b"fourdmem codebooks").digest(_CENTROIDS * BITS // 8)).reshape(
    CODE_BYTES, _CENTROIDS, BITS // CODE_BYTES
)


def simhash(words: Collection[str]) -> Numbers:
    """256 signs: each is the majority of that bit among the hashes of the words."""
    votes = _signs(b"".join(blake2s(word.encode()).digest() for word in words))
    return np.where(votes.reshape(-1, BITS).sum(axis=0) >= 0, np.float32(1), np.float32(-1))


def gram_sketch(words: Collection[str]) -> Numbers:
    """The distinct 4-grams of characters, each counted for or against one of 256 places."""
    text = f" {' '.join(words)} ".ljust(_GRAM)
    characters = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(len(text) - _GRAM + 1, np.uint64)
    for offset in range(_GRAM):
        hashes = (hashes + characters[offset : offset + len(hashes)]) * _MIXER
    top = (np.array(list(set(hashes.tolist())), np.uint64) >> np.uint64(55)).astype(np.intp)
    return np.bincount(top >> 1, (top & 1) * 2 - 1, BITS).astype(np.float32)


def sketch(words: Collection[str]) -> Numbers:
    """The simhash and the n-gram sketch, added at equal length."""
    signs, grams = simhash(words), gram_sketch(words)
    stretch = np.sqrt(BITS / max(float(grams @ grams), 1))
    both: Numbers = _WEIGHT * signs + np.rint(grams * (_WEIGHT * stretch)).astype(np.float32)
    return both


def affinities(sketched: Numbers) -> Numbers:
    """How near each of the sketch's 8 parts is to each centroid of its codebook."""
    table: Numbers = (_CODEBOOKS @ sketched.reshape(CODE_BYTES, -1, 1))[..., 0]
    return table


def code_of(table: Numbers) -> bytes:
    return bytes(table.argmax(axis=1).tolist())


def unpacked(codes: bytes) -> Codes:
    return np.frombuffer(codes, np.uint8).reshape(-1, CODE_BYTES)


def nearness(table: Numbers, codes: Codes) -> Numbers:
    """The product of the sketch that `table` was made from with what each code stands for."""
    total: Numbers = np.sum([row.take(part) for row, part in zip(table, codes.T, strict=True)], 0)
    return total


def decoded(codes: Codes) -> Numbers:
    """The 256 signs that each code stands for."""
    return _CODEBOOKS[np.arange(CODE_BYTES), codes].reshape(-1, BITS)
