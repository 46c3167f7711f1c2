"""What every checker returns."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class Outcome(StrEnum):
    TRUE = "true"
    FALSE = "false"
    PROVED = "proved"
    CHECKED = "checked"
    REJECTED = "rejected"
    TIMEOUT = "timeout"
    ERROR = "error"


class Verdict(NamedTuple):
    """Truthy, and 1.0 as a float, only for `true` and `proved`, so it is safe as a reward."""

    verdict: Outcome
    reason: str = ""
    details: Mapping[str, Any] = {}
    """What the checker saw, as JSON values: Lean's reply, or what was parsed."""
    bad_input: bool = False
    """An `error` that the caller can mend, as against a check that could not be decided."""
    cause: str = ""
    """Why, as a fixed word for programs, such as `sorry`. The `reason` is for people."""

    @property
    def passed(self) -> bool:
        return self.verdict in (Outcome.TRUE, Outcome.PROVED)

    @property
    def failed(self) -> bool:
        return self.verdict in (Outcome.FALSE, Outcome.REJECTED)

    @property
    def exit_code(self) -> int:
        if self.passed or self.verdict == Outcome.CHECKED:
            return 0
        if self.failed:
            return 1
        return 2 if self.bad_input else 3

    def to_json(self) -> dict[str, Any]:
        cause = {"cause": self.cause} if self.cause else {}
        return {"verdict": self.verdict.value, "reason": self.reason, **cause, **self.details}

    def __bool__(self) -> bool:
        return self.passed

    def __float__(self) -> float:
        return float(self.passed)
