"""The Python interface, which the others use too. Heavy imports wait until a method needs them."""

import builtins
import copy
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from fourdmem.capture import intake
from fourdmem.engine import Agent, Engine, agent_name
from fourdmem.errors import BadInputError
from fourdmem.memory import evidence, review
from fourdmem.memory.goals import Goal, acting_in, goal_named, set_goal
from fourdmem.notes import plan_of
from fourdmem.results import Kind, Note, NoteType, Plan, Slice
from fourdmem.storage import objects, plans
from fourdmem.storage.database import Purpose
from fourdmem.storage.location import locate
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import to_ticks
from fourdmem.transfer.relocation import Follower

if TYPE_CHECKING:
    from fourdmem.facts.record import Facts
    from fourdmem.memory.verdicts import Recheck
    from fourdmem.palace import Palace
    from fourdmem.transfer.importer import Imported
    from fourdmem.upkeep.forget import Forgotten
    from fourdmem.upkeep.fsck import Checked
    from fourdmem.upkeep.gc import Collected


@dataclass(frozen=True)
class Status:
    """Where an agent is, and how much the store holds."""

    store: str
    """The store's folder."""
    agent: str
    """The agent's name."""
    goal: str
    """Its goal: `inbox` if none is set."""
    plan: Plan | None
    """None until something is stored in the inbox or a goal is set."""
    plans: int
    """How many the store has."""
    notes: int
    """How many there are in all plans, bad and replaced ones too."""


