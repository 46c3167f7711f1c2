import io
import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import astuple

import pytest

from fourdmem import Memory, Problem
from fourdmem.errors import DamagedError
from fourdmem.palace import codes
from fourdmem.storage import database as databases
from fourdmem.storage import salvage
from fourdmem.storage.objects import oid_of
from fourdmem.upkeep import fsck as checking

PACKED = [f"packed note {n} on {oid_of('blob', bytes([n]))} and the cache" for n in range(60)]
LOOSE = [f"loose note {n} on {oid_of('blob', bytes([n]))} and the queue" for n in range(70)]
SOUND = "objects: 131, events: 132; the store is sound"
SEARCH = "the search index did not match the notes"


def oid(text):
    return oid_of("blob", text.encode())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original") / "store"
    with Memory(folder) as memory, pytest.MonkeyPatch.context() as patch:
        patch.setattr("fourdmem.upkeep.gc.reorganize", lambda engine: [])
        memory.goal("tune the cache and the queue")
        for text in PACKED:
            memory.store(text, kind="good")
        memory.gc()
        for text in LOOSE:
            memory.store(text, kind="good")
        memory.palace.mark("home")
        return folder, list(memory.export())


@pytest.fixture(autouse=True)
def record(original, store_path, monkeypatch):
    monkeypatch.setattr(salvage, "_LONGEST_GAP", 200)
    shutil.copytree(original[0], store_path)
    return original[1]


def fsck(store_path):
    with Memory(store_path) as memory:
        return list(map(astuple, memory.fsck().problems))


@pytest.fixture
def repaired(store_path, record):
    """Run fsck, see that all is as it was, and give what it named."""

    def run():
        problems = fsck(store_path)
        assert all(repaired for _, repaired in problems)
        with Memory(store_path) as memory:
            assert memory.fsck().problems == []
            assert list(memory.export()) == record
            assert memory.status().notes == 130
            for text in (PACKED[3], LOOSE[30]):
                assert text in memory.recall(text).text
            memory.store("it still takes notes")
        return [what for what, _ in problems]

    return run


def test_a_sound_store_is_not_touched(cli, disk):
    cli("fsck")
    before = disk.contents()
    ran = cli("fsck")
    assert (ran.code, ran.out) == (0, f"{SOUND}\n")
    assert cli("fsck", "--json").json == {
        "sound": True,
        "objects": 131,
        "events": 132,
        "problems": [],
    }
    assert disk.contents() == before


def test_a_store_that_has_seen_every_kind_of_event_is_sound(cli):
    for words in (
        ["store", "a newer note", "--replaces", oid(PACKED[0])],
        ["judge", oid(LOOSE[1]), "bad"],
        ["step", "n"],
        ["note", "left here"],
        ["path", "save", "stroll"],
        ["follow", "stroll"],
        ["principle", "assert", "measure first"],
        ["fact", "learn", "ana", "lives_in", "lisbon"],
        ["fact", "learn", "ana", "lives_in", "porto"],
        ["fact", "contradict", "ana", "lives_in", "--keep", "porto"],
        ["goal", "another goal", "--agent", "other"],
        ["store", "long " + " ".join(PACKED), "--agent", "other"],
        ["recall", "cache"],
        ["forget", oid(PACKED[5])],
        ["gc"],
        ["fsck"],
    ):
        assert (words, cli(*words).code) == (words, 0)


def test_damage_exits_1_even_when_it_is_repaired(cli, disk):
    disk.sql("UPDATE ties SET w = 3 WHERE id = 9")
    ran = cli("fsck")
    assert ran.code == 1
    assert ran.out.splitlines()[-2:] == [
        "repaired: table ties did not follow from the record",
        f"{SOUND} again",
    ]
    assert cli("fsck").code == 0


@pytest.mark.parametrize(("suffix", "what"), [("pack", "pack"), ("idx", "pack index")])
@pytest.mark.parametrize("at", [0, 300, -1])
def test_a_flipped_byte_in_a_pack_or_its_index(disk, repaired, suffix, what, at):
    [file] = disk.packs(suffix)
    sound = file.read_bytes()
    disk.flip(file, at % len(sound))
    assert repaired() == [f"{what} {file.name} was damaged"]
    assert file.read_bytes() == sound


