import os
import shutil
import sqlite3
import threading
import zlib
from contextlib import closing

import pytest
from filelock import FileLock

from fourdmem import Memory
from fourdmem.errors import BadInputError, DamagedError, UnavailableError
from fourdmem.storage import cleanup, events, objects, plans
from fourdmem.storage import database as databases
from fourdmem.storage.database import Database
from fourdmem.storage.repack import pack_loose, rewrite_without
from fourdmem.storage.salvage import read_history


def told(kind, function, *given):
    with pytest.raises(kind) as raised:
        function(*given)
    assert type(raised.value) is kind
    return str(raised.value)


def texts_in(database):
    with database.reading() as db:
        return [objects.get(db, id_).text for id_ in objects.ids(db)]


def test_nothing_is_made_before_the_first_write_and_then_it_is_private(tmp_path):
    folder = tmp_path / "deep" / "store"
    with closing(Database(folder)) as reader, closing(Database(folder)) as writer:
        assert (texts_in(reader), folder.parent.exists()) == ([], False)
        with pytest.raises(UnavailableError, match="readonly"), reader.reading() as db:
            objects.put(db, "blob", b"lost")
        with writer.writing() as db:
            objects.put(db, "blob", b"hello")
        assert texts_in(reader) == ["hello"]
    assert [path.stat().st_mode & 0o777 for path in (folder, reader.file)] == [0o700, 0o600]
    assert (folder / ".gitignore").read_text() == "\n/fourdmem.db*\n/packs/\n/.gitignore\n"


@pytest.mark.parametrize(("theirs", "mode"), [(None, 0o700), ("*.log", 0o755)])
def test_a_folder_that_holds_other_files_keeps_its_mode(store_path, put, theirs, mode):
    store_path.mkdir()
    store_path.chmod(0o755)
    if theirs:
        (store_path / ".gitignore").write_text(theirs)
        (store_path / "fourdmem.db.new").write_text("left by a kill")
    put(["hello"])
    assert store_path.stat().st_mode & 0o777 == mode
    assert (store_path / ".gitignore").read_text().splitlines()[0] == (theirs or "")


def test_a_store_is_durable_and_overwrites_what_it_deletes(database, disk):
    names = [
        "synchronous",
        "fullfsync",
        "secure_delete",
        "temp_store",
        "journal_mode",
        "busy_timeout",
    ]
    with database.writing() as db:
        found = [db.execute(f"PRAGMA {name}").fetchone()[0] for name in names]
    assert found == [2, 1, 1, 2, "wal", 120_000]
    header = disk.db.read_bytes()
    assert (disk.db.name, header[60:64], header[68:72]) == ("fourdmem.db", b"\0\0\0\2", b"4dmm")


def test_a_write_is_whole_or_absent_and_any_thread_may_make_it(database, put):
    thread = threading.Thread(target=put, args=[["kept"]])
    thread.start()
    thread.join()
    with pytest.raises(KeyboardInterrupt), database.writing():
        put(["inner"])
        raise KeyboardInterrupt
    assert texts_in(database) == ["kept"]


def test_a_writer_locks_at_once_and_a_reader_keeps_its_snapshot(database, put, monkeypatch):
    put(["first"])
    monkeypatch.setattr(databases, "BUSY_SECONDS", 0)
    with closing(Database(database.folder)) as other:
        with database.writing():
            assert told(UnavailableError, other.writing().__enter__) == (
                f"cannot use the store at {database.folder}: database is locked"
            )
        with other.reading():
            assert texts_in(other) == ["first"]
            put(["second"])
            assert texts_in(other) == ["first"]


def test_a_full_disk_is_told_in_one_line_and_loses_nothing(database, put):
    put(["kept"])
    with database.connected() as db:
        db.execute("PRAGMA max_page_count = 1")
    assert told(UnavailableError, put, ["fits", os.urandom(9000).hex()]) == (
        f"cannot use the store at {database.folder}: database or disk is full"
    )
    assert texts_in(database) == ["kept"]


