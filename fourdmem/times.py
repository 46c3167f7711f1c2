"""Moments, as the store keeps them and as people write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from fourdmem.errors import BadInputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_LONGEST_SPELLING = 100


def to_ticks(moment: datetime | str) -> int:
    """A moment with no zone is in UTC, so that a file means the same on every machine."""
    if isinstance(moment, str):
        moment = read_moment(moment)
    if not isinstance(moment, datetime):
        raise BadInputError(f"a time is a datetime or an ISO string, not {type(moment).__name__}")
    try:
        return (moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) - _EPOCH) // _TICK
    except OverflowError:
        raise BadInputError(f"the time {moment} is outside the years 1 to 9999") from None


def to_moment(ticks: int) -> datetime:
    return _EPOCH + ticks * _TICK


def to_iso(ticks: int) -> str:
    return to_moment(ticks).isoformat().replace("+00:00", "Z")


def read_moment(text: str) -> datetime:
    """ISO 8601, Unix time, or any other spelling that can mean only one moment."""
    text = text.strip()
    readings = set()
    if re.fullmatch(r"[0-9]{9,}(\.[0-9]+)?", text):
        readings = _readings_of_digits(text)
    elif len(text) <= _LONGEST_SPELLING:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            readings = _readings(text)
    if len(readings) != 1:
        cause = "is ambiguous or incomplete" if readings else "cannot be read"
        raise BadInputError(
            f"the time {text[:60]!r} {cause}: write it as 2026-05-15 or 2026-05-15T09:30:00Z"
        )
    return readings.pop()


def _readings_of_digits(text: str) -> set[datetime]:
    """Unix seconds or milliseconds, or a date and a time with nothing between their parts."""
    readings = set()
    if unix := re.fullmatch(r"\d{9,10}(\.\d+)?|(?P<milliseconds>\d{13})", text):
        readings.add(
            datetime.fromtimestamp(float(text) / (1000 if unix["milliseconds"] else 1), UTC)
        )
    if re.fullmatch(r"(19|20)\d{6}(\d\d){1,3}(\.\d+)?", text):
        with suppress(ValueError):
            readings.add(datetime.fromisoformat(f"{text[:8]}T{text[8:]}").replace(tzinfo=UTC))
    return readings


def _readings(text: str) -> set[datetime]:
    """Every way to take it: day or month first, and with different guesses at missing parts."""
    from dateutil.parser import parse

    orders = [(False, False), (True, False), (False, True)]
    if re.match(r"\d{4}\D", text):
        orders = [(False, True)]
    # dateutil reads GMT+2 the POSIX way, as two hours behind, which is not what people mean.
    text = re.sub(r"(?:GMT|UTC)\s*(?=[+-]\d)", "", text)
    try:
        return {
            parse(text, default=guess, dayfirst=day_first, yearfirst=year_first, tzinfos=_zone)
            for day_first, year_first in orders
            for guess in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, ArithmeticError):
        return set()


def _zone(name: str | None, offset: int | None) -> timezone:
    if offset is None and name is not None:
        raise ValueError("a zone's abbreviation means different things in different countries")
    return timezone(timedelta(seconds=offset or 0))
