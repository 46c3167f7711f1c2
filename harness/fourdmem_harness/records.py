"""Read JSON objects from a stream, one at a time: JSON Lines, an array, or indented objects."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import IO, Any, NamedTuple

MAX_RECORD_BYTES = 16 * 1024 * 1024
_CHUNK = 64 * 1024
_BOM = "\ufeff"
_VISIBLE = re.compile(r"[^\s\ufeff]")
_OPEN_LINE = re.compile(r"[^\n]*[\[{,][ \t]*\n\s*")
_DOCUMENT = re.compile(r'\[\s*[{\]]|\{(?:[^\n]*[\[{,])?[ \t]*\n\s*["\s]')
_TOO_DEEP = "is nested too deeply, or holds a number that is too large"
NOT_UTF8 = "is not UTF-8 text"


class InputError(ValueError):
    """A file or an option that the caller can mend. The message is one line."""


class Record(NamedTuple):
    """One object of a file, or what is wrong with the text that stands in its place."""

    fields: dict[str, Any]
    """Empty if there is a problem."""
    line: int
    """Where it starts, from 1. 0 in a file that has no lines."""
    item: int = 0
    """Its position in an array or a table, from 1."""
    problem: str = ""
    """Completes a sentence that starts with `place`: "is not JSON: ..."."""
    size: int = 0
    """Roughly its length in the file."""

    @property
    def place(self) -> str:
        """As a message names it: `line 3`, or `line 1, item 7` in an array."""
        if not self.line:
            return f"row {self.item}"
        return f"line {self.line}, item {self.item}" if self.item else f"line {self.line}"


def read_records(
    file: IO[bytes], *, exact: bool = False, limit: int = MAX_RECORD_BYTES
) -> Iterator[Record]:
    """Every object of a UTF-8 file, without holding more than one, or waiting for the next.

    Bad input raises nothing: it gives a record with a `problem`. In JSON Lines the reading goes on
    with the next line. Inside an array or an indented object, broken JSON is the last record.
    `exact` reads 0.1 as a Decimal, which keeps every digit. NaN, which data frames write for a
    missing value, is None. `limit` is for one object, in bytes.
    """
    decoder = json.JSONDecoder(parse_float=Decimal if exact else None, parse_constant=_missing)
    text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
    try:
        head = _head(text)
        if kind := binary_format(head[:4].encode(errors="surrogateescape")):
            yield Record({}, 1, problem=f"is the start of a {kind} file, and not JSON")
        elif "\0" in head.partition("\n")[0]:
            yield Record({}, 1, problem=NOT_UTF8)
        elif _DOCUMENT.match(head.lstrip(_BOM).lstrip()):
            yield from _Document(head, text, decoder, limit).records()
        else:
            for number, line in enumerate(_lines(head, text, limit), 1):
                if len(line) > limit or _VISIBLE.search(line):
                    yield _from_line(line, number, decoder, limit)
    finally:
        # Or the wrapper would close the caller's file.
        with suppress(ValueError):
            text.detach()


def binary_format(start: bytes) -> str | None:
    """Which of "gzip" and "Parquet" a file that starts so is, if either."""
    return "gzip" if start[:2] == b"\x1f\x8b" else "Parquet" if start[:4] == b"PAR1" else None


def _missing(_: str) -> None:
    return None


def _head(text: IO[str]) -> str:
    """The first line that is not blank, and the next too if the first leaves a bracket open."""
    head = ""
    while len(head) < _CHUNK and (line := text.readline(_CHUNK)):
        head += line
        start = _VISIBLE.search(head)
        if start and not _OPEN_LINE.fullmatch(head, start.start()):
            break
    return head


def _lines(head: str, text: IO[str], limit: int) -> Iterator[str]:
    """Each line, cut just past the limit so that an endless one cannot fill the memory."""
    *whole, begun = head.split("\n")
    yield from (line + "\n" for line in whole)
    while line := begun + text.readline(limit + 1):
        begun, rest = "", line
        while len(rest) > limit and not rest.endswith("\n"):
            rest = text.readline(limit + 1)
        yield line


def _from_line(line: str, number: int, decoder: json.JSONDecoder, limit: int) -> Record:
    problem = _text_problem(line, limit)
    if not problem:
        try:
            return _record(decoder.decode(line.lstrip(_BOM).rstrip()), number, 0, len(line))
        except json.JSONDecodeError as error:
            problem = f"is not JSON: {error.msg} (column {error.colno})"
        except (RecursionError, ArithmeticError, ValueError):
            problem = _TOO_DEEP
    return Record({}, number, problem=problem)


def _text_problem(text: str, limit: int) -> str:
    try:
        size = len(text) if text.isascii() or len(text) > limit else len(text.encode())
    except UnicodeEncodeError:
        return NOT_UTF8
    return f"is over the limit of {limit >> 20:,} MiB" if size > limit else ""


def _record(value: object, line: int, item: int, size: int) -> Record:
    if isinstance(value, dict):
        return Record(value, line, item, "", size)
    return Record({}, line, item, "is not a JSON object")


class _BrokenError(Exception):
    """Nothing after this point of a document can be read."""


class _Document:
    """Objects and arrays of objects that may span lines, read through a sliding window."""

    def __init__(self, head: str, text: IO[str], decoder: json.JSONDecoder, limit: int) -> None:
        self._text, self._decoder, self._limit = text, decoder, limit
        self._window, self._at = head, 0
        self._line, self._item = 1, 0

    def records(self) -> Iterator[Record]:
        try:
            while sign := self._peek():
                self._item = 0
                yield from self._array() if sign == "[" else [self._value()]
        except _BrokenError as broken:
            yield Record({}, self._line, self._item, f"{broken}; the reading ends here")

    def _array(self) -> Iterator[Record]:
        self._at += 1
        while (sign := self._peek()) != "]":
            self._item += 1
            if not sign:
                raise _BrokenError("is missing: the file ends inside the array")
            if self._item > 1:
                if sign != ",":
                    raise _BrokenError("is not JSON: Expecting ',' or ']'")
                self._at += 1
                self._peek()
            yield self._value()
        self._at += 1

    def _peek(self) -> str:
        """Skip to the next visible character, which is "" at the end."""
        while not (found := _VISIBLE.search(self._window, self._at)):
            self._advance(len(self._window))
            if not self._read_more():
                return ""
        self._advance(found.start())
        return found[0]

    def _value(self) -> Record:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._window, self._at)
                # A number at the window's edge may go on.
                if end < len(self._window) or not self._read_more():
                    break
            except json.JSONDecodeError as error:
                if len(self._window) - self._at > self._limit:
                    raise _BrokenError(
                        f"is not JSON, or is over the limit of {self._limit >> 20:,} MiB"
                    ) from None
                line = self._line + self._window.count("\n", self._at, error.pos)
                if not self._read_more():
                    raise _BrokenError(f"is not JSON: {error.msg} (line {line})") from None
            except (RecursionError, ArithmeticError, ValueError):
                raise _BrokenError(_TOO_DEEP) from None
        record = _record(value, self._line, self._item, end - self._at)
        if problem := _text_problem(self._window[self._at : end], self._limit):
            record = Record({}, self._line, self._item, problem)
        self._advance(end)
        return record

    def _advance(self, end: int) -> None:
        self._line += self._window.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        # Doubling, so that a long object is parsed only a few times.
        more = self._text.read(max(_CHUNK, len(self._window) - self._at))
        if more:
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)