def test_what_is_no_store_is_refused(database, put, disk, tmp_path):
    put(["hello"])
    database.close()
    assert told(UnavailableError, texts_in, database) == "the store is closed"
    assert told(BadInputError, Database, disk.db / "below") == (
        f"a store is a folder, but {disk.db} is a file"
    )
    disk.sql("PRAGMA user_version = 99")
    assert told(BadInputError, Database, disk.folder) == (
        f"the store at {disk.folder} has format 99, newer than this fourdmem reads (2):"
        " upgrade fourdmem"
    )
    disk.sql("PRAGMA application_id = 7")
    assert told(BadInputError, Database, disk.folder) == f"{disk.db} is not a fourdmem store"
    disk.zero_page(1)
    with closing(Database(disk.folder)) as ruined:
        assert (
            told(DamagedError, texts_in, ruined)
            == told(DamagedError, ruined.examining().__enter__)
            == f"the store at {disk.folder} is damaged (file is not a database):"
            " run `fourdmem fsck`"
        )


def test_a_store_that_cannot_be_made_says_why(store_path, put):
    (store_path / ".gitignore").mkdir(parents=True)
    assert told(UnavailableError, put, ["hello"]) == (
        f"cannot make a store at {store_path}: Is a directory"
    )


def test_a_read_only_store_is_read_with_its_log(database, put, monkeypatch):
    put(["only in the log"])
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with closing(Database(database.folder)) as other:
        assert texts_in(other) == ["only in the log"]


@pytest.mark.parametrize("change", ["DELETE FROM counters", "UPDATE counters SET value = 'x'"])
def test_counters(database, change):
    with database.writing() as db:
        databases.next_generation(db)
        databases.next_generation(db)
        assert (databases.generation(db), databases.counter(db, "scrub_due")) == (2, 0)
        db.execute(change)
        assert told(DamagedError, databases.generation, db) == (
            "the counter generation is damaged: run `fourdmem fsck`"
        )


def test_an_event_is_stored_compactly_under_its_checksum(database, disk):
    with database.writing() as db:
        plans.open_plan(db, "a goal", 5, "Zoë")
        place = {"room": [1, 2, 3], "name": "home"}
        events.record(db, events.Event(6, "mark", None, None, place))
        assert list(events.select(db, "time > ?", 5)) == [(6, "mark", None, None, place)]
        assert [event.time for event in events.select(db)] == [5, 6]
    goal, mark = '{"agent":"Zoë"}', '{"name":"home","room":[1,2,3]}'
    assert disk.sql("SELECT data, checksum + 2147483648 FROM events") == [
        (goal, zlib.crc32(b"\5" + bytes(7) + b"\1" + bytes(15) + f"goal {goal}".encode())),
        (mark, zlib.crc32(b"\6" + bytes(23) + f"mark {mark}".encode())),
    ]


def test_the_upkeep_lock(database, put, disk, monkeypatch):
    put(["hello"])
    lock = disk.folder / "fourdmem.db.upkeep"
    monkeypatch.setattr(cleanup, "BUSY_SECONDS", 0)
    with cleanup.upkeep_lock(database):
        assert lock.stat().st_mode & 0o777 == 0o600
        assert told(UnavailableError, cleanup.upkeep_lock(database).__enter__) == (
            "another gc, forget or fsck is still at work: try later"
        )
    with FileLock(lock, 0):
        pass
    lock.unlink(missing_ok=True)
    lock.mkdir()
    assert told(UnavailableError, cleanup.upkeep_lock(database).__enter__) == (
        f"cannot write to the store at {disk.folder}: Is a directory"
    )


