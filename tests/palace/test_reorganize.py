from fourdmem.palace import strays

ANCHOR = "hilbert curve keys sort neighbouring cells"
STRAY = "hilbert curve keys sort neighbouring cells nicely"


def steps(memory):
    return [move.destination for move in memory.palace.reorganize()]


def test_a_stray_comes_one_step_at_a_time_and_then_rests(cli, memory, put):
    put(ANCHOR, (3, 3, 3, 2), pinned=False)
    stray = put(STRAY, (5, 2, 3, 4), pinned=False)
    put("dough and flour", (9, 9, 0, 1), pinned=False)
    assert cli("reorganize", "--json").json == {
        "moved": 1,
        "moves": [{"oid": stray, "origin": [5, 2, 3], "destination": [4, 2, 3]}],
    }
    assert [steps(memory) for _ in range(3)] == [[(3, 2, 3)], [(3, 3, 3)], []]
    assert cli("reorganize").out == "moved 0 notes\n"
    assert cli("slice", 4, "--json").json["notes"][0]["cell"] == [3, 3, 3, 4]


def test_a_note_that_the_agent_placed_stays_and_draws_an_earlier_one(memory, put):
    put(STRAY, (3, 3, 5, 1), pinned=False)
    put(ANCHOR, (3, 3, 3, 1))
    put(f"{ANCHOR} too", (3, 3, 3, 1))
    assert steps(memory) == [(3, 3, 4)]


def test_a_stray_first_closes_its_widest_gap(memory, put):
    put(ANCHOR, (6, 6, 1, 1)), put(STRAY, (7, 6, 3, 1), pinned=False)
    assert [steps(memory) for _ in range(4)] == [[(7, 6, 2)], [(6, 6, 2)], [(6, 6, 1)], []]


def test_two_placed_notes_both_stay(memory, put):
    put(ANCHOR, (3, 3, 3, 1)), put(STRAY, (9, 9, 3, 1))
    assert steps(memory) == []


def test_a_landmark_keeps_its_room_and_its_notes(memory, put):
    put(ANCHOR, (3, 3, 3, 1)), put(STRAY, (8, 8, 4, 1), pinned=False)
    memory.palace.mark("desk")
    assert steps(memory) == []
    assert [(m.name, m.room) for m in memory.palace.landmarks()] == [("desk", (8, 8, 4))]


def test_a_stray_goes_round_a_landmark_but_may_end_in_one(memory, put):
    put(ANCHOR, (7, 7, 4, 1)), put(STRAY, (9, 8, 4, 1), pinned=False)
    memory.palace.mark("in the way"), memory.palace.go("7,7,4"), memory.palace.mark("goal")
    assert [steps(memory) for _ in range(3)] == [[(9, 7, 4)], [(8, 7, 4)], [(7, 7, 4)]]


def test_a_note_stays_with_a_like_room_mate(memory, put):
    put(ANCHOR, (3, 3, 3, 1)), put(STRAY, (9, 9, 3, 1), pinned=False)
    put("hilbert curve proof", (9, 9, 3, 1))
    assert steps(memory) == []


def test_nothing_moves_to_or_through_a_full_cell(memory, put):
    put(ANCHOR, (3, 3, 3, 1)), put(STRAY, (5, 3, 3, 1), pinned=False)
    for room in ("3,3,3", "4,3,3"):
        filling = [memory.store(f"{room} {number}", at=room) for number in range(16)]
        assert steps(memory) == []
        for note in filling:
            memory.judge(note.oid, "bad")
    assert steps(memory) == [(4, 3, 3)]


def test_a_judgment_made_meanwhile_is_not_undone(memory, put, monkeypatch):
    put(ANCHOR, (3, 3, 3, 1))
    stray, pulls = put(STRAY, (5, 3, 3, 1), pinned=False), strays._pulls

    def slowly(residents):
        memory.judge(stray, "bad")
        return pulls(residents)

    monkeypatch.setattr(strays, "_pulls", slowly)
    assert steps(memory) == []
    assert memory.status().plan.bad == 1


def test_similar_notes_are_found_across_the_blocks_of_a_large_store(memory, put, monkeypatch):
    monkeypatch.setattr(strays, "WINDOW", 8)
    for number in range(11):
        put(str(number), (0, 0, 0, 1))
    put(ANCHOR, (3, 3, 3, 1)), put("11", (0, 0, 0, 1)), put(STRAY, (5, 3, 3, 1), pinned=False)
    assert steps(memory) == [(4, 3, 3)]


def test_an_empty_store_has_nothing_to_move(memory, store_path):
    assert steps(memory) == []
    assert not store_path.exists()


def test_gc_reorganizes_and_the_palace_reads_packed_notes(cli, memory, put):
    put(ANCHOR, (8, 8, 4, 1)), put(STRAY, (8, 9, 4, 1), pinned=False)
    assert cli("gc").code == 0
    assert [note.text for note in memory.palace.look().shown.notes] == [STRAY, ANCHOR]
