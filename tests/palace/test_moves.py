import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourdmem import Memory
from fourdmem.errors import BadInputError, NotFoundError
from fourdmem.palace.landmarks import meant
from fourdmem.storage import events


def test_an_agent_starts_in_the_middle_and_looking_makes_no_store(cli, store_path):
    assert cli("look").out == "at 8,8,4 w=+1: 0 notes\n"
    assert not store_path.exists()


@pytest.mark.parametrize(
    ("words", "cell"),
    [
        (["step", "n"], [8, 9, 4, 1]),
        (["step", "South"], [8, 7, 4, 1]),
        (["step", "e"], [9, 8, 4, 1]),
        (["step", "west"], [7, 8, 4, 1]),
        (["step", "u"], [8, 8, 5, 1]),
        (["step", "down"], [8, 8, 3, 1]),
        (["ascend"], [8, 8, 4, 2]),
        (["descend"], [8, 8, 4, 0]),
        (["go", "1,2,3"], [1, 2, 3, 1]),
        (["go", "1", "2", "3", "-4"], [1, 2, 3, -4]),
        (["go", "(15, 15, 7, +8)"], [15, 15, 7, 8]),
    ],
)
def test_a_move_lasts_to_the_next_command(cli, words, cell):
    assert cli(*words, "--json").json["cell"] == cell
    assert cli("look", "--json").json["cell"] == cell


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["step", "w"], 2, "cannot step w: a wall at x=0 (x runs from 0 to 15)"),
        (["ascend"], 2, "cannot ascend: a wall at w=8 (w runs from -8 to 8)"),
        (["step", "left"], 2, "unknown direction 'left': use one of n, s, e, w, up, down"),
        (["go", "1,2,8"], 2, "z=8 is outside the lattice: z runs from 0 to 7"),
        (["go", "1,2"], 2, "write a place as x,y,z or x,y,z,w, not '1,2'"),
        (["go", "1,2,3,4,5"], 2, "write a place as x,y,z or x,y,z,w, not '1,2,3,4,5'"),
        (["go", " "], 2, "the place is empty"),
        (["go", "attic"], 1, "unknown landmark 'attic': there are none yet"),
        (["mark", "1,2,3"], 2, "'1,2,3' reads as coordinates, so it cannot name a landmark"),
        (["mark", "a" * 49], 2, "a name takes 1 to 48 printable characters"),
        (["mark", "red\x1b[31m"], 2, "a name takes 1 to 48 printable characters"),
        (["mark", ""], 2, "the landmark's name is empty"),
    ],
)
def test_a_refusal_says_why_and_moves_nobody(cli, words, code, message):
    cli("go", "0,0,0,8")
    refused = cli(*words)
    assert (refused.code, refused.out, refused.err) == (code, "", f"fourdmem: {message}\n")
    assert cli("look", "--json").json["cell"] == [0, 0, 0, 8]
    assert cli("mark").out == "no landmarks yet\n"


def test_each_agent_and_each_handle_keeps_its_own_position(memory, store_path):
    memory.palace.step("n")
    twin, other = memory.for_agent("default"), memory.for_agent("other")
    assert (twin.palace.cell, other.palace.cell) == ((8, 9, 4, 1), (8, 8, 4, 1))
    twin.palace.step("e")
    assert memory.palace.step("up").cell == (8, 9, 5, 1)
    assert twin.palace.cell == (9, 9, 4, 1)
    with Memory(store_path) as later:
        assert later.palace.cell == (8, 9, 5, 1)


def test_parallel_steps_all_count(memory):
    memory.palace.go("0,0,0")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(memory.palace.step, "ne" * 12))
    assert memory.palace.cell == (12, 12, 0, 1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
@given(st.lists(st.sampled_from(["n", "s", "e", "w", "up", "down"]), max_size=8))
def test_the_store_and_the_handle_agree_after_any_walk(memory, directions):
    memory.palace.go("1,14,1")
    for direction in directions:
        before = memory.palace.cell
        try:
            after = memory.palace.step(direction).cell
        except BadInputError:
            assert memory.palace.cell == before
        else:
            assert sum(abs(a - b) for a, b in zip(before, after, strict=True)) == 1
    assert memory.for_agent("default").agent.position == memory.agent.position


def test_a_landmark_is_found_again_and_can_move(cli):
    assert cli("mark", "Old", "Library").out == "marked 8,8,4 as Old Library\n"
    assert cli("mark", "Old Library", "--json").json["before"] is None
    cli("go", "1,2,3,-2")
    assert cli("go", "old  LIBRARY").out == 'at 8,8,4 "Old Library" w=-2: 0 notes\n'
    cli("step", "n")
    assert cli("mark", "old library").out == "marked 8,9,4 as old library (it was 8,8,4)\n"
    cli("mark", "attic")
    assert cli("mark").out == "8,9,4 attic\n8,9,4 old library\n"
    assert cli("mark", "--json").json[0] == {"name": "attic", "room": [8, 9, 4]}
    assert cli("go", "atic").out == 'taken as attic\nat 8,9,4 "attic" "old library" w=-2: 0 notes\n'


NAMES = ["library", "lab", "lemma 1", "parser", "parsed", "Café", "db", "observatory"]


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("libary", "library"),
        ("lirbary", "library"),
        ("librarry", "library"),
        ("lba", "lab"),
        ("lema 1", "lemma 1"),
        ("parser", "parser"),
        ("CAFE\u0301", "Café"),
        ("obsrvatry", "observatory"),
    ],
)
def test_a_typo_is_forgiven(asked, name):
    assert meant(asked, NAMES, "landmark") == name


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("parse", "did you mean parser, parsed?"),
        ("lemma 2", "did you mean lemma 1?"),
        ("lbrry", "did you mean library?"),
        ("obs", "did you mean observatory?"),
        ("dx", "did you mean db?"),
        ("zzzz", "the known ones are lab, Café, db, parser, parsed, …"),
    ],
)
def test_doubt_lists_the_candidates(asked, advice):
    with pytest.raises(NotFoundError) as refusal:
        meant(asked, NAMES, "landmark")
    assert str(refusal.value) == f"unknown landmark {asked!r}: {advice}"