def test_a_scrub_is_owed_until_the_last_reader_has_gone(database, put, disk, monkeypatch):
    monkeypatch.setattr(cleanup, "SCRUB_SECONDS", 0)
    monkeypatch.setattr(cleanup, "_ATTEMPT_MILLISECONDS", 1)
    put(["secret", "other"])
    pack_loose(database)
    kept = disk.folder / "fourdmem.db.damaged-1"
    kept.touch()
    cleanup.scrub_if_due(database)
    with closing(Database(disk.folder)) as other, other.reading() as reader:
        objects.ids(reader)
        with database.writing() as db:
            rewrite_without(db, 1)
            cleanup.owe_scrub(db)
        assert told(UnavailableError, cleanup.scrub_if_due, database) == (
            "a forgotten note is still on the disk, since another process is in a long read:"
            " run `fourdmem gc` when it has finished"
        )
    assert (disk.ranges(), kept.exists()) == ([(1, 2), (2, 2)], True)
    disk.packs("idx")[0].unlink()
    cleanup.scrub_if_due(database)
    assert (disk.ranges(), kept.exists()) == ([(2, 2)], False)
    with database.reading() as db:
        assert databases.counter(db, "scrub_due") == 0
        assert db.execute("PRAGMA busy_timeout").fetchone() == (120_000,)


def test_tidying_waits_for_a_reader_that_soon_ends(database, put, disk, monkeypatch):
    monkeypatch.setattr(cleanup, "_ATTEMPT_MILLISECONDS", 1)
    put(["first"])
    with closing(sqlite3.connect(disk.db)) as reader:
        reader.executescript("BEGIN; SELECT * FROM loose")
        put(["second"])
        pauses = []
        monkeypatch.setattr(cleanup.time, "sleep", lambda s: pauses.append(s) or reader.rollback())
        cleanup.tidy(database)
        assert (pauses, (disk.folder / "fourdmem.db-wal").stat().st_size) == ([0.001], 0)


def test_a_read_only_store_with_no_log_gets_no_side_files(database, put, disk, monkeypatch):
    put(["hello"])
    database.close()
    before = disk.contents()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with closing(Database(disk.folder)) as other:
        assert (texts_in(other), disk.contents()) == (["hello"], before)


def test_a_garbled_schema_is_told_in_one_line(database, put, disk):
    put(["hello"])
    database.close()
    disk.write(disk.db, disk.db.read_bytes().rindex(b"CREATE INDEX ties_by_plan") + 8, b"\xff")
    assert told(DamagedError, texts_in, Database(disk.folder)) == (
        f"the store at {disk.folder} is damaged (its schema is garbled): run `fourdmem fsck`"
    )


def test_an_error_without_a_code_is_not_taken_for_damage(database):
    with pytest.raises(UnavailableError, match=r"^cannot use the store"), database.reading() as db:
        db.execute("SELECT ?")


def test_a_vector_gets_its_checksum(database):
    with database.writing() as db:
        db.execute("INSERT INTO vectors VALUES (7, 1, 1, x'61')")
        assert db.execute("SELECT * FROM vector_checksums").fetchall() == [(7, 0xE8B7BE43)]


def test_each_kind_of_event_changes_its_own_table(database):
    fact = {"act": "learn", "subject": "a", "relation": "b", "object": "c", "since": 1}
    with database.writing() as db:
        path, rule = objects.put(db, "path", b"[[1,2,3]]"), objects.put(db, "principle", b"rest")
        for verb, object_, data, table in [
            ("fact", None, fact, "facts"),
            ("move", None, {"agent": "me", "cell": [1, 2, 3, 4]}, "positions"),
            ("path", path.id, {"name": "a stroll"}, "paths"),
            ("echo", path.id, {}, "echoes"),
            ("principle", rule.id, {"standing": True}, "principles"),
        ]:
            event = events.Event(-1, verb, None, object_, data)
            events.record(db, event)
            assert db.execute(f"SELECT count(*) FROM {table}").fetchone() == (1,)
            assert list(events.select(db))[-1] == list(read_history(db).replayed())[-1] == event


