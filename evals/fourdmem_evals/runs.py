"""Running one task on one data set, and holding it to its floors."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from fourdmem.errors import BadInputError, UnavailableError
from fourdmem_evals.datasets import DataSet
from fourdmem_evals.floors import failures, floors_of
from fourdmem_evals.results import Measured, Result
from fourdmem_evals.tasks import TASKS


class Model(NamedTuple):
    """A language model, as lm-eval names one."""

    name: str
    arguments: str = ""
    limit: int | None = None
    """The most questions to ask it, for each data set and condition."""
    approve: Callable[[str], bool] | None = None
    """Asked before each shell command that the model wants to run."""


def run_task(name: str, data: DataSet, model: Model | None = None) -> Result:
    """A task that lacks a tool raises `UnavailableError`; that is reported, and the rest go on."""
    task, digest = TASKS[name], data.digest()
    measured: Measured
    try:
        if model:
            measured = import_module(f"fourdmem_evals.{task.with_model}").ask(name, data, model)
        else:
            measured = import_module(f"fourdmem_evals.tasks.{task.module}").run(data)
    except UnavailableError as error:
        return Result(name, data.name, digest, Measured([]), {}, not_run=str(error))
    if not any(score.items for score in measured.scores):
        raise BadInputError(f"{data.name} gave the task {name} nothing to score")
    # A floor is ours to keep; how well someone's model answers is not.
    floors = {} if model else floors_of(name, digest)
    failed = list(failures(measured.scores, floors, noisy=task.embeds))
    return Result(name, data.name, digest, measured, floors, failed)


def exit_code(results: list[Result]) -> int:
    if any(result.failures for result in results):
        return 1
    return 3 if any(result.not_run for result in results) else 0
