"""What scripts/fit_judge.py fits. All of it holds for one embedding model only."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("weights.npz")

Array = NDArray[np.float32]


class Space(NamedTuple):
    """What can be told from one text's vector. A linear map's last row is its bias."""

    axes: Array
    """Onto the directions in which plans differ most, and one plan's notes least."""
    spread: Array
    """The variance between plans along each axis, where that within a plan is 1."""
    subjects: Array
    """Unit vectors on those axes, one for each subject that the fit saw."""
    fields: Array
    """To the log-odds of broad fields: computing, maths, food and so on."""
    probes: Array
    """To the log-odds of each `Probe`."""


class Network(NamedTuple):
    """From a note's signals to the log-odds that it should be kept."""

    hidden: Array
    output: Array

    def score(self, signals: Array) -> float:
        return affine(np.tanh(affine(signals, self.hidden)), self.output[:, None]).item()


class Weights(NamedTuple):
    fingerprint: str
    space: Space
    network: Network


def affine(inputs: Array, linear_map: Array) -> Array:
    # Not @, which wakes BLAS threads: on a busy machine they cost ten times the product itself.
    outputs: Array = np.einsum("...i,io->...o", inputs, linear_map[:-1]) + linear_map[-1]
    return outputs


def unit(vectors: Array) -> Array:
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Array = vectors / lengths.clip(1e-9)
    return scaled


@cache
def shipped_weights() -> Weights:
    with np.load(FILE) as saved:
        space, network = ([saved[name] for name in part._fields] for part in (Space, Network))
        return Weights(str(saved["fingerprint"]), Space(*space), Network(*network))
