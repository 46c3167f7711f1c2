"""A store that format 2 wrote. Every later release must open it whole."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from fourdmem.storage.objects import oid_of
from fourdmem.storage.schema import schema_of


@pytest.fixture(autouse=True)
def unzipped(store_path):
    with zipfile.ZipFile(Path(__file__).with_name("format2") / "store.zip") as stored:
        stored.extractall(store_path)


def test_its_tables_change_only_with_a_new_format(disk):
    query = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as new:
        new.executescript(schema_of(2))
        assert new.execute(query).fetchall() == disk.sql(query)


def test_it_is_sound_and_holds_what_it_held(memory, store_path):
    assert memory.fsck().problems == []
    held = json.loads((store_path / "export.json").read_text())
    assert list(memory.export())[1:] == held[1:]


def test_its_typed_notes(memory):
    rule = memory.list(type="rule", all_goals=True)[-1]
    [todo] = memory.list(type="todo", by="reviewer", all_goals=True)
    assert (rule.text, todo.text) == ("Never flush the cache on a Friday.", "Book a table.")
    assert [note.done for note in memory.find(oid_of("blob", b"Measure the warm run."))] == [True]


def test_it_is_searched_and_written_to(memory):
    assert "after 60 s" in memory.recall("when do entries expire").text
    memory.store("Eviction is by age.", kind="good")
    assert memory.forget("dc48d95a").plans == 1
    assert memory.gc().packed > 0
    assert memory.cas("f48ed273").endswith(b"cold run")
    assert memory.fsck().problems == []
