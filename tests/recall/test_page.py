"""The budget: counting tokens, and packing lines into so many."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.errors import BadInputError, DamagedError
from fourdmem.language.tokens import count_tokens
from fourdmem.render.lines import Line, plain_line
from fourdmem.render.page import Page
from fourdmem.results import Slice


def test_a_page_counts_what_it_left_out(note):
    page = Page(30, 3, bad=2, remarks=["look"])
    assert page.add_note(note("first")) and not page.add(plain_line("word " * 20))
    assert page.finish().text == "ab12cd34 first\n(4 left out, 2 as bad; look)"
    whole = Page(30, 1)
    whole.add_note(note("first"))
    assert whole.finish() == Slice("ab12cd34 first", 5, [note("first")], True)


def test_notes_beyond_the_total_do_not_hide_the_bad_ones(note):
    page = Page(30, bad=1)
    page.add_note(note("first"), dated=True, tag="w=+1")
    assert page.finish().text == "ab12cd34 2026-05-08 w=+1 first\n(1 left out, 1 as bad)"


def test_a_budget_is_met_to_the_token_or_refused():
    assert [Page(budget).add(plain_line("one two")) for budget in (2, 3)] == [False, True]
    assert (Page(1).finish().text, Page(5, 9).finish().text) == ("", "(9 left out)")
    for budget, total, needed in [(4, 9, 5), (0, 0, 1), (-3, 0, 1)]:
        with pytest.raises(BadInputError) as refusal:
            Page(budget, total)
        assert str(refusal.value) == (
            f"a budget of {budget} tokens is too small: this reply takes {needed} or more"
        )
    with pytest.raises(BadInputError, match="takes 8 or more"):
        Page(6, 9).require(plain_line("one two"))


def test_each_line_takes_its_room_and_an_exact_fit_is_kept():
    page = Page(5)
    page.require(plain_line("one"))
    assert (page.room, page.add(plain_line("two three")), page.room) == (3, True, 0)
    page.sort(lambda line: -line.tokens)
    assert (page.finish().text, page.finish().tokens) == ("two three\none", 4)


def test_lines_that_cost_more_together_are_dropped_from_the_end():
    page = Page(4)
    for text in ("one", "two", "three"):
        page.add(Line(text, 1))
    assert page.finish().text == "one\ntwo"
    assert len(page.lines) == 3


def test_the_final_line_break_is_paid_for():
    page = Page(2)
    page.add(Line("one two", 2))
    assert page.finish().text == ""


@pytest.mark.parametrize(("budget", "tokens"), [(30, 24), (61, 30), (64, 32)])
def test_a_long_note_takes_half_of_the_budget_or_a_readable_excerpt(note, budget, tokens):
    page = Page(budget)
    page.add_note(note("a " * (tokens - 6) + "z"))
    assert (page.lines[0].tokens, page.lines[0].whole) == (tokens, True)
    page = Page(budget)
    page.add_note(note("a " * (tokens - 5) + "z"))
    assert not page.lines[0].whole


def test_damage_is_told_once_and_other_errors_pass():
    page = Page(30, 2)
    for _ in range(2):
        with page.skipping_damage():
            raise DamagedError("bad block")
    assert page.finish().text == "(2 left out; some are damaged: run fsck)"
    with pytest.raises(KeyError), page.skipping_damage():
        raise KeyError


@given(st.lists(st.text(min_size=1), max_size=8), st.integers(8, 120))
def test_any_page_fits(note, texts, budget):
    page = Page(budget, len(texts))
    for text in texts:
        page.add_note(note(text))
        page.add(plain_line(f" \n{text}"))
    got = page.finish()
    assert got.tokens == count_tokens(got.text) <= budget
    assert count_tokens(got.text + "\n") <= budget


def test_a_budget_too_small_to_tell_of_damage_is_refused():
    page = Page(5, 9)
    with page.skipping_damage():
        raise DamagedError("bad block")
    with pytest.raises(BadInputError, match="takes 13 or more"):
        page.finish()


def test_room_is_kept_for_the_last_line_even_if_one_note_may_be_left_out():
    assert (Page(30).room, Page(30, 1).room) == (30, 25)


def test_a_huge_note_is_cut_to_half_of_an_odd_budget(note):
    page = Page(61)
    page.add_note(note("word " * 1000))
    assert 25 < page.lines[0].tokens <= 30
