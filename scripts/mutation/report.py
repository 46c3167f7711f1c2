"""The score, the bar, and the reports in text, JSON and HTML."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from fourdmem_harness import report as html
from fourdmem_harness.files import write_file
from fourdmem_harness.stats import estimate_share
from mutation.mutants import Mutant
from mutation.project import is_under, read_list, read_settings
from mutation.trials import Named

FLOOR = 0.9
_CAUGHT = ("killed", "hung")


class _Equivalent(NamedTuple):
    """An edit that no input can tell from the original, wherever its lines stand."""

    old: str
    new: str
    reason: str


def report_sample(
    folder: Path, copy: Path, results: dict[Mutant, tuple[str, str]], draw: dict[str, Any]
) -> bool:
    """Reports each mutant's status and killer, and returns whether the bar is met."""
    critical = read_settings(copy).critical
    reasons = {(e.old, e.new): e.reason for e in read_list(copy, "equivalent.toml", _Equivalent)}
    rows, survivors, failures = [], {}, []
    by_folder: dict[str, list[bool]] = {}
    for mutant, (status, killer) in sorted(results.items()):
        reason = reasons.get((mutant.old.strip(), mutant.new.strip()))
        rows.append(mutant._asdict() | {"status": status, "killer": killer, "equivalent": reason})
        by_folder.setdefault(str(Path(mutant.path).parent), []).append(status in _CAUGHT)
        if status not in _CAUGHT:
            title = f"{mutant.path}:{mutant.line} {status}" + f" ({reason})" * bool(reason)
            survivors[mutant] = title, _diff(mutant)
            if status != "unfinished" and not reason and is_under(mutant.path, critical):
                failures.append(f"{mutant.path}:{mutant.line} is critical, and has a survivor")
    killed = len(rows) - len(survivors)
    score = estimate_share(Counter((status in _CAUGHT, 1) for status, _ in results.values()))
    failures += [f"the score is under {FLOOR:.0%}"] * (score.value < FLOOR)
    finding = (
        f"{killed} of {len(rows)} mutants are killed: {score.value:.1%} (95% interval"
        f" {score.low:.1%} to {score.high:.1%}), drawn from {draw['population']:,}"
        f" with seed {draw['seed']}."
    )
    remarks = [
        ", ".join(f"{n} {status}" for status, n in Counter(r["status"] for r in rows).items()),
        *(f"no test of {file} could be used" for file in draw["unrecorded"]),
        *(f"FAILED: {failure}" for failure in failures),
    ]
    print(*(f"\n{title}\n{diff}" for title, diff in survivors.values()), "", sep="\n")
    print(finding, *remarks, sep="\n")
    _write(
        folder / "sample",
        draw | {"score": score._asdict(), "failures": failures, "mutants": rows},
        finding,
        *map(html.note, remarks),
        html.table(
            ("folder", "mutants", "killed"), [(n, len(k), sum(k)) for n, k in by_folder.items()]
        ),
        html.section("Not killed", *(html.folded(t, html.code(d)) for t, d in survivors.values())),
    )
    return not failures


def report_named(folder: Path, results: list[tuple[Named, str]]) -> bool:
    """Reports what went wrong with each named mutant, and returns whether nothing did."""
    parts = []
    for named, fault in sorted(results, key=lambda result: not result[1]):
        verdict = "FAILED" if fault else "green" if named.neutral else "killed"
        print(line := f"{verdict:6}  {named.name}" + f": {fault}" * bool(fault))
        details = html.note(named.path), html.code(_diff(named)), *map(html.note, named.tests)
        parts.append(html.folded(html.failure(line) if fault else line, *details))
    sound = sum(not fault for _, fault in results)
    print(finding := f"{sound} of {len(results)} named mutants are as they should be.")
    rows = [named._asdict() | {"fault": fault or None} for named, fault in results]
    _write(folder / "curated", rows, finding, *parts)
    return sound == len(results)


def _diff(mutant: Mutant | Named) -> str:
    sides = (("-", mutant.old), ("+", mutant.new))
    return "\n".join(sign + line for sign, text in sides for line in text.split("\n"))


def _write(stem: Path, data: object, finding: str, *parts: object) -> None:
    write_file(stem.with_suffix(".json"), json.dumps(data, indent=1))
    html.write_page(stem.with_suffix(".html"), html.page("Mutation run", finding, *parts))
    print(f"Reports: {stem}.html and .json")
