import threading
from dataclasses import astuple
from types import SimpleNamespace

import pytest
from filelock import FileLock

from fourdmem import Memory
from fourdmem.errors import DamagedError, UnavailableError
from fourdmem.lattice import hilbert_encode
from fourdmem.storage import cleanup, objects, repack
from fourdmem.storage.packs import blocks
from fourdmem.storage.repack import pack_loose
from fourdmem.upkeep.gc import Collected
from fourdmem.verbs import upkeep


@pytest.fixture
def collect(database, put):
    def run(notes=()):
        put(notes)
        packed = pack_loose(database)
        cleanup.tidy(database)
        return packed

    return run


def test_gc_changes_no_answer(cli, texts, disk):
    notes = [*texts.notes(5), "Łódź\r\nこんにちは\n", "x" * 50_000]
    oids = [cli("store", text, "--json").json["oid"] for text in notes]
    questions = [["export"], ["status"], ["recall"], ["recall", notes[2]]]
    before = [cli(*words).out for words in questions]
    done = cli("gc", "--json").json
    assert (done["packed"], done["moved"], done["packs"]) == (7, 0, 1)
    assert done["bytes_after"] == sum(f.stat().st_size for f in [disk.db, *disk.packs("*")])
    assert [cli(*words).out for words in questions] == before
    assert [cli("cas", oid[:8]).raw for oid in oids] == [text.encode() for text in notes]
    assert disk.sql("SELECT type FROM loose") == [("goal",)]
    kilobytes = round(done["bytes_after"] / 1000)
    assert (
        cli("gc").out == f"notes packed: 0, moved: 0; packs: 1; {kilobytes} kB -> {kilobytes} kB\n"
    )


def test_upkeep_makes_no_store(cli, store_path):
    assert cli("gc").out == "notes packed: 0, moved: 0; packs: 0; 0 kB -> 0 kB\n"
    assert cli("fsck").out == "objects: 0, events: 0; the store is sound\n"
    assert cli("forget", "12345678").code == 1
    assert not store_path.exists()


def test_gc_reorganizes(memory, monkeypatch):
    memory.store("a note")
    monkeypatch.setattr("fourdmem.upkeep.gc.reorganize", lambda engine: ["a", "b"])
    assert astuple(memory.gc())[:3] == (1, 2, 1)


def test_notes_lie_in_hilbert_order(memory, texts, disk):
    for at, text in enumerate(texts.notes(20)):
        memory.store(text, kind=("good", "bad", None)[at % 3])
    memory.gc()
    keys = {
        row[0]: hilbert_encode(*row[1:]) for row in disk.sql("SELECT object, x, y, z, w FROM ties")
    }
    body = disk.packs()[0].read_bytes()
    block = blocks.inflated(blocks.unsealed(body[8 : blocks.offsets(body)[1]]), b"")
    laid = [keys[2 + slot] for slot in blocks.slots_in(block)]
    assert laid == sorted(keys.values()) != list(keys.values())


def test_the_space_of_loose_notes_goes_back_to_the_disk(collect, texts, disk):
    collect()
    empty = disk.db.stat().st_size
    assert collect(texts.notes(3000)) == 3000
    assert disk.db.stat().st_size == empty
    assert (disk.folder / "fourdmem.db-wal").stat().st_size == 0


def test_repeated_gc_neither_piles_up_packs_nor_redoes_them(collect, texts, disk):
    collect(texts.notes(2000))
    [big] = disk.packs()
    inode = big.stat().st_ino
    for _ in range(8):
        assert collect(texts.notes(10)) == 10
    assert collect() == 0
    assert (disk.ranges(), big.stat().st_ino) == ([(1, 2000), (2001, 2080)], inode)
    collect(texts.notes(919))
    assert disk.ranges() == [(1, 2000), (2001, 2999)]
    collect(texts.notes(1))
    assert disk.ranges() == [(1, 3000)]
    assert len(disk.packs("*")) == 2


@pytest.mark.parametrize(("limit", "value"), [("MAX_SPAN", 4), ("MAX_WEIGHT", 4 * 139)])
def test_a_pack_is_bounded(collect, texts, disk, monkeypatch, limit, value):
    monkeypatch.setattr(repack, limit, value)
    collect(texts.notes(9))
    assert disk.ranges() == [(1, 4), (5, 8), (9, 9)]
    collect(texts.notes(3))
    assert disk.ranges() == [(1, 4), (5, 8), (9, 12)]


