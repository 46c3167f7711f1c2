"""One agent's handle on a store. Each method imports what it needs when it is called."""

import copy
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence
from fourdmem.memory.goals import Goal, goal_named, set_goal
from fourdmem.memory.verdicts import Recheck, recheck
from fourdmem.notes import plan_of
from fourdmem.results import Note, Plan, Slice
from fourdmem.storage import objects, plans
from fourdmem.storage.location import find_store
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import to_ticks

if TYPE_CHECKING:
    from fourdmem.facts.record import Facts
    from fourdmem.palace import Palace
    from fourdmem.transfer.importer import Imported
    from fourdmem.upkeep.forget import Forgotten
    from fourdmem.upkeep.fsck import Checked
    from fourdmem.upkeep.gc import Collected

DEFAULT_AGENT = "default"


@dataclass(frozen=True)
class Status:
    store: str
    agent: str
    goal: str
    plan: Plan | None
    """None until something is stored in the inbox or a goal is set."""
    plans: int
    notes: int


class Memory:
    """Thread-safe. What a method has returned is on the disk."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        model: str | None = None,
        now_fn: Callable[[], float] = time.time,
    ) -> None:
        model = model or os.getenv("FOURDMEM_MODEL") or None
        self.engine = Engine(store_folder(path), model, now_fn)
        if agent is None:
            agent = os.getenv("FOURDMEM_AGENT") or DEFAULT_AGENT
        self.agent = Agent(self.engine, agent)

    def for_agent(self, agent: str) -> Self:
        """Another handle on the same open store, with a goal and a place of its own."""
        other = copy.copy(self)
        other.agent = Agent(self.engine, agent)
        return other

    def goal(self, text: str) -> Goal:
        """Start a plan, or resume one by its goal or its id."""
        return set_goal(self.agent, text)

    def goals(self) -> list[Plan]:
        with self.engine.database.reading() as db:
            return [plan_of(row) for row in plans.every(db)]

    def status(self) -> Status:
        database, agent = self.engine.database, self.agent
        with database.reading() as db:
            count, notes = db.execute(
                "SELECT count(*), coalesce(sum(good + bad + retired), 0) FROM plans"
            ).fetchone()
            row = plans.find(db, agent.goal)
            plan = plan_of(row) if row else None
            return Status(str(database.folder), agent.name, agent.goal, plan, count, notes)

    def store(
        self,
        text: str,
        *,
        kind: str | None = None,
        time: datetime | None = None,
        replaces: str | None = None,
        at: str | None = None,
        claim: evidence.Claim | None = None,
    ) -> Note:
        """Judge a note against the current goal and keep it, with the verdict on any claim."""
        from fourdmem.memory.store import Draft, keep, vet

        room = None if at is None else self.palace.room_of(at)
        draft = Draft(text, self.agent.goal, kind, to_ticks(time) if time else None, replaces, room)
        vet(self.engine, draft)
        if claim is None:
            return keep(self.engine, [draft])[0]
        found = evidence.check(claim)
        return replace(keep(self.engine, [draft._replace(evidence=found)])[0], evidence=found)

    def judge(self, oid: str, kind: str) -> Note:
        from fourdmem.memory.review import overrule

        return overrule(self.agent, oid, kind)

    def recall(
        self,
        query: str | None = None,
        *,
        kind: str = "good",
        budget: int = DEFAULT_BUDGET,
        all_goals: bool = False,
        this_goal: bool = False,
        as_of: datetime | None = None,
    ) -> "Slice":
        """What answers the question or, with none, what it takes to resume the work."""
        from fourdmem.recall import recall
        from fourdmem.recall.scope import Request

        moment = to_ticks(as_of) if as_of else None
        return recall(self.agent, Request(query, kind, budget, all_goals, moment, this_goal))

    @property
    def palace(self) -> "Palace":
        from fourdmem.palace import Palace

        return Palace(self.agent)

    @property
    def facts(self) -> "Facts":
        from fourdmem.facts.record import Facts

        return Facts(self.engine)

    def cas(self, oid: str) -> bytes:
        with self.engine.database.reading() as db:
            return objects.get(db, objects.resolve(db, oid)).data

    def recheck(self) -> list[Recheck]:
        return recheck(self.engine)

    def import_file(self, file: "str | Path | BinaryIO", *, goal: str | None = None) -> "Imported":
        """Notes that name no goal go to the plan with that goal or id, or to the current one."""
        from fourdmem.transfer import importer

        with self.engine.database.reading() as db:
            goal = self.agent.goal if goal is None else goal_named(db, goal)
        if isinstance(file, str | Path):
            done = importer.import_file(self.engine, Path(file), goal)
        else:
            done = importer.import_stream(self.engine, file, "the input", goal)
        if done.events and self.agent.goal == plans.INBOX:
            # An agent with no goal of its own takes up the one that the export gave its name.
            self.agent = Agent(self.engine, self.agent.name)
        return done

    def export(self) -> Iterator[dict[str, Any]]:
        """Everything, from one snapshot, as the JSON values that `import_file` reads."""
        from fourdmem.transfer.export import export

        return export(self.engine.database)

    def forget(self, oid: str) -> "Forgotten":
        """Erase a note, a principle or the goal of an empty plan from every file of the store."""
        from fourdmem.upkeep.forget import forget

        return forget(self.agent, oid)

    def gc(self) -> "Collected":
        """Reorganize the palace, and move loose notes into packs."""
        from fourdmem.upkeep.gc import collect

        return collect(self.engine)

    def fsck(self) -> "Checked":
        """Check every byte of the store, and repair what can be repaired."""
        from fourdmem.upkeep.fsck import check

        return check(self.engine)

    def close(self) -> None:
        self.engine.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def store_folder(path: str | os.PathLike[str] | None, here: Path | None = None) -> Path:
    if path == "":
        raise BadInputError("the store's path is empty")
    named = path or os.getenv("FOURDMEM_STORE")
    if named:
        return Path(named).expanduser()
    return find_store(here or Path.cwd(), Path.home().resolve())
