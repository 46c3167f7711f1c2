"""What grading found, and the same as JSON."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fourdmem_harness.grading.samples import Fields
from fourdmem_harness.grading.scores import Scores
from fourdmem_harness.stats import Estimate

FORMAT = "fourdmem-grade-1"
MAX_LISTED = 100
"""Of the bad rows, and of the unreadable golds."""
MAX_FAILURES = 200
"""Of each verdict, kept for the page."""


class Failure(NamedTuple):
    """A sample that did not pass, for a person to read."""

    place: str
    reason: str
    question: str
    gold: str
    response: str


@dataclass
class Run:
    """What one file's samples came to."""

    file: str
    fields: Fields
    verdicts: Counter[str] = field(default_factory=Counter)
    problems: int = 0
    accuracy: Estimate = field(default=Estimate(0, 0, 1))
    scores: Scores = field(default_factory=dict)
    resumed: int = 0
    """The samples whose verdicts an interrupted run had left."""
    bad_rows: int = 0
    bad_row_reasons: list[str] = field(default_factory=list)
    unreadable_samples: int = 0
    """Those whose gold, or whose Lean problem, cannot be read."""
    unreadable_golds: dict[str, Failure] = field(default_factory=dict)
    failures: dict[str, list[Failure]] = field(default_factory=dict)
    """By verdict: the first of each problem."""

    @property
    def samples(self) -> int:
        return self.verdicts.total()

    @property
    def undecided(self) -> int:
        """The samples that were shown neither right nor wrong. They count as not right."""
        return self.verdicts["error"] + self.verdicts["timeout"]

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "fields": self.fields._asdict(),
            "problems": self.problems,
            "samples": self.samples,
            "verdicts": dict(self.verdicts.most_common()),
            "undecided": self.undecided,
            "undecided_share": self.undecided / self.samples,
            "accuracy": self.accuracy._asdict(),
            **_by_k(self.scores),
            "unreadable_golds": [
                {"place": each.place, "gold": each.gold, "reason": each.reason}
                for each in self.unreadable_golds.values()
            ],
            "unreadable_samples": self.unreadable_samples,
            "bad_rows": self.bad_rows,
            "bad_row_reasons": self.bad_row_reasons,
        }


class Comparison(NamedTuple):
    """A second run, and the first one's lead over it on the problems that they share."""

    run: Run
    shared: int
    better: int
    """The problems where the first run has the greater share of right samples."""
    worse: int
    differences: Scores


class Grades(NamedTuple):
    """The result of `grade`."""

    run: Run
    against: Comparison | None = None

    @property
    def runs(self) -> list[Run]:
        return [self.run, self.against.run] if self.against else [self.run]

    @property
    def exit_code(self) -> int:
        """0, unless a run has no sample that could be decided: then 2 if its input is at fault."""
        for run in self.runs:
            if run.undecided == run.samples:
                return 2 if run.unreadable_samples == run.samples else 3
        return 0

    def to_json(self) -> dict[str, Any]:
        found = {"format": FORMAT, **self.run.to_json()}
        if against := self.against:
            counts = {"problems": against.shared, "better": against.better, "worse": against.worse}
            lead = against.differences["pass"][1].estimate._asdict()
            found["against"] = against.run.to_json()
            found["difference"] = lead | counts | _by_k(against.differences)
        return found


def _by_k(scores: Scores) -> dict[str, Any]:
    return {
        f"{measure}_at": {
            str(k): score.estimate._asdict() | {"problems": score.problems}
            for k, score in scores.get(measure, {}).items()
        }
        for measure in ("pass", "maj")
    }
