"""`--batch`, for any checker."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

from fourdmem.errors import BadInputError, UnavailableError
from fourdmem.verbs import Arg

if TYPE_CHECKING:
    from fourdmem_harness.checkers import Checker

Jobs = Annotated[int | None, Arg("workers for a batch (one a core)", "N", only="cli")]
Scheduler = Annotated[str | None, Arg("run the batch on this Dask cluster", "ADDRESS", only="cli")]


def wants_batch(batch: str | None, jobs: int | None, scheduler: str | None) -> bool:
    """Whether `--batch` was given. Refuses the options that mean nothing without it."""
    if batch is None and (jobs, scheduler) != (None, None):
        raise BadInputError("--jobs and --scheduler go with --batch")
    return batch is not None


def run_batch(batch: str, checker: "Checker", jobs: int | None, scheduler: str | None) -> int:
    """Print the verdict on each line of the file, and return the exit code."""
    from fourdmem_harness.batch import open_input, print_batch, start_runner

    with (
        harness_errors(),
        open_input(batch) as file,
        closing(start_runner(jobs, scheduler)) as runner,
    ):
        return print_batch(file, checker, runner)


@contextmanager
def harness_errors() -> Iterator[None]:
    """Give the harness's failures their exit codes."""
    from fourdmem_harness.records import InputError

    try:
        yield
    except InputError as error:
        raise BadInputError(str(error)) from None
    except ImportError as error:
        raise UnavailableError(str(error)) from None