def test_a_missing_pack_index(disk, repaired):
    [file] = disk.packs("idx")
    file.unlink()
    assert repaired() == [f"pack index {file.name} was missing"]


@pytest.mark.parametrize("at", [-36, -2])
def test_a_flipped_byte_in_a_loose_objects_oid_or_type(cli, disk, repaired, at):
    disk.sql("VACUUM")
    disk.flip_in_db(zlib.compress(LOOSE[7].encode()), at)
    assert (cli("cas", oid(LOOSE[7])).code, cli("cas", oid(LOOSE[8])).code) in [(3, 0), (1, 0)]
    assert f"object {oid(LOOSE[7])[:8]} had the wrong oid or type" in repaired()


def test_a_flipped_byte_in_a_loose_objects_number(disk, repaired):
    disk.sql("VACUUM")
    disk.flip_in_db(bytes.fromhex(oid(LOOSE[7])) + b"blob", -7)
    assert f"object {oid(LOOSE[7])[:8]} had the wrong number" in repaired()


@pytest.mark.parametrize(
    "change",
    [
        "data = replace(data, '\"w\":8', '\"w\":7')",
        "verb = 'tin'",
        "time = time + 1 - 2 * (time % 2)",
        "object = 99",
        "checksum = checksum + 1 - 2 * (checksum & 1)",
    ],
)
def test_a_flipped_byte_in_an_event_costs_no_note(disk, store_path, change):
    state = "SELECT plan, object, time, x, y, z, w FROM ties ORDER BY object"
    before = disk.sql(state)
    disk.sql(f"UPDATE events SET {change} WHERE seq = 5")
    assert fsck(store_path)[0] == ("events lost: 1", False)
    assert (disk.sql(state), fsck(store_path)) == (before, [])


def test_zeros_in_every_index_and_derived_table(store_path, disk, record):
    """Damaged all at once, since none may be needed to repair another."""
    trees = disk.sql("SELECT name, tbl_name, rootpage FROM sqlite_schema WHERE rootpage")
    trees = [tree for tree in trees if tree[0] not in ("loose", "events", "packs")]
    for _, _, page in trees:
        disk.zero_page(page)
    with Memory(store_path) as memory:
        assert list(memory.export()) == record
        with pytest.raises(DamagedError, match="run `fourdmem fsck`"):
            memory.status()
        named = {what for what, repaired in map(astuple, memory.fsck().problems) if repaired}
        assert named >= {f"table {table}, or an index of it, was damaged" for _, table, _ in trees}
        assert (memory.fsck().problems, list(memory.export())) == ([], record)
        assert LOOSE[30] in memory.recall(LOOSE[30]).text


def test_zeros_in_the_map_of_pages(disk, repaired):
    disk.zero_page(2)
    assert repaired()[0].endswith("was damaged")


@pytest.mark.parametrize("change", ["DELETE FROM packs", "UPDATE packs SET name = '1' || name"])
def test_the_list_of_packs_is_found_again(disk, repaired, change):
    disk.sql(change)
    assert repaired() == [f"the list of packs lacked {disk.packs()[0].name}"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("UPDATE packs SET last = 9", "table packs did not follow from the record"),
        ("UPDATE sqlite_sequence SET seq = 130 WHERE name = 'loose'", "a counter was damaged"),
        ("UPDATE counters SET value = 'x' WHERE name = 'generation'", "a counter was damaged"),
        ("UPDATE landmarks SET name = 'hone'", "table landmarks did not follow from the record"),
        ("DELETE FROM codes WHERE object = 9", "table codes did not follow from the record"),
        ("UPDATE passages SET stop = 5 WHERE id = 9", SEARCH),
        ("UPDATE vectors SET vector = x'01' WHERE passage = 9", SEARCH),
        ("UPDATE vectors SET passage = 999 WHERE passage = 9", SEARCH),
        ("UPDATE vectors SET model = 9 WHERE passage = 9", SEARCH),
        ("INSERT INTO words (rowid, text) VALUES (9, 'stray')", SEARCH),
        ("INSERT INTO words (rowid, text) VALUES (999, 'stray')", SEARCH),
        ("INSERT INTO words (words, rowid, text) VALUES ('delete', 9, 'cache')", SEARCH),
        ("UPDATE words_idx SET pgno = 77", SEARCH),
        ("DROP INDEX ties_by_plan", "the definition of ties_by_plan was damaged"),
        (
            "UPDATE sqlite_schema SET sql = 'CREATE INDEX ?' WHERE name = 'events_by_object'",
            "the definition of events_by_object was damaged",
        ),
    ],
)
def test_wrong_rows_in_sound_pages(disk, repaired, change, named):
    disk.sql(change)
    assert named in repaired()