class Memory:
    """One agent's handle on a store. It is thread-safe, and what it has returned is on the disk.

    `path` is the store's folder; without one it is the store that the command line would use.
    `agent` names whose goal and place these are, `model` the embedding model, and `now_fn` gives
    the time in seconds since 1970. Any time may be a datetime or an ISO string, UTC by default.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: str | None = None,
        model: str | None = None,
        now_fn: Callable[[], float] = time.time,
    ) -> None:
        model = model or os.getenv("FOURDMEM_MODEL") or None
        folder, follow = _found(path)
        self.engine = Engine(folder, model, now_fn, follow)
        self.agent = Agent(self.engine, agent_name(agent))

    def for_agent(self, agent: str) -> Self:
        """Another handle on the same open store, with a goal and a place of its own."""
        other = copy.copy(self)
        other.agent = Agent(self.engine, agent)
        return other

    def catch_up(self) -> None:
        """Store what hooks have captured meanwhile. The methods that show notes call it."""
        intake.catch_up(self.engine)

    def goal(self, text: str) -> Goal:
        """Start a plan, or resume one by its goal or its id."""
        self.catch_up()
        return set_goal(self.agent, text)

    def goals(self) -> builtins.list[Plan]:
        """Every plan, the most recently used first."""
        self.catch_up()
        with self.engine.database.reading() as db:
            return [plan_of(row) for row in plans.every(db)]

    def status(self) -> Status:
        """The store, the agent's goal and the counts."""
        self.catch_up()
        database, agent = self.engine.database, self.agent
        with database.reading() as db:
            row = plans.find(db, agent.goal)
            plan = plan_of(row) if row else None
            return Status(str(database.folder), agent.name, agent.goal, plan, *plans.totals(db))

    def store(
        self,
        text: str,
        *,
        kind: Kind | None = None,
        type: NoteType | None = None,
        time: datetime | str | None = None,
        replaces: str | None = None,
        at: str | None = None,
        claim: evidence.Claim | None = None,
        run: str | None = None,
        goal: str | None = None,
    ) -> Note:
        """Judge a note against the goal, and keep it.

        `kind` decides in place of the judge, and a `type` makes it good. `time` dates it,
        `replaces` retires the note that it corrects, and `at` chooses its room. A `claim`, or a
        shell command to `run`, is checked as its evidence. `goal` names another plan.
        """
        from fourdmem.memory.store import Draft, keep, vet

        if run is not None:
            if claim is not None:
                raise BadInputError("a note takes one check: a command, Lean code or an answer")
            claim = evidence.CommandClaim(run)
        self.catch_up()
        room = None if at is None else self.palace.room_of(at)
        plan, name = acting_in(self.agent, goal).goal, self.agent.name
        draft = Draft(text, plan, kind, _ticks(time), replaces, room, type=type, author=name)
        vet(self.engine, draft)
        attempt = None if claim is None else evidence.check(evidence.resolved(self.engine, claim))
        (note,) = keep(self.engine, [draft._replace(evidence=attempt)])
        return replace(note, attempt=attempt) if attempt else note

    def judge(self, oid: str, kind: Kind, *, goal: str | None = None) -> Note:
        """Say whether a note is good or bad for the plan. One from another plan is brought over."""
        return review.overrule(acting_in(self.agent, goal), oid, kind)

    def done(self, oid: str) -> Note:
        """Close a to-do, so that it leaves the resume."""
        return review.close(self.engine, oid)

    def find(self, oid: str) -> builtins.list[Note]:
        """The note as it stands in each plan that holds it, the latest first."""
        return review.find(self.engine, oid)

    def list(
        self,
        *,
        type: NoteType | None = None,
        kind: Kind = "good",
        file: str | os.PathLike[str] | None = None,
        since: datetime | str | None = None,
        by: str | None = None,
        stale: bool = False,
        all_goals: bool = False,
    ) -> builtins.list[Note]:
        """The plan's notes that meet all of the conditions, the oldest first, with no budget.

        `file` keeps those that cite that file or folder, and `stale` those whose code has changed.
        """
        self.catch_up()
        path = None if file is None else os.fspath(file)
        notes = review.listed(self.agent, kind, type, path, _ticks(since), by, all_goals)
        return [note for note in notes if note.changed or not stale]

    def recall(
        self,
        query: str | None = None,
        *,
        kind: Kind = "good",
        budget: int = DEFAULT_BUDGET,
        all_goals: bool = False,
        this_goal: bool = False,
        as_of: datetime | str | None = None,
        goal: str | None = None,
    ) -> Slice:
        """What answers the question or, with none, what it takes to resume the work.

        It fits `budget` tokens. `kind="bad"` shows the junk, `all_goals` treats all plans alike,
        and `this_goal` leaves the others out. `as_of` answers as the store stood then, and `goal`
        names another plan.
        """
        from fourdmem.recall import recall
        from fourdmem.recall.scope import Request

        self.catch_up()
        request = Request(query, kind, budget, all_goals, _ticks(as_of), this_goal)
        return recall(acting_in(self.agent, goal), request)

    @property
    def palace(self) -> "Palace":
        """The rooms that the notes lie in, and the principles."""
        from fourdmem.palace import Palace

        return Palace(self.agent)

    @property
    def facts(self) -> "Facts":
        """The triples that age."""
        from fourdmem.facts.record import Facts

        return Facts(self.engine)

    def cas(self, oid: str) -> bytes:
        """The exact bytes of a note, or of any other object, unmasked."""
        with self.engine.database.reading() as db:
            return objects.get(db, objects.resolve(db, oid)).data

    def recheck(
        self, *, run: bool = False, project: str | os.PathLike[str] | None = None
    ) -> "builtins.list[Recheck]":
        """Run the stored evidence again, in every plan.

        Commands run only with `run`, and imported ones never. Imported Lean code that needs a Lake
        project is checked only in the `project` given here.
        """
        from fourdmem.memory.verdicts import recheck

        folder = None if project is None else str(Path(project).absolute())
        return recheck(self.engine, run=run, project=folder)

    def import_file(
        self, file: "str | Path | BinaryIO", *, goal: str | None = None, progress: bool = False
    ) -> "Imported":
        """Notes that name no goal go to the plan with that goal or id, or to the current one.

        With `progress`, a long import draws a bar on stderr.
        """
        from fourdmem.transfer import importer

        self.catch_up()
        with self.engine.database.reading() as db:
            goal = None if goal is None else goal_named(db, goal)
        source = Path(file) if isinstance(file, str) else file
        done = importer.import_file(self.agent, source, goal, progress)
        if done.events and self.agent.goal == plans.INBOX:
            # An agent with no goal of its own takes up the one that the export gave its name.
            self.agent = Agent(self.engine, self.agent.name)
        return done

    def export(self) -> Iterator[dict[str, Any]]:
        """Everything, from one snapshot, as the JSON values that `import_file` reads."""
        from fourdmem.transfer.export import export

        self.catch_up()
        return export(self.engine.database)

    def forget(self, oid: str | None = None, *, name: str | None = None) -> "Forgotten":
        """Erase a note, a principle or the goal of an empty plan from every file of the store.

        With `name` instead, erase the landmark, the path or the agent that is so called.
        """
        from fourdmem.upkeep.forget import forget, forget_name

        intake.catch_up(self.engine, insist=True)
        if name is not None and oid is None:
            intake.forget_agent(self.engine, name)
            return forget_name(self.engine, name)
        if oid is None or name is not None:
            raise BadInputError("forget takes either an oid or a name")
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
        """Release the store. Leaving a `with` block does this too."""
        self.engine.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _ticks(moment: datetime | str | None) -> int | None:
    return None if moment is None else to_ticks(moment)


def store_folder(path: str | os.PathLike[str] | None, here: Path | None = None) -> Path:
    """The folder that is named, or else that of the project which holds `here`."""
    return _found(path, here)[0]


def _found(
    path: str | os.PathLike[str] | None, here: Path | None = None
) -> tuple[Path, Callable[[Purpose], Path] | None]:
    """The store's folder and, if it can move, what follows it."""
    if path == "":
        raise BadInputError("the store's path is empty")
    named = path or os.getenv("FOURDMEM_STORE")
    if named:
        return Path(named).expanduser(), None
    location = locate(here or Path.cwd(), Path.home().resolve())
    if location.common is None:
        return location.folder(), None
    follow = Follower(location)
    return follow("whole"), follow
