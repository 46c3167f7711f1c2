"""Which ties a recall may draw on: of what plans, of what kind, as of when."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from fourdmem.storage import plans, ties
from fourdmem.storage.database import Connection
from fourdmem.storage.ties import Tie, sign_of


class Request(NamedTuple):
    query: str | None
    kind: str
    budget: int
    all_goals: bool = False
    as_of: int | None = None
    this_goal: bool = False


class Counts(NamedTuple):
    inside: int
    bad: int
    """In the same plans, but left out for their kind."""
    elsewhere: int
    """Of the same kind, in other plans."""


class Scope:
    def __init__(
        self,
        db: Connection,
        plan: int | None,
        sign: int,
        all_goals: bool,
        as_of: int | None,
        *,
        carries: bool = False,
    ) -> None:
        self.plan, self.sign, self.all_goals, self.as_of = plan or 0, sign, all_goals, as_of
        self.carries = carries
        """A question may also draw on other plans."""
        self.earlier = [] if as_of is None else ties.changed_since(db, as_of)
        """The ties that existed then and have changed since, as they stood."""
        self._db = db

    def admits(self, tie: Tie) -> bool:
        return not tie.retired and tie.w * self.sign > 0 and self._covers(tie.plan)

    def counts(self) -> Counts:
        totals: Counter[tuple[bool, int]] = Counter()
        for (plan, sign), count in self._in_force.items():
            totals[self._covers(plan), sign] += count
        bad = totals[True, -1] if self.sign > 0 else 0
        return Counts(totals[True, self.sign], bad, totals[False, self.sign])

    def _covers(self, plan: int) -> bool:
        return self.all_goals or plan == self.plan

    @cached_property
    def _in_force(self) -> Counter[tuple[int, int]]:
        """The notes in force, by plan and sign."""
        db = self._db
        rows = plans.counts(db) if self.as_of is None else ties.unchanged_counts(db, self.as_of)
        counts = Counter((t.plan, 1 if t.w > 0 else -1) for t in self.earlier if not t.retired)
        for plan, good, bad in rows:
            counts[plan, 1] += good
            counts[plan, -1] += bad
        return counts


def scope_of(db: Connection, goal: str, request: Request) -> Scope:
    plan = plans.find(db, goal)
    sign = sign_of(request.kind)
    carries = sign > 0 and not request.this_goal
    return Scope(
        db, plan.id if plan else None, sign, request.all_goals, request.as_of, carries=carries
    )
