"""Sentence embeddings on onnxruntime."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from fourdmem.errors import UnavailableError
from fourdmem.language.model_files import ModelFiles
from fourdmem_harness.pool import cores

Vectors = NDArray[np.float32]

MAX_PIECES = 256
_MAX_CHARACTERS = 16 * MAX_PIECES
_WORTH_THREADS = 4
_MOST_LOST = 0.4


class Embedder:
    """Each text runs through the model alone.

    The quantized model scales its activations over a whole batch, so a padded batch would make
    a note's vector depend on its neighbours, and two copies of a store answer differently.
    """

    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # The arena is no faster here, and would keep what the longest text once needed.
        options.enable_cpu_mem_arena = False
        reading = files.tokenizer
        try:
            self.tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self.tokenizer.no_padding()
            self.tokenizer.enable_truncation(MAX_PIECES)
            reading = files.graph
            self._session = onnxruntime.InferenceSession(
                files.graph, options, providers=["CPUExecutionProvider"]
            )
        # Neither library has a base class for its errors.
        except Exception as error:
            raise UnavailableError(
                f"the embedding model file {reading} is corrupt; replace it, or delete it to"
                f" download it again ({error})"
            ) from error
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.fingerprint = _fingerprint(files.graph)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text. A batch is spread over the cores that we may use."""
        if len(texts) < _WORTH_THREADS:
            return np.array([self.embed_one(text) for text in texts])
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cores()) as pool:
            return np.array(list(pool.map(self.embed_one, texts)))

    def embed_one(self, text: str) -> Vectors:
        """The unit vector of a text, of which the first `MAX_PIECES` word pieces are read."""
        mean: Vectors = self.embed_pieces(text).mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))

    def embed_pieces(self, text: str) -> Vectors:
        """One vector for each word piece, in context."""
        ids = np.array([self._encoded(text).ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        pieces: Vectors = self._session.run(None, {n: known[n] for n in self._inputs})[0][0]
        return pieces

    def piece_ends(self, text: str) -> list[int]:
        """Where in the text each word piece ends. The first and the last stand for no text."""
        return [stop for _, stop in self._encoded(text).offsets]

    def reads(self, text: str) -> bool:
        """Whether the model knows the text's script, and need not spell it out letter by letter."""
        if text.isascii():
            return True
        encoded, lost, total = self._encoded(text), 0, 0
        for piece, (start, stop) in zip(encoded.tokens, encoded.offsets, strict=True):
            letters = [each for each in text[start:stop] if each.isalpha()]
            total += len(letters)
            # From U+3400 on, one character is a word or a syllable.
            spelt_out = len(letters) == 1 and "\u0370" <= letters[0] < "\u3400"
            jamo = "\u1100" <= piece[-1] <= "\u11ff"
            lost += len(letters) * (spelt_out or jamo or piece.lower() in ("[unk]", "<unk>"))
        return lost <= _MOST_LOST * total

    def _encoded(self, text: str) -> Encoding:
        return self.tokenizer.encode(text[:_MAX_CHARACTERS])


def _fingerprint(graph: Path) -> str:
    """Tells models apart by their weights, wherever they lie, without reading them all."""
    size = graph.stat().st_size
    with graph.open("rb") as file:
        file.seek(size // 2)
        return f"{size}-{hashlib.sha256(file.read(1 << 16)).hexdigest()[:16]}"
