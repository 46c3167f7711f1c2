from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourdmem.errors import NotFoundError
from fourdmem.language.tokens import count_tokens
from fourdmem.verbs import palace as verbs


def texts(reply):
    return [note["text"] for note in reply.json["notes"]]


def test_a_note_is_stored_where_the_agent_stands(cli, no_model):
    cli("go", "1,2,3")
    assert cli("note", "keys sort by curve").out.endswith(" good w=+1, at 1,2,3\n")
    assert cli("note", "-", "--kind", "bad", "--json", stdin=b"cats").json["cell"] == [1, 2, 3, -8]
    assert texts(cli("look", "--json")) == ["keys sort by curve"]


def test_valence_decides_what_is_in_sight(cli, memory, put):
    memory.goal("another plan")
    put("foreign dough", (8, 8, 4, 3))
    memory.goal("ours")
    junk = put("cats", (8, 8, 4, -1))
    doubtful = put("hilbert curve idea", (8, 8, 4, 1))
    sure = put("curve proved", (8, 8, 4, 2))
    put("next door", (8, 9, 4, 2))
    assert cli("look").out == (
        "at 8,8,4 w=+1: 2 notes on curve, proved, hilbert\n"
        f"{sure[:8]} w=+2 curve proved\n"
        f"{doubtful[:8]} w=+1 hilbert curve idea\n"
        "(0 left out; 1 below your valence; 1 in other plans)\n"
    )
    assert cli("ascend").out == (
        "at 8,8,4 w=+2: 1 note on proved, curve (2 below your valence; 1 in other plans)\n"
    )
    assert texts(cli("look", "--json")) == ["curve proved"]
    cli("go", "8,8,4,0")
    assert texts(cli("look", "--json")) == ["curve proved", "hilbert curve idea"]
    cli("descend")
    assert cli("look").out.splitlines()[1] == f"{junk[:8]} bad w=-1 cats"
    seen = cli("look", "--json").json
    assert [seen[key] for key in ("w", "in_sight", "below", "other_plans")] == [-1, 3, 0, 1]


def test_a_correction_takes_the_place_of_a_note_that_the_agent_placed(cli, memory, put):
    old = put("the port is 80", (8, 8, 4, 1))
    assert memory.store("use 8080 instead", replaces=old).cell == (8, 8, 4, 1)
    assert texts(cli("look", "--json")) == ["use 8080 instead"]


def test_a_full_room_fits_256_tokens_and_counts_the_rest(cli, memory, no_model):
    for number in range(40):
        memory.store(f"measurement {number} of the long series came out level", at="8,8,4")
    seen = cli("look", "--json").json
    assert 230 < seen["tokens"] == count_tokens(seen["text"]) <= 256
    assert seen["notes"][0]["text"].startswith("measurement 39 ")
    assert seen["text"].endswith(f"({40 - len(seen['notes'])} left out)")


def test_a_long_note_is_cut_and_leaves_room_for_others(cli, put):
    put("short", (8, 8, 4, 1))
    put("log line " * 5000, (8, 8, 4, 1))
    long, short = texts(cli("look", "--json"))
    assert (long[:9], long[-1], short) == ("log line ", "…", "short")


def test_credentials_reach_neither_the_notes_nor_the_words_of_a_room(cli, put):
    put('deploy with password="correcthorsebattery"', (8, 8, 4, 1))
    cli("path", "save", "here", "8,8,4")
    for words in (["look"], ["slice"], ["follow", "here"], ["go", "8,8,4"]):
        out = cli(*words, "--json").out
        assert "deploy" in out
        assert "correcthorse" not in out


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.text(min_size=1, max_size=300).filter(lambda t: t.strip("\ufeff").strip()), st.data())
def test_every_view_fits_its_budget(memory, no_model, text, data):
    memory.store(f"x{text}", at=data.draw(st.sampled_from(["8,8,4", "1,1,1"])))
    memory.palace.save_path("both", ["1,1,1", "8,8,4"])
    budget = data.draw(st.integers(20, 200))
    assert count_tokens(memory.palace.follow("both", budget=budget).shown.text) <= budget
    assert count_tokens(memory.palace.slice(budget=budget).shown.text) <= budget
    assert count_tokens(memory.palace.look().shown.text) <= 256