def test_40000_notes_take_three_packs(collect, database, disk):
    assert collect(f"note {number}" for number in range(40_000)) == 40_000
    assert disk.ranges() == [(1, 16_384), (16_385, 32_768), (32_769, 40_000)]
    with database.reading() as db:
        assert objects.find(db, objects.oid_of("blob", b"note 20000")) == 20_001


def test_a_ruined_pack_is_left_alone_until_its_notes_are_healed(collect, database, texts, disk):
    notes = texts.notes(20)
    collect(notes)
    [ruined] = disk.packs()
    disk.write(ruined, 30, bytes(400))
    damaged = ruined.read_bytes()
    database.close()
    database = type(database)(disk.folder)
    for text in ["new", *notes[:-1]]:
        with database.writing() as db:
            objects.put(db, "blob", text.encode())
    assert pack_loose(database) == 1
    assert (disk.ranges(), ruined.read_bytes()) == ([(1, 20), (21, 21)], damaged)
    with database.writing() as db:
        assert objects.put(db, "blob", notes[-1].encode()).id == 20
    assert pack_loose(database) == 20
    assert ruined.read_bytes() != damaged and disk.sql("SELECT id FROM loose") == []


def test_a_slow_reader_keeps_the_pack_that_it_began_with(memory, store_path, disk, monkeypatch):
    monkeypatch.setattr(cleanup, "TIDY_SECONDS", 0)
    memory.store("first")
    memory.gc()
    with Memory(store_path) as other, other.engine.database.reading() as db:
        assert objects.get(db, 1).text == "inbox"
        memory.store("second")
        memory.gc()
        assert disk.ranges() == [(2, 2), (2, 3)]
        assert objects.get(db, 2).text == "first"
    memory.gc()
    assert disk.ranges() == [(2, 3)]


def test_others_write_while_a_pack_is_built(memory, store_path, disk, monkeypatch):
    memory.store("first")
    write_pack = repack.write_pack

    def with_a_writer(*given):
        thread = threading.Thread(target=memory.store, args=["by a thread"])
        thread.start()
        thread.join()
        with Memory(store_path) as other:
            other.store("by another connection")
        return write_pack(*given)

    monkeypatch.setattr(repack, "write_pack", with_a_writer)
    assert memory.gc().packed == 1
    assert disk.sql("SELECT id FROM loose ORDER BY id") == [(1,), (3,), (4,)]
    assert memory.fsck().problems == []


def test_leftovers_of_a_kill_go_but_a_notes_only_copy_never_does(memory, disk):
    memory.store("first")
    memory.gc()
    (disk.folder / "packs" / "draft").write_bytes(b"half a pack")
    (disk.folder / "packs" / "theirs.pack").write_bytes(b"not ours")
    disk.sql("DELETE FROM packs")
    memory.gc()
    assert [file.name[:4] for file in sorted((disk.folder / "packs").iterdir())] == [
        "2-2-",
        "2-2-",
        "thei",
    ]
    other = memory.store("second")
    with pytest.raises(DamagedError, match="stray pack"):
        memory.forget(other.oid)


def test_one_upkeep_at_a_time(memory, disk, monkeypatch):
    memory.store("first")
    monkeypatch.setattr(cleanup, "BUSY_SECONDS", 0)
    with FileLock(f"{disk.db}.upkeep"), pytest.raises(UnavailableError, match="still at work"):
        memory.gc()


def test_gc_counts_the_log_and_packs_even_if_damage_stops_reorganizing(
    memory, put, disk, monkeypatch
):
    def damaged(engine):
        raise DamagedError

    monkeypatch.setattr("fourdmem.upkeep.gc.reorganize", damaged)
    assert astuple(memory.gc()) == (0, 0, 0, 0, 0)
    put(["hello"])
    before = disk.db.stat().st_size + (disk.folder / "fourdmem.db-wal").stat().st_size
    done = memory.gc()
    assert astuple(done) == (
        1,
        0,
        1,
        before,
        sum(f.stat().st_size for f in [disk.db, *disk.packs("*")]),
    )


def test_the_reply_gives_sizes_in_kilobytes():
    reply = upkeep.gc(SimpleNamespace(gc=lambda: Collected(7, 2, 1, 9_876_543, 1_234_321)))
    assert reply[:2] == (
        "notes packed: 7, moved: 2; packs: 1; 9,877 kB -> 1,234 kB",
        {"packed": 7, "moved": 2, "packs": 1, "bytes_before": 9_876_543, "bytes_after": 1_234_321},
    )
