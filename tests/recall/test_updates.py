"""A value that changed, or a belief that was refuted, with no word of `replaces`."""

from datetime import UTC, datetime
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourdmem import Memory
from fourdmem.language.tokens import count_tokens

OTHERS = [
    "The importer reads one file at a time.",
    "Reviews happen on Fridays.",
    "Logs are kept for 30 days in the audit bucket.",
    "The staging cluster has three nodes.",
]
CHANGES = [
    (
        "The connection pool holds 10 connections.",
        "Load tests queued up, so the pool was raised to 25 connections.",
        "how big is the connection pool?",
    ),
    (
        "The double charge is caused by the retry in the payment client.",
        "The payment client's retry is innocent: the double charge comes from a replayed webhook.",
        "is the double charge caused by the retry in the payment client?",
    ),
    (
        "The release is planned for 4 March.",
        "QA needs another week, which puts the release on 11 March.",
        "when is the release planned for?",
    ),
]


@pytest.mark.parametrize("model", [True, False])
@pytest.mark.parametrize(("older", "newer", "asked"), CHANGES)
def test_the_newer_comes_with_the_older_and_above_it(
    request, tell, shown, model, older, newer, asked
):
    if not model:
        request.getfixturevalue("no_model")
    tell(older, *OTHERS, newer)
    assert shown(asked)[:2] == shown(asked, budget=75)[:2] == [newer, older]


def test_a_later_note_on_something_else_stays_below(tell, shown):
    tell(CHANGES[0][0], "The swimming lessons start at 9.", *OTHERS)
    assert shown("how big is the connection pool?")[0] == CHANGES[0][0]


def test_a_note_that_a_store_holds_with_a_future_date_is_not_the_newest(memory, tell, shown):
    tell("batch size is 5000", "batch size is 2000")
    with memory.engine.database.writing() as db:
        db.execute("UPDATE ties SET time = time + 10 * 31536000000000 WHERE id = 1")
    assert shown("batch size") == ["batch size is 2000", "batch size is 5000"]


def test_a_clock_set_back_does_not_put_the_old_value_on_top(store_path, no_model):
    now = datetime(2026, 5, 15, tzinfo=UTC).timestamp()
    with Memory(store_path, now_fn=lambda: now) as memory:
        for value in (5000, 2000, 1000):
            memory.store(f"batch size is {value}")
            now -= 3600
        assert [note.text[-4:] for note in memory.recall("batch size").notes] == [
            "1000",
            "2000",
            "5000",
        ]


_STORES = count()


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(["port", "timeout"]), st.booleans()), min_size=1, max_size=5
    ),
    st.integers(45, 120),
)
def test_no_reply_shows_a_value_without_the_latest_above_it(tmp_path, no_model, changes, budget):
    with Memory(tmp_path / str(next(_STORES))) as memory:
        latest = {}
        for value, (name, is_junk) in enumerate(changes):
            memory.store(f"the {name} is {value}", kind="bad" if is_junk else "good")
            if not is_junk:
                latest[name] = f"the {name} is {value}"
        got = memory.recall("port 0 timeout", budget=budget)
    assert count_tokens(got.text) <= budget
    for name in ("port", "timeout"):
        values = [note.text for note in got.notes if name in note.text]
        assert values == sorted(values, reverse=True) and values[:1] in ([], [latest.get(name)])