def test_going_to_a_note_brings_it_in_sight(memory, put):
    sure, junk = put("sure", (1, 2, 3, 5)), put("junk", (4, 5, 6, -3))
    assert memory.palace.go(sure[:4]).room.cell == (1, 2, 3, 1)
    assert memory.palace.go(junk).room.cell == (4, 5, 6, -3)
    with pytest.raises(NotFoundError):
        memory.palace.go(sure[:3])


def test_a_note_of_two_plans_is_sought_in_the_current_one(memory, put):
    memory.goal("first")
    oid = put("twice", (1, 1, 1, 1))
    memory.goal("second")
    put("twice", (2, 2, 2, 1))
    memory.goal("first")
    assert memory.palace.room_of(oid) == (1, 1, 1)
    memory.goal("third")
    assert memory.palace.room_of(oid) == (2, 2, 2)


def test_moving_marking_and_looking_load_neither_numpy_nor_the_model(put):
    put("a note to look at", (8, 9, 4, 1))
    script = (
        "import sys; from fourdmem.cli.main import main\n"
        "for words in 'step n', 'mark here', 'go hre', 'ascend', 'descend', 'look', 'slice':\n"
        "    assert main(words.split()) == 0\n"
        "print({'numpy', 'onnxruntime', 'tokenizers'} & set(sys.modules))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert out.endswith("a note to look at\nset()\n")


@pytest.mark.parametrize(
    ("word", "cell"),
    [(" EAST ", (9, 8, 4, 1)), ("south", (8, 7, 4, 1)), ("u", (8, 8, 5, 1)), ("d", (8, 8, 3, 1))],
)
def test_a_direction_may_be_spelled_out_or_cut_short(memory, word, cell):
    assert memory.palace.step(word).cell == cell


def test_names_may_come_from_stdin_as_an_editor_saves_them(cli):
    saved = b"\xef\xbb\xbf" + b"x" * 48 + b"\r\n"
    assert cli("mark", "-", stdin=saved).out == f"marked 8,8,4 as {'x' * 48}\n"
    assert cli("go", "-", stdin=saved).out == f'at 8,8,4 "{"x" * 48}" w=+1: 0 notes\n'
    assert cli("path", "save", "-", "1,1,1", stdin=b"my way\n").out.startswith("saved my way: ")
    assert cli("path", "save", "p", "-", stdin=b"1,2,3\n").out.startswith(
        "saved p: 1 stop from 1,2,3"
    )
    assert cli("follow", "-", stdin=b"my way\n").out == "path my way: 1 stop at w=+1, echo 1\n"
    assert cli("follow", "my", "way").out == "path my way: 1 stop at w=+1, echo 2\n"


def test_a_room_shows_three_of_its_names_and_its_json_has_all(cli):
    for name in "dcba":
        cli("mark", name)
    assert cli("go", "d").out == 'at 8,8,4 "a" "b" "c" w=+1: 0 notes\n'
    assert cli("go", "d", "--json").json == {
        "cell": [8, 8, 4, 1],
        "w": 1,
        "landmarks": ["a", "b", "c", "d"],
        "words": [],
        "in_sight": 0,
        "below": 0,
        "other_plans": 0,
        "paths": [],
    }
    cli("step", "n")
    assert cli("mark", "a", "--json").json == {"name": "a", "room": [8, 9, 4], "before": [8, 8, 4]}


@pytest.mark.parametrize(
    ("asked", "names", "advice"),
    [
        ("zz", "abcde", "the known ones are a, b, c, d, e"),
        (
            "hall",
            [f"hall {n}" for n in range(6)],
            "did you mean hall 0, hall 1, hall 2, hall 3, hall 4, …?",
        ),
        ("hall", ["hall 1", *"vwxyz"], "did you mean hall 1?"),
        ("obsrvtry", ["observatory"], "did you mean observatory?"),
        ("abxxx", ["abcde"], "the known ones are abcde"),
    ],
)
def test_up_to_five_candidates_are_listed(asked, names, advice):
    with pytest.raises(NotFoundError) as refusal:
        meant(asked, names, "path")
    assert str(refusal.value) == f"unknown path {asked!r}: {advice}"


def test_a_name_of_eight_characters_forgives_two_slips():
    assert meant("cordor", ["corridor"], "landmark") == "corridor"


def test_the_events_of_a_walk_carry_their_time(store_path):
    with Memory(store_path, now_fn=lambda: 86_400) as memory:
        memory.palace.step("n"), memory.palace.mark("desk"), memory.palace.save_path("p")
        memory.palace.follow("p")
        memory.palace.retract_principle(memory.palace.assert_principle("rule").oid)
        with memory.engine.database.reading() as db:
            assert db.execute("SELECT DISTINCT time FROM events").fetchall() == [(86_400_000_000,)]


@pytest.mark.parametrize(
    ("verb", "data"),
    [
        ("move", {"agent": "a", "cell": [1, 2, 3, 9]}),
        ("mark", {"name": "", "room": [1, 2, 3]}),
        ("mark", {"name": "a", "room": [1, 2, 8]}),
    ],
)
def test_an_event_from_outside_the_palace_is_refused(memory, verb, data):
    with pytest.raises(BadInputError), memory.engine.database.writing() as db:
        events.record(db, events.Event(0, verb, None, None, data))
