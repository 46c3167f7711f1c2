"""The rows of a file as samplers write them: JSON, CSV or Parquet, with or without gzip."""

import ast
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, cast

from fourdmem_harness.records import NOT_UTF8, InputError, Record, binary_format, read_records

MAX_ROW_BYTES = 256 * 1024 * 1024
_HEAD_BYTES = 64 * 1024
_PARQUET_ROWS = 64
_JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.gz)?$", re.IGNORECASE)
_JSON_START = re.compile(rb'\A(\xef\xbb\xbf)?\s*[\[{]|\n\{"\w')
"""Also after a line of log. Inside a cell of CSV, the quote would be doubled."""
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LIST_OF_STRINGS = re.compile(rf"\[(?:(?:{_STRING}),?\s*)+\]")


def read_table(file: IO[bytes], name: str) -> Iterator[Record]:
    """Every row of a seekable file, whose content decides its format, one at a time."""
    last = Record({}, 0)
    try:
        if binary_format(_head(file)) == "gzip":
            file = cast(IO[bytes], gzip.GzipFile(fileobj=file))
        head = _head(file)
        if binary_format(head) == "Parquet":
            rows = _parquet(file)
        elif _JSON_NAME.search(name) or _JSON_START.search(head):
            rows = read_records(file, exact=True, limit=MAX_ROW_BYTES)
        else:
            rows = _csv(file, head)
        for last in rows:
            yield last
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        problem = f"and all after it cannot be unpacked: {error}"
        yield Record({}, last.line + 1, problem=problem)


def structured(text: str) -> Any:
    """The list or object that JSON, Python or NumPy printed into a cell, or else the text.

    `[1, 2]` stays text, since it may be an interval.
    """
    if not re.match(r"""\[*[\[{]\s*["']""", text) and not text.startswith("[{"):
        return text
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        # NumPy leaves out the commas, and Python would join the strings.
        if _LIST_OF_STRINGS.fullmatch(text):
            return [ast.literal_eval(each) for each in re.findall(_STRING, text)]
        if isinstance(value := ast.literal_eval(text), list | dict):
            return value
    return text


def _head(file: IO[bytes]) -> bytes:
    start = file.tell()
    head = cast(io.BufferedIOBase, file).read1(_HEAD_BYTES)
    file.seek(start)
    return head


def _parquet(file: IO[bytes]) -> Iterator[Record]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise ImportError(
            "reading Parquet needs PyArrow: pip install 'fourdmem[parquet]'"
        ) from None
    number = 0
    try:
        table = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        for rows in table.iter_batches(_PARQUET_ROWS, use_threads=False):
            for at, column in enumerate(rows.columns):
                if pyarrow.types.is_float32(column.type):
                    # Or 0.1 would come out as 0.10000000149.
                    rows = rows.set_column(at, rows.column_names[at], column.cast("string"))
            size = rows.nbytes // rows.num_rows
            for fields in rows.to_pylist():
                number += 1
                yield Record(fields, 0, number, "", size)
    except (pyarrow.ArrowException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"is a Parquet file that cannot be read: {cause}") from None


def _csv(file: IO[bytes], head: bytes) -> Iterator[Record]:
    if b"\0" in head.partition(b"\n")[0]:
        raise InputError(f"{NOT_UTF8}; save it as UTF-8 JSON Lines or CSV, or as Parquet")
    csv.field_size_limit(MAX_ROW_BYTES)
    text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")
    rows = csv.reader(text, delimiter=_delimiter(head.decode("utf-8-sig", "replace")), strict=True)
    header: list[str] = []
    line = 1
    try:
        for cells in rows:
            if header and any(map(str.strip, cells)):
                yield _row(header, cells, line)
            elif _is_header(cells):
                header = [cell.strip() for cell in cells]
                if twice := next((each for each in header if each and header.count(each) > 1), ""):
                    raise InputError(f'has two columns named "{twice}"')
            line = rows.line_num + 1
    except csv.Error as error:
        yield Record({}, line, problem=f"and all after it cannot be read as CSV: {error}")
    finally:
        with suppress(ValueError):
            text.detach()


def _is_header(cells: list[str]) -> bool:
    """A title, a comment or Excel's `sep=;` above the header has one cell at most."""
    return sum(bool(cell.strip()) for cell in cells) > 1 and not cells[0].startswith("# ")


def _delimiter(head: str) -> str:
    """The one under which most of the first rows are as wide as their header."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
        width = len(next(filter(_is_header, rows), ()))
        return sum(len(cells) == width for cells in rows if cells), width

    return max(",\t;|", key=fit)


def _row(header: list[str], cells: list[str], line: int) -> Record:
    whole = "".join(cells)
    try:
        whole.encode()
    except UnicodeEncodeError:
        return Record({}, line, problem=NOT_UTF8)
    if any(cells[len(header) :]):
        problem = f"has {len(cells)} cells under {len(header)} names; is a comma unquoted?"
        return Record({}, line, problem=problem)
    fields = {
        name: structured(cell) if cell else None for name, cell in zip(header, cells, strict=False)
    }
    return Record(fields, line, 0, "", len(whole))
