"""What all agents on one open store share, and what each has of its own."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fourdmem.language.model import load_model
from fourdmem.storage import places, plans
from fourdmem.storage.database import Database, Purpose
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.text import MAX_NAME_BYTES, checked_bytes

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder
    from fourdmem.search.index import Index

DEFAULT_AGENT = "default"


def agent_name(given: str | None) -> str:
    """The one given, or else the environment's, or else the default."""
    return (os.getenv("FOURDMEM_AGENT") or DEFAULT_AGENT) if given is None else given


class Engine:
    def __init__(
        self,
        folder: Path,
        model: str | None = None,
        now_fn: Callable[[], float] = time.time,
        follow: Callable[[Purpose], Path] | None = None,
    ) -> None:
        self.database = Database(folder, follow)
        self.model_name = model
        self.now_fn = now_fn

    def now(self) -> int:
        return round(self.now_fn() * TICKS_PER_SECOND)

    def model(self) -> "Embedder | None":
        """May load or download, so call it before a transaction, not inside one."""
        return load_model(self.model_name)

    @cached_property
    def index(self) -> "Index":
        from fourdmem.search.index import Index

        return Index(self.database)


class Agent:
    """An agent's own goal and position: that name's last ones, which then no one else moves."""

    def __init__(self, engine: Engine, name: str) -> None:
        checked_bytes(name, "the agent's name", MAX_NAME_BYTES)
        self.engine = engine
        self.name = name
        self._goal: str | None = None
        self._position: places.Position | None = None

    def settle(self) -> None:
        """Take the name's last goal and position now, not when each is first needed."""
        self._goal, self._position = self.goal, self.position

    @property
    def goal(self) -> str:
        # Read on first use, so that `fsck` and `export` can open a store whose state is damaged.
        if self._goal is None:
            with self.engine.database.reading() as db:
                self._goal = plans.last_goal_of(db, self.name) or plans.INBOX
        return self._goal

    @goal.setter
    def goal(self, goal: str) -> None:
        self._goal = goal

    @property
    def position(self) -> places.Position:
        if self._position is None:
            with self.engine.database.reading() as db:
                self._position = self._position or places.position_of(db, self.name)
        return self._position

    @position.setter
    def position(self, position: places.Position) -> None:
        self._position = position
