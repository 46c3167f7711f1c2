"""What counts as acceptable text, and its limits."""

from fourdmem.errors import BadInputError

DEFAULT_BUDGET = 512
MAX_NOTE_BYTES = 16 * 1024 * 1024
MAX_GOAL_BYTES = 64 * 1024
MAX_QUERY_BYTES = 64 * 1024
MAX_NAME_BYTES = 256
RAN_TESTS = "ran tests"
"""How the note on a captured command starts, unless that only built or linted."""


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


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