def test_a_write_never_joins_a_read(database, put):
    put(["first"])
    with database.reading():
        assert told(UnavailableError, put, ["second"]) == (
            "cannot write to the store in the middle of a read"
        )


def test_a_note_stored_during_an_export_is_kept(memory, store_path):
    memory.store("before")
    exporting = memory.export()
    next(exporting)
    oid = memory.store("during").oid
    with Memory(store_path) as other:
        assert other.cas(oid) == b"during"
    assert "during" not in str(list(exporting))
    abandoned = memory.export()
    next(abandoned)
    oid = memory.store("abandoned").oid
    del abandoned
    assert memory.cas(oid) == b"abandoned"


def restore_folder(backup, store):
    shutil.rmtree(store)
    shutil.copytree(backup, store)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda backup, store: shutil.rmtree(store), []),
        (lambda backup, store: (store / "fourdmem.db").unlink(), []),
        (restore_folder, ["backed up"]),
        (lambda old, store: (old / "fourdmem.db").replace(store / "fourdmem.db"), ["backed up"]),
        (lambda backup, store: (store / "fourdmem.db-wal").unlink(), ["backed up", "later"]),
    ],
    ids=["deleted", "database deleted", "restored", "database restored", "log deleted"],
)
def test_an_open_memory_follows_a_store_that_is_deleted_or_replaced(
    store_path, tmp_path, change, left
):
    with Memory(store_path) as memory:
        memory.store("backed up")
    shutil.copytree(store_path, tmp_path / "backup")
    with Memory(store_path) as memory:
        memory.store("later")
        memory.recall("later")
        change(tmp_path / "backup", store_path)
        memory.store("afterwards")
        assert "afterwards" in memory.recall("afterwards").text
        with Memory(store_path) as other:
            assert sorted(note.text for note in other.recall().notes) == ["afterwards", *left]
            assert other.fsck().problems == []


def test_a_write_is_not_acknowledged_if_the_store_went_meanwhile(database, put):
    with pytest.raises(UnavailableError, match="deleted or replaced"), database.writing():
        put(["lost"])
        shutil.rmtree(database.folder)


def test_a_database_that_was_copied_over_under_its_log_takes_no_write(database, put, disk, texts):
    put(["backed up"])
    cleanup.tidy(database)
    backup = disk.db.read_bytes()
    put(texts.notes(300))
    cleanup.tidy(database)
    put(texts.notes(50))
    disk.db.write_bytes(backup)
    os.utime(disk.db, (1, 1))
    for _ in range(2):
        assert "is damaged" in told(DamagedError, put, ["would vanish"])


def test_a_store_that_a_later_release_upgrades_takes_no_write(put, disk):
    put(["hello"])
    disk.sql("PRAGMA user_version = 99")
    assert "upgrade fourdmem" in told(BadInputError, put, ["more"])


def test_no_checkpoint_or_write_runs_in_anothers_turn(database, put, monkeypatch):
    """That keeps the WAL-reset bug of SQLite up to 3.51.2 away."""
    put(["hello"])
    monkeypatch.setattr(databases, "BUSY_SECONDS", 0)
    with closing(Database(database.folder)) as other, database.turn():
        assert "locked" in told(UnavailableError, other.writing().__enter__)
        assert "locked" in told(UnavailableError, cleanup._empty_log, other, 0)
        assert texts_in(other) == ["hello"]


def test_too_old_an_sqlite_is_named(store_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 37, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.37.0")
    assert told(UnavailableError, Database, store_path) == (
        "this Python has SQLite 3.37.0, and fourdmem needs 3.37.1 or later: use a newer Python"
    )


def test_a_turn_lasts_while_the_store_is_made(database, put, monkeypatch):
    monkeypatch.setattr(databases, "BUSY_SECONDS", 0)
    database.folder.mkdir()
    with closing(Database(database.folder)) as other, database.turn():
        put(["hello"])
        assert "locked" in told(UnavailableError, other.writing().__enter__)
