from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem import Memory
from fourdmem.lattice import Cell, hilbert_encode
from fourdmem.palace import placement
from fourdmem.palace.codes import rebuild_codes, wording_of
from fourdmem.palace.placement import unused_near, with_space
from fourdmem.palace.sketch import code_of, decoded, nearness, unpacked
from fourdmem.palace.words import key_words, overlap

TOPICS = [
    "The login test fails on the redirect assertion.",
    "Knead the dough with flour until it is smooth.",
    "A late session cookie makes the login test fail after the redirect.",
    "Let the smooth dough rise, then dust it with flour.",
]


def along_curve(start):
    """The cells of its valence by rising key, from `start` on and then round to the rest."""
    rooms = np.indices((16, 16, 8)).reshape(3, -1)
    keys = (hilbert_encode(*rooms, start.w) - hilbert_encode(*start)) % 2**20
    return [Cell(*room, start.w) for room in rooms.T[keys.argsort()].tolist()]


def rooms_of(memory, texts):
    return [memory.store(text).cell.room for text in texts]


def test_related_notes_gather_and_others_do_not(memory):
    login, dough, *later = rooms_of(memory, TOPICS)
    assert login != dough
    assert later == [login, dough]


def test_they_gather_by_their_words_without_a_model(memory, no_model):
    login, dough, *later = rooms_of(memory, TOPICS)
    assert login != dough
    assert later == [login, dough]


def test_meaning_gathers_notes_that_share_no_word(memory):
    first, second = rooms_of(
        memory, ["The physician prescribed antibiotics.", "A doctor gave her penicillin."]
    )
    assert first == second


def test_a_code_finds_its_like_stored_long_before_but_not_past_the_window(
    memory, no_model, monkeypatch
):
    login = memory.store(TOPICS[0]).cell
    rooms_of(memory, [f"{a}{b}{a}{b}" for a, b in product("bcdfghjklm", "aeiouy")])
    assert memory.store("The redirect assertion of the login test fails again.").cell == login
    rooms_of(memory, ["one thing", "quite different"])
    monkeypatch.setattr(placement, "WINDOW", 2)
    assert memory.store("Flaky redirect assertion fails login test today.").cell != login


def test_one_handle_and_many_choose_the_same_rooms(memory, tmp_path, spawn):
    apart = []
    for text in TOPICS[:-1]:
        with Memory(tmp_path / "apart") as fresh:
            apart.append(fresh.store(text).cell.room)
    last = spawn("store", TOPICS[-1], "--json", "--store", str(tmp_path / "apart")).json
    assert [*apart, tuple(last["cell"][:3])] == rooms_of(memory, TOPICS)


def test_the_same_text_has_the_same_room_in_a_second_plan(memory, put):
    put("1234", (1, 2, 3, 1))
    memory.goal("second")
    assert memory.store("1234").cell == (1, 2, 3, 1)


def test_a_landmark_wins_over_a_similar_note(cli, memory, no_model):
    memory.store(TOPICS[0])
    cli("mark", "bug hall"), cli("go", "1,1,1"), cli("mark", "hall"), cli("mark", "the")
    cli("mark", "it")
    assert cli("store", TOPICS[2], "--at", "bug hal").out.endswith(", at 8,8,4\n")
    assert memory.store(f"Bug  Hall: {TOPICS[0]}").cell.room == (8, 8, 4)
    assert memory.store("Left in the hall.").cell.room == (1, 1, 1)
    assert memory.store("It shall be the end, hallelujah.").cell.room != (1, 1, 1)
    with memory.engine.database.reading() as db:
        assert [p for (p,) in db.execute("SELECT pinned FROM ties ORDER BY id")] == [0, 1, 1, 1, 0]
    assert cli("store", "lost", "--at", "cellar").code == 1
    assert memory.status().notes == 5


def test_a_landmark_is_named_in_three_letters_or_in_a_script_without_spaces(memory, no_model):
    for x, name in enumerate(("lab", "图书馆", "c++", "db")):
        memory.palace.go(f"{x},0,0"), memory.palace.mark(name)
    named = rooms_of(
        memory, ["In the LAB.", "我在图书馆看书", "这个lab很大", "Ported to C++ today"]
    )
    assert named == [(0, 0, 0), (1, 0, 0), (0, 0, 0), (2, 0, 0)]
    strangers = rooms_of(memory, ["A slab fell", "Wrong label", "Restart db"])
    assert not {(0, 0, 0), (3, 0, 0)} & set(strangers)


def test_a_note_joins_the_closer_of_two_notes_if_any_is_close_enough(memory, put):
    put("alpha bravo charlie delta", (1, 1, 1, 1)), put("alpha bravo echo golf", (2, 2, 2, 1))
    assert memory.store("alpha bravo charlie").cell.room == (1, 1, 1)
    assert memory.store("golf hotel india juliet").cell.room not in {(1, 1, 1), (2, 2, 2)}


def test_the_closest_note_wins_over_the_first_and_the_latest(memory, put):
    for x, text in enumerate(("alpha bravo echo", "alpha bravo charlie delta", "alpha bravo golf")):
        put(text, (x, 1, 1, 1))
    assert memory.store("alpha bravo charlie").cell.room == (1, 1, 1)


def test_a_note_of_the_same_plan_wins_over_a_closer_one(memory, put):
    put("alpha bravo charlie delta", (1, 1, 1, 1))
    memory.goal("another task")
    put("alpha bravo echo", (2, 2, 2, 1))
    assert memory.store("alpha bravo charlie").cell.room == (2, 2, 2)


