"""Text that reaches a command from its arguments, from stdin or from a file."""

import sys
from pathlib import Path

from fourdmem.errors import BadInputError
from fourdmem.text import MAX_NOTE_BYTES


def text_argument(value: str) -> str:
    """The argument itself, or all of stdin, byte for byte, for `-`."""
    if value == "-":
        return _decode(sys.stdin.buffer.read(MAX_NOTE_BYTES + 1), "stdin", "utf-8")
    return _decode(value.encode("utf-8", "surrogateescape"), "the argument", "utf-8")


def text_file(name: str) -> str:
    """A file's text without its byte-order mark; `-` is stdin."""
    if name == "-":
        return text_argument(name).removeprefix("\ufeff")
    try:
        with Path(name).open("rb") as file:
            return _decode(file.read(MAX_NOTE_BYTES + 1), name, "utf-8-sig")
    except OSError as error:
        raise BadInputError(f"cannot read {name}: {error.strerror}") from None


def _decode(data: bytes, source: str, encoding: str) -> str:
    if len(data) > MAX_NOTE_BYTES:
        raise BadInputError(f"{source} is over the limit of 16 MiB")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise BadInputError(f"{source} is not UTF-8 text (byte {error.start})") from None
