"""The results as one web page."""

from collections.abc import Iterator, Mapping, Sequence

from fourdmem import __version__
from fourdmem_evals.report.finding import contests, finding
from fourdmem_evals.report.measures import meaning
from fourdmem_evals.report.svg import method_of, svg
from fourdmem_evals.report.table import HEADER, by_metric, row_of, title, verdicts
from fourdmem_evals.results import US, Result
from fourdmem_harness import report
from fourdmem_harness.report import Figure, Html, tag

_OPEN_REMARKS = 3
_HOW_TO_READ = (
    "A baseline is another method, run on the same data. Bold marks the best figure of a measure,"
    " and the line on a bar is its 95% interval: where two overlap widely, the order may be chance."
    f" A floor is the best that {US} has scored on that data set; a run that falls below it fails."
)


def page(results: Sequence[Result], model: str | None) -> Html:
    """The finding, each data set with its wins and losses, and then every figure."""
    about = f"{US} {__version__}" + (f", asking the model {model}" if model else "")
    colours = report.palette([[US], *([US, *_methods(result)] for result in results)])
    overview = (_overview(result, f"#result-{n}") for n, result in enumerate(results))
    sections = (
        report.section(title(result), *_parts(result, colours), id_=f"result-{n}")
        for n, result in enumerate(results)
        if not result.not_run
    )
    return report.page(
        f"{US} evals",
        finding(results),
        tag("ul", *overview),
        report.note(f"{_HOW_TO_READ} Made by {about}."),
        *sections,
    )


def _methods(result: Result) -> list[str]:
    systems = [score.system for score in result.measured.scores]
    curves = (curve for plot in result.measured.plots for curve in plot.curves)
    return systems + [method_of(curve, systems) for curve in curves]


def _overview(result: Result, link: str) -> Html:
    name = title(result) if result.not_run else tag("a", title(result), href=link)
    floors = "; ".join(verdicts(result))
    state = report.failure(floors) if result.failures or result.not_run else floors
    decided = sorted((c for c in contests(result) if c.outcome != "level"), key=lambda c: c.outcome)
    sides = (tag("li", f"{contest.outcome} on {contest}") for contest in decided)
    return tag("li", name, ": ", state, tag("ul", *sides))


def _parts(result: Result, colours: Mapping[str, str]) -> Iterator[Html]:
    for scores in by_metric(result):
        figures = []
        for score in scores:
            row = row_of(score, result)
            figures.append(Figure(score.system, score.value, row.value, score.interval, row[3:]))
        metric, better = scores[0].metric, scores[0].better
        yield report.measure(metric, meaning(metric), better, figures, colours, HEADER[3:])
    for plot in result.measured.plots:
        yield tag("div", svg(plot, colours), class_="wide")
    remarks = [tag("p", remark) for remark in result.measured.remarks]
    if len(remarks) > _OPEN_REMARKS:
        remarks = [report.folded(f"{len(remarks)} remarks", *remarks)]
    yield from remarks
