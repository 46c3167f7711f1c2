"""`--batch`, for any checker: JSON Lines in and out, progress and a summary on stderr."""

import json
import sys
import time
from collections import Counter
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from fourdmem.errors import BadInputError
from fourdmem.verbs import Arg

if TYPE_CHECKING:
    from fourdmem_harness import Verdict
    from fourdmem_harness.batch import Checker, Label, Runner

MAX_JOBS = 256


Jobs = Annotated[int | None, Arg("workers for a batch (one a core)", "N", only="cli")]
Scheduler = Annotated[str | None, Arg("run the batch on this Dask cluster", "ADDRESS", only="cli")]


def wants_batch(batch: str | None, jobs: int | None, scheduler: str | None) -> bool:
    """Whether `--batch` was given. Refuses the options that mean nothing without it."""
    if batch is None and (jobs, scheduler) != (None, None):
        raise BadInputError("--jobs and --scheduler go with --batch")
    return batch is not None


def run_batch(batch: str, checker: "Checker", jobs: int | None, scheduler: str | None) -> int:
    """Exit 0 once every line has its verdict, whatever it is; 2 if every line was bad input."""
    from tqdm import tqdm

    from fourdmem_harness.batch import check_batch

    counts: Counter[str] = Counter()
    bad_input: set[bool] = set()
    encode = json.JSONEncoder(ensure_ascii=False, default=float).encode
    started = time.monotonic()

    def deliver(verdicts: list[tuple["Label", "Verdict"]]) -> None:
        lines = (encode(label | verdict.to_json()) for label, verdict in verdicts)
        print("\n".join(lines), flush=True)
        counts.update(verdict.verdict.value for _, verdict in verdicts)
        bad_input.update(verdict.bad_input for _, verdict in verdicts)
        progress.update(len(verdicts))

    with (
        _open(batch) as file,
        closing(_runner(jobs, scheduler)) as runner,
        tqdm(total=_count_lines(file), unit=" lines", disable=None, leave=False) as progress,
    ):
        check_batch(file, checker, runner, deliver)
    print(_summary(counts, time.monotonic() - started), file=sys.stderr)
    return 2 if bad_input == {True} else 0


def _open(name: str) -> AbstractContextManager[IO[bytes]]:
    try:
        return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise BadInputError(f"cannot read {name}: {error.strerror}") from None


def _runner(jobs: int | None, scheduler: str | None) -> "Runner":
    from fourdmem_harness.batch import LocalRunner
    from fourdmem_harness.cluster import ClusterRunner
    from fourdmem_harness.pool import cores

    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise BadInputError(f"--jobs must be from 1 to {MAX_JOBS}")
    if scheduler is None:
        return LocalRunner(jobs or cores())
    try:
        return ClusterRunner(scheduler)
    except ValueError:
        raise BadInputError(f"{scheduler!r} is not an address like tcp://HOST:8786") from None


def _count_lines(file: IO[bytes]) -> int | None:
    """The length of the progress bar, if there is one and the input can be read twice."""
    if not (sys.stderr.isatty() and file.seekable()):
        return None
    start = file.tell()
    count = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
    file.seek(start)
    return count


def _summary(counts: Counter[str], seconds: float) -> str:
    total = counts.total()
    verdicts = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    return (
        f"{total:,} line{'s' * (total != 1)} in {seconds:.1f} s: {verdicts or 'nothing to check'}"
    )