def test_a_slice_is_one_valence_projected(cli, memory, put):
    memory.goal("another plan")
    put("foreign", (1, 2, 3, 8))
    memory.goal("ours")
    first, second = put("gray code", (1, 2, 3, 8)), put("gray lemma", (1, 2, 3, 8))
    corner = put("corner", (15, 0, 7, 8))
    put("lower", (1, 2, 3, 7))
    put("cats", (3, 6, 0, -8))
    assert cli("slice", "+8").out == (
        "slice w=+8, scale 2: 3 notes in 2 rooms\n"
        f"at 15,0,7 -> 30,0,14 corner\n{corner[:8]} w=+8 corner\n"
        f"at 1,2,3 -> 2,4,6 gray lemma code\n{second[:8]} w=+8 gray lemma\n"
        f"{first[:8]} w=+8 gray code\n"
        "(0 left out; 1 in other plans)\n"
    )
    junk = cli("slice", "w=-8", "--json").json
    assert (junk["w"], junk["scale"], junk["notes"][0]["point"]) == (-8, 2 / 3, [2, 4, 0])
    assert junk["rooms"] == [
        {"cell": [3, 6, 0, -8], "point": [2, 4, 0], "notes": 1, "words": ["cats"]}
    ]
    assert cli("slice").out == (
        "slice w=+1, scale 1.07: 0 notes in 0 rooms\n"
        "(0 left out; this plan has notes at w=-8,+7,+8)\n"
    )


def test_an_epoch_is_a_whole_month(cli, put):
    for time in ("2025-11-30T23:59:59.999999", "2025-12-01", "2025-12-31T23:59:59", "2026-01-01"):
        put(time, (1, 1, 1, 1), time=datetime.fromisoformat(time))
    assert texts(cli("slice", "--epoch", "2025-12", "--json")) == [
        "2025-12-31T23:59:59",
        "2025-12-01",
    ]
    assert texts(cli("slice", "--epoch", "epoch:2026-01", "--json")) == ["2026-01-01"]


def test_echo_keeps_the_rooms_of_paths_walked_that_often(cli, put):
    put("twice", (1, 1, 1, 1)), put("once", (2, 2, 2, 1)), put("never", (3, 3, 3, 1))
    cli("path", "save", "a", "1,1,1"), cli("path", "save", "b", "2,2,2")
    cli("follow", "a"), cli("follow", "a"), cli("follow", "b")
    assert texts(cli("slice", "--echo", 0, "--json")) == ["never", "once", "twice"]
    assert texts(cli("slice", "--echo", 1, "--json")) == ["once", "twice"]
    assert texts(cli("slice", "--echo", 2, "--json")) == ["twice"]


def test_a_principle_keeps_the_notes_that_are_close_in_meaning(cli, memory):
    rule = memory.palace.assert_principle("Always back up the database before a migration.")
    near = "Backed up the database ahead of the migration."
    further = "Dumped Postgres to a file, then altered the schema."
    for text in (near, further, "Knead the dough for ten minutes."):
        memory.store(text, kind="good")
    for named in (rule.oid[:8], rule.text):
        assert texts(cli("slice", 8, "--principle", named, "--json")) == [near, further]


def test_without_a_model_a_principle_matches_by_words(cli, put):
    put("database restored", (1, 1, 1, 1)), put("dough rising", (1, 1, 1, 1))
    assert texts(cli("slice", "--principle", "guard the database", "--json")) == [
        "database restored"
    ]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["9"], 2, "w=9 is outside the lattice: w runs from -8 to 8"),
        (["high"], 2, "a valence is a whole number from -8 to +8, not 'high'"),
        (["--epoch", "2026-13"], 2, "cannot read the month '2026-13': write it as 2026-05"),
        (["--echo", "-1"], 2, "an echo is 0 or more, not -1"),
        (["--principle", "0123abcd"], 1, "unknown oid 0123abcd"),
        (["--principle", ""], 2, "the principle is empty"),
    ],
)
def test_a_bad_cut_is_refused(cli, words, code, message):
    refused = cli("slice", *words)
    assert (refused.code, refused.err) == (code, f"fourdmem: {message}\n")


def test_a_forgotten_note_leaves_no_word_behind(cli, put, store_path):
    put("stays", (8, 8, 4, 1))
    assert cli("forget", put("Zanzibar", (8, 8, 4, 1))).code == 0
    assert cli("go", "8,8,4").out == "at 8,8,4 w=+1: 1 note on stays\n"
    assert not any(b"zanzibar" in file.read_bytes() for file in store_path.glob("fourdmem.db*"))


