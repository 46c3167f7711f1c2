from datetime import UTC, datetime

HILBERT = "prove Hilbert 4D encode/decode is bijective"
BIJECTION = "Hilbert encode/decode is a bijection on Lattice4."
CATS = "I saw cats on screen."


def test_a_correction_of_a_good_note_is_never_hidden(memory):
    memory.goal(HILBERT)
    assert memory.store(CATS, replaces=memory.store(BIJECTION).oid).w == 1


def test_a_correction_of_a_bad_note_is_judged_as_usual(memory):
    memory.goal(HILBERT)
    assert memory.store(CATS, replaces=memory.store("lunch", kind="bad").oid).kind == "bad"


def test_a_correction_that_was_stored_before_keeps_its_own_room(memory):
    pinned, earlier = memory.store("old", at="1,2,3"), memory.store("new", at="4,5,6")
    assert memory.store("new", replaces=pinned.oid).cell == earlier.cell


def test_a_correction_of_a_barely_good_note_is_not_hidden_either(memory):
    memory.goal(HILBERT)
    barely = memory.store("lunch was good", replaces=memory.store(BIJECTION).oid)
    assert (barely.w, memory.store(CATS, replaces=barely.oid).w) == (1, 1)


def test_the_judge_decides_only_under_a_goal(memory):
    assert memory.store(CATS).kind == "good"
    memory.goal(HILBERT)
    assert memory.store(CATS).kind == "bad"


def test_a_note_keeps_the_time_and_room_it_was_given_and_hands_the_room_on(memory):
    may = datetime(2026, 5, 1, tzinfo=UTC)
    old = memory.store("the till", time=may, at="1,2,3")
    assert (old.text, old.time, old.cell) == ("the till", may, (1, 2, 3, 1))
    assert memory.store("zebras migrate", replaces=old.oid).cell == (1, 2, 3, 1)
    ties = [line["data"] for line in memory.export() if line.get("event") == "tie"]
    assert [tie["pinned"] for tie in ties] == [True, True, True]


def test_a_note_joins_similar_ones_by_meaning_and_stays_when_stored_again(memory):
    memory.store("The car would not start this morning.", at="7,7,7")
    similar = memory.store("My automobile failed to turn over at dawn; the car would not start.")
    assert similar.cell[:3] == (7, 7, 7)
    assert memory.store("The car would not start this morning.").cell[:3] == (7, 7, 7)
