import os
import subprocess

import pytest

from fourdmem import Memory, Problem
from fourdmem.errors import BadInputError, DamagedError, NotFoundError, UnavailableError
from fourdmem.storage import objects
from fourdmem.storage.repack import pack_loose

HELLO = "8aec4e4876f854f688d0ebfc8f37598f38e5fd6903cccc850ca36591175aeb60"
TWINS = ["note 5003", "note 135542"]
"""Their oids share the 8 digits that a pack's index keeps."""


@pytest.fixture(params=["loose", "packed"])
def settle(request, database):
    return lambda: pack_loose(database) if request.param == "packed" else None


def test_an_oid_is_gits(tmp_path):
    subprocess.run(["git", "init", "-q", "--object-format=sha256", tmp_path], check=True)
    hashed = subprocess.check_output(
        ["git", "hash-object", "--stdin"], input=b"hello", cwd=tmp_path
    )
    assert objects.oid_of("blob", b"hello") == hashed.decode().strip() == HELLO


def test_an_object_is_found_by_name_and_stored_once(database, put, settle):
    assert put(["hello", "world"]) == [1, 2]
    settle()
    assert put(["world", "again"]) == [2, 3]
    with database.writing() as db:
        assert objects.put(db, "goal", b"hello").id == 4
        assert objects.get(db, 1) == (1, HELLO, "blob", b"hello")
        assert objects.find(db, HELLO) == objects.resolve(db, "8AEC", "blob") == 1
        assert objects.find(db, HELLO[:-1] + "1") is None
        assert objects.matching(db, "8ae") == [(1, HELLO)]
        assert objects.matching(db, "8ae", "goal") == objects.matching(db, "xyz") == []
        assert objects.ids(db) == [1, 2, 3, 4]
        assert [objects.exists(db, id_) for id_ in (0, 1, 4, 5)] == [False, True, True, False]
        assert (objects.oid_at(db, 1), objects.oid_at(db, 5)) == (HELLO, "")
        with pytest.raises(NotFoundError, match=r"^unknown oid 8aed$"):
            objects.resolve(db, "8aed")
        with pytest.raises(NotFoundError):
            objects.resolve(db, "8aec", "goal")
        with pytest.raises(
            DamagedError, match=r"^object number 9 is missing: run `fourdmem fsck`$"
        ):
            objects.get(db, 9)


@pytest.mark.parametrize(
    ("text", "shown"),
    [("hello", "hello"), ("", ""), ("8X", "8X"), ("a" * 65, "a" * 65), ("a" * 99, "a" * 70)],
)
def test_what_is_no_oid_is_quoted_briefly(database, text, shown):
    with database.reading() as db, pytest.raises(BadInputError) as refused:
        objects.resolve(db, text)
    assert str(refused.value) == f"'{shown}' is not an oid: it takes 1 to 64 hexadecimal digits"


def test_a_prefix_covers_its_lowest_and_its_highest_oid(database):
    edges = ["7" + "f" * 63, "8" + "0" * 63, "8" + "f" * 63, "9" + "0" * 63]
    with database.writing() as db:
        for oid in edges:
            db.execute("INSERT INTO loose VALUES (NULL, ?, 'blob', x'')", [bytes.fromhex(oid)])
        assert objects.matching(db, "8") == [(2, edges[1]), (3, edges[2])]
        assert objects.matching(db, edges[2]) == [(3, edges[2])]
        assert objects.oid_at(db, 3) == edges[2]


def test_a_damaged_packed_note_is_known_by_the_start_of_its_oid(database, put, disk):
    put(["hello", "world"])
    pack_loose(database)
    disk.packs()[0].write_bytes(b"")
    with database.writing() as db:
        db.packs.clear()
        assert objects.matching(db, HELLO) == [(1, "8aec4e48")]
        assert (objects.find(db, HELLO), objects.exists(db, 1)) == (None, True)
        assert objects.put(db, "blob", b"hello") == (1, HELLO, "blob", b"hello")
        assert objects.matching(db, "8aec") == [(1, HELLO)]


def test_oids_that_start_alike_stay_apart(database, put, settle):
    first, second = (objects.oid_of("blob", text.encode()) for text in TWINS)
    assert first[:8] == second[:8]
    put(TWINS[:1])
    settle()
    assert put(TWINS) == [1, 2]
    settle()
    with database.reading() as db:
        assert [objects.resolve(db, oid[:12]) for oid in (first, second)] == [1, 2]
        with pytest.raises(BadInputError) as refused:
            objects.resolve(db, first[:8])
    low, high = sorted((first[:16], second[:16]))
    assert str(refused.value) == f"oid {first[:8]} is ambiguous: {low}, {high}"


def test_only_a_few_matches_are_listed(database, put, settle, texts):
    notes = texts.notes(240, words=3)
    put(notes[:120])
    settle()
    put(notes[120:])
    oids = sorted(objects.oid_of("blob", text.encode()) for text in notes)
    with database.reading() as db:
        assert [oid for _, oid in objects.matching(db, "0")] == oids[:4]


def test_a_short_prefix_does_not_read_a_whole_pack(database, put, monkeypatch):
    put(map(str, range(200)))
    pack_loose(database)
    read, get = [], objects.get
    monkeypatch.setattr(objects, "get", lambda db, id_: read.append(id_) or get(db, id_))
    with database.reading() as db:
        assert [id_ for id_, _ in objects.matching(db, "0")] == read
    assert len(read) == 4


def test_an_object_that_is_stored_again_is_not_written_again(database, put, settle):
    put(["hello"])
    settle()
    with database.writing() as db:
        before = db.total_changes
        assert (objects.put(db, "blob", b"hello").id, db.total_changes) == (1, before)


@pytest.mark.parametrize("change", ["data = x'00'", "data = 7", "type = 'goal'", "type = x'ff'"])
def test_a_damaged_row_is_never_served_and_the_same_text_heals_it(database, put, disk, change):
    put(["hello", "world"])
    disk.sql(f"UPDATE loose SET {change} WHERE id = 1")
    with database.reading() as db:
        with pytest.raises(
            DamagedError, match=r"^object 8aec4e48 is damaged: run `fourdmem fsck`$"
        ):
            objects.get(db, 1)
        assert objects.intact(db, 1) is objects.find(db, HELLO) is None
    assert pack_loose(database) == 1
    assert put(["hello"]) == [1]
    with database.reading() as db:
        assert objects.get(db, 1).text == "hello"


def test_a_store_in_a_folder_that_cannot_be_written_is_read_and_left_alone(
    store_path, disk, monkeypatch
):
    with Memory(store_path) as memory:
        memory.store("hello")
    disk.sql("UPDATE plans SET good = 9")
    before = disk.contents()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    with Memory(store_path) as memory:
        assert memory.cas(HELLO) == b"hello"
        assert memory.fsck().problems == [
            Problem("table plans did not follow from the record", False)
        ]
        with pytest.raises(UnavailableError, match="readonly"):
            memory.store("more")
        assert disk.contents() == before
