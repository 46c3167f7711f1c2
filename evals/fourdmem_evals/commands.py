"""`fourdmem eval` and `fourdmem bench`."""

import json
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from fourdmem.errors import BadInputError
from fourdmem.verbs import Arg, Reply, verb
from fourdmem.verbs.mini_swe import ask_to_run
from fourdmem_evals.bench.suites import SUITES
from fourdmem_evals.tasks import TASKS

if TYPE_CHECKING:
    from fourdmem_evals.jobs import Job

_TASKS = "; ".join(f"{name}: {task.summary}" for name, task in TASKS.items())
_SUITES = "; ".join(f"{name}: {summary}" for name, (_, summary) in SUITES.items())


@verb("eval")
def evaluate(
    tasks: Annotated[Sequence[str], Arg(f"all, if none. {_TASKS}", "TASK")] = (),
    *,
    data: Annotated[
        Sequence[Path],
        Arg(
            "a data file or a folder of them, in place of the built-in sets; may be repeated",
            "PATH",
        ),
    ] = (),
    out: Annotated[Path | None, Arg("write eval.json and eval.html", "DIR")] = None,
    model: Annotated[
        str | None, Arg("ask this lm-eval model, such as local-chat-completions")
    ] = None,
    model_args: Annotated[str | None, Arg("as lm-eval's --model_args", "K=V,...")] = None,
    limit: Annotated[int | None, Arg("ask the model N questions a set", "N")] = None,
    yolo: Annotated[bool, Arg("agent: run commands without asking")] = False,
) -> Reply:
    """Score the memory and the checkers beside their baselines."""
    from fourdmem_evals.jobs import built_in_problems, choose
    from fourdmem_evals.report.page import page
    from fourdmem_evals.report.record import record
    from fourdmem_evals.report.table import table
    from fourdmem_evals.runs import Model, exit_code, run_task
    from fourdmem_harness.files import write_file

    if limit is not None and limit < 1:
        raise BadInputError("--limit must be at least 1")
    if not model and (model_args or limit):
        raise BadInputError("--model-args and --limit need --model")
    asked = Model(model, model_args or "", limit, None if yolo else ask_to_run) if model else None
    jobs = choose(list(tasks), list(data))
    if asked:
        jobs = _for_a_model(jobs, tasks)
        if not data and "math" in dict(jobs):
            jobs = [*(job for job in jobs if job[0] != "math"), ("math", built_in_problems())]
    if out:
        _make_folder(out)
    results = []
    for task, records in jobs:
        print(f"running {task} on {records.name}", file=sys.stderr)
        results.append(run_task(task, records, asked))
    report = record(results, model)
    if out:
        as_json = json.dumps(report, indent=2, ensure_ascii=False) + "\n"
        for name, text in (("eval.json", as_json), ("eval.html", page(results, model))):
            write_file(out / name, text.encode(errors="backslashreplace"))
        print(f"wrote eval.json and eval.html in {out}", file=sys.stderr)
    return Reply(table(results), report, exit_code(results))


def _for_a_model(jobs: list["Job"], named: Sequence[str]) -> list["Job"]:
    able = [job for job in jobs if TASKS[job[0]].with_model]
    if not named:
        # The agent task takes another kind of model name, and runs the model's commands.
        able = [job for job in able if job[0] != "agent"]
    if unable := [task for task in named if not TASKS[task].with_model]:
        raise BadInputError(f"the task {unable[0]} asks no model, and takes no --model")
    if not able:
        raise BadInputError("--data holds nothing to ask a model")
    return able


@verb("bench")
def bench(
    suites: Annotated[Sequence[str], Arg(f"all, if none. {_SUITES}", "SUITE")] = (),
    *,
    data: Annotated[Path | None, Arg("the folder of public data sets", "DIR")] = None,
    out: Annotated[Path | None, Arg("write bench.json and bench.md", "DIR")] = None,
    size: Annotated[Sequence[str], Arg("such as lines=2000", "NAME=N")] = (),
    sizes: Annotated[str | None, Arg("notes in the plan, for the memory's suites", "N,N")] = None,
    keep: Annotated[Path | None, Arg("keep filled stores, to use again", "DIR")] = None,
    peer: Annotated[
        Sequence[Path], Arg("a peer's virtual environment, or its built Lake project", "DIR")
    ] = (),
) -> Reply:
    """Time the product beside its peers."""
    from fourdmem_evals.bench.report import record, run_suite, table

    named = dict(map(_size, size))
    if unknown := [name for name in suites if name not in SUITES]:
        raise BadInputError(f"unknown suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    if data and not data.is_dir():
        raise BadInputError(f"--data must be a folder, and {data} is not")
    options = {
        "data": data,
        "sizes": named,
        "notes": _notes(sizes) if sizes else (),
        "keep": keep and keep.absolute(),
        "peers": list(peer),
    }
    for folder in filter(None, (out, keep)):
        _make_folder(folder)
    results = []
    for name in suites or SUITES:
        print(f"timing {name}: {SUITES[name][1]}", file=sys.stderr)
        results.append(run_suite(name, **options))
    text, report = table(results), record(results, named)
    if out:
        (out / "bench.json").write_text(json.dumps(report, indent=2) + "\n", "utf-8")
        (out / "bench.md").write_text(text + "\n", "utf-8")
    return Reply(text, report, 3 if any(result.failed for result in results) else 0)


def _notes(listed: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,6}(,[1-9]\d{0,6})*", listed):
        raise BadInputError(f"--sizes takes numbers of notes, such as 1000,10000, not {listed!r}")
    return sorted(set(map(int, listed.split(","))))


def _size(setting: str) -> tuple[str, int]:
    name, _, number = setting.partition("=")
    if not (name and number.isdecimal() and int(number)):
        raise BadInputError(f"--size takes NAME=N with N above 0, not {setting!r}")
    return name, int(number)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot make the folder {folder}: {error.strerror}") from None
