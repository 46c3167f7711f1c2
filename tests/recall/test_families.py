"""Near repeats, and how the budget is spent among them and the other matches."""

import pytest

from fourdmem.recall.answers import WEAKER, add_answers
from fourdmem.recall.matches import Findings, Match
from fourdmem.recall.repeats import Families
from fourdmem.recall.scope import Scope
from fourdmem.render.page import Page
from fourdmem.search.periods import DAY
from fourdmem.search.words import terms_of


@pytest.mark.parametrize(
    ("first", "second", "related"),
    [
        ("a b c d e f g h i j", "a b c d e f g x y z", True),
        ("a b c d e f g h i j", "a b c d e f w x y z", False),
        ("a b c d e f g h i j", "a b c d", False),
        ("a b c d", "a b c d e f g h i j", False),
        ("a b c 1 2 3", "c b a 4 5 6", True),
        ("a b", "b a", False),
    ],
)
def test_a_family_shares_most_of_its_words_and_at_least_three(first, second, related):
    families = Families()
    assert (families.join(1, first), families.known(2)) == (1, None)
    assert families.join(2, second) == families.known(2) == (1 if related else 2)
    assert (families.join(1, "other words now"), families.join(3, None)) == (1, 3)


@pytest.fixture
def spend(memory, tell, no_model):
    """The lines for notes that were found with these odds, the oldest note first."""

    def lines(budget, *found, asked="", updates=()):
        """`updates` pairs the place of an older note with that of one that it needs."""
        tell(*(each["text"] for each in found))
        plain = {"words": 0, "dated": False, "time": 0, "strength": 1, "elsewhere": 0}
        plain |= {"good": True, "doubtful": False}
        every = [
            Match(**plain | {"place": n - 1, "tie": n, "note": n, "passage": n, "shape": n} | each)
            for n, each in enumerate(found, 1)
        ]

        def newer(match):
            return [(every[new], True) for old, new in updates if old == match.place]

        findings = Findings(sorted(every, key=lambda m: -m.odds), newer, False, len(every), 0)
        page = Page(budget)
        with memory.engine.database.reading() as db:
            add_answers(db, page, Scope(db, 1, 1, False, None), findings, terms_of(asked))
        assert sum(line.tokens for line in page.lines) <= budget
        return [line.text[9:] if line.note else line.text for line in page.lines]

    return lines


LONG = "one two three four five six seven eight nine ten " * 3 + "end"


def test_after_the_best_the_room_goes_by_likelihood_per_token(spend):
    found = [(LONG, 3), ("x " * 30 + "x", 1.8), ("a", 1), ("b", 1.5), ("c", -1), ("d", -2)]
    lines = spend(80, *({"text": text, "odds": odds} for text, odds in found))
    assert lines == [LONG, "b", "a", "c", "d"]


def test_a_much_likelier_note_is_worth_its_length(spend):
    found = [("best", 9), (LONG, 5), ("a", 1), ("b", 1)]
    assert spend(48, *({"text": text, "odds": odds} for text, odds in found)) == ["best", LONG]


def test_the_best_note_is_cut_to_the_sentence_that_was_asked_for(spend):
    text = f"{LONG}. The Migrations ran twice. {LONG}"
    (line,) = spend(18, {"text": text, "odds": 1}, asked="migrating")
    assert line.startswith("… The Migrations ran twice.") and line.endswith("…")


def test_an_update_comes_with_its_older_note_and_above_it(spend):
    found = [{"text": t, "odds": o} for t, o in [("old", 9), ("a", 8), ("b", 7), ("new", 0)]]
    assert spend(25, *found, updates=[(0, 3)]) == ["new", "old", "a"]


def test_an_older_note_is_left_out_if_its_update_does_not_fit(spend):
    found = [{"text": t, "odds": o} for t, o in [("best", 9), ("old", 8), (LONG, 1), ("b", 0)]]
    assert spend(40, *found, updates=[(1, 2)]) == ["best", "b"]


@pytest.mark.parametrize(("odds", "whole"), [(8, 0), (1, 1)])
def test_without_room_for_both_the_best_note_or_its_update_is_cut(spend, odds, whole):
    found = [{"text": f"old {LONG}", "odds": 9}, {"text": f"new {LONG}", "odds": odds}]
    lines = spend(69, *found, updates=[(0, 1)])
    assert [line[:3] for line in lines] == ["new", "old"]
    assert (lines[whole][-3:], lines[1 - whole][-1]) == ("end", "…")


def test_of_a_crowd_two_stand_and_the_rest_come_last(spend):
    rows = [{"text": f"v{n}", "odds": 9 - n, "shape": 0, "time": n} for n in range(6)]
    rows[0]["words"] = 1
    lines = spend(99, *rows, {"text": "other", "odds": 0})
    assert lines == ["v0", "v5", "other", WEAKER, "v4", "v3", "v2", "v1"]


def test_a_note_and_its_update_are_dated_if_their_days_differ(spend):
    found = [("a", 4, 0), ("b", 3, DAY - 1), ("c", 2, 0), ("d", 1, DAY)]
    notes = ({"text": text, "odds": odds, "time": at} for text, odds, at in found)
    lines = spend(99, *notes, updates=[(0, 1), (2, 3)])
    assert [(line[-1], len(line)) for line in lines] == [("b", 1), ("a", 1), ("d", 12), ("c", 12)]


def test_weak_and_doubtful_matches_come_after_a_line_that_says_so(spend):
    found = [
        {"text": "doubt", "odds": 9, "doubtful": True},
        {"text": "weak", "odds": 8, "good": False},
        {"text": "good", "odds": 7},
    ]
    assert spend(99, *found) == ["good", WEAKER, "weak", "doubt"]
