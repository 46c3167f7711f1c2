"""What a task reports: scores for us and for the baselines, and curves to plot."""

from collections.abc import Sequence
from typing import NamedTuple

from fourdmem_harness.report import Better

US = "fourdmem"
"""The system whose scores have floors. Any other name is a baseline."""


class Score(NamedTuple):
    metric: str
    system: str
    value: float
    items: int
    interval: tuple[float, float] | None = None
    """Of 95% confidence; None for an exact figure. `stats` makes scores that have one."""
    better: Better = "higher"
    """None for a figure that is only shown, and never held to a floor."""


class Curve(NamedTuple):
    system: str
    points: Sequence[tuple[float, float]]
    """A single point is drawn as a dot."""


class Plot(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False


class Measured(NamedTuple):
    """Must hold no timings, paths or dates: the same input gives the same bytes."""

    scores: Sequence[Score]
    plots: Sequence[Plot] = ()
    remarks: Sequence[str] = ()
    """Lines to print under the table, such as the cases that went wrong."""


class Result(NamedTuple):
    """One task on one data set."""

    task: str
    data: str
    digest: str
    measured: Measured
    floors: dict[str, float]
    failures: Sequence[str] = ()
    """One line for each floor that was not met."""
    not_run: str | None = None
    """What was missing, if the task could not run."""
