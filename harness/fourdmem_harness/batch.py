"""Check a stream of JSON Lines in parallel, and deliver the verdicts in input order."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby
from typing import IO, Any, NamedTuple, Protocol

from fourdmem_harness.pool import Pool, close_pools
from fourdmem_harness.records import Record, read_records
from fourdmem_harness.verdict import Outcome, Verdict

READ_AHEAD_BYTES = 64 * 1024 * 1024
"""How much input may be held beyond the first line that has no verdict yet."""
LINE_OVERHEAD_BYTES = 4096

Pending = Callable[[], Verdict]
"""Waits for a verdict."""
Label = dict[str, Any]
"""What names a line in the output: its `id`, and its `line` number if it has no id."""
Deliver = Callable[[list[tuple[Label, Verdict]]], None]


class Checker(NamedTuple):
    check: Callable[..., Verdict]
    """Takes a line's fields as keyword arguments, all text. A cluster needs it to pickle."""
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    shortcut: Callable[..., Verdict | None] | None = None
    """Like `check`, for what is settled sooner than it could be handed to a thread."""


class Runner(Protocol):
    def submit(self, checker: Checker, claim: dict[str, str]) -> Verdict | Pending: ...

    def close(self) -> None:
        """Stop at once, dropping unfinished work."""


class LocalRunner:
    """Threads that each keep one of the checker's warm workers busy."""

    def __init__(self, jobs: int) -> None:
        Pool.limit = max(Pool.limit, jobs)
        self._threads = ThreadPoolExecutor(jobs)

    def submit(self, checker: Checker, claim: dict[str, str]) -> Verdict | Pending:
        if checker.shortcut and (verdict := checker.shortcut(**claim)) is not None:
            return verdict
        return self._threads.submit(check_claim, checker.check, claim).result

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        close_pools()


def check_claim(check: Callable[..., Verdict], claim: dict[str, str]) -> Verdict:
    try:
        return check(**claim)
    except Exception as error:
        return Verdict(Outcome.ERROR, f"the checker failed: {type(error).__name__}: {error}")


def check_batch(file: IO[bytes], checker: Checker, runner: Runner, deliver: Deliver) -> None:
    """Pass `deliver` a verdict for each line that is not blank, in order, as soon as possible."""
    with closing(_Courier(deliver)) as courier:
        for record in read_records(file, exact=True):
            label, claim = _read(record, checker)
            result = claim if isinstance(claim, Verdict) else runner.submit(checker, claim)
            courier.add(_Line(label, result, record.size + LINE_OVERHEAD_BYTES))
        courier.wait_for_backlog(0)


class _Line(NamedTuple):
    label: Label
    result: Verdict | Pending
    size: int


class _Courier:
    """Waits for verdicts on a thread of its own, so that none waits for further input."""

    def __init__(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._changed = threading.Condition()
        self._lines: list[_Line] = []
        self._backlog = 0
        self._closed = False
        self._error: Exception | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def add(self, line: _Line) -> None:
        with self._changed:
            self._lines.append(line)
            self._backlog += line.size
            self._changed.notify()
        self.wait_for_backlog(READ_AHEAD_BYTES)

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
        except Exception as error:
            with self._changed:
                self._error = error
                self._changed.notify()

    def _hand_over(self, lines: list[_Line]) -> None:
        verdicts = [(x.label, x.result() if callable(x.result) else x.result) for x in lines]
        if not self._closed:
            self._deliver(verdicts)
        with self._changed:
            self._backlog -= sum(line.size for line in lines)
            self._changed.notify()


def _read(record: Record, checker: Checker) -> tuple[Label, dict[str, str] | Verdict]:
    fields = record.fields
    label: Label = {"id": None, "line": record.line}
    if fields.get("id") is not None:
        label = {"id": fields["id"]}
    try:
        if record.problem:
            raise ValueError(record.problem)
        given = [name for name in checker.optional if fields.get(name) is not None]
        return label, {name: _text(fields, name) for name in (*checker.required, *given)}
    except ValueError as error:
        return label, Verdict(Outcome.ERROR, f"{record.place} {error}", bad_input=True)


def _text(record: dict[str, Any], name: str) -> str:
    value = record.get(name)
    if value is None:
        raise ValueError(f'has no "{name}"')
    if isinstance(value, list | dict):
        raise ValueError(f'has a list or an object as "{name}", where text is needed')
    return str(value)
