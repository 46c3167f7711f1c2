"""What `fsck` says of a tiny store, and what it makes of it, for each kind of damage."""

import shutil
import sqlite3
import zlib
from collections import namedtuple
from contextlib import closing
from dataclasses import astuple

import pytest

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.palace.codes import rebuild_codes
from fourdmem.storage import cleanup, events, objects, plans, salvage, ties
from fourdmem.storage.repack import pack_loose
from fourdmem.storage.salvage import read_history
from fourdmem.upkeep import fsck as checking
from fourdmem.upkeep import rebuild
from fourdmem.upkeep.fsck import check

LEFT = ("the database was left as it is, since rebuilding it would lose more", False)
COUNTER = ("a counter was damaged", True)
HELLO = objects.oid_of("blob", b"hello")
WORLD = objects.oid_of("blob", b"world")
HOME = {"name": "home", "room": [1, 2, 3]}
RECORD = ["SELECT * FROM loose", "SELECT * FROM events", "SELECT * FROM packs"]
Checked = namedtuple("Checked", "objects events problems")


def opened(folder):
    engine = Engine(folder)
    engine.model = lambda: None
    return engine


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A goal, two packed notes and the loose notes 4 and 5, each with an event; then a landmark."""
    engine = opened(tmp_path_factory.mktemp("tiny") / "store")
    with closing(engine.database) as database:
        for batch in (["one", "two"], ["hello", "world"]):
            pack_loose(database)
            with database.writing() as db:
                plan = plans.find(db, "work") or plans.open_plan(db, "work", 10)
                for text in batch:
                    id_ = objects.put(db, "blob", text.encode()).id
                    ties.save(db, ties.Tie(plan.id, id_, 10 * id_, 1, 2, 3, 4), 10 * id_)
        with database.writing() as db:
            events.record(db, events.Event(60, "mark", None, None, HOME))
            rebuild_codes(db)
            engine.index.rebuild(db)
    return database.folder


@pytest.fixture(autouse=True)
def copied(tiny, store_path, monkeypatch):
    monkeypatch.setattr(salvage, "_LONGEST_GAP", 200)
    shutil.copytree(tiny, store_path)


@pytest.fixture
def fsck(store_path):
    def run():
        engine = opened(store_path)
        with closing(engine.database):
            return Checked(*astuple(check(engine)))

    return run


@pytest.fixture
def replayed(database):
    """The record as it is copied out, and the copy."""
    with closing(database.blank()) as copy:

        def run():
            with database.examining() as live:
                copy.execute("BEGIN")
                return salvage.replay(live, copy), copy

        yield run


def test_a_sound_store(fsck):
    assert fsck() == (5, 6, [])


@pytest.mark.parametrize(
    ("change", "mended"),
    [
        ("UPDATE loose SET id = id", []),
        (
            "UPDATE loose SET type = 'blub' WHERE id > 3",
            [f"object {oid[:8]} had the wrong oid or type" for oid in (HELLO, WORLD)],
        ),
        ("INSERT INTO loose VALUES (-1, x'00', 'blob', x'00')", []),
        ("UPDATE sqlite_sequence SET seq = 4 WHERE name = 'loose'", [COUNTER[0]]),
        ("UPDATE sqlite_sequence SET seq = NULL", [COUNTER[0]]),
        ("UPDATE counters SET value = -1 WHERE name = 'scrub_due'", [COUNTER[0]]),
    ],
)
def test_the_record_is_copied_as_it_was_written(disk, replayed, change, mended):
    before = [disk.sql(query) for query in RECORD]
    disk.sql(change)
    found, copy = replayed()
    assert found[:4] == (mended, 0, 6, [1, 2, 3, 4, 5])
    assert [copy.execute(query).fetchall() for query in RECORD] == before
    assert copy.execute("SELECT seq FROM sqlite_sequence WHERE name = 'loose'").fetchall() == [(5,)]


@pytest.mark.parametrize(("due", "expected"), [(0, 0), (3, 1)])
def test_a_copy_still_owes_a_scrub_and_outdates_every_cache(
    disk, replayed, monkeypatch, due, expected
):
    monkeypatch.setattr(salvage.time, "time_ns", lambda: 7_000_999)
    disk.sql("UPDATE counters SET value = ? WHERE name = 'scrub_due'", due)
    counters = dict(replayed()[1].execute("SELECT * FROM counters"))
    assert counters == {"erased_events": 0, "generation": 7000, "scrub_due": expected}


@pytest.mark.parametrize("change", ["DELETE FROM packs", "UPDATE packs SET name = x'ff'"])
def test_a_pack_that_is_not_listed_is_taken_back(disk, replayed, change):
    [file] = disk.packs()
    disk.sql(change)
    found, copy = replayed()
    assert found.mended == [f"the list of packs lacked {file.name}"]
    assert copy.execute("SELECT * FROM packs").fetchall() == [(3, file.stem)]


def test_of_two_unlisted_packs_the_wider_is_taken_back(database, disk, replayed):
    pack_loose(database)
    assert disk.ranges() == [(2, 3), (2, 5)]
    disk.sql("UPDATE packs SET name = '5-5-9-' || substr(name, -32)")
    found, copy = replayed()
    assert found.mended == [f"the list of packs lacked {disk.packs()[1].name}"]
    assert copy.execute("SELECT * FROM packs").fetchall() == [(5, disk.packs()[1].stem)]


def test_a_pack_that_a_kill_left_is_not_taken_back(database, disk, replayed):
    pack_loose(database)
    for file in disk.folder.glob("packs/2-3-*"):
        file.unlink()
    disk.sql("DELETE FROM packs")
    for id_, text in enumerate([b"one", b"two", b"hello", b"world"], 2):
        oid = bytes.fromhex(objects.oid_of("blob", text))
        disk.sql("INSERT INTO loose VALUES (?, ?, 'blob', ?)", id_, oid, zlib.compress(text))
    found, copy = replayed()
    assert (found.mended, copy.execute("SELECT * FROM packs").fetchall()) == ([], [])


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ("DELETE FROM events WHERE seq IN (1, 4)", 2),
        ("UPDATE events SET data = printf('%2000s', '') WHERE seq IN (2, 5)", 2),
    ],
)
def test_plans_and_notes_outlive_their_events(disk, replayed, change, lost):
    state = ["SELECT * FROM plans", f"SELECT {ties.COLUMNS}, last_event FROM ties ORDER BY object"]
    before = [disk.sql(query) for query in state]
    disk.sql(change)
    found, copy = replayed()
    assert found[:3] == ([], lost, 4)
    assert [copy.execute(query).fetchall() for query in state] == before
    assert copy.execute("SELECT count(*) FROM events").fetchone() == (6,)


def test_lost_events_are_counted_even_without_the_counters(database, disk):
    disk.sql("DELETE FROM counters")
    with database.reading() as db:
        assert (read_history(db).lost, read_history(db).mentioned()) == (0, {1, 2, 3, 4, 5})
    disk.sql("UPDATE events SET data = printf('%2000s', '') WHERE seq < 3")
    with database.reading() as db:
        assert read_history(db).lost == 2
    disk.sql("ALTER TABLE events RENAME data TO dota")
    with database.reading() as db:
        assert read_history(db) == ([], 1)


@pytest.mark.parametrize("leaf", [0, 1])
def test_rows_are_read_on_either_side_of_a_bad_page(disk, leaf):
    disk.sql(
        "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 12)"
        " SELECT -i AS i, zeroblob(1000) FROM n"
    )
    disk.zero_leaf("t", leaf)
    with closing(sqlite3.connect(disk.db)) as db:
        found = list(salvage.rows(db, "t", "i"))
    assert found == [(i, -i) for i in range(1, 13) if (i - 1) // 4 != leaf]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("UPDATE plans SET good = 0", "table plans did not follow from the record"),
        ("UPDATE packs SET last = 9", "table packs did not follow from the record"),
        ("UPDATE codes SET words = ''", "table codes did not follow from the record"),
        ("UPDATE passages SET size = 9", "the search index did not match the notes"),
        ("UPDATE words_idx SET pgno = 77", "the search index did not match the notes"),
        (
            "INSERT INTO words (rowid, text) VALUES (9, 'x')",
            "the search index did not match the notes",
        ),
        ("INSERT INTO vector_checksums VALUES (1, 1)", "the search index did not match the notes"),
        ("DROP INDEX ties_by_plan", "the definition of ties_by_plan was damaged"),
        ("DELETE FROM counters WHERE name = 'generation'", "a counter was damaged"),
    ],
)
def test_wrong_rows_are_named_and_put_right(disk, fsck, change, named):
    disk.sql(change)
    assert [fsck(), fsck()] == [(5, 6, [(named, True)]), (5, 6, [])]
    assert not list(disk.folder.glob("*.damaged*"))


@pytest.mark.parametrize(
    ("tree", "named"),
    [
        ("ties_by_plan", ["table ties, or an index of it, was damaged"]),
        ("plans", ["table plans, or an index of it, was damaged"]),
        ("sqlite_autoindex_loose_1", ["table loose, or an index of it, was damaged"]),
        (
            "vectors",
            [
                "table vectors, or an index of it, was damaged",
                "the search index did not match the notes",
            ],
        ),
    ],
)
def test_a_zeroed_page_is_named_and_put_right(disk, fsck, tree, named):
    disk.zero_page(disk.root_of(tree))
    assert [fsck().problems, fsck().problems] == [[(what, True) for what in named], []]


def test_a_page_of_no_table(disk, fsck):
    disk.write(disk.db, 36, (7).to_bytes(4))
    assert fsck().problems == [("the database's map of its pages was damaged", True)]


def test_lost_events_keep_the_old_database_aside(disk, fsck):
    disk.sql("DELETE FROM events WHERE seq = 4")
    problems = fsck().problems
    [kept] = disk.folder.glob("fourdmem.db.damaged-*")
    assert problems == [
        ("events lost: 1", False),
        (f"some pages could not be read: the old database is in {kept}", False),
    ]
    with closing(sqlite3.connect(kept)) as db:
        assert db.execute("SELECT count(*) FROM events").fetchone() == (5,)
    assert fsck() == (5, 6, [])


def test_a_landmark_is_not_given_up_for_a_repair(disk, fsck):
    disk.sql("DELETE FROM events WHERE seq = 6")
    assert fsck().problems == [
        ("events lost: 1", False),
        ("table landmarks did not follow from the record", False),
        LEFT,
    ]


def test_a_ruined_note_is_named_and_all_else_is_repaired(disk, fsck):
    disk.sql("UPDATE loose SET data = x'' WHERE id > 3")
    ruined = [(f"object {oid[:8]} is damaged", False) for oid in (HELLO, WORLD)]
    assert fsck().problems == ruined
    disk.sql("UPDATE plans SET good = 0")
    assert fsck().problems == [("table plans did not follow from the record", True), *ruined]


def test_the_index_of_oids_names_the_notes_of_a_zeroed_page(disk, replayed):
    disk.zero_page(disk.root_of("loose"))
    found, copy = replayed()
    assert (found.mended, found.ids) == ([], [1, 2, 3, 4, 5])
    assert objects.loose_row(copy, 4) == (bytes.fromhex(HELLO), b"blob", b"")


@pytest.mark.parametrize(("at", "what"), [(-6, "the wrong number"), (3, "the wrong oid or type")])
def test_the_index_of_oids_corrects_a_row(disk, replayed, at, what):
    disk.sql("VACUUM")
    disk.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    disk.flip_in_db(bytes.fromhex(HELLO) + b"blob", at)
    found, copy = replayed()
    assert found.mended == [f"object 8aec4e48 had {what}"]
    assert (objects.get(copy, 4).text, found.ids) == ("hello", [1, 2, 3, 4, 5])


@pytest.mark.parametrize(("suffix", "what"), [("pack", "pack"), ("idx", "pack index")])
def test_a_pack_file_is_written_again(disk, fsck, suffix, what):
    [file] = disk.packs(suffix)
    sound = file.read_bytes()
    disk.flip(file, 20)
    assert fsck().problems == [(f"{what} {file.name} was damaged", True)]
    assert file.read_bytes() == sound


def test_a_ruined_pack_and_its_index_are_named(disk, fsck):
    [pack], [index] = disk.packs(), disk.packs("idx")
    pack.write_bytes(b"ruined")
    assert fsck().problems[:2] == [
        (f"pack {pack.name} is damaged", False),
        (f"object {objects.oid_of('blob', b'one')[:8]} is damaged", False),
    ]
    pack.unlink()
    index.write_bytes(b"ruined")
    assert fsck().problems[:2] == [
        (f"pack {pack.name} is missing", False),
        (f"pack index {index.name} is damaged", False),
    ]


def test_a_database_that_is_gone_or_ruined(disk, fsck):
    disk.zero_page(1)
    ruined = f"the store at {disk.folder} is damaged (file is not a database)"
    assert fsck() == (0, 0, [(ruined, False)])
    disk.db.unlink()
    assert fsck() == (0, 0, [("fourdmem.db is missing", False)])


def test_the_command_says_what_was_repaired_and_what_can_be_done(cli, disk):
    sound = cli("fsck", "--json")
    assert (sound.code, sound.json) == (
        0,
        {"sound": True, "objects": 5, "events": 6, "problems": []},
    )
    disk.sql("UPDATE plans SET good = 0")
    mended = cli("fsck")
    assert (mended.code, mended.out) == (
        1,
        "repaired: table plans did not follow from the record\n"
        "objects: 5, events: 6; the store is sound again\n",
    )
    disk.sql("UPDATE loose SET data = x'' WHERE id = 4")
    assert cli("fsck").out == (
        "not repaired: object 8aec4e48 is damaged\nobjects: 5, events: 6; the store is damaged;"
        " store a damaged note's text again to heal it, or forget the note\n"
    )
    assert cli("fsck", "--json").json["problems"] == [
        {"what": "object 8aec4e48 is damaged", "repaired": False}
    ]


def test_a_repair_keeps_the_vectors_that_are_sound(disk, fsck, database):
    with database.writing() as db:
        db.execute("INSERT INTO models VALUES (1, 'a model')")
        db.execute("INSERT INTO vectors SELECT id, id, 1, CAST(object AS BLOB) FROM passages")
    assert fsck().problems == []
    query = "SELECT object, vector FROM vectors JOIN passages ON passages.id = passage ORDER BY 1"
    disk.sql("UPDATE vectors SET vector = x'00' WHERE id = 1")
    disk.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    disk.zero_page(disk.root_of("plans"))
    assert len(fsck().problems) == 2
    assert disk.sql(query) == [(3, b"3"), (4, b"4"), (5, b"5")]


def test_a_pack_index_that_is_missing_is_written_again(disk, fsck):
    [file] = disk.packs("idx")
    sound = file.read_bytes()
    file.unlink()
    assert fsck().problems == [(f"pack index {file.name} was missing", True)]
    assert file.read_bytes() == sound


def test_the_faults_of_a_ruined_pack_name_its_files_and_offer_no_content(database, disk):
    [file], [index] = disk.packs(), disk.packs("idx")
    file.write_bytes(b"ruined")
    index.unlink()
    with database.reading() as db:
        assert list(objects.listed_packs(db)[0].faults()) == [
            (f"pack {file.name} is damaged", file, None),
            (f"pack index {index.name} is damaged", index, None),
        ]


@pytest.mark.parametrize(
    ("listed", "kept"), [("1-1", True), ("1-2", False), ("3-9", False), ("4-9", True)]
)
def test_a_pack_that_is_taken_back_ousts_only_missing_ones_in_its_range(
    disk, replayed, listed, kept
):
    other = f"{listed}-9-{'0' * 32}"
    disk.sql("UPDATE packs SET name = ?", other)
    names = {name for (name,) in replayed()[1].execute("SELECT name FROM packs")}
    assert names == {disk.packs()[0].stem, *[other] * kept}


def test_a_damaged_row_is_kept_on_the_word_of_its_events_alone(disk, replayed):
    disk.sql("UPDATE loose SET data = x'01' WHERE id = 4")
    disk.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    disk.zero_page(disk.root_of("sqlite_autoindex_loose_1"))
    assert objects.loose_row(replayed()[1], 4) == (bytes.fromhex(HELLO), b"blob", b"\1")


def test_an_object_that_left_no_trace_is_still_counted(disk, replayed):
    disk.sql("DELETE FROM loose WHERE id = 5")
    found, copy = replayed()
    assert (found.ids, objects.ids(copy)) == ([1, 2, 3, 4, 5], [1, 2, 3, 4])


@pytest.mark.parametrize("cell", [0, 1, 2])
def test_a_wild_pointer_costs_only_its_own_row(disk, replayed, cell):
    disk.write(disk.db, (disk.root_of("loose") - 1) * 4096 + 8 + 2 * cell, b"\xff\xff")
    copy = replayed()[1]
    assert [id_ for id_ in (1, 4, 5) if not objects.intact(copy, id_)] == [(1, 4, 5)[cell]]


def test_a_tie_that_cannot_be_right_is_not_recorded_again(disk, replayed):
    disk.sql("DELETE FROM events WHERE seq = 4")
    with closing(sqlite3.connect(disk.db)) as db:
        db.executescript("PRAGMA ignore_check_constraints = 1; UPDATE ties SET w = 0 WHERE id = 3")
    assert [tie.object for tie in ties.select(replayed()[1], "1 ORDER BY id")] == [2, 3, 5]


def test_the_copy_that_is_kept_aside_is_private(database):
    with database.examining() as live:
        assert checking._keep_aside(live).stat().st_mode & 0o777 == 0o600


def test_a_repair_waits_for_no_writer_longer_than_others_do(database, disk, monkeypatch):
    monkeypatch.setattr("fourdmem.storage.database.BUSY_SECONDS", 0)
    with closing(sqlite3.connect(disk.db)) as other, pytest.raises(UnavailableError) as refused:
        other.execute("BEGIN IMMEDIATE")
        rebuild.replace_database(database, lambda live, copy: None)
    assert str(refused.value) == f"cannot lock the store at {disk.folder}"


@pytest.mark.parametrize("leaves", [(1,), (0, 2), (1, 2)])
def test_each_sound_row_between_bad_pages_is_read_once(leaves):
    class Pages:
        """Three rows a page. Like Python's driver, it drops the row before an error."""

        def execute(self, query, given):
            start, limit = given
            wanted = list(range(start + 1, 13))[: limit if limit > 0 else None]
            for at, key in enumerate(wanted):
                if any((each - 1) // 3 in leaves for each in wanted[at : at + 2]):
                    raise sqlite3.DatabaseError
                yield (key,)

    found = [key for (key,) in salvage.rows(Pages(), "t", "c")]
    assert found == [key for key in range(1, 13) if (key - 1) // 3 not in leaves]


@pytest.mark.parametrize("change", ["type = 'Index'", "tbl_name = 'TIES'", "sql = sql || ' '"])
def test_any_change_to_a_definition_is_named(database, disk, change):
    disk.sql(f"UPDATE sqlite_schema SET {change} WHERE name = 'ties_by_plan'")
    with database.examining() as live, closing(database.blank()) as copy:
        assert salvage.misdefined(live, copy) == ["ties_by_plan"]


def test_rows_are_compared_but_for_keys_that_only_count(database, disk, replayed):
    copy = replayed()[1]
    same = []
    for change in ("UPDATE ties SET id = id + 9", "UPDATE ties SET time = 1", "DROP TABLE ties"):
        disk.sql(change)
        with database.examining() as live:
            same.append(salvage.same_rows(live, copy, "ties", "1"))
    assert same == [True, False, False]


def test_a_scrub_spares_a_stray_pack_until_its_notes_are_elsewhere(database, disk):
    [(last, name)] = disk.sql("DELETE FROM packs RETURNING *")
    with database.writing() as db:
        cleanup.owe_scrub(db)
    with pytest.raises(DamagedError) as refused:
        cleanup.scrub_if_due(database)
    assert (
        str(refused.value) == "a forgotten note may still be in a stray pack: run `fourdmem fsck`"
    )
    disk.sql("INSERT INTO packs VALUES (?, ?)", last, name)
    pack_loose(database)
    cleanup.scrub_if_due(database)
    assert disk.ranges() == [(2, 5)]


def test_lost_events_are_no_bar_to_a_repair_of_what_nobody_wrote(disk, fsck):
    disk.sql("DELETE FROM events WHERE seq = 4")
    for change in (
        "UPDATE ties SET first_event = 0",
        "UPDATE plans SET good = 0",
        "INSERT INTO agents VALUES ('gone', 1)",
        "DELETE FROM cells",
        "DELETE FROM codes",
        "INSERT INTO positions VALUES ('gone', 1, '[]')",
        "INSERT INTO echoes VALUES (9, 1)",
    ):
        disk.sql(change)
    assert [what.split()[1] for what, repaired in fsck().problems if repaired] == [
        "agents",
        "cells",
        "codes",
        "echoes",
        "plans",
        "positions",
        "ties",
    ]


@pytest.mark.parametrize("table", ["loose", "packs"])
def test_a_misdefined_record_is_rebuilt_only_if_all_of_it_can_be_read(disk, fsck, table):
    misdefine = f"UPDATE sqlite_schema SET sql = sql || ' ' WHERE name = '{table}'"
    disk.sql(misdefine)
    assert fsck().problems == [(f"the definition of {table} was damaged", True)]
    disk.sql("UPDATE loose SET data = x'' WHERE id = 4")
    disk.sql(misdefine)
    assert fsck().problems[-1] == LEFT


def test_a_zeroed_page_of_objects_keeps_the_old_database_aside(disk, fsck):
    disk.zero_page(disk.root_of("loose"))
    assert fsck().problems[0] == ("table loose, or an index of it, was damaged", True)
    assert len(list(disk.folder.glob("*.damaged-*"))) == 1


def test_a_repaired_list_of_packs_is_named_once(disk, fsck):
    disk.sql("DELETE FROM packs")
    assert fsck().problems == [(f"the list of packs lacked {disk.packs()[0].name}", True)]


def test_fsck_takes_its_turn(database, fsck, monkeypatch):
    monkeypatch.setattr(cleanup, "BUSY_SECONDS", 0)
    with cleanup.upkeep_lock(database), pytest.raises(UnavailableError, match="still at work"):
        fsck()
