"""Finding an embedding model's files: in a folder, in the Hugging Face cache, or by download."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_PROBE_SECONDS = 30

log = logging.getLogger("fourdmem")


class ModelFiles(NamedTuple):
    """The ONNX weights of a model, and its tokenizer."""

    graph: Path
    tokenizer: Path


class _Pin(NamedTuple):
    revision: str
    sha256: dict[str, str]
    """Of the graph and then the tokenizer, by their names on the hub."""


# The judge is fitted to these very weights.
_PINS = {
    DEFAULT_MODEL: _Pin(
        "751bff37182d3f1213fa05d7196b954e230abad9",
        {
            _GRAPHS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        },
    )
}


class NoModelError(Exception):
    """The model is not to be had. The memory goes on without one."""


def find_model(name: str) -> ModelFiles:
    """The network is touched only for a hub name that is not cached yet."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if files := _in_folder(folder):
            return files
        raise NoModelError(f"{folder} holds no ONNX model with a {_TOKENIZER}")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    return _in_cache(name) or _download(name)


def is_local(name: str) -> bool:
    """Whether the model can be had without the network."""
    return bool(_in_folder(Path(name).expanduser()) or _in_cache(name))


def _in_folder(folder: Path) -> ModelFiles | None:
    graph = next((folder / graph for graph in _GRAPHS if (folder / graph).is_file()), None)
    tokenizer = folder / _TOKENIZER
    return ModelFiles(graph, tokenizer) if graph and tokenizer.is_file() else None


def _in_cache(name: str) -> ModelFiles | None:
    # The hub's own look-up imports its HTTP stack, which takes longer than loading the model.
    from huggingface_hub.constants import HF_HUB_CACHE

    cached = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    snapshots = sorted(cached.glob("snapshots/*"))
    if pin := _PINS.get(name):
        snapshots.sort(key=lambda snapshot: snapshot.name != pin.revision)
        found = next((snapshot for snapshot in snapshots if _holds(snapshot, pin)), None)
        return ModelFiles(*(found / file for file in pin.sha256)) if found else None
    with suppress(OSError):
        snapshots.insert(0, cached / "snapshots" / (cached / "refs/main").read_text())
    return next(filter(None, map(_in_folder, snapshots)), None)


def _holds(snapshot: Path, pin: _Pin) -> bool:
    """Another revision will do if its files are the same, as after a change to the model card."""
    return all((snapshot / file).is_file() for file in pin.sha256) and (
        snapshot.name == pin.revision
        or all(
            hashlib.sha256((snapshot / file).read_bytes()).hexdigest() == digest
            for file, digest in pin.sha256.items()
        )
    )


def _download(name: str) -> ModelFiles:
    from huggingface_hub import hf_hub_download

    revision = _PINS[name].revision if name in _PINS else None
    try:
        if graph := _graph_on_hub(name, revision):
            log.warning("downloading the embedding model %s, once", name)
            with _no_progress_bars():
                paths = [hf_hub_download(name, f, revision=revision) for f in (graph, _TOKENIZER)]
            return ModelFiles(*map(Path, paths))
    # The hub, its HTTP client and the disk each fail in their own types.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise NoModelError(f"{name} is no folder and cannot be downloaded: {cause}") from error
    raise NoModelError(f"{name} has no ONNX weights with a {_TOKENIZER}")


def _graph_on_hub(name: str, revision: str | None) -> str | None:
    """With no network this fails at once, where a download would retry for 23 s."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    for graph in _GRAPHS:
        with suppress(EntryNotFoundError):
            get_hf_file_metadata(hf_hub_url(name, graph, revision=revision), timeout=_PROBE_SECONDS)
            return graph
    return None


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    """The switch is the whole process's, so it is put back. A user's own choice stands."""
    from huggingface_hub import constants
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    with ExitStack() as stack:
        if constants.HF_HUB_DISABLE_PROGRESS_BARS is None and not are_progress_bars_disabled():
            disable_progress_bars()
            stack.callback(enable_progress_bars)
        yield
