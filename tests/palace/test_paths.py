import pytest

from fourdmem.language.tokens import count_tokens


def test_a_walk_is_saved_as_an_object_of_places(cli, put):
    put("private words", (8, 9, 4, 1))
    cli("step", "n"), cli("ascend"), cli("step", "e")
    saved = cli("path", "save", "Tour", "--json").json
    assert (saved["name"], saved["echo_count"]) == ("Tour", 0)
    assert cli("cas", saved["oid"]).out == "[[8,8,4],[8,9,4],[9,9,4]]"
    cli("go", "0,0,0")
    assert cli("path", "save", "next").out == "saved next: 2 stops from 9,9,4 to 0,0,0, echo 0\n"
    assert [path["name"] for path in cli("path", "list", "--json").json] == ["next", "Tour"]


def test_a_trail_keeps_its_last_64_rooms(memory):
    for direction in "ns" * 35 + "e":
        memory.palace.step(direction)
    rooms = memory.palace.save_path("long").rooms
    assert (len(rooms), rooms[-1]) == (64, (9, 8, 4))
    assert memory.agent.position.trail == ((9, 8, 4),)


def test_following_recalls_in_order_and_ends_at_the_last_stop(cli, put):
    last, first = put("at the end", (2, 2, 2, 1)), put("at the start", (8, 8, 4, 3))
    put("junk on the way", (2, 2, 2, -1)), put("off the path", (5, 5, 5, 1))
    cli("mark", "hall")
    cli("path", "save", "round", "hall", "1,1,1", "hall", last[:8])
    assert cli("follow", "rond").out == (
        "path round: 4 stops at w=+1, echo 1\n"
        f'at 8,8,4 "hall"\n{first[:8]} w=+3 at the start\n'
        f"at 2,2,2\n{last[:8]} w=+1 at the end\n"
        "(0 left out; 1 below your valence)\n"
    )
    assert cli("look", "--json").json["cell"] == [2, 2, 2, 1]


def test_a_repeated_walk_raises_the_echo_of_those_rooms(cli):
    assert cli("path", "list").out == "no paths yet\n"
    cli("path", "save", "a", "1,1,1", "2,2,2")
    assert [cli("follow", "a", "--json").json["echo_count"] for _ in range(3)] == [1, 2, 3]
    assert cli("follow", "a", "--budget", 0).code == 2
    assert cli("path", "save", "b", "1,1,1", "2,2,2", "--json").json["echo_count"] == 3
    cli("path", "save", "A", "2,2,2")
    assert cli("path", "list").out == (
        "A: 1 stop from 2,2,2 to 2,2,2, echo 0\nb: 2 stops from 1,1,1 to 2,2,2, echo 3\n"
    )


def test_a_crowded_first_stop_does_not_starve_the_last(cli, memory, put):
    put("the far end", (2, 2, 2, 1))
    for number in range(30):
        memory.store(f"crowding note {number}", at="1,1,1")
    cli("path", "save", "p", "1,1,1", "2,2,2")
    seen = cli("follow", "p", "--budget", 90, "--json").json
    assert seen["tokens"] <= 90
    assert [seen["notes"][at]["text"] for at in (0, -1)] == ["crowding note 29", "the far end"]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["p"], 2, "no rooms were walked since the last path: walk, or name the stops"),
        (["p", "nowhere"], 1, "unknown landmark 'nowhere': there are none yet"),
        (["p", *["1,1,1"] * 65], 2, "a path has 1 to 64 stops, not 65"),
        ([" ", "1,1,1"], 2, "the path's name is empty"),
    ],
)
def test_a_bad_path_is_not_saved(cli, words, code, message):
    refused = cli("path", "save", *words)
    assert (refused.code, refused.err) == (code, f"fourdmem: {message}\n")
    assert cli("follow", "p").err == "fourdmem: unknown path 'p': there are none yet\n"


def test_an_export_carries_the_whole_palace(cli, put, tmp_path):
    put("hilbert keys", (8, 9, 4, 2))
    cli("step", "n"), cli("mark", "desk"), cli("path", "save", "p"), cli("follow", "p")
    cli("principle", "assert", "no sorry"), cli("step", "e"), cli("step", "w")
    copy = ("--store", tmp_path / "copy")
    assert cli("import", "-", *copy, stdin=cli("export").raw).code == 0
    for words in ("look", "mark", "path list", "principle list", "path save q", "follow p"):
        copied = cli(*words.split(), *copy).out
        assert copied.replace("[imported] ", "") == cli(*words.split()).out != ""


def test_following_returns_the_path_its_notes_and_where_it_ends(cli, memory, put):
    memory.goal("another plan"), put("foreign", (1, 1, 1, 1)), memory.goal("ours")
    oid = put("found", (1, 1, 1, 3))
    cli("ascend")
    saved = cli("path", "save", "p", "1,1,1", "2,2,2", "--json").json
    followed = cli("follow", "p", "--json").json
    assert followed.pop("tokens") == count_tokens(followed["text"])
    assert [note["oid"] for note in followed.pop("notes")] == [oid]
    assert followed == {
        "name": "p",
        "oid": saved["oid"],
        "rooms": [[1, 1, 1], [2, 2, 2]],
        "echo_count": 1,
        "cell": [2, 2, 2, 2],
        "text": f"path p: 2 stops at w=+2, echo 1\nat 1,1,1\n{oid[:8]} w=+3 found\n"
        "(0 left out; 1 in other plans)",
    }
    assert cli("follow", " ").err == "fourdmem: the path's name is empty\n"


def test_notes_stand_under_their_own_stop(memory, put):
    for text, x in (("a", 1), ("b", 1), ("c", 2)):
        put(text, (x, 1, 1, 1))
    memory.palace.save_path("p", ["1,1,1", "2,1,1"])
    assert [note.text for note in memory.palace.follow("p").shown.notes] == ["b", "a", "c"]


def test_a_later_handle_has_the_trail_without_changes_of_valence(memory):
    memory.palace.step("n"), memory.palace.ascend(), memory.palace.step("e")
    rooms = memory.for_agent("default").palace.save_path("p").rooms
    assert rooms == [(8, 8, 4), (8, 9, 4), (9, 9, 4)]


def test_saving_starts_a_new_trail_for_later_commands_too(cli):
    cli("step", "n"), cli("path", "save", "first")
    assert cli("path", "save", "again").code == 2


def test_a_note_that_does_not_fit_gives_way_to_shorter_ones_up_to_eight_times(memory, put):
    def shown():
        return [note.text[:5] for note in memory.palace.follow("p", budget=120).shown.notes]

    put("tiny", (1, 1, 1, 1))
    memory.palace.save_path("p", ["1,1,1"])
    for number in range(9):
        put(f"long {number} " + "word " * 22, (1, 1, 1, 1))
    assert shown() == ["long ", "long ", "tiny"]
    put("long 9 " + "word " * 22, (1, 1, 1, 1))
    assert shown() == ["long ", "long "]