@pytest.mark.parametrize(
    ("change", "embedded"),
    [
        ("UPDATE plans SET good = 0", 0),
        ("DELETE FROM models", 130),
        ("UPDATE vectors SET vector = zeroblob(length(vector)) WHERE id = 9", 1),
    ],
)
def test_vectors_are_made_again_only_if_they_are_damaged(
    store_path, disk, monkeypatch, change, embedded
):
    query = "SELECT object, vector FROM vectors JOIN passages ON passages.id = passage ORDER BY 1"
    before, asked = disk.sql(query), []
    disk.sql(change)
    with Memory(store_path) as memory:
        embed = memory.engine.model().embed
        monkeypatch.setattr(
            memory.engine.model(), "embed", lambda texts: asked.extend(texts) or embed(texts)
        )
        memory.fsck()
    assert (len(asked), disk.sql(query)) == (embedded, before)


def test_a_note_beyond_repair_is_kept_named_and_healed_by_its_text(cli, disk):
    name = oid(LOOSE[7])[:8]
    disk.sql("UPDATE loose SET data = x'0102' WHERE oid = ?", bytes.fromhex(oid(LOOSE[7])))
    assert cli("gc").code == 0
    ran = cli("fsck")
    assert (ran.code, ran.out.splitlines()[0]) == (1, f"not repaired: object {name} is damaged")
    assert "the store is damaged; store a damaged note's text again" in ran.out
    assert cli("fsck", "--json").json["sound"] is False
    assert disk.sql("SELECT data FROM loose WHERE type = 'blob'") == [(b"\1\2",)]
    cli("store", LOOSE[7])
    assert (cli("cas", name).out, cli("fsck").code) == (LOOSE[7], 0)
    assert LOOSE[7] in cli("recall", LOOSE[7]).out


def test_a_damaged_note_blocks_no_other(cli, disk):
    disk.sql("UPDATE loose SET data = x'01' WHERE oid = ?", bytes.fromhex(oid(LOOSE[-1])))
    disk.sql("DELETE FROM vectors WHERE passage > 128")
    cli("go", oid(LOOSE[-1]))
    for words in (["recall"], ["recall", f"{LOOSE[-1]} {LOOSE[-2]}"]):
        out = cli(*words).out
        assert LOOSE[-2] in out and out.endswith("some are damaged: run fsck)\n")
    assert cli("look").code == 0
    disk.sql("UPDATE plans SET good = 0")
    cli("fsck")
    assert LOOSE[-2] in cli("recall", f"{LOOSE[-1]} {LOOSE[-2]}").out


def test_setting_a_damaged_goal_again_heals_it(cli, disk):
    disk.sql("UPDATE loose SET data = x'01' WHERE type = 'goal'")
    assert (cli("goal", "tune the cache and the queue").code, cli("fsck").code) == (0, 0)


def test_a_missing_pack_is_named_and_healed_by_its_texts(store_path, disk):
    [file] = disk.packs()
    file.unlink()
    with Memory(store_path) as memory:
        left = [what for what, repaired in map(astuple, memory.fsck().problems) if not repaired]
        assert memory.cas(oid(LOOSE[8])) == LOOSE[8].encode()
        assert left == [f"pack {file.name} is missing"] + [
            f"object {oid(text)[:8]} is damaged" for text in PACKED
        ]
        for text in PACKED:
            memory.store(text)
        assert memory.fsck().problems == [Problem(f"pack {file.name} is missing", True)]
        assert (memory.fsck().problems, memory.status().notes) == ([], 130)


