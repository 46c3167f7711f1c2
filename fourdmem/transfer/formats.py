"""Telling a file's format, and reading notes, facts and conversations out of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from fourdmem.capture.logs import ClaudeCodeLog, CodexLog, Log, TrajectoryLog
from fourdmem.capture.messages import Message
from fourdmem.errors import BadInputError
from fourdmem.transfer.paragraphs import paragraphs
from fourdmem_harness.records import Record

_UNKNOWN = (
    'not of a known format: import reads an export, notes that have a "text", Markdown, the logs'
    " of Claude Code, Codex and mini-swe-agent, and the MCP memory server's file"
)
_CLAUDE_CODE_ROWS = ("user", "assistant", "summary", "attachment", "file-history-snapshot")
_CODEX_ROWS = ("session_meta", "response_item", "event_msg", "message", "function_call")


class Found(NamedTuple):
    """A note as the file gives it."""

    place: str
    text: str
    goal: str | None = None
    kind: str | None = None
    time: str | None = None


class Triple(NamedTuple):
    """A fact as the file gives it."""

    place: str
    subject: str
    relation: str
    object: str


class Transcript(NamedTuple):
    """An agent's log, as the messages that hooks would have got."""

    format: str
    root: str
    messages: list[Message]
    skipped: list[str]
    """The place and the fault of each row that could not be read."""


Item = Found | Triple


@contextmanager
def blamed_on(place: str) -> Iterator[None]:
    """Put the place in front of any complaint about the input."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from None


def require_whole(records: Iterable[Record]) -> None:
    """Refuse a file at its first broken record."""
    for record in records:
        if record.problem:
            advice = "; save the file as UTF-8" * ("UTF-8" in record.problem)
            raise BadInputError(f"{record.place} {record.problem}{advice}")


def from_text(text: str) -> list[Item]:
    """The notes of Markdown or plain text."""
    return [Found(f"line {number}", block) for number, block in paragraphs(text)]


def transcript_in(records: list[Record]) -> Transcript | None:
    """None if the records are no agent's log. A log is still being written, so it may be cut."""
    rows = [record.fields for record in records if not record.problem]
    if not rows or "text" in rows[0]:
        return None
    placed = [(record.place, record) for record in records]
    types = [row.get("type") for row in rows]
    log: Log
    if "trajectory_format" in rows[0] or isinstance(rows[0].get("messages"), list):
        with blamed_on(records[0].place):
            messages = _list(rows[0], "messages", dict)
        if len(records) > 1 or not any("role" in message for message in messages):
            return None
        placed = [(f"message {n}", Record(each, 0)) for n, each in enumerate(messages, 1)]
        name, log = "mini-swe-agent trajectory", TrajectoryLog(rows[0].get("info"))
    elif any(type_ in _CLAUDE_CODE_ROWS for type_ in types):
        name, log = "Claude Code transcript", ClaudeCodeLog()
    elif any(row.keys() >= {"role", "content"} and "type" not in row for row in rows):
        name, log = "mini-swe-agent trajectory", TrajectoryLog()
    elif any(type_ in _CODEX_ROWS for type_ in types):
        name, log = "Codex log", CodexLog()
    else:
        return None
    heard: list[Message] = []
    skipped = []
    for place, record in placed:
        try:
            require_whole([record])
            with blamed_on(place):
                for message in log.read(record.fields):
                    heard.append(message)
        except BadInputError as error:
            skipped.append(str(error).removesuffix("; save the file as UTF-8"))
    return Transcript(name, log.root, [*heard, *log.end()], skipped)


def from_records(records: list[Record]) -> tuple[str, list[Item]]:
    """The name of the format, and what the file holds."""
    require_whole(records)
    name, read = _format_of([record.fields for record in records])
    items: list[Item] = []
    for record in records:
        with blamed_on(record.place):
            items += read(record)
    return name, items


def _format_of(rows: list[dict[str, Any]]) -> tuple[str, Callable[[Record], Iterable[Item]]]:
    if rows and "text" not in rows[0]:
        if any(row.get("type") in ("entity", "relation") for row in rows):
            return "memory server graph", _graph
        if not any(name.strip().casefold() == "text" for row in rows for name in row):
            raise BadInputError(_UNKNOWN)
    return "notes", _note


def _note(record: Record) -> Iterator[Item]:
    fields = {name.strip().casefold(): value for name, value in record.fields.items()}
    goal, kind, time = (_optional(fields, name) for name in ("goal", "kind", "time"))
    yield Found(record.place, _required(fields, "text"), goal, kind and kind.casefold(), time)


def _graph(record: Record) -> Iterator[Item]:
    place, fields = record.place, record.fields
    if fields.get("type") == "relation":
        yield Triple(place, *(_required(fields, name) for name in ("from", "relationType", "to")))
    elif fields.get("type") == "entity":
        name = _required(fields, "name")
        if entity_type := _optional(fields, "entityType"):
            yield Triple(place, name, "is_a", entity_type)
        for observation in _list(fields, "observations", str):
            if observation.strip():
                yield Found(place, f"{name}: {observation}")
    else:
        raise BadInputError('"type" is neither entity nor relation')


def _required(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if value is None:
        raise BadInputError(f'"{name}" is missing')
    if isinstance(value, bool | list | dict):
        raise BadInputError(f'"{name}" is not text')
    return str(value)


def _optional(fields: dict[str, Any], name: str) -> str | None:
    return None if fields.get(name) is None else _required(fields, name).strip() or None


def _list(fields: dict[str, Any], name: str, item_type: type) -> list[Any]:
    items = fields.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, item_type) for item in items):
        raise BadInputError(
            f'"{name}" is not a list of {"texts" if item_type is str else "objects"}'
        )
    return items
