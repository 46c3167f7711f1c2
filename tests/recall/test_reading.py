"""How notes and questions are read: words, passages, traits and dates."""

import time
import zlib
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.search import traits
from fourdmem.search.passages import spans_of, worth_embedding
from fourdmem.search.periods import periods_in
from fourdmem.search.question import read_question
from fourdmem.search.words import terms_of, words_of
from fourdmem.times import to_iso, to_ticks


@pytest.fixture
def in_zone(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPReply in tmp_path", "parse http reply in tmp path parsehttpreply"),
        ("C++17, C# and URLs", "cplusplus 17 csharp and urls"),
        ("更换db ∀ Ｘ Straße", "更 换 db u2200 x strasse"),
    ],
)
def test_words(text, words):
    assert " ".join(words_of(text)) == words


@pytest.mark.parametrize(
    ("question", "terms"),
    [
        ("What is Mira's rollback-plan?", ["mira", "rollback", "plan", "rollback plan"]),
        ("数据库", ["数 据", "据 库", "数", "据", "库"]),
        ("NOT", ["not"]),
        ("换db-x 库", ["换", "db", "x", "库", "db x"]),
        ("C#", ["csharp"]),
        ("c++", ["cplusplus"]),
        ('"*', []),
        (" ".join(f"w{n}" for n in range(499)), [f"w{n}" for n in range(400)]),
    ],
)
def test_terms(question, terms):
    assert [term.expression for term in terms_of(question)] == [f'"{term}"' for term in terms]


def test_passages_end_at_a_line_else_a_sentence_else_a_word():
    assert spans_of("x" * 800) == [(0, 800)]
    assert spans_of("x" * 801) == [(0, 480), (480, 801)]
    text = "x" * 200 + "\n" + "y" * 198 + ". " + "z" * 200 + " " + "w" * 400
    assert spans_of(text) == [(0, 201), (201, 401), (401, 602), (602, 1002)]


@given(st.lists(st.sampled_from(["a" * 90, "b. ", "\n", " ", "字" * 300]), min_size=1).map("".join))
def test_passages_cover_the_text(text):
    assert "".join(text[start:stop] for start, stop in spans_of(text)) == text


def test_of_many_passages_the_odd_ones_are_embedded():
    chosen = worth_embedding([f"request {n} served" for n in range(999)] + ["disk full"])
    assert chosen == {*range(255), 999}


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("plain words", 0),
        ("why? no idea", traits.ASKS),
        ("but why?", traits.ASKS + traits.ENDS_ASKING),
        ("I lost my place", traits.FIRST_HAND),
        ("ask Mira", traits.NAMES),
        ("it broke last week", traits.TELLS_TIME),
        ("Decided on sqlite", 32),
        ("ruled out the cache", 32),
        ("going with sqlite", 32),
        ("we will use sqlite", 32),
        ("todo: sleep", 32),
        ("yesterday it broke", traits.TELLS_TIME),
        ("it broke on friday", traits.TELLS_TIME),
    ],
)
def test_signs(text, signs):
    assert traits.signs_of(text) == signs


def test_labels_and_shapes():
    labels = [traits.label_of(text) for text in ("CI/cd: a", "[ci] a", "ci is: a", "ci a b: c")]
    assert labels == [traits.code_of("ci")] * 3 + [0]
    shapes = [traits.shape_of(text.split()) for text in ("ok 1 a3f", "ok 22", "no 1", "1", "2")]
    assert shapes[0] == shapes[1] and len(set(shapes)) == 4


