"""Storing captured entries as ordinary notes. Storing the same entries again changes nothing."""

import os
from collections.abc import Collection
from contextlib import suppress

from fourdmem.capture.journal import has_journal, open_journal
from fourdmem.capture.messages import Entry, command_in
from fourdmem.engine import Engine
from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.memory.goals import spelled
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.database import BUSY_SECONDS, Connection
from fourdmem.storage.ties import Tie

_BRIEF_SECONDS = 1
_SURELY_A_RULE = 0.8
"""Below this need, what reads like a rule is mostly a request for now."""


def catch_up(engine: Engine, *, insist: bool = False) -> None:
    """Store what hooks have left. Unless it must `insist`, a busy store puts that off."""
    database, folder = engine.database, engine.database.folder
    if not has_journal(folder) or not os.access(folder, os.W_OK):
        return
    with suppress(*() if insist else (UnavailableError,)):
        with open_journal(folder) as journal:
            if not journal.waiting():
                return
        with database.turn(BUSY_SECONDS if insist else _BRIEF_SECONDS), database.writing():
            # Read again under the store's lock: what was stored and then forgotten is gone by now.
            with open_journal(folder) as journal:
                waiting = journal.waiting()
            Intake(engine).store(waiting.values())
        with open_journal(folder) as journal:
            journal.drop(max(waiting, default=0))


def forget_agent(engine: Engine, name: str) -> None:
    """Erase what the journal knows of the agent's conversations."""
    if has_journal(engine.database.folder):
        with open_journal(engine.database.folder) as journal:
            journal.forget(name)


def goal_of(db: Connection, plan: str) -> str | None:
    """The goal of the plan with that id, unless there is none."""
    found = objects.matching(db, plan, plans.GOAL)
    return objects.get(db, found[0][0]).text if found else None


class Intake:
    """Stores entries, and counts them. It loads no model, so vectors follow later.

    The entries of a log are `imported`: they move no agent, and their rules are marked.
    """

    def __init__(self, engine: Engine, *, imported: bool = False) -> None:
        self._engine, self._imported = engine, imported
        self._began = engine.now()
        self._new: set[tuple[str, str]] = set()
        self._met: set[tuple[str, str]] = set()

    @property
    def new(self) -> int:
        """How many notes their plans did not have."""
        return len(self._new)

    @property
    def known(self) -> int:
        """How many were there already."""
        return len(self._met - self._new)

    def store(self, entries: Collection[Entry]) -> None:
        """All of them, in one transaction."""
        latest = {_identity(entry, at): at for at, entry in enumerate(entries)}
        with self._engine.database.writing() as db:
            for at, entry in enumerate(entries):
                if latest[_identity(entry, at)] == at:
                    # Text that no note may hold, such as an invisible one, must not block the rest.
                    with suppress(BadInputError):
                        self._store(db, entry)

    def _store(self, db: Connection, entry: Entry) -> None:
        last_goal = plans.last_goal_of(db, entry.agent)
        goal = (goal_of(db, entry.plan) if entry.plan else last_goal) or plans.INBOX
        goal = spelled(entry.text) if entry.source == "goal" else goal
        if entry.source in ("goal", "request"):
            moves = not self._imported and goal != last_goal
            if moves or not plans.find(db, goal):
                plans.open_plan(db, goal, self._time(entry), entry.agent if moves else None)
        if entry.source == "todo-list":
            for tie in self._older(db, goal, "todo", entry):
                oid = objects.oid_at(db, tie.object)
                if not tie.done and oid[: objects.SHORT_OID] not in entry.text:
                    ties.save(db, tie._replace(retired=True), self._time(entry))
        elif entry.source != "goal":
            named = objects.matching(db, entry.note, objects.NOTE)
            if text := (objects.get(db, named[0][0]).text if named else entry.text):
                rules = _rules_in(text) if entry.source == "request" else []
                if rules != [text]:
                    self._note(db, goal, entry._replace(text=text))
                for rule in rules:
                    self._note(db, goal, entry._replace(source="rule", text=rule))

    def _note(self, db: Connection, goal: str, entry: Entry) -> None:
        from fourdmem.memory.store import Draft, keep, vet

        self._met.add((goal, entry.text))
        plan = plans.find(db, goal)
        note = objects.find(db, objects.oid_of(objects.NOTE, entry.text.encode()))
        tie = ties.get(db, plan.id, note) if plan and note else None
        if tie:
            is_older = ties.older(db, tie.plan, entry.time, self._began, object=tie.object)
            is_as_listed = entry.source == "todo" and (tie.done, tie.retired) == (entry.done, False)
            if is_as_listed or not is_older:
                return
        if entry.source == "run":
            for old in self._older(db, goal, "run", entry):
                earlier = objects.intact(db, old.object) if old != tie else None
                if earlier and command_in(earlier.text) == command_in(entry.text):
                    ties.save(db, old._replace(retired=True), self._time(entry))
        draft = Draft(entry.text, goal, time=entry.time, author=entry.agent, source=entry.source)
        type_ = entry.source if entry.source in ("todo", "rule") else None
        draft = draft._replace(
            type=type_, done=entry.done, imported=self._imported and type_ == "rule"
        )
        vet(self._engine, draft)
        keep(self._engine, [draft], embed=False)
        if not tie:
            self._new.add((goal, entry.text))

    def _older(self, db: Connection, goal: str, source: str, entry: Entry) -> list[Tie]:
        """The plan's notes of that source that the entry may change.

        An entry with no time may change only what this intake has made.
        """
        plan = plans.find(db, goal)
        if plan is None:
            return []
        return ties.older(db, plan.id, entry.time, self._began, source=source, in_force=True)

    def _time(self, entry: Entry) -> int:
        return self._engine.now() if entry.time is None else entry.time


def _rules_in(request: str) -> list[str]:
    """Each becomes a note of its own, since a rule is needed long after its request."""
    from fourdmem.capture.prompts import statements
    from fourdmem.judge import infer_type

    read = ((each, infer_type(each)) for each in dict.fromkeys(statements(request)))
    return [each for each, found in read if found.type == "rule" and found.need >= _SURELY_A_RULE]


def _identity(entry: Entry, at: int) -> object:
    """Only the last edit of a file counts, and the last result of a command."""
    if entry.source in ("edit", "run"):
        return entry.plan, command_in(entry.text) if entry.source == "run" else entry.text
    return at
