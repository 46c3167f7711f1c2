"""The results as a table: under each metric, us and then the baselines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fourdmem_evals.results import US, Result, Score


class Row(NamedTuple):
    metric: str
    system: str
    value: str
    interval: str
    items: str
    floor: str


HEADER = Row("metric", "system", "score", "95% interval", "items", "floor")


def table(results: Sequence[Result]) -> str:
    return "\n\n".join("\n".join(_section(result)) for result in results)


def title(result: Result) -> str:
    return f"{result.task} on {result.data}"


def verdicts(result: Result) -> list[str]:
    if result.not_run:
        return [f"NOT RUN: {result.not_run}"]
    fine = "every floor is met" if result.floors else "no floor is set for this run"
    return [f"FAILED: {failure}" for failure in result.failures] or [fine]


def by_metric(result: Result) -> Iterator[list[Score]]:
    """The scores of each measure, ours first."""
    scores = result.measured.scores
    for metric in dict.fromkeys(score.metric for score in scores):
        yield sorted((s for s in scores if s.metric == metric), key=lambda s: s.system != US)


def row_of(score: Score, result: Result) -> Row:
    """A score as it is printed, without the name of its measure."""
    floor = result.floors.get(score.metric) if score.system == US else None
    interval = " to ".join(map(number, score.interval or ()))
    shown_floor = "" if floor is None else number(floor)
    return Row("", score.system, number(score.value), interval, str(score.items), shown_floor)


def number(value: float) -> str:
    """With as many places as tell methods apart."""
    if isinstance(value, int):
        return str(value)
    return f"{value:.3f}" if abs(value) < 10 else f"{value:.1f}"


def _rows(result: Result) -> Iterator[Row]:
    for first, *others in by_metric(result):
        yield row_of(first, result)._replace(metric=first.metric)
        yield from (row_of(score, result) for score in others)


def _section(result: Result) -> Iterator[str]:
    yield title(result)
    lines = [HEADER, *_rows(result)] if result.measured.scores else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, "<<>>>>", widths, strict=True)
        yield "".join(f"  {cell:{side}{width}}" for cell, side, width in cells).rstrip()
    for remark in (*result.measured.remarks, *verdicts(result)):
        yield f"  {remark}"
