import time
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.errors import BadInputError
from fourdmem.times import read_moment, to_iso, to_moment, to_ticks


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        (" 2026-05-06 ", "2026-05-06T00:00:00Z"),
        ("2026-05-15T12:00:00+02:00", "2026-05-15T10:00:00Z"),
        ("2026/05/06", "2026-05-06T00:00:00Z"),
        ("6 May 2026", "2026-05-06T00:00:00Z"),
        ("May 15, 2026 3pm", "2026-05-15T15:00:00Z"),
        ("15/05/2026", "2026-05-15T00:00:00Z"),
        ("05/15/2026", "2026-05-15T00:00:00Z"),
        ("15.05.2026 10:00", "2026-05-15T10:00:00Z"),
        ("Fri, 15 May 2026 10:00:00 GMT", "2026-05-15T10:00:00Z"),
        ("2026-05-15 12:00 GMT+2", "2026-05-15T10:00:00Z"),
        ("202605151030", "2026-05-15T10:30:00Z"),
        ("20260515103059", "2026-05-15T10:30:59Z"),
        ("20260515", "2026-05-15T00:00:00Z"),
        ("1778839200", "2026-05-15T10:00:00Z"),
        ("1778839200.5", "2026-05-15T10:00:00.500000Z"),
        ("1778839200123", "2026-05-15T10:00:00.123000Z"),
    ],
)
def test_spellings_of_one_moment(text, iso):
    assert to_iso(to_ticks(read_moment(text))) == iso


@pytest.mark.parametrize(
    "text",
    [
        "05/06/2026",
        "15/05/26",
        "05/06/45",
        "12/12/11",
        "2026-05",
        "May 15",
        "12",
        "2026051510",
        "10:00",
    ],
)
def test_what_could_mean_two_moments_is_refused(text):
    with pytest.raises(BadInputError, match="is ambiguous or incomplete"):
        read_moment(text)


@pytest.mark.parametrize(
    "text", ["", "202613151030", "soon", "2026-02-30", "2026-05-15 10:00 CST", "1" * 200]
)
def test_what_means_no_moment_is_refused(text):
    with pytest.raises(BadInputError, match="cannot be read"):
        read_moment(text)


def test_a_refusal_shows_the_start_of_the_text_and_what_to_write():
    with pytest.raises(BadInputError) as refusal:
        read_moment("15 May" + " " * 91 + "2026")
    assert str(refusal.value) == (
        f"the time '{'15 May':60}' cannot be read: write it as 2026-05-15 or 2026-05-15T09:30:00Z"
    )
    assert read_moment("15 May" + " " * 90 + "2026") == datetime(2026, 5, 15, tzinfo=UTC)


def test_the_machines_zone_changes_nothing(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        read = [to_iso(to_ticks(read_moment(text))) for text in ("1778803200", "2026-05-15")]
    time.tzset()
    assert read == ["2026-05-15T00:00:00Z"] * 2


def test_a_moment_off_the_calendar_is_refused():
    with pytest.raises(BadInputError, match="outside the years"):
        to_ticks(datetime(1, 1, 1, tzinfo=timezone(timedelta(hours=5))))


def test_ticks_are_microseconds_since_1970():
    assert to_ticks(datetime(1970, 1, 1, 0, 0, 1)) == 1_000_000


@given(st.datetimes(timezones=st.just(UTC)))
def test_a_moment_survives_the_store_and_an_export(moment):
    assert to_moment(to_ticks(read_moment(to_iso(to_ticks(moment))))) == moment


@given(st.text("0123456789-/.:+ TZMayUCpm", max_size=30))
def test_any_text_is_read_or_refused(text):
    try:
        assert isinstance(to_ticks(read_moment(text)), int)
    except BadInputError as error:
        assert "time" in str(error)