def test_a_slice_counts_every_room_and_reads_only_the_newest(memory, put):
    for number in range(40):
        put(f"finding {number}", (number % 16, number // 16, 0, 1))
    put("finding again", (0, 0, 0, 1))
    flat = memory.palace.slice(1, budget=90)
    assert flat.shown.text.startswith("slice w=+1, scale 1.07: 41 notes in 40 rooms\n")
    assert [note.text for note in flat.shown.notes] == ["finding again", "finding 39"]
    assert [room.notes for room in flat.rooms] == [2] + [1] * 39
    assert [room.words for room in flat.rooms] == [["finding"]] * 16 + [[]] * 24


def test_one_room_can_fill_a_slice(memory, put):
    for number in range(60):
        put(f"{number}", (1, 1, 1, -1))
    shown = memory.palace.slice(-1, budget=2000).shown
    assert [note.text for note in shown.notes] == [f"{number}" for number in range(59, -1, -1)]


def test_a_note_alone_takes_three_quarters_of_a_look_and_one_of_two_takes_half(memory, put):
    def longest():
        return max(count_tokens(line) for line in memory.palace.look().shown.text.splitlines())

    put("word " * 500, (8, 8, 4, 1))
    assert 160 < longest() < 180
    put("short", (8, 8, 4, 1))
    assert 100 < longest() < 120


def test_a_room_is_described_by_its_sixteen_newest_notes(memory, put):
    put("ancient", (8, 8, 4, 1)), put("older", (8, 8, 4, 1))
    for number in range(15):
        memory.store(str(number), at="8,8,4")
    assert memory.palace.look().room.words == ["older"]
    assert [room.words for room in memory.palace.slice(budget=30).rooms] == [["older"]]


def test_the_cuts_combine_and_the_verb_defaults_to_none(cli, memory, put):
    may = datetime(2026, 5, 15)
    for x, text, time in (
        (1, "port open", may),
        (1, "dough", may),
        (2, "port shut", may),
        (1, "port new", None),
    ):
        put(text, (x, 1, 1, 1), time=time)
    cli("path", "save", "p", "1,1,1", "3,3,3"), cli("follow", "p")
    cut = cli("slice", "--epoch", "2026-05-15", "--echo", 1, "--principle", "-", stdin=b"port")
    assert cut.out.splitlines()[:2] == [
        "slice w=+1, scale 1.07: 1 note in 1 room",
        "at 1,1,1 -> 1.07,1.07,1.07 port open",
    ]
    assert len(verbs.slice_(memory).data["notes"]) == 4
    assert cli("slice", "--budget", 25).out.endswith("(4 left out)\n")


def test_the_note_closest_to_a_principle_comes_first(cli, put):
    put("database restored", (2, 2, 2, 1)), put("guard database", (1, 1, 1, 1))
    put("database dump taken", (3, 3, 3, 1))
    flat = cli("slice", "--principle", "guard the database", "--json")
    assert texts(flat) == ["guard database", "database restored", "database dump taken"]
    assert [room["cell"][0] for room in flat.json["rooms"]] == [1, 2, 3]


def test_a_note_s_id_names_no_principle_and_a_principle_s_no_place(memory, put):
    with pytest.raises(NotFoundError):
        memory.palace.slice(principle=put("a note", (1, 1, 1, 1)))
    with pytest.raises(NotFoundError, match="unknown landmark"):
        memory.palace.go(memory.palace.assert_principle("a rule").oid)


def test_junk_is_labelled_bad_and_what_did_not_fit_is_counted(memory, put):
    junk, doubtful = put("cats", (8, 8, 4, -1)), put("idea", (8, 8, 4, 1))
    assert memory.palace.go("8,8,4,-1").taken_as is None
    assert memory.palace.look().shown.text.splitlines()[1:] == [
        f"{junk[:8]} bad w=-1 cats",
        f"{doubtful[:8]} w=+1 idea",
    ]
    memory.palace.save_path("p", ["8,8,4"])
    assert memory.palace.follow("p", budget=25).shown.text.endswith("(2 left out)")


@pytest.mark.parametrize(
    ("given", "code"), [("face", 0), ("FACADEDD", 1), ("CA11", 1), ("ca11 x", 0)]
)
def test_a_principle_is_an_oid_only_if_it_cannot_be_a_word(cli, no_model, given, code):
    assert cli("slice", "--principle", given).code == code
