"""Telling the record and asking it. Its answers are exact at any size."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Literal

from fourdmem.engine import Engine
from fourdmem.errors import NotFoundError
from fourdmem.facts import tables
from fourdmem.facts.tables import AGEING, Slot, Telling
from fourdmem.holographic.beliefs import Belief, Standing
from fourdmem.holographic.names import fold, folded, spelled
from fourdmem.holographic.periods import moment_of, read_period
from fourdmem.storage.database import Connection
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.times import to_ticks

if TYPE_CHECKING:
    from fourdmem.holographic.portable import PortableTrace

MAX_ANSWERS = 100
MAX_FORMER = 3
_SUGGESTIONS = 3
_NEAR = 0.75

State = Literal["held", "faded", "contradicted", "replaced", "upcoming"]


@dataclass(frozen=True)
class Fact:
    """A triple, over one stretch of time in which it held."""

    subject: str
    """What it is about."""
    relation: str
    """What is said of the subject."""
    object: str
    """The value."""
    weight: float
    """As of now. It is 1 when first told, and halves every 45 days."""
    state: State
    """`faded` still holds, but was not confirmed for long. `upcoming` is dated in the future."""
    since: datetime
    """When it began to hold."""
    until: datetime | None
    """When it was contradicted."""
    confirmed: datetime
    """When it was last told."""


@dataclass(frozen=True)
class Learned:
    """What telling a fact did."""

    fact: Fact
    """As it stands now."""
    replaced: list[Fact]
    """The answers that it put an end to."""


@dataclass(frozen=True)
class Found:
    """The answers to a question."""

    role: str
    """What was asked for: `subject` or `object`."""
    facts: list[Fact]
    """The best first; none when the memory is silent."""
    more: bool
    """There are further answers, past the first 100."""
    former: list[Fact]
    """What it used to be."""
    near: list[tuple[str, str]]
    """With no answer: known questions that are spelled nearly as this one."""

    def name_in(self, fact: Fact) -> str:
        """The part of a fact that was asked for."""
        return str(getattr(fact, self.role))

    @property
    def answer(self) -> str | None:
        """The best answer."""
        return self.name_in(self.facts[0]) if self.facts else None

    @property
    def others(self) -> list[str]:
        """The further answers."""
        return [self.name_in(fact) for fact in self.facts[1:]]

    @property
    def weight(self) -> float:
        """That of the best answer, or 0."""
        return self.facts[0].weight if self.facts else 0.0


class Facts:
    """A store's facts. They belong to no plan, and all agents share them."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def learn(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        time: datetime | str | None = None,
        replace: bool = False,
    ) -> Learned:
        """Confirm a fact now. `time` says since when it has held, and may be a year or a month.

        With `replace`, the other objects that held at that time end then.
        """
        act = tables.REPLACE if replace else tables.LEARN
        telling = self._telling(act, subject, relation, spelled(object, "object"), time)
        with self._engine.database.writing() as db:
            replaced = self._tell(db, telling)
            stretches = tables.select(
                db, "s = ? AND r = ? AND o = ?", *telling.key, fold(telling.object)
            )
        learned = max(stretches, key=lambda belief: belief.confirmed)
        return Learned(self._facts([learned])[0], replaced)

    def contradict(self, subject: str, relation: str, *, keep: str | None = None) -> list[Fact]:
        """Damp every object but `keep`, and return them."""
        spared = "" if keep is None else spelled(keep, "object to keep")
        telling = self._telling(tables.CONTRADICT, subject, relation, spared, None)
        self._require_known(telling)
        with self._engine.database.writing() as db:
            return self._tell(db, telling)

    def forget(self, subject: str, relation: str, object: str | None = None) -> int:
        """Erase one object, or all, from every file of the store. Returns how many were erased."""
        from fourdmem.storage.cleanup import erasing, revise_history

        telling = self._telling(tables.CONTRADICT, subject, relation, "", None)
        name = None if object is None else folded(object, "object")
        if not self._engine.database.exists():
            self._require_known(telling)
        with erasing(self._engine.database) as db:
            self._require_known(telling)
            known = tables.objects_told(db, telling.key)
            if name is not None and name not in known:
                raise NotFoundError(f"{telling.subject} {telling.relation} has no such object")
            doomed = known if name is None else {name}
            revise_history(db, partial(tables.without, telling.key, doomed, doomed == known))
        return len(doomed)

    def ask(self, subject: str, relation: str, *, at: datetime | str | None = None) -> Found:
        """The objects that hold now, or that held in the month or on the day `at`."""
        slot = Slot("s", folded(subject, "subject"), folded(relation, "relation"))
        return self._find(slot, "object", at)

    def who(self, relation: str, object: str, *, at: datetime | str | None = None) -> Found:
        """The subjects for which it holds now, or held in the month or on the day `at`."""
        slot = Slot("o", folded(object, "object"), folded(relation, "relation"))
        return self._find(slot, "subject", at)

    def every(self, subject: str | None = None, relation: str | None = None) -> list[Fact]:
        """The whole record, or a part of it: by subject and relation, and then by date."""
        given = ((subject, "subject"), (relation, "relation"))
        names = [None if name is None else folded(name, role) for name, role in given]
        with self._engine.database.reading() as db:
            return self._facts(self._as_now(db, tables.of_key(db, *names)))

    def trace(self, dim: int | None = None) -> "PortableTrace":
        """What `ask` would answer now, as a vector. A file has no record to rule out the rest."""
        from fourdmem.holographic.portable import PortableTrace

        weighed = [
            (fact.subject, fact.relation, fact.object, max(fact.weight, AGEING.floor))
            for fact in self.every()
            if _answers(fact)
        ]
        return PortableTrace.of(weighed, dim)

    def _telling(
        self, act: str, subject: str, relation: str, object_: str, time: datetime | str | None
    ) -> Telling:
        now = self._engine.now()
        key = spelled(subject, "subject"), spelled(relation, "relation")
        if isinstance(time, str) and (start := re.fullmatch(r"(\d{4})(-\d\d)?", time.strip())):
            time = f"{start[1]}{start[2] or '-01'}-01"
        return Telling(now, act, *key, object_, now if time is None else to_ticks(time))

    def _require_known(self, telling: Telling) -> None:
        slot = Slot("s", *telling.key)
        with self._engine.database.reading() as db:
            if not tables.select(db, "s = ? AND r = ? LIMIT 1", *telling.key):
                near = " or ".join(" ".join(names) for names in _near(db, slot))
                hint = f": did you mean {near}?" if near else ""
                raise NotFoundError(
                    f"no fact is known for {telling.subject} {telling.relation}{hint}"
                )

    def _tell(self, db: Connection, telling: Telling) -> list[Fact]:
        """Record it, and return the answers that it contradicts, as they stand afterwards."""
        if telling.act == tables.LEARN:
            tables.tell(db, telling)
            return []
        before = tables.select(
            db, "s = ? AND r = ? AND standing < ?", *telling.key, Standing.REPLACED
        )
        tables.tell(db, telling)
        same = "s = ? AND r = ? AND o = ? AND since = ? ORDER BY heard = ? DESC LIMIT 1"
        struck = [
            belief
            for old in sorted(set(before), key=lambda old: fold(old.object))
            for belief in tables.select(
                db, same, *telling.key, fold(old.object), old.since, old.heard
            )
            if belief.strength < old.strength and fold(old.object) != fold(telling.object)
        ]
        return self._facts(struck)

    def _find(self, slot: Slot, role: str, at: datetime | str | None) -> Found:
        if isinstance(at, datetime):
            at = at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC).date().isoformat()
        period = None if at is None else read_period(at)
        former: list[Fact]
        with self._engine.database.reading() as db:
            if period:
                answers, former = self._facts(tables.held_in(db, slot, period, MAX_ANSWERS + 2)), []
            else:
                answers, former = self._present(db, slot)
            near = [] if answers or former else _near(db, slot)
        # A name may have held more than once, and is given only at its best.
        seen: dict[str, Fact] = {}
        answers, former = (
            [fact for fact in facts if seen.setdefault(fold(getattr(fact, role)), fact) is fact]
            for facts in (answers, former)
        )
        more = len(answers) > MAX_ANSWERS
        return Found(role, answers[:MAX_ANSWERS], more, former[:MAX_FORMER], near)

    def _present(self, db: Connection, slot: Slot) -> tuple[list[Fact], list[Fact]]:
        facts, now = [], self._engine.now()
        for standing in Standing:
            limit = MAX_ANSWERS + 1 if standing < Standing.REPLACED else 10
            facts += self._facts(tables.present(db, slot, standing, limit, now))
        former = [fact for fact in facts if not _answers(fact)]
        former.sort(key=lambda fact: (fact.until or fact.since, fact.confirmed), reverse=True)
        return list(filter(_answers, facts)), former

    def _as_now(self, db: Connection, beliefs: list[Belief]) -> list[Belief]:
        """What will end on a date in the future still stands, at its full weight."""
        ahead = tables.ahead_of_time(db, self._engine.now())
        now = {(*b[:3], b.since): b for each in ahead.values() for b in each}
        return [now.get((*b[:3], b.since), b)._replace(until=b.until) for b in beliefs]

    def _facts(self, beliefs: Iterable[Belief]) -> list[Fact]:
        now = self._engine.now() / TICKS_PER_SECOND
        return [_fact_of(belief, now) for belief in beliefs]


