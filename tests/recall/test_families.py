"""Near repeats, and how the budget is spent among them and the other matches."""

import pytest

from fourdmem.recall.answers import add_answers
from fourdmem.recall.matches import Match
from fourdmem.recall.repeats import Families
from fourdmem.recall.scope import Scope
from fourdmem.render.page import Page
from fourdmem.search.periods import DAY
from fourdmem.search.words import terms_of


@pytest.mark.parametrize(
    ("first", "second", "kin"),
    [
        ("a b c d e f g h i j", "a b c d e f g x y z", True),
        ("a b c d e f g h i j", "a b c d e f w x y z", False),
        ("a b c d e f g h i j", "a b c d", False),
        ("a b c d", "a b c d e f g h i j", False),
        ("a b c 1 2 3", "c b a 4 5 6", True),
        ("a b", "b a", False),
    ],
)
def test_a_family_shares_most_of_its_words_and_at_least_three(first, second, kin):
    families = Families()
    assert (families.join(1, first), families.known(2)) == (1, None)
    assert families.join(2, second) == families.known(2) == (1 if kin else 2)
    assert (families.join(1, "other words now"), families.join(3, None)) == (1, 3)


@pytest.fixture
def spend(memory, tell, no_model):
    """The lines for notes that were found with these odds, the oldest note first."""

    def lines(budget, *found, asked=""):
        tell(*(each["text"] for each in found))
        plain = {"words": 0, "dated": False, "time": 0}
        matches = [
            Match(**plain | {"tie": n, "note": n, "passage": n, "shape": n} | each)
            for n, each in enumerate(found, 1)
        ]
        matches.sort(key=lambda match: -match.odds)
        page = Page(budget)
        with memory.engine.database.reading() as db:
            add_answers(db, page, Scope(db, 1, 1, False, None), matches, terms_of(asked), [])
        return [line.text[9:] for line in page.lines]

    return lines


LONG = "one two three four five six seven eight nine ten " * 3 + "end"


def test_after_the_best_the_room_goes_by_likelihood_per_token(spend):
    found = [(LONG, 3), ("x " * 30 + "x", 2), ("a", 1), ("b", 1.5), ("c", -1), ("d", -2)]
    lines = spend(80, *({"text": text, "odds": odds} for text, odds in found))
    assert lines == [LONG, "b", "a", "c", "d"]


def test_a_much_likelier_note_is_worth_its_length(spend):
    found = [("best", 9), (LONG, 5), ("a", 1), ("b", 1)]
    assert spend(48, *({"text": text, "odds": odds} for text, odds in found)) == ["best", LONG]


def test_the_best_note_is_cut_to_the_sentence_that_was_asked_for(spend):
    text = f"{LONG}. The Migrations ran twice. {LONG}"
    (line,) = spend(18, {"text": text, "odds": 1}, asked="migrating")
    assert line.startswith("… The Migrations ran twice.") and line.endswith("…")


def test_three_values_all_stand_the_newest_first(spend):
    values = [{"text": f"v{n}", "odds": 9 - n, "shape": 0, "time": n} for n in range(3)]
    values[0]["words"] = 1
    assert spend(99, *values, {"text": "other", "odds": 7.5}) == ["v2", "v1", "other", "v0"]


def test_of_a_crowd_two_stand_and_the_rest_come_last(spend):
    rows = [{"text": f"v{n}", "odds": 9 - n, "shape": 0, "time": n} for n in range(4)]
    rows[0]["words"] = 1
    assert spend(99, *rows, {"text": "other", "odds": 0}) == ["v0", "v3", "other", "v2", "v1"]


def test_room_for_one_of_a_family_goes_to_the_note_that_holds_the_words(spend):
    older = {"text": f"{LONG} deneb", "odds": 2, "words": 1}
    newer = {"text": f"{LONG} vega", "odds": 1, "time": 1}
    assert spend(60, older, newer) == [older["text"]]


def test_a_family_is_dated_if_its_days_differ(spend):
    found = [("a", 1, 0), ("b", 1, DAY - 1), ("c", 2, 0), ("d", 2, DAY)]
    lines = spend(99, *({"text": t, "odds": -s, "shape": s, "time": at} for t, s, at in found))
    assert [(line[-1], len(line)) for line in lines] == [("b", 1), ("a", 1), ("d", 12), ("c", 12)]