def test_a_pack_that_comes_back_from_a_backup_loses_nothing(store_path, disk, repaired):
    files = {file: file.read_bytes() for file in disk.packs("*")}
    for file in files:
        file.unlink()
    problems = fsck(store_path)
    assert problems[1] == (f"pack index {next(iter(files)).name} is damaged", False)
    assert ("object number 2 is missing", False) in problems
    for file, content in files.items():
        file.write_bytes(content)
    repaired()


def test_zeros_among_loose_objects_cost_only_those_and_the_old_file_is_kept(store_path, disk):
    disk.zero_leaf("loose", child=1)
    damaged = disk.db.read_bytes()
    problems = fsck(store_path)
    [kept] = disk.folder.glob("fourdmem.db.damaged-*")
    assert (f"some pages could not be read: the old database is in {kept}", False) in problems
    assert (kept.read_bytes()[100:], kept.stat().st_mode & 0o777) == (damaged[100:], 0o600)
    lost = [text for text in LOOSE if (f"object {oid(text)[:8]} is damaged", False) in problems]
    assert 10 < len(lost) < 40
    with Memory(store_path) as memory:
        for text in lost:
            memory.store(text)
        assert (memory.fsck().problems, memory.status().notes) == ([], 130)
        memory.forget(oid(LOOSE[-1]))
    assert not kept.exists()


@pytest.mark.parametrize("garbage", [b"\0", b"\xff"])
@pytest.mark.parametrize("at", [8 + 2 * 11, 8 + 2 * 11 + 1])
def test_a_wild_pointer_in_a_page_costs_only_its_own_object(store_path, disk, garbage, at):
    disk.sql("VACUUM")
    page = disk.db.read_bytes().index(zlib.compress(LOOSE[40].encode())) // 4096
    disk.write(disk.db, page * 4096 + at, garbage)
    left = [what for what, _ in fsck(store_path) if what.startswith("object ")]
    assert len(left) == 1 and left[0] in [f"object {oid(text)[:8]} is damaged" for text in LOOSE]


def test_zeros_among_events_cost_history_but_no_note(store_path, disk):
    state = "SELECT plan, object, time, x, y, z, w FROM ties ORDER BY object"
    before = disk.sql(state)
    disk.zero_leaf("events")
    [lost] = [what for what, _ in fsck(store_path) if what.startswith("events lost: ")]
    assert 30 < int(lost.split()[-1]) < 80
    assert (disk.sql(state), fsck(store_path)) == (before, [])
    assert disk.sql("SELECT good FROM plans") == [(130,)]


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM events WHERE verb = 'mark'",
        "UPDATE events SET data = '{}' WHERE verb = 'mark'",
        "UPDATE sqlite_schema SET sql = replace(sql, 'verb', 'vurb') WHERE name = 'events'",
        "UPDATE sqlite_schema SET sql = replace(sql, 'data', 'dota') WHERE name = 'loose'",
    ],
)
def test_nothing_is_rebuilt_where_that_would_lose_more(store_path, disk, change):
    disk.sql(change)
    before = disk.db.read_bytes()
    problems = fsck(store_path)
    assert not any(repaired for _, repaired in problems)
    assert problems[-1][0] == "the database was left as it is, since rebuilding it would lose more"
    assert disk.db.read_bytes() == before


def test_export_goes_on_past_zeros_among_events(cli, disk, tmp_path):
    disk.zero_leaf("events")
    before = disk.db.read_bytes()
    ran = cli("export")
    end = json.loads(ran.out.splitlines()[-1])
    assert (ran.code, end["damaged"], disk.db.read_bytes()) == (3, [], before)
    assert ran.err == f"fourdmem: exported all but {end['lost_events']} lost events\n"
    with Memory(tmp_path / "new") as new:
        assert new.import_file(io.BytesIO(ran.raw)).notes == 130
        assert [place.name for place in new.palace.landmarks()] == ["home"]
    assert f"events lost: {end['lost_events']}\n" in cli("fsck").out