def _fact_of(belief: Belief, now: float) -> Fact:
    weight = AGEING.weight(belief, now)
    state: State = "contradicted" if belief.standing == Standing.DOUBTED else "replaced"
    if belief.since > max(now, belief.heard):
        state = "upcoming"
    elif belief.standing == Standing.HELD:
        state = "held" if weight >= AGEING.floor else "faded"
    until = None if belief.until == math.inf else moment_of(belief.until)
    return Fact(
        *belief[:3], weight, state, moment_of(belief.since), until, moment_of(belief.confirmed)
    )


def _answers(fact: Fact) -> bool:
    """Age alone silences nothing. What was contradicted, with no successor, answers while sharp."""
    doubted = fact.state == "contradicted" and fact.weight >= AGEING.floor
    return doubted or fact.state in ("held", "faded")


def _near(db: Connection, slot: Slot) -> list[tuple[str, str]]:
    """Each as the name on the slot's side, and the relation."""
    near = []
    for name in _closest(slot.name, tables.names_like(db, slot.side, slot.name)):
        relations = [each.relation for each in tables.slots(db, slot.side, name)]
        near += [(name, relation) for relation in _closest(slot.relation, relations)]
    return [names for names in near if names != slot[1:]][:_SUGGESTIONS]


def _closest(asked: str, names: list[str]) -> list[str]:
    from difflib import get_close_matches

    def bare(name: str) -> str:
        return re.sub(r"[\s_.-]", "", name)

    close = get_close_matches(bare(asked), set(map(bare, names)), _SUGGESTIONS, _NEAR)
    return [name for each in close for name in names if bare(name) == each]
