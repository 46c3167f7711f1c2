"""Grades for a person: as text, and as a page where the failures can be read."""

from collections.abc import Iterator

from fourdmem_harness import report
from fourdmem_harness.grading.results import MAX_LISTED, Failure, Grades, Run
from fourdmem_harness.grading.scores import Score, Scores
from fourdmem_harness.report import Figure, Html, tag
from fourdmem_harness.stats import Estimate

_NAMES = {"pass": "pass", "maj": "majority"}
_MEANINGS = {
    "accuracy": "The share of all samples that are right.",
    "pass@1": "The chance that one sample of a problem is right. Each problem counts once.",
    "pass": "The chance that at least one of {k} samples of a problem is right.",
    "majority": "The chance that the commonest answer among {k} samples of a problem is right.",
    "undecided": "The share of samples shown neither right nor wrong. They count as not right.",
}
_HEADINGS = {
    "false": "Wrong answers",
    "rejected": "Rejected proofs",
    "checked": "Code that proves nothing",
    "error": "Undecided: unreadable or unclear",
    "timeout": "Undecided: out of time",
}
_NAMED_IN_TEXT = 3


def finding(grades: Grades) -> str:
    """The result in a sentence."""
    run, against = grades
    if not against:
        whole = f"{_count(run.samples, 'sample')} of {_count(run.problems, 'problem')}"
        return f"{run.accuracy.value:.1%} of {whole} are right ({_interval(run.accuracy)})."
    lead = against.differences["pass"][1].estimate
    size = f"{abs(lead.value) * 100:.1f} points {'behind' if lead.value < 0 else 'ahead of'}"
    chance = "which may be chance" if lead.low <= 0 <= lead.high else "which is more than chance"
    return (
        f"{run.file} is {size if abs(lead.value) > 1e-9 else 'level with'} {against.run.file} in"
        f" pass@1 on the {_count(against.shared, 'problem')} that they share"
        f" (95% interval {_points(lead)}){f', {chance}' * (abs(lead.value) > 1e-9)}."
    )


def text(grades: Grades) -> str:
    """The finding, a table of the measures, and what could not be graded."""
    rows = [["", *(run.file if grades.against else "" for run in grades.runs)]]
    leads = dict(_named(grades.against.differences)) if grades.against else {}
    for name, scores in _measures(grades):
        rows.append(
            [name, *(_with_interval(*each) for each in zip(scores, grades.runs, strict=True))]
        )
        if lead := leads.get(name):
            rows[-1].append(f"{lead.estimate.value * 100:+.1f} ({_points(lead.estimate)})")
    rows.append(
        ["undecided", *(f"{r.undecided / r.samples:6.1%} ({r.undecided:,})" for r in grades.runs)]
    )
    rows[0].append("difference" if grades.against else "")
    widths = [max(len(row[at]) for row in rows if at < len(row)) for at in range(len(rows[0]))]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    lines = [finding(grades), "", *filter(None, table), ""]
    for run in grades.runs:
        lines += [_source(run), *_warnings(run)]
        lines += (f"  {each}" for each in _examples(run))
        if run.resumed:
            lines.append(f"Went on from {run.resumed:,} verdicts of an interrupted run.")
    return "\n".join(lines)


def page(grades: Grades) -> Html:
    """The finding, each measure with its meaning, and then the samples that did not pass."""
    runs = grades.runs
    colours = report.palette([[run.file for run in runs]])
    parts = [tag("p", report.failure(each)) for run in runs for each in _warnings(run)]
    parts += (report.note(_source(run)) for run in runs)
    for name, scores in _measures(grades):
        kind, _, k = name.partition("@")
        meaning = _MEANINGS.get(name) or _MEANINGS[kind].format(k=k)
        figures = [_figure(run, each) for run, each in zip(runs, scores, strict=True) if each]
        parts.append(
            report.measure(name, meaning, "higher", figures, colours, ("95% interval", "problems"))
        )
    shares = [(run, run.undecided / run.samples) for run in runs]
    figures = [
        Figure(r.file, share, f"{share:.1%}", None, ("", f"{r.undecided:,}")) for r, share in shares
    ]
    parts.append(
        report.measure(
            "undecided", _MEANINGS["undecided"], "lower", figures, colours, ("", "samples")
        )
    )
    if against := grades.against:
        rows = (
            (
                name,
                f"{each.estimate.value * 100:+.1f}",
                _points(each.estimate),
                f"{each.problems:,}",
            )
            for name, each in _named(against.differences)
        )
        about = (
            f"{grades.run.file} less {against.run.file}, problem by problem. The first does better"
            f" on {_count(against.better, 'problem')} and worse on {against.worse:,}."
            " An interval that holds 0 shows no difference."
        )
        table = report.table(("", "points", "95% interval", "problems"), rows)
        parts.append(report.section("The difference", report.note(about), table))
    for run in runs:
        parts += _failures(run, f" in {run.file}" if against else "")
    return report.page("fourdmem grade", finding(grades), *parts)


