import io
from datetime import datetime

import pytest

from fourdmem import BadInputError


def texts(got):
    return [note.text for note in got.notes]


def test_recall_may_look_back_to_a_note_stored_with_a_time_and_a_room(memory):
    old = memory.store("old", time=datetime(2026, 1, 1), at="1,2,3")
    memory.store("new", replaces=old.oid)
    assert old.cell == (1, 2, 3, 1)
    assert texts(memory.recall(as_of=datetime(2026, 2, 1))) == ["old"]


def test_recall_keeps_to_the_plan_when_told_to(memory):
    memory.store("the port is 80")
    memory.goal("bake bread")
    assert texts(memory.recall("port", this_goal=True)) == []
    assert texts(memory.recall("port", all_goals=True)) == ["the port is 80"]


def test_an_import_of_notes_changes_no_goal(memory):
    assert memory.status().goal == "inbox"
    memory.for_agent("default").goal("set in another window")
    memory.import_file(io.BytesIO(b"Knead."), goal="bake bread")
    assert (memory.status().goal, memory.goals()[0].goal) == ("inbox", "bake bread")


def test_a_question_finds_only_notes_of_the_kind_asked_for(memory):
    memory.store("the port is 80", kind="good")
    memory.store("the port was in a dream I had", kind="bad")
    assert texts(memory.recall("port")) == ["the port is 80"]
    assert texts(memory.recall("port", kind="bad")) == ["the port was in a dream I had"]


@pytest.mark.parametrize(
    "words", [("list", "--by"), ("list", "--file"), ("principle", "retract"), ("cas",)]
)
def test_an_argument_that_is_not_utf_8_is_bad_input(memory, cli, words):
    memory.store("a note")
    assert cli(*words, "caf\udce9").code == 2


def test_an_oid_that_is_no_text_is_bad_input(memory):
    note = memory.store("a note")
    with pytest.raises(BadInputError, match="a Note is not an oid"):
        memory.forget(note)


def test_a_note_is_stored_from_a_folder_whose_name_cannot_be_cited(memory, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (folder := tmp_path / "a\\b").mkdir()
    (folder / "app.py").write_text("pass\n")
    monkeypatch.chdir(folder)
    assert not memory.store("The bug is in app.py.").cites
