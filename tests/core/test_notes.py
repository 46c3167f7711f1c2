def test_a_note_as_json_has_its_place_but_not_its_text(cli, memory):
    note = memory.store("x", at="1,2,3")
    assert note.text == "x"
    assert cli("store", "x", "--json").json == {
        "oid": note.oid,
        "kind": "good",
        "w": 1,
        "cell": [1, 2, 3, 1],
        "author": "default",
        "plan": "f771a6bb",
    }


def test_judge_says_what_was_decided(cli, memory):
    oid = memory.store("x").short_oid
    assert cli("judge", oid, "bad").out == f"{oid} bad w=-8, kept out of recall\n"
    assert cli("judge", oid, "good").out == f"{oid} good w=+8\n"