def _measures(grades: Grades) -> Iterator[tuple[str, list[Score | None]]]:
    yield "accuracy", [Score(run.accuracy, run.problems) for run in grades.runs]
    named = [dict(_named(run.scores)) for run in grades.runs]
    for name in named[0]:
        yield name, [scores.get(name) for scores in named]


def _named(scores: Scores) -> Iterator[tuple[str, Score]]:
    """Without majority@1, which is pass@1."""
    for measure, by_k in scores.items():
        for k, score in by_k.items():
            if (measure, k) != ("maj", 1):
                yield f"{_NAMES[measure]}@{k}", score


def _figure(run: Run, score: Score) -> Figure:
    value, low, high = score.estimate
    cells = (f"{low:.1%} to {high:.1%}", f"{score.problems:,}")
    return Figure(run.file, value, f"{value:.1%}", (low, high), cells)


def _failures(run: Run, where: str) -> Iterator[Html]:
    if run.bad_rows:
        rows = (tag("p", reason) for reason in run.bad_row_reasons)
        listed = report.note(f"At most {MAX_LISTED} are listed.")
        yield report.section(f"Rows that cannot be read{where}", listed, *rows)
    kinds = [(_HEADINGS[verdict], kept) for verdict, kept in sorted(run.failures.items())]
    if run.unreadable_golds:
        heading = f"{_key(run).capitalize()}s that cannot be read"
        kinds.insert(0, (heading, list(run.unreadable_golds.values())))
    for heading, kept in kinds:
        about = f"One sample each from {_count(len(kept), 'problem')}, the first in the file."
        note = report.note(f"{about} The .jsonl file beside this page has every verdict.")
        yield report.section(heading + where, note, *(_sample(each, _key(run)) for each in kept))


def _sample(failure: Failure, key: str) -> Html:
    texts = {"question": failure.question, key: failure.gold, "response": failure.response}
    parts = (
        report.join((tag("div", label, class_="quiet"), report.code(shown or "(empty)")))
        for label, shown in texts.items()
        if shown or label != "question"
    )
    place = tag("span", f"{failure.place}:", class_="quiet")
    return report.folded(report.join((place, failure.reason), " "), *parts)


def _source(run: Run) -> str:
    fields = run.fields
    group = f'problems told apart by "{fields.group}"' if fields.group else "a problem a row"
    verdicts = ", ".join(f"{count:,} {name}" for name, count in run.verdicts.most_common())
    return (
        f'{run.file}: {_key(run)}s from "{fields.problem or fields.gold}", responses from'
        f' "{fields.response}"{"" if fields.problem else f", {group}"}: {verdicts}.'
    )


def _warnings(run: Run) -> Iterator[str]:
    if run.bad_rows:
        yield f"Left out, as unreadable: {_count(run.bad_rows, 'row')} of {run.file}."
    if run.unreadable_samples:
        yield (
            f"Counted as not right: {_count(run.unreadable_samples, 'sample')} of {run.file}"
            f" whose {_key(run)} cannot be read."
        )
    if run.undecided == run.samples and run.failures:
        yield f"No sample was decided: {next(iter(run.failures.values()))[0].reason}"


def _examples(run: Run) -> list[str]:
    golds = [f"{each.place}: {each.reason}" for each in run.unreadable_golds.values()]
    return [*run.bad_row_reasons[:_NAMED_IN_TEXT], *golds[:_NAMED_IN_TEXT]]


def _key(run: Run) -> str:
    return "problem" if run.fields.problem else "gold"


def _with_interval(score: Score | None, run: Run) -> str:
    if score is None:
        return ""
    value, low, high = score.estimate
    fewer = f", on the {_count(score.problems, 'problem')} with so many samples"
    return f"{value:6.1%} ({low:.1%} to {high:.1%}){fewer * (score.problems < run.problems)}"


def _interval(estimate: Estimate) -> str:
    return f"95% interval {estimate.low:.1%} to {estimate.high:.1%}"


def _points(estimate: Estimate) -> str:
    return f"{estimate.low * 100:+.1f} to {estimate.high * 100:+.1f}"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
