"""What counts as acceptable text, and its limits."""

import re

from fourdmem.errors import BadInputError

DEFAULT_BUDGET = 512
MAX_NOTE_BYTES = 16 * 1024 * 1024
MAX_GOAL_BYTES = 64 * 1024
MAX_QUERY_BYTES = 64 * 1024
MAX_NAME_BYTES = 256
RAN_TESTS = "ran tests"
"""How the note on a captured command starts, unless that only built or linted."""
_NOTHING = (
    r"(?i)[\W_]*(?:null|nil|none|undefined|nan|n[/.]?a|empty|blank|void|unknown|unset|unused|tbd"
    r"|string|placeholder|omit(?:ted)?|object object"
    r"|(?:not|none)[ _](?:applicable|available|provided|given|specified|set|needed))?[\W_]*"
)


def checked_bytes(text: str, what: str, limit: int) -> bytes:
    """The text as UTF-8, or an error that calls it `what`."""
    if not isinstance(text, str):
        raise BadInputError(f"{what} must be text, not {type(text).__name__}")
    try:
        data = text[: limit + 1].encode()
    except UnicodeEncodeError as error:
        raise BadInputError(f"{what} is not UTF-8 text (character {error.start})") from None
    if len(data) > limit:
        raise BadInputError(f"{what} is over the limit of {_size(limit)}")
    if not text.replace("\ufeff", "").strip():
        raise BadInputError(f"{what} is empty")
    return data


def _size(count: int) -> str:
    for unit, size in (("MiB", 1024 * 1024), ("KiB", 1024)):
        if count >= size:
            return f"{count // size} {unit}"
    return f"{count} bytes"


def is_stand_in(value: str) -> bool:
    """Whether it is what a model sends for an argument that it does not mean to give."""
    return value.isascii() and len(value) < 24 and re.fullmatch(_NOTHING, value) is not None


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
