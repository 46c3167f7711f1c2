"""The embedding model of a process: loaded on first use, once, and allowed to be absent."""

import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

RETRY_SECONDS = 300

_lock = threading.Lock()
_loaded: dict[str | None, "Embedder"] = {}
_failed_at: dict[str | None, float] = {}


def load_model(name: str | None) -> "Embedder | None":
    """The named or the default model, or None if it is not to be had. A corrupt one raises."""
    with _lock:
        failed_at = _failed_at.get(name)
        if name not in _loaded and (not failed_at or time.time() - failed_at > RETRY_SECONDS):
            _load(name)
        return _loaded.get(name)


def local_model(name: str | None) -> "Embedder | None":
    """The model if it is on this machine already. It is never downloaded."""
    from fourdmem.language.model_files import DEFAULT_MODEL, is_local

    return load_model(name) if name in _loaded or is_local(name or DEFAULT_MODEL) else None


def _load(name: str | None) -> None:
    from fourdmem.language.model_files import DEFAULT_MODEL, NoModelError, find_model, log

    try:
        files = find_model(name or DEFAULT_MODEL)
    except NoModelError as error:
        _failed_at[name] = time.time()
        log.warning("no embedding model, so matching by words only: %s", error)
        return
    from fourdmem.language.embedder import Embedder

    _loaded[name] = Embedder(files)
