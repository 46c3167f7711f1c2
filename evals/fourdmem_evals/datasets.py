"""Reading a data set: JSON Lines, or one JSON array of the same records."""

import hashlib
import json
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fourdmem.errors import BadInputError
from fourdmem_harness.records import read_records

MAX_FILE_BYTES = 256 * 1024 * 1024

_NAMES = {str: "text", list: "a list", dict: "an object", bool: "true or false", int: "a number"}

T = TypeVar("T")


class Record(NamedTuple):
    """A JSON object that knows where it stands, so that every complaint can say so."""

    fields: dict[str, Any]
    place: str

    def error(self, problem: str) -> BadInputError:
        return BadInputError(f"{self.place} {problem}")

    def get(self, name: str, type_: type[T], default: T | None = None) -> T:
        """The field, which is required unless it has a default."""
        value = self.fields.get(name)
        if value is None:
            value = default
        if value is None:
            raise self.error(f'has no "{name}"')
        if not isinstance(value, type_):
            raise self.error(f'needs {_NAMES[type_]} as "{name}"')
        return value

    def text(self, name: str, default: str | None = None) -> str:
        """The field as text; a number, as an id or a gold answer may be, is spelt out."""
        value = self.fields.get(name)
        text = str(value) if type(value) in (int, Decimal) else self.get(name, str, default)
        try:
            text.encode()
        except UnicodeEncodeError:
            raise self.error(f'has half a surrogate pair in "{name}"') from None
        return text

    def records(self, name: str) -> list["Record"]:
        """The field as a list of objects."""
        items = enumerate(self.get(name, list), 1)
        return [_record(item, f'{self.place}, "{name}" item {number}') for number, item in items]


class DataSet(NamedTuple):
    name: str
    records: list[Record]
    path: Path | None = None

    def digest(self) -> str:
        """Names the content, wherever the file lies and however it was saved."""
        content = json.dumps([each.fields for each in self.records], sort_keys=True, default=str)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def read_data(path: Path, name: str | None = None) -> DataSet:
    """The whole file, which is refused at its first bad record."""
    records = []
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInputError(f"{path} is over the limit of 256 MiB")
        with path.open("rb") as file:
            for found in read_records(file, exact=True, limit=MAX_FILE_BYTES):
                records.append(Record(found.fields, f"{path} {found.place}"))
                if found.problem:
                    raise records[-1].error(found.problem)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from None
    if not records:
        raise BadInputError(f"{path} holds no records, and an empty run proves nothing")
    return DataSet(name or path.name, records, path)


def _record(value: object, place: str) -> Record:
    if not isinstance(value, dict):
        raise BadInputError(f"{place} is not a JSON object")
    return Record(value, place)
