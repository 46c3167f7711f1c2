"""Reading notes and facts out of other programs' files."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fourdmem.errors import BadInputError
from fourdmem.transfer.paragraphs import paragraphs
from fourdmem.transfer.records import Record, blamed_on


class Found(NamedTuple):
    """A note as the file gives it."""

    place: str
    text: str
    goal: str | None = None
    kind: str | None = None
    time: str | None = None


class Triple(NamedTuple):
    place: str
    subject: str
    relation: str
    object: str


Item = Found | Triple
_Reader = Callable[[Record], Iterable[Item]]

# What Claude Code itself writes into the user's turn.
_CLIENT_MARKUP = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|ide_\w+|bash-[a-z]+|task-notification)>.*?</\1>"
    r"|^\[Request interrupted by user[^\]\n]*\]",
    re.DOTALL,
)


def from_text(text: str) -> list[Item]:
    return [Found(f"line {number}", block) for number, block in paragraphs(text)]


def from_records(records: list[Record]) -> tuple[str, list[Item]]:
    """The name of the format, and what the file holds."""
    name, read = _format_of(records)
    items: list[Item] = []
    for record in records:
        with blamed_on(record.place):
            items += read(record)
    return name, items


def _format_of(records: list[Record]) -> tuple[str, _Reader]:
    first = records[0].fields if records else {}
    if "trajectory_format" in first:
        return "mini-swe-agent trajectory", _trajectory
    if "text" not in first:
        types = [fields.get("type") for _, fields in records]
        if "entity" in types or "relation" in types:
            return "memory server graph", _graph
        if "user" in types or "assistant" in types or "summary" in types:
            return "Claude Code transcript", _transcript
    return "notes", _note


def _note(record: Record) -> Iterator[Item]:
    fields = {name.strip().casefold(): value for name, value in record.fields.items()}
    goal, kind, time = (_optional(fields, name) for name in ("goal", "kind", "time"))
    yield Found(record.place, _required(fields, "text"), goal, kind and kind.casefold(), time)


def _graph(record: Record) -> Iterator[Item]:
    place, fields = record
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


def _transcript(record: Record) -> Iterator[Item]:
    """What was said. Tool calls, their output and hidden thinking are not notes."""
    place, fields = record
    if fields.get("type") == "summary":
        if summary := _optional(fields, "summary"):
            yield Found(place, summary)
    elif fields.get("type") in ("user", "assistant"):
        if not isinstance(fields.get("message"), dict):
            raise BadInputError('"message" is not an object')
        if not fields.get("isMeta") and not fields.get("isApiErrorMessage"):
            for text in _texts(fields["message"]):
                if said := _CLIENT_MARKUP.sub("", text).strip():
                    yield Found(place, said, time=_optional(fields, "timestamp"))


def _trajectory(record: Record) -> Iterator[Item]:
    """The task, the agent's reasoning at each step, and what it submitted."""
    messages = _list(record.fields, "messages", dict)
    task = next((message for message in messages if message.get("role") == "user"), None)
    for number, message in enumerate(messages, 1):
        extra = message["extra"] if isinstance(message.get("extra"), dict) else {}
        said = []
        if message is task or message.get("role") == "assistant":
            said = _texts(message)
        elif message.get("object") == "response":
            said = [text for part in _list(message, "output", dict) for text in _texts(part)]
        elif message.get("role") == "exit":
            said = [_optional(extra, "submission") or ""]
        time = _optional(extra, "timestamp")
        for text in filter(None, map(str.strip, said)):
            yield Found(f"message {number}", text, time=time)


def _texts(message: dict[str, Any]) -> list[str]:
    if isinstance(message.get("content"), str):
        return [message["content"]]
    return [
        _required(block, "text")
        for block in _list(message, "content", dict)
        if block.get("type") in ("text", "input_text", "output_text")
    ]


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
