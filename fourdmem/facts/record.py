"""Telling the record and asking it. Its answers are exact at any size."""

from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from fourdmem.engine import Engine
from fourdmem.errors import NotFoundError
from fourdmem.facts import tables as facts
from fourdmem.facts.tables import AGEING, Slot, Telling
from fourdmem.holographic.beliefs import Belief, Standing
from fourdmem.holographic.names import fold, folded, spelled
from fourdmem.holographic.periods import read_period
from fourdmem.storage.database import Connection
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.times import to_ticks

if TYPE_CHECKING:
    from fourdmem.holographic.portable import PortableTrace

MAX_ANSWERS = 100
MAX_FORMER = 3


class Fact(NamedTuple):
    belief: Belief
    weight: float
    """As of now."""

    @property
    def state(self) -> str:
        if self.belief.standing == Standing.HELD:
            return "held" if self.weight >= AGEING.floor else "faded"
        return "contradicted" if self.belief.standing == Standing.DOUBTED else "replaced"


class Found(NamedTuple):
    role: str
    """What was asked for: `subject` or `object`."""
    facts: list[Fact]
    """The best first; none when the memory is silent."""
    more: bool
    """There are further answers, past `MAX_ANSWERS`."""
    former: list[Fact]
    """What it used to be."""

    def name_in(self, fact: Fact) -> str:
        return str(getattr(fact.belief, self.role))

    @property
    def answer(self) -> str | None:
        return self.name_in(self.facts[0]) if self.facts else None

    @property
    def others(self) -> list[str]:
        return [self.name_in(fact) for fact in self.facts[1:]]

    @property
    def weight(self) -> float:
        return self.facts[0].weight if self.facts else 0.0


class Facts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def learn(
        self,
        subject: str,
        relation: str,
        object_: str,
        *,
        time: datetime | None = None,
        replace: bool = False,
    ) -> tuple[Fact, list[Fact]]:
        """Confirm a fact now; `time` only dates it. Returns it, and the facts that it replaced."""
        act = facts.REPLACE if replace else facts.LEARN
        telling = self._telling(act, subject, relation, spelled(object_, "object"), time)
        with self._engine.database.writing() as db:
            replaced = self._tell(db, telling)
            learned = facts.current(db, *telling.key, fold(telling.object))
        assert learned is not None
        return self._weighed([learned])[0], replaced

    def contradict(self, subject: str, relation: str, *, keep: str | None = None) -> list[Fact]:
        """Damp every object but `keep`, and return them."""
        spared = "" if keep is None else spelled(keep, "object to keep")
        telling = self._telling(facts.CONTRADICT, subject, relation, spared, None)
        with self._engine.database.reading() as db:
            if not facts.select(db, "s = ? AND r = ? LIMIT 1", *telling.key):
                raise NotFoundError(f"no fact is known for {telling.subject} {telling.relation}")
        with self._engine.database.writing() as db:
            return self._tell(db, telling)

    def ask(self, subject: str, relation: str, *, at: str | None = None) -> Found:
        slot = Slot("s", folded(subject, "subject"), folded(relation, "relation"))
        return self._find(slot, "object", at)

    def who(self, relation: str, object_: str, *, at: str | None = None) -> Found:
        slot = Slot("o", folded(object_, "object"), folded(relation, "relation"))
        return self._find(slot, "subject", at)

    def every(self, subject: str | None = None, relation: str | None = None) -> list[Fact]:
        """The whole record, or a subject's part of it: by key, and then by date."""
        given = {"s": (subject, "subject"), "r": (relation, "relation")}
        names = {column: folded(*name) for column, name in given.items() if name[0] is not None}
        where = " AND ".join(f"{column} = ?" for column in names) or "1"
        with self._engine.database.reading() as db:
            beliefs = facts.select(db, f"{where} ORDER BY s, r, since, heard, o", *names.values())
        return self._weighed(beliefs)

    def trace(self, dim: int | None = None) -> "PortableTrace":
        """What `ask` would answer now, as a vector. A file has no record to rule out the rest."""
        from fourdmem.holographic.portable import PortableTrace

        with self._engine.database.reading() as db:
            beliefs = facts.select(db, "standing < ?", Standing.REPLACED)
        sharp = [fact for fact in self._weighed(beliefs) if fact.weight >= AGEING.floor]
        return PortableTrace.of([(*fact.belief[:3], fact.weight) for fact in sharp], dim)

    def _telling(
        self, act: str, subject: str, relation: str, object_: str, time: datetime | None
    ) -> Telling:
        now = self._engine.now()
        key = spelled(subject, "subject"), spelled(relation, "relation")
        return Telling(now, act, *key, object_, now if time is None else to_ticks(time))

    def _tell(self, db: Connection, telling: Telling) -> list[Fact]:
        """Record it, and return the answers that it contradicts, as they stand afterwards."""
        struck = []
        if telling.act != facts.LEARN:
            clauses = "s = ? AND r = ? AND standing < ? AND o != ? ORDER BY o"
            struck = facts.select(
                db, clauses, *telling.key, Standing.REPLACED, fold(telling.object)
            )
        facts.tell(db, telling)
        same = "s = ? AND r = ? AND o = ? AND heard = ?"
        return self._weighed(
            facts.select(db, same, *telling.key, fold(old.object), old.heard)[0] for old in struck
        )

    def _find(self, slot: Slot, role: str, at: str | None) -> Found:
        period = None if at is None else read_period(at)
        with self._engine.database.reading() as db:
            former: list[Belief] = []
            if period:
                answers = facts.held_in(db, slot, period, MAX_ANSWERS + 2)
            else:
                answers, former = self._present(db, slot)
        # A name may have held more than once, and is given only at its best.
        seen: dict[str, Belief] = {}
        answers, former = (
            [b for b in beliefs if seen.setdefault(fold(getattr(b, role)), b) is b]
            for beliefs in (answers, former)
        )
        shown = self._weighed(answers[:MAX_ANSWERS])
        return Found(role, shown, len(answers) > MAX_ANSWERS, self._weighed(former[:MAX_FORMER]))

    def _present(self, db: Connection, slot: Slot) -> tuple[list[Belief], list[Belief]]:
        now = self._now()
        answers: list[Belief] = []
        former: list[Belief] = []
        for standing in Standing:
            stands = standing < Standing.REPLACED
            for belief in facts.ranked(db, slot, standing, MAX_ANSWERS + 1 if stands else 10):
                (answers if stands and AGEING.is_sharp(belief, now) else former).append(belief)
        return answers, sorted(former, key=lambda b: (b.until, b.confirmed), reverse=True)

    def _weighed(self, beliefs: Iterable[Belief]) -> list[Fact]:
        now = self._now()
        return [Fact(belief, AGEING.weight(belief, now)) for belief in beliefs]

    def _now(self) -> float:
        return self._engine.now() / TICKS_PER_SECOND
