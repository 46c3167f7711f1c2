"""The JSON objects of a file, each with the place that an error about it should name."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from fourdmem.errors import BadInputError


class Record(NamedTuple):
    place: str
    fields: dict[str, Any]


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from None


def starts_with_a_record(text: str) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', text) is not None


def read_records(text: str) -> list[Record]:
    """From JSON Lines, or from one JSON document: an object or a list of them."""
    first_line = text.lstrip().partition("\n")[0].strip()
    if first_line.startswith("[") or first_line == "{":
        document = _parse(text, 1)
        items = document if isinstance(document, list) else [document]
        return [_record(f"item {number}", item) for number, item in enumerate(items, 1)]
    # Not splitlines: JSON strings may hold the other Unicode line breaks as they are.
    lines = (line.removeprefix("\ufeff") for line in text.split("\n"))
    return [
        _record(f"line {number}", _parse(line, number))
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise BadInputError(f"line {line}: not JSON: {error.msg} (column {error.colno})") from None
    except (RecursionError, ValueError):
        raise BadInputError(
            f"line {first_line}: nested too deeply, or a number is too long"
        ) from None


def _record(place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise BadInputError(f"{place}: not a JSON object")
    return Record(place, value)
