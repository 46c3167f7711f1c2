"""A belief, and how its weight changes. Times are seconds since 1970."""

import math
from enum import IntEnum
from typing import NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.holographic.periods import DAY, Period

FRESH = 1.0
"""The weight of a fact heard once, just now."""


class Standing(IntEnum):
    HELD = 0
    DOUBTED = 1
    """Contradicted, with nothing yet in its place."""
    REPLACED = 2
    """Contradicted and succeeded. It is still in the trace, but is never the answer."""
    PAST = 3
    """History, which nothing can change any more."""


class Belief(NamedTuple):
    """One stretch of time in which a fact held."""

    subject: str
    relation: str
    object: str
    heard: float
    confirmed: float
    since: float
    until: float = math.inf
    strength: float = FRESH
    """The weight before any decay."""
    standing: int = Standing.HELD

    def held_in(self, period: Period) -> bool:
        return self.since < period.end and (self.until > period.start or self.since >= period.start)

    def lateness_in(self, period: Period) -> tuple[float, float]:
        """Of several that held in a period, the last to end, then to begin, is the answer."""
        return min(self.until, period.end), self.since


class Ageing(NamedTuple):
    half_life_days: float = 45.0
    reinforcement: float = 0.25
    max_weight: float = 1.5
    contradiction: float = 0.35
    floor: float = 0.18

    def check(self) -> None:
        for name, sound, wanted in (
            ("half_life_days", self.half_life_days > 0, "above 0"),
            ("reinforcement", self.reinforcement >= 0, "at least 0"),
            ("max_weight", FRESH <= self.max_weight <= 100, "from 1 to 100"),
            ("contradiction", 0 <= self.contradiction <= 1, "from 0 to 1"),
            ("floor", 0 <= self.floor <= FRESH, "from 0 to 1"),
        ):
            if not sound:
                raise BadInputError(f"{name} must be {wanted}, not {getattr(self, name)}")

    def decay(self, seconds: float) -> float:
        return math.pow(0.5, max(0.0, seconds) / (self.half_life_days * DAY))

    def weight(self, belief: Belief, now: float) -> float:
        return belief.strength * self.decay(now - belief.confirmed)

    def is_sharp(self, belief: Belief, now: float) -> bool:
        return self.weight(belief, now) >= self.floor

    def fades(self, belief: Belief) -> float:
        """When the weight reaches the floor. At any moment, the later this is, the heavier."""
        if not (self.floor and belief.strength):
            return math.inf
        half_lives = math.log2(belief.strength / self.floor)
        return belief.confirmed + half_lives * self.half_life_days * DAY

    def mentioned(self, belief: Belief, again: Belief) -> Belief:
        """The same whichever of the two was heard first, so that merged stores agree."""
        first = again if again.heard < belief.heard else belief
        return first._replace(
            confirmed=max(belief.confirmed, again.confirmed),
            since=min(belief.since, again.since),
            strength=min(self.max_weight, belief.strength + self.reinforcement),
        )

    def contradicted(self, belief: Belief, until: float) -> Belief:
        if belief.standing == Standing.HELD:
            belief = belief._replace(until=max(belief.since, until), standing=Standing.DOUBTED)
        return belief._replace(strength=belief.strength * self.contradiction)