def test_export_goes_on_past_zeros_among_loose_objects(cli, disk):
    disk.zero_leaf("loose", child=1)
    ran = cli("export", "--json")
    written = [value["oid"] for value in ran.json if value.get("type") == "blob"]
    assert ran.code == 3 and 10 < len(ran.json[-1]["damaged"]) < 40
    assert sorted(written + ran.json[-1]["damaged"]) == sorted(map(oid, PACKED + LOOSE))


def test_export_names_the_notes_of_a_pack_that_is_gone(memory, disk):
    for file in disk.packs("*"):
        file.unlink()
    assert list(memory.export())[-1] == {"end": 143, "damaged": [f"#{n}" for n in range(2, 62)]}


@pytest.mark.parametrize("change", ["UPDATE packs SET name = x'ff'", "DELETE FROM packs"])
def test_export_is_whole_where_the_damage_can_be_undone(memory, disk, record, change):
    disk.sql(change)
    assert list(memory.export()) == record


def test_packs_without_their_database_are_not_a_sound_store(store_path, disk):
    disk.db.unlink()
    assert fsck(store_path) == [("fourdmem.db is missing", False)]


def test_a_repair_loses_no_write_and_other_handles_go_on(store_path, disk, monkeypatch):
    disk.sql("UPDATE plans SET good = 0")
    look, rebuild = checking._look, checking._rebuild
    with Memory(store_path) as other, Memory(store_path) as memory:

        def look_then_write(engine):
            found = look(engine)
            other.store("between the check and the repair", kind="good")
            return found

        def rebuild_while_locked(*given):
            with (
                closing(sqlite3.connect(disk.db, 0)) as db,
                pytest.raises(sqlite3.OperationalError),
            ):
                db.execute("BEGIN IMMEDIATE")
            assert other.cas(oid(PACKED[0])) == PACKED[0].encode()
            return rebuild(*given)

        monkeypatch.setattr(checking, "_look", look_then_write)
        monkeypatch.setattr(checking, "_rebuild", rebuild_while_locked)
        assert memory.fsck().problems == [
            Problem("table plans did not follow from the record", True)
        ]
        other.store("after the repair", kind="good")
        assert other.status().notes == 132
        assert "between the check" in other.recall("between the check and the repair").text
    assert disk.sql("SELECT value > 0 FROM counters WHERE name = 'generation'") == [(1,)]
    assert disk.sql("PRAGMA journal_mode") + disk.sql("PRAGMA auto_vacuum") == [("wal",), (2,)]


def test_a_repair_that_cannot_get_the_lock_says_so(store_path, disk, monkeypatch):
    monkeypatch.setattr(databases, "BUSY_SECONDS", 0)
    disk.sql("UPDATE plans SET good = 0")
    with Memory(store_path) as other, other.engine.database.writing():
        assert fsck(store_path) == [
            ("table plans did not follow from the record", False),
            (f"cannot use the store at {store_path}: database is locked", False),
        ]


def test_a_ruined_header_is_named(cli, store_path, disk):
    disk.zero_page(1)
    assert cli("fsck").out == (
        f"not repaired: the store at {store_path} is damaged (file is not a database)\n"
        "objects: 0, events: 0; the store is damaged\n"
    )


def test_a_garbled_schema_is_told_in_one_line_and_repaired(cli, disk, repaired):
    disk.sql("VACUUM")
    disk.write(disk.db, disk.db.read_bytes().index(b"CREATE INDEX ties_by_plan") + 8, b"\xff")
    assert cli("status").err.endswith("(its schema is garbled): run `fourdmem fsck`\n")
    assert "the definition of ties_by_plan was damaged" in repaired()


@pytest.mark.parametrize("outdated", [False, True])
def test_codes_are_kept_by_their_checksums_unless_a_sample_is_outdated(
    disk, store_path, monkeypatch, outdated
):
    monkeypatch.setattr(codes, "_SPOT_CHECKS", 3)
    disk.sql("UPDATE codes SET words = 'wrong' WHERE object = 9")
    wording_of, asked = codes.wording_of, []

    def today(text):
        asked.append(text)
        return wording_of(f"another rule {text}" if outdated else text)

    monkeypatch.setattr(codes, "wording_of", today)
    assert fsck(store_path) == [("table codes did not follow from the record", True)]
    assert len(asked) == 2 * (131 if outdated else 4)
