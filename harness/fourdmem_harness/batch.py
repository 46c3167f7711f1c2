"""Check a stream of claims in parallel, and deliver the verdicts in input order."""

import json
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from typing import IO, Any, Generic, NamedTuple, Protocol, TypeVar

from fourdmem_harness.checkers import Checker, Claim
from fourdmem_harness.pool import Pool, close_pools, cores
from fourdmem_harness.records import InputError, Record, read_records
from fourdmem_harness.verdict import Outcome, Verdict

MAX_JOBS = 256
READ_AHEAD_BYTES = 64 * 1024 * 1024
"""How much input may be held beyond the first line that has no verdict yet."""
SETTLED_BYTES = 4 * 1024 * 1024
"""The same while no check is running, when reading ahead would gain nothing."""
LINE_OVERHEAD_BYTES = 4096
GATHER_SECONDS = 0.01
LOG_SECONDS = 30
"""How often progress is written where stderr is not a terminal."""

L = TypeVar("L")
Pending = Callable[[], Verdict]
"""Waits for a verdict."""
Label = dict[str, Any]
"""What names a line in the output: its `id`, or its place if it has none."""
Deliver = Callable[[list[tuple[L, Verdict]]], None]
Work = tuple[L, Claim | Verdict, int]
"""What the caller knows a claim by, the claim or its known verdict, and its size in bytes."""

to_json = json.JSONEncoder(ensure_ascii=False, default=float).encode


class Runner(Protocol):
    """Where checks run."""

    def submit(self, checker: Checker, claim: Claim) -> Verdict | Pending:
        """Start a check."""

    def close(self) -> None:
        """Stop at once, dropping unfinished work."""


class LocalRunner:
    """Threads that each keep one of the checker's warm workers busy."""

    def __init__(self, jobs: int) -> None:
        Pool.limit = max(Pool.limit, jobs)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, checker: Checker, claim: Claim) -> Verdict | Pending:
        if checker.shortcut and (verdict := check_claim(checker.shortcut, claim)) is not None:
            return verdict
        return self._threads.submit(check_claim, checker.check, claim).result

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        close_pools()


