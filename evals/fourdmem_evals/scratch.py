"""A throw-away store, so that no eval touches the user's."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from fourdmem.api import Memory
from fourdmem.engine import DEFAULT_AGENT
from fourdmem.errors import UnavailableError

_START = 1_767_225_600  # 2026-01-01


@contextmanager
def scratch_memory(*, needs_model: bool = True) -> Iterator[Memory]:
    """Its clock moves one second at each reading, so that every run stores the same times."""
    seconds = itertools.count(_START)
    with (
        TemporaryDirectory(prefix="fourdmem-eval-") as folder,
        Memory(folder, agent=DEFAULT_AGENT, now_fn=seconds.__next__) as memory,
    ):
        if needs_model and memory.engine.model() is None:
            raise UnavailableError("the embedding model is not to be had")
        yield memory
