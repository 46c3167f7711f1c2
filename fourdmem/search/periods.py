"""The days that a question names, such as "on 8 May 2023", "in March" or "yesterday"."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.times import to_moment, to_ticks

DAY = 86_400 * TICKS_PER_SECOND
Period = tuple[int, int]

_MOST = 12
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_ORDINAL = r"(\d\d?)(?:st|nd|rd|th)?\b"
_SPELLED = re.compile(
    rf"\b(?:{_ORDINAL},? (?:of )?|(in|of|during|since|early|late|mid|last|this) )?"
    rf"({_MONTH})\b\.?,? ?(?:{_ORDINAL},? ?)?(?:of )?(\d{{4}})?"
)
_NUMERIC = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?(?!\d)")
_YEAR = re.compile(r"\b(?:in|of|during|since|summer|winter|spring|fall|autumn),? ((?:19|20)\d\d)\b")
_DAYS_BACK = {
    "today": (0, 0),
    "this morning": (0, 0),
    "yesterday": (1, 1),
    "last night": (1, 0),
    "this week": (6, 0),
    "last week": (13, 1),
    "last month": (61, 1),
}


def periods_in(question: str, now: int) -> list[Period]:
    """A date with no year is meant for each of the years up to `now` in which it could lie."""
    text = question.lower()
    dates = [(int(y), int(m), int(d or 0)) for y, m, d in _NUMERIC.findall(text)]
    for before, leading, month, after, year in _SPELLED.findall(text):
        # Alone, "may" and "march" are more often verbs.
        if before or leading or after or year:
            this_year = to_moment(now).year
            years = [int(year)] if year else range(this_year, this_year - _MOST, -1)
            dates += [(y, _MONTHS.index(month[:3]) + 1, int(before or after or 0)) for y in years]
    periods = []
    for date in dates or [(int(year), 0, 0) for year in _YEAR.findall(text)]:
        with suppress(ValueError, OverflowError):
            periods.append(_period(*date))
    for words, (first, last) in _DAYS_BACK.items():
        if words in text:
            with suppress(ValueError, OverflowError, OSError):
                periods.append((_local_midnight(now, -first), _local_midnight(now, 1 - last)))
    return periods[:_MOST]


def _local_midnight(now: int, days_on: int) -> int:
    """In the user's zone, whose days are not all 24 hours long."""
    day = to_moment(now).astimezone().date() + timedelta(days=days_on)
    return to_ticks(datetime.combine(day, time()).astimezone())


def _period(year: int, month: int, day: int) -> Period:
    start = datetime(year, month or 1, day or 1, tzinfo=UTC)
    if day:
        stop = start + timedelta(days=1)
    elif month:
        stop = (start + timedelta(days=31)).replace(day=1)
    else:
        stop = start.replace(year=year + 1)
    return to_ticks(start), to_ticks(stop)