def start_runner(jobs: int | None = None, scheduler: str | None = None) -> Runner:
    """On this machine, with a job a core by default, or on the Dask cluster at `scheduler`."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}")
    if scheduler is None:
        return LocalRunner(jobs or cores())
    from fourdmem_harness.cluster import ClusterRunner

    return ClusterRunner(scheduler)


def open_input(name: str) -> AbstractContextManager[IO[bytes]]:
    """The file, or stdin for `-`."""
    try:
        return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def check_claim(check: Callable[..., L], claim: Claim) -> L | Verdict:
    """A check that raises fails its own line, and no other."""
    try:
        return check(**claim)
    except Exception as error:
        reason = f"the checker failed: {type(error).__name__}: {error}"
        return Verdict(Outcome.ERROR, reason, cause="unavailable")


def check_all(
    work: Iterable[Work[L]], checker: Checker, runner: Runner, deliver: Deliver[L]
) -> None:
    """Pass `deliver`, on another thread, each verdict in order and as soon as possible."""
    with closing(_Courier(deliver)) as courier:
        for label, claim, size in work:
            result = claim if isinstance(claim, Verdict) else runner.submit(checker, claim)
            courier.add(_Line(label, result, size + LINE_OVERHEAD_BYTES))
        courier.wait_for_backlog(0)


def check_many(claims: Sequence[Claim], checker: Checker) -> list[Verdict]:
    """The verdicts on a few claims, from workers that stay warm for the next call."""
    if len(claims) == 1:
        return [checker.check(**claims[0])]
    with ThreadPoolExecutor(Pool.limit) as threads:
        return list(threads.map(lambda claim: checker.check(**claim), claims))


def check_batch(
    records: Iterable[Record], checker: Checker, runner: Runner, deliver: Deliver[Label]
) -> None:
    """`check_all` for lines of a batch. A bad line gets an `error` of its own."""

    def work(record: Record) -> Work[Label]:
        try:
            return label_of(record), checker.claim_of(record), record.size
        except InputError as error:
            verdict = Verdict(
                Outcome.ERROR, f"{record.place} {error}", bad_input=True, cause="bad_input"
            )
            return label_of(record), verdict, 0

    check_all(map(work, records), checker, runner, deliver)


def label_of(record: Record) -> Label:
    """Its `id`, or else its `line`, and its `item` in an array."""
    if record.fields.get("id") is not None:
        return {"id": record.fields["id"]}
    return {"id": None, "line": record.line} | ({"item": record.item} if record.item else {})


def print_batch(file: IO[bytes], checker: Checker, runner: Runner) -> int:
    """Verdicts on stdout, and progress and a summary on stderr.

    The exit code is 0 once every line has its verdict, whatever it is; 2 if all were bad input.
    """
    counts: Counter[str] = Counter()
    bad_input: set[bool] = set()
    unused: set[str] = set()
    started = time.monotonic()

    def records() -> Iterator[Record]:
        for record in read_records(file, exact=True):
            if len(unused) < 100:
                unused.update(record.fields)
            progress.read(1)
            yield record

    def deliver(verdicts: list[tuple[Label, Verdict]]) -> None:
        print("\n".join(to_json(label | each.to_json()) for label, each in verdicts), flush=True)
        counts.update(verdict.verdict.value for _, verdict in verdicts)
        bad_input.update(verdict.bad_input for _, verdict in verdicts)
        progress.done(len(verdicts))

    with show_progress(file, "lines") as progress:
        check_batch(records(), checker, runner, deliver)
    if unused := unused - {"id", *checker.required, *checker.optional}:
        print(f"fields not used: {to_json(sorted(unused))[1:-1]}", file=sys.stderr)
    total = counts.total()
    verdicts = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    lines = f"{total:,} line{'s' * (total != 1)} in {time.monotonic() - started:.1f} s"
    if bad_input == {True}:
        print("a batch is JSON; `fourdmem grade` reads other formats and fields", file=sys.stderr)
    print(f"{lines}: {verdicts or 'nothing to check'}", file=sys.stderr)
    return 2 if bad_input == {True} else 0


class Progress:
    """Counts verdicts. Their total is estimated from how much of the file has been read."""

    def __init__(self, bar: Any, file: IO[bytes]) -> None:
        self._bar, self._file, self._read, self._size = bar, file, 0, 0
        if file.seekable():
            start = file.tell()
            self._size = file.seek(0, 2)
            file.seek(start)

    def read(self, count: int) -> None:
        """So many more claims were read."""
        self._read += count
        if self._size and self._bar is not None:
            self._bar.total = self._read * self._size // max(1, self._file.tell())

    def done(self, count: int) -> None:
        """So many more have their verdict."""
        if self._bar is not None:
            self._bar.update(count)


@contextmanager
def show_progress(file: IO[bytes], unit: str, shown: bool = True) -> Iterator[Progress]:
    """A bar on a terminal, cleared at the end. A log gets an update now and then."""
    if not shown:
        yield Progress(None, file)
        return
    from tqdm import tqdm

    slow = {"delay": LOG_SECONDS, "mininterval": LOG_SECONDS, "maxinterval": LOG_SECONDS}
    with tqdm(unit=f" {unit}", leave=False, **({} if sys.stderr.isatty() else slow)) as bar:
        yield Progress(bar, file)


class _Line(NamedTuple, Generic[L]):
    label: L
    result: Verdict | Pending
    size: int


class _Courier(Generic[L]):
    """Waits for verdicts on a thread of its own, so that none waits for further input."""

    def __init__(self, deliver: Deliver[L]) -> None:
        self._deliver = deliver
        self._changed = threading.Condition()
        self._lines: list[_Line[L]] = []
        self._backlog = self._running = 0
        self._closed = False
        self._error: Exception | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def add(self, line: _Line[L]) -> None:
        with self._changed:
            self._lines.append(line)
            self._backlog += line.size
            self._running += callable(line.result)
            self._changed.notify()
        limit = READ_AHEAD_BYTES if self._running else min(READ_AHEAD_BYTES, SETTLED_BYTES)
        if self._error or self._backlog > limit:
            self.wait_for_backlog(limit)

    def wait_for_backlog(self, size: int) -> None:
        """Until at most `size` bytes of input lack a delivered verdict."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or self._backlog <= size)
        if self._error:
            raise self._error

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _run(self) -> None:
        try:
            while not self._closed:
                with self._changed:
                    self._changed.wait_for(lambda: self._lines or self._closed)
                    lines, self._lines = self._lines, []
                # Settled lines go out together, which saves a write and a thread switch each.
                for settled, run in groupby(lines, lambda line: isinstance(line.result, Verdict)):
                    for some in [list(run)] if settled else ([line] for line in run):
                        self._hand_over(some)
                # When lines pour in, let them gather. One who waits for each verdict is not kept.
                if len(lines) > 1:
                    time.sleep(GATHER_SECONDS)
        except Exception as error:
            with self._changed:
                self._error = error
                self._changed.notify()

    def _hand_over(self, lines: list[_Line[L]]) -> None:
        verdicts = [(x.label, x.result() if callable(x.result) else x.result) for x in lines]
        if not self._closed:
            self._deliver(verdicts)
        with self._changed:
            self._backlog -= sum(line.size for line in lines)
            self._running -= callable(lines[0].result)
            self._changed.notify()