@pytest.mark.parametrize(
    ("question", "start", "stop"),
    [
        ("on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("on May 8th 2023", "2023-05-08", "2023-05-09"),
        ("on 2023-05-08", "2023-05-08", "2023-05-09"),
        ("in Dec 2023", "2023-12-01", "2024-01-01"),
        ("in February", "2026-02-01", "2026-03-01"),
        ("in 2021", "2021-01-01", "2022-01-01"),
        ("today", "2026-05-15", "2026-05-16"),
        ("Yesterday", "2026-05-14", "2026-05-15"),
        ("last week", "2026-05-02", "2026-05-15"),
        ("this morning", "2026-05-15", "2026-05-16"),
        ("last night", "2026-05-14", "2026-05-16"),
        ("this week", "2026-05-09", "2026-05-16"),
        ("last month", "2026-03-15", "2026-05-15"),
        ("2023-02", "2023-02-01", "2023-03-01"),
        ("3 Jan", "2026-01-03", "2026-01-04"),
        ("April 3", "2026-04-03", "2026-04-04"),
        ("March 2020", "2020-03-01", "2020-04-01"),
        ("31 Feb 2023 or 1 June 2023", "2023-06-01", "2023-06-02"),
    ],
)
def test_periods(in_zone, question, start, stop):
    in_zone("UTC0")
    period = periods_in(question, to_ticks(datetime(2026, 5, 15, 9, tzinfo=UTC)))[0]
    assert [to_iso(end) for end in period] == [f"{start}T00:00:00Z", f"{stop}T00:00:00Z"]


@pytest.mark.parametrize(
    ("zone", "now", "start", "stop"),
    [
        ("PST8PDT,M3.2.0,M11.1.0", "05-15T02", "05-13T07", "05-14T07"),
        ("JST-9", "05-15T16", "05-14T15", "05-15T15"),
        ("PST8PDT,M3.2.0,M11.1.0", "03-09T20", "03-08T08", "03-09T07"),
    ],
)
def test_yesterday_is_the_users_own_day(in_zone, zone, now, start, stop):
    in_zone(zone)
    (period,) = periods_in("yesterday", to_ticks(datetime.fromisoformat(f"2026-{now}:00Z")))
    assert [to_iso(end)[5:13] for end in period] == [start, stop]


def test_a_long_message_asks_what_its_last_sentence_asks():
    story = "When did it all begin? Nobody knows. " + "It went on and on. " * 9
    assert not read_question(f"{story}Is it over?", None, 0).asks_when
    assert read_question(f"{story}When is it over?", None, 0).asks_when


def test_every_month_is_known_and_without_a_year_it_means_each_recent_one():
    now = to_ticks(datetime(2026, 5, 15, tzinfo=UTC))
    months = " ".join(f"{datetime(2020, month, 1, tzinfo=UTC):%B %Y}" for month in range(1, 13))
    starts = [to_iso(start)[:7] for start, _ in periods_in(f"{months} today", now)]
    assert starts == [f"2020-{month:02}" for month in range(1, 13)]
    years = [to_iso(start)[:4] for start, _ in periods_in("in July", now)]
    assert years == [str(year) for year in range(2026, 2014, -1)]


@pytest.mark.parametrize("question", ["it may fail", "port 2021", "2023-13-45", "31 Feb 2023"])
def test_no_period(question):
    assert periods_in(question, 0) == []


@pytest.mark.parametrize(
    ("question", "when", "name", "topic"),
    [
        ("When did it break", True, False, False),
        ("In which month, and where?", True, True, False),
        ("how many days did it take", True, False, False),
        ("so who broke it", False, True, False),
        ("crash when idle", False, False, True),
        ("flaky test?", False, False, False),
    ],
)
def test_what_a_question_asks_for(question, when, name, topic):
    read = read_question(question, None, 0)
    assert (read.asks_when, read.asks_name, read.topic) == (when, name, topic)


def test_the_names_in_a_question():
    read = read_question("Does Mira rotate TLS or dns keys", None, 0)
    assert [read.terms[at].words for at in read.names] == [("mira",), ("tls",), ("dns",)]


def test_a_passage_is_neither_a_scrap_nor_over_its_width():
    assert spans_of("x" * 960) == [(0, 480), (480, 960)]
    assert spans_of("x" * 150 + "\n" + "x" * 349 + "\n" + "x" * 400) == [(0, 480), (480, 901)]


def test_numbers_do_not_make_a_passage_odd():
    chosen = worth_embedding([f"served {n} {n}0 {n}00" for n in range(300)] + ["served late"])
    assert 300 in chosen


def test_a_date_at_the_end_of_time_names_no_period():
    assert periods_in("9999-12-31", 0) == []


def test_signs_and_shapes_keep_the_numbers_that_stores_hold():
    texts = ["a? b", "a?", "I told us", "ask Mira", "last week", "friday", "settled on it"]
    assert [traits.signs_of(text) for text in texts] == [1, 3, 4, 8, 16, 16, 32]
    decisions = ["ruled out", "go with it", "next step", "we use it", "must not", "never use it"]
    assert {traits.signs_of(text) for text in [*decisions, "rule: no"]} == {32}
    assert traits.shape_of(["disk", "9", "full"]) == zlib.crc32(b"disk full")
