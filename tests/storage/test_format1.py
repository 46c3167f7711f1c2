"""A store that format 1 wrote. Every later release must open it whole."""

import sqlite3
import zipfile
from contextlib import closing
from dataclasses import astuple
from datetime import UTC, datetime
from pathlib import Path

import pytest

from fourdmem import Memory
from fourdmem.notes import note_of
from fourdmem.storage import ties
from fourdmem.storage.schema import schema_of

MADE = datetime(2026, 1, 1, tzinfo=UTC)
LOG = "".join(f"request {n * 7919 % 1000} took {n * 31 % 97} ms\n" for n in range(40))


@pytest.fixture(autouse=True)
def unzipped(store_path):
    with zipfile.ZipFile(Path(__file__).with_name("format1") / "store.zip") as stored:
        stored.extractall(store_path)


@pytest.fixture
def old(store_path):
    with Memory(store_path, now_fn=lambda: MADE.timestamp() + 60) as memory:
        yield memory


def test_the_tables_change_only_with_the_format(disk):
    """`fsck` compares the declarations as text, so even a comment inside one counts."""
    query = "SELECT name, sql FROM sqlite_schema ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as new:
        new.executescript(schema_of(1))
        assert new.execute(query).fetchall() == disk.sql(query)
        counters = "SELECT name FROM counters"
        assert new.execute(counters).fetchall() == disk.sql(counters)


def test_its_plans_and_notes(old, disk):
    assert disk.ranges() == [(2, 9)]
    assert disk.sql("SELECT id FROM loose WHERE type = 'blob' ORDER BY id") == [(10,), (12,)]
    assert [(p.name, p.goal, p.good, p.bad, p.retired) for p in old.goals()] == [
        ("130d54ba", "plan the team lunch", 1, 0, 0),
        ("64d02296", "speed up the cache", 7, 1, 1),
    ]
    with old.engine.database.reading() as db:
        found = [(tie, note_of(db, tie)) for tie in ties.select(db, "1 ORDER BY id")]
    assert [(n.short_oid, n.text, n.kind, n.standing, tie.retired) for tie, n in found] == [
        ("7bedb2c0", "The cache holds 4096 entries.", "good", None, False),
        ("3cafd9fc", "Lunch is at noon.", "bad", None, False),
        ("45516fe6", "Entries expire after 30 s.", "good", None, True),
        ("99c27d48", "Entries expire after 60 s.", "good", None, False),
        ("84f60f9d", "Half of the reads hit.", "good", "verified", False),
        ("f48ed273", LOG + "cold run", "good", None, False),
        ("dc48d95a", LOG + "warm run", "good", None, False),
        ("5c98d69d", "A third of the reads miss.", "good", "failed", False),
        ("be0e3e75", "Łódź keeps a replica.\r\n", "good", None, False),
        ("3cafd9fc", "Lunch is at noon.", "good", None, False),
    ]
    assert [
        (tuple(note.evidence.claim.values()), note.evidence.verdict)
        for _, note in found
        if note.evidence
    ] == [
        (("1/2", "0.5"), "true"),
        (("1/2", "1/3"), "false"),
    ]
    assert (found[8][1].cell, found[8][1].time) == ((3, 4, 5, 8), MADE.replace(second=11))


def test_its_palace_facts_and_agents(old):
    assert [(m.name, m.room) for m in old.palace.landmarks()] == [("workshop", (3, 4, 5))]
    assert [(path.name, path.rooms, path.echo_count) for path in old.palace.paths()] == [
        ("round", [(3, 4, 5), (1, 2, 3)], 1)
    ]
    assert [each.text for each in old.palace.principles()] == ["Measure first."]
    assert [(fact.object, fact.state) for fact in old.facts.every("cache")] == [
        ("alpha", "replaced"),
        ("beta", "held"),
    ]
    assert old.facts.ask("cache", "runs_on").answer == "beta"
    assert (old.status().goal, old.palace.cell) == ("speed up the cache", (1, 2, 3, 1))
    assert old.for_agent("reviewer").status().goal == "plan the team lunch"


def test_it_is_sound(old):
    assert astuple(old.fsck()) == (15, 23, [])
    assert list(old.export())[-1] == {"end": 38, "damaged": []}


def test_it_is_searched_and_written_to(old):
    recalled = old.recall("when do entries expire").text
    assert "after 60 s" in recalled and "after 30 s" not in recalled
    note = old.store("Eviction is by age.", kind="good")
    assert old.forget("dc48d95a").plans == 1
    assert old.gc().packed == 3
    assert (old.cas(note.oid), old.cas("f48ed273")) == (
        b"Eviction is by age.",
        f"{LOG}cold run".encode(),
    )
    assert old.fsck().problems == []
