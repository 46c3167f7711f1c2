"""The fitted weights, and which of them hold for an embedding model.

`fourdmem_evals.fitting.judge` writes the files in `fitted/`. A linear map's last row is its bias.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

FOLDER = Path(__file__).with_name("fitted")
MODELS = ("english", "multilingual")
LANDMARK = "The test fails with an error in that function."
"""A model is known by its vector for this text, however it was converted or quantized."""
_SAME_MODEL = 0.9

Array = NDArray[np.float32]
Embed = Callable[[str], Array]


class WordingWeights(NamedTuple):
    """What can be told from a text's wording, with no model."""

    genres: Array
    """From its features to the log-odds that a `Profile` is made of."""
    need_of_type: Array
    """What each type adds to the log-odds that a successor needs a note."""


class Space(NamedTuple):
    """What can be told of a text's subject from its vector."""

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
    """From a note's signals to the log-odds that it belongs in its plan."""

    hidden: Array
    output: Array

    def score(self, signals: Array) -> float:
        """The log-odds for one note."""
        return affine(np.tanh(affine(signals, self.hidden)), self.output[:, None]).item()


class ModelWeights(NamedTuple):
    """All that holds for one embedding model only."""

    genres: Array
    """From a vector to the log-odds that a `Profile` is made of."""
    space: Space
    network: Network


def affine(inputs: Array, linear_map: Array) -> Array:
    """The inputs through a linear map with a bias."""
    # Not @, which wakes BLAS threads: on a busy machine they cost ten times the product itself.
    outputs: Array = np.einsum("...i,io->...o", inputs, linear_map[:-1]) + linear_map[-1]
    return outputs


def unit(vectors: Array) -> Array:
    """The vectors, scaled to a length of 1."""
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Array = vectors / lengths.clip(1e-9)
    return scaled


def softmax(scores: Array) -> Array:
    """Log-odds as shares, along the last axis."""
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Array = raised / raised.sum(axis=-1, keepdims=True)
    return shares


@cache
def wording_weights() -> WordingWeights:
    """The shipped ones."""
    with np.load(FOLDER / "wording.npz") as saved:
        return WordingWeights(*(saved[name] for name in WordingWeights._fields))


@lru_cache(maxsize=4)
def weights_for(model: "Embedder") -> ModelWeights | None:
    """The shipped weights that were fitted to this model, if any were."""
    landmark = model.embed_one(LANDMARK)
    for name in MODELS:
        with np.load(FOLDER / f"{name}.npz") as saved:
            theirs = saved["landmark"]
            if theirs.shape == landmark.shape and theirs @ landmark > _SAME_MODEL:
                space, network = ([saved[x] for x in part._fields] for part in (Space, Network))
                return ModelWeights(saved["genres"], Space(*space), Network(*network))
    return None


def remembering(model: "Embedder") -> Embed:
    """The model's `embed_one`, for texts that come up again and again, such as goals."""
    return partial(_embedded, model)


@lru_cache(maxsize=512)
def _embedded(model: "Embedder", text: str) -> Array:
    return model.embed_one(text)
