"""What was learned under one goal answers a question under the next."""

import pytest

from fourdmem.errors import BadInputError
from fourdmem.recall.questions import reminders

DISK = "The replica lost its heartbeat because the disk filled up."
ALERT = "An alert now fires when the disk of the replica is 80% full."
CATS = "I saw cats on screen."
EGGS = "Whisk three eggs with sugar until pale."


@pytest.fixture
def earlier(memory, tell):
    """The id of an earlier plan. The current one is new."""
    name = memory.goal("mend the replica").plan.name
    tell(DISK, ALERT, CATS)
    tell("the disk of my heartbeat song", kind="bad")
    memory.goal("bake")
    return name


def texts(reply):
    return [line[9:] for line in reply.text.splitlines()[:-1]]


def test_this_plan_comes_first_then_principles_then_labelled_notes(memory, tell, earlier, day):
    tell(EGGS, time=day(1))
    tell("The replica of the oven has a full disk too.")
    memory.palace.assert_principle("Never delete logs to free a full disk.")
    memory.palace.assert_principle("Write commit messages in the imperative.")
    got = texts(memory.recall("why was the disk of the replica full?"))
    assert got[:2] == [
        "The replica of the oven has a full disk too.",
        ": Never delete logs to free a full disk.",
    ]
    assert got[2].startswith(f"(from {earlier}: mend the replica) ")
    assert got[3].startswith(f"(from {earlier}) ")
    assert {line.partition(") ")[2] for line in got[2:]} == {DISK, ALERT}


def test_this_goal_leaves_them_out(memory, earlier):
    memory.palace.assert_principle("Never delete logs to free a full disk.")
    assert memory.recall("full disk", this_goal=True).text == "nothing matches"
    with pytest.raises(BadInputError, match="not both"):
        memory.recall("full disk", this_goal=True, all_goals=True)


def test_a_note_of_another_plan_needs_a_real_match(memory, tell, shown, earlier):
    tell(EGGS)
    assert shown("how long do I whisk the eggs?") == [EGGS]
    assert CATS not in shown("heartbeat of the replica")
    vague = memory.recall("what is for supper tonight?")
    assert [note.text for note in vague.notes] == [EGGS] and "nothing matches well" in vague.text


def test_what_this_plan_holds_as_bad_or_replaced_does_not_come_from_another(
    memory, tell, shown, earlier
):
    tell(CATS, kind="bad")
    (old,) = tell(ALERT)
    memory.store("No alerts any more.", replaces=old.oid)
    assert shown("cats on screen") == []
    assert ALERT not in shown("alert when the disk is full")
    assert shown("cats on screen", all_goals=True)[0] == CATS


def test_bad_notes_stay_in_their_plan(shown, earlier):
    assert shown("heartbeat song", kind="bad") == []
    assert shown("heartbeat song", kind="bad", all_goals=True) == ["the disk of my heartbeat song"]


def test_notes_stored_before_any_goal_are_not_stranded(memory, tell):
    tell(DISK)
    memory.goal("bake")
    assert memory.recall("full disk").text[9:] == f"(from inbox) {DISK}"


def test_a_note_of_several_plans_shows_once_and_as_this_plans(memory, tell, earlier):
    tell(DISK)
    for how in ({}, {"all_goals": True}):
        got = texts(memory.recall("lost heartbeat", **how))
        assert [line for line in got if DISK in line] == [DISK]


def test_the_past_knows_nothing_of_a_later_judgment_here(memory, tell, shown, day):
    tell(CATS, time=day(1))
    memory.goal("bake")
    tell(CATS, kind="bad", time=day(5))
    assert (shown("cats", as_of=day(2)), shown("cats")) == ([CATS], [])


def test_a_prompt_brings_only_strong_matches_that_are_new(memory, earlier):
    prompt = "the replica lost its heartbeat again, is the disk full?"
    first = reminders(memory.agent, prompt)
    assert DISK in first.text and CATS not in first.text
    assert reminders(memory.agent, prompt, seen={n.short_oid for n in first.notes}).text == ""
    assert reminders(memory.agent, prompt, budget=36).tokens <= 36
    for other in ("yes, go on", "add a dark mode to the settings screen", ""):
        assert reminders(memory.agent, other).text == ""