def test_a_first_note_has_the_same_room_on_every_machine(memory, no_model):
    assert rooms_of(memory, [*TOPICS[:2], "1 2"]) == [(2, 8, 7), (15, 3, 4), (13, 14, 5)]


def test_a_full_cell_overflows_along_the_curve_at_its_own_valence(memory, no_model):
    cells = [memory.store(f"nightly build number {n} passed").cell for n in range(33)]
    first, second, third = islice(along_curve(cells[0]), 3)
    assert cells == [first] * 16 + [second] * 16 + [third]
    assert memory.store("nightly build passed", kind="good").cell.room in {c.room for c in cells}
    assert memory.store("by hand", at="{},{},{}".format(*first)).cell == first


def test_when_all_cells_are_full_they_grow_evenly(memory):
    start = Cell(3, 4, 5, 2)
    order = [cell.room for cell in along_curve(start)]
    with memory.engine.database.writing() as db:

        def fill(room, notes):
            number = room[0] * 128 + room[1] * 8 + room[2]
            db.execute("REPLACE INTO cells VALUES (2, ?, ?)", (number, notes))

        for room in order[:-1]:
            fill(room, 16)
        assert with_space(db, start.room, 2) == order[-1]
        fill(order[-1], 16)
        assert with_space(db, start.room, 2) == start.room
        fill(start.room, 31)
        assert with_space(db, start.room, 2) == start.room
        fill(start.room, 32)
        assert with_space(db, start.room, 2) == order[1]
        fill(order[900], 15)
        assert with_space(db, start.room, 2) == order[900]
        assert with_space(db, start.room, 3) == start.room


def test_a_new_topic_seeks_an_unused_room_close_by(memory, put):
    order = [cell.room for cell in islice(along_curve(Cell(3, 4, 5, 1)), 48)]
    for number, room in enumerate(order):
        with memory.engine.database.reading() as db:
            assert unused_near(db, order[0], 1) == room
        put(str(number), (*room, -4))
    with memory.engine.database.reading() as db:
        assert unused_near(db, order[0], 1) == order[0]


def test_cell_counts_follow_judgments_retirements_and_erasures(memory, put):
    def counts():
        with memory.engine.database.reading() as db:
            return db.execute("SELECT * FROM cells").fetchall()

    first, second = put("a", (1, 2, 3, 1)), put("b", (1, 2, 3, 1))
    assert counts() == [(1, 147, 2)]
    memory.judge(first, "bad")
    memory.store("c", replaces=second, at="0,0,1")
    assert counts() == [(-8, 147, 1), (1, 1, 1)]
    with memory.engine.database.writing() as db:
        db.execute("DELETE FROM ties WHERE w = 1")
    assert counts() == [(-8, 147, 1)]


def test_codes_can_be_lost_and_rebuilt(memory, no_model):
    rooms_of(memory, TOPICS)
    with memory.engine.database.writing() as db:
        before = db.execute("SELECT * FROM codes").fetchall()
        db.execute("DELETE FROM codes WHERE object = ?", before[0][:1])
        db.execute("UPDATE codes SET words = 'wrong'")
        db.execute("UPDATE loose SET data = x'00' WHERE id = ?", (before[-1][0],))
        rebuild_codes(db)
        assert db.execute("SELECT * FROM codes").fetchall() == before[:-1]


def test_a_code_never_changes():
    assert code_of(wording_of(TOPICS[0]).affinities).hex() == "026d0905a265a190"


@given(st.text(max_size=40))
def test_any_text_has_a_code_that_is_the_nearest_to_it(text):
    wording = wording_of(text)
    codes = unpacked(code_of(wording.affinities) + bytes(range(64)))
    near = nearness(wording.affinities, codes)
    assert near.argmax() == 0
    assert np.array_equal(near, decoded(codes) @ wording.sketch)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The key, the KEY and a longer word", ["key", "longer", "word"]),
        ("call _make_hash_value in sha256 or x86", ["value", "call", "hash"]),
        ("Привет, мир", ["привет", "мир"]),
        (" ".join(c * 3 for c in "abcdefghi"), [c * 3 for c in "abcdefgh"]),
        (" " * 1020 + "lastword", ["last"]),
    ],
)
def test_key_words(text, words):
    assert key_words(text) == words


def test_overlap_is_a_cosine():
    assert (overlap("abcd", "a"), overlap("ab", "cd"), overlap("", "")) == (0.5, 0, 0)


def test_the_eval_sets_us_beside_placement_by_hash(cli, tmp_path):
    (result,) = cli("eval", "palace", "--json", "--out", tmp_path / "report").json["results"]
    scores = {(s["metric"], s["system"]): s for s in result["scores"]}
    for condition in ("as stored", "shuffled"):
        together = f"notes with such a room-mate, {condition}"
        assert scores[f"room-mates from the own episode, {condition}", "fourdmem"]["value"] > 0.9
        assert scores[together, "fourdmem"]["value"] > 0.7
        assert scores[together, "fourdmem"]["items"] == 50
        assert scores[together, "placement by hash"]["value"] == 0


def test_the_eval_counts_strangers_and_junk_against_a_room():
    from fourdmem_evals.tasks.palace import Placed, _scores

    rooms = [("a", 1), ("a", 1), ("b", 1), (None, 1), ("b", 2)]
    mates, together = _scores("", "", [Placed(episode, "", room) for episode, room in rooms])
    assert (mates.value, mates.items) == (pytest.approx(2 / 9), 3)
    assert (together.value, together.items) == (0.5, 4)
