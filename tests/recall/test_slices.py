"""Whole replies, matched by words only: what joins a slice, and what its last line counts."""

from datetime import UTC, datetime

import pytest

from fourdmem.errors import BadInputError

pytestmark = pytest.mark.usefixtures("no_model")
WORDS = "no model: matched by words only"


def test_the_last_line_counts_by_kind_and_plan(memory, tell):
    (fox,), (song,) = tell("a fox"), tell("fox song", kind="bad")
    found = memory.recall("fox")
    assert (found.text, found.answered) == (
        f"{fox.short_oid} a fox\n(1 left out, 1 as bad; {WORDS})",
        True,
    )
    assert memory.recall(kind="bad").text == f"goal: inbox\n{song.short_oid} fox song"
    memory.goal("other")
    tell("a hen")
    found = memory.recall("fox", this_goal=True)
    assert (found.text, found.answered) == (
        f"nothing matches\n(1 left out; {WORDS})",
        False,
    )
    assert memory.recall(budget=26, all_goals=True).text.endswith("\n(2 left out, 1 as bad)")
    assert memory.recall(kind="bad").text.endswith("(0 left out; 1 in other plans: all_goals)")


def test_facts_and_principles_join_only_a_slice_of_good_notes_of_their_time(memory):
    memory.goal("mend api")
    memory.facts.learn("api", "port", "80")
    memory.palace.assert_principle("be brief")
    past = datetime(2020, 1, 1, tzinfo=UTC)
    assert memory.recall().text == "goal: mend api\nprinciple: be brief\nfact: api port 80"
    assert memory.recall("api").text == f"fact: api port 80\n(0 left out; {WORDS})"
    for how in ({"kind": "bad"}, {"as_of": past}):
        assert memory.recall(**how).text == "goal: mend api"
        assert not memory.recall("api", **how).answered


def test_the_ends_of_the_range_of_budgets(memory):
    assert (memory.recall(budget=1).text, memory.recall(budget=10**6).text) == ("", "goal: inbox")
    for budget in (0, 1.5):
        with pytest.raises(BadInputError) as refusal:
            memory.recall(budget=budget)
        assert str(refusal.value) == f"a budget is from 1 to 1000000 tokens, not {budget}"


def test_a_goal_takes_at_most_a_quarter(memory):
    memory.goal("a " * 21 + "z")
    assert memory.recall(budget=100).text.endswith(" z")
    assert memory.recall(budget=99).text.endswith("…")


def test_yesterday_is_counted_from_the_moment_asked_about(tell, shown, day):
    tell("rain", time=day(2))
    tell("sun", time=day(20))
    assert shown("yesterday", as_of=day(3)) == ["rain"]


def test_the_past_is_counted_as_it_stood(memory, tell, day):
    (kept, demoted), (junk,) = (
        tell("fox a", "fox b", time=day(1)),
        tell("c", kind="bad", time=day(1)),
    )
    (retired,) = tell("fox d", time=day(1))
    memory.store("fox e", kind="bad", replaces=retired.oid, time=day(2))
    tell("fox f", time=day(9))
    memory.judge(demoted.oid, "bad")
    memory.judge(junk.oid, "good")
    memory.goal("other")
    for asked in (None, "fox"):
        then = memory.recall(asked, as_of=day(3), all_goals=True)
        assert {note.oid for note in then.notes} == {kept.oid, demoted.oid}
        assert "\n(2 left out, 2 as bad" in then.text
        assert memory.recall(asked, as_of=day(3), this_goal=True).notes == []


def test_a_large_budget_gets_a_longer_shortlist(tell, shown):
    tell(*(f"fox {'a' * (n % 12 + 1)} {'b' * (n // 12 + 1)}" for n in range(120)))
    assert len(shown("fox", budget=9000)) == 120


def test_a_long_note_is_shown_by_the_passage_that_holds_the_word(tell, shown):
    hay = "Nothing of note took place here. " * 40
    tell(f"{hay}\nA fox came by.\n{hay}{hay}", f"{hay}{hay}\nThe hen is out.")
    (fox, *_), (hen, *_) = shown("fox", budget=200), shown("hen", budget=200)
    assert "A fox came by." in fox and fox[0] == fox[-1] == "…" and 400 < len(fox) <= 482
    assert hen.startswith("…") and hen.endswith("The hen is out.")


def test_questions_about_time_date_their_notes(memory, tell, day):
    tell("a fox", "a hen came today", time=day(2))
    dates = [memory.recall(q).text[9:19] for q in ("fox", "when was fox", "fox in May 2026", "hen")]
    assert dates[0][:5] == "a fox" and dates[1:] == ["2026-05-02"] * 3
