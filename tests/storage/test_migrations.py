"""Bringing a store of format 1 to the present one: whole, damaged, read-only or in use."""

import io
import os
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from fourdmem import DamagedError, Memory, UnavailableError
from fourdmem.storage import migrations
from fourdmem.storage.schema import FORMAT
from fourdmem.upkeep import rebuild

RELEASE = "4969065"
VECTORS = "SELECT object, vector FROM vectors JOIN passages ON passages.id = passage ORDER BY 1"


@pytest.fixture
def record(store_path):
    """The export of the fixture, which is unzipped and still has format 1."""
    with zipfile.ZipFile(Path(__file__).with_name("format1") / "store.zip") as stored:
        stored.extractall(store_path)
    with Memory(store_path) as memory:
        return list(memory.export())


def format_on(disk):
    return disk.sql("PRAGMA user_version")[0][0]


def test_the_record_and_the_sound_vectors_stay_and_the_rest_is_derived_anew(record, disk, memory):
    assert format_on(disk) == 1
    vectors = disk.sql(VECTORS)
    disk.sql("UPDATE vectors SET vector = x'00' WHERE id = 1")
    for outdated in ("codes SET words = 'old'", "passages SET size = 1", "plans SET good = 0"):
        disk.sql(f"UPDATE {outdated}")
    disk.sql("INSERT INTO words (rowid, text) VALUES (1, 'split another way')")
    assert memory.status().notes == 10
    assert (format_on(disk), disk.sql(VECTORS)) == (FORMAT, vectors[1:])
    assert (memory.fsck().problems, list(memory.export())) == ([], record)


def test_each_step_is_whole_or_absent_and_is_taken_once(monkeypatch):
    steps = {2: ("CREATE TABLE a (x)",), 3: ("CREATE TABLE b (x)", "DROP TABLE c")}
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    monkeypatch.setattr(migrations, "FORMAT", 3)
    derived = []
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        with pytest.raises(sqlite3.OperationalError):
            migrations.migrate(db, lambda: derived.append(db.in_transaction))
        names = db.execute("SELECT name FROM sqlite_schema").fetchall()
        assert (migrations.format_of(db), names, derived) == (2, [("a",)], [])
        db.execute("CREATE TABLE c (x)")
        for _ in range(2):
            migrations.migrate(db, lambda: derived.append(db.in_transaction))
        assert (migrations.format_of(db), derived) == (3, [True])


def test_a_migration_that_finds_no_room_leaves_the_store_readable(record, disk, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    with Memory(disk.folder) as memory:
        with monkeypatch.context() as patch:
            patch.setattr(rebuild, "rederive", full)
            assert "after 60 s" in memory.recall("when do entries expire").text
            with pytest.raises(UnavailableError, match="disk is full"):
                memory.store("one more")
        assert format_on(disk) == 1
        memory.store("one more")
        assert (format_on(disk), memory.status().notes) == (FORMAT, 11)


def test_a_read_only_store_is_read_checked_and_left_as_it_is(record, disk, cli, monkeypatch):
    before = disk.db.read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert "after 60 s" in cli("recall", "when do entries expire").out
    assert (cli("export", "--json").json, cli("fsck").code) == (record, 0)
    assert (cli("store", "one more").code, disk.db.read_bytes()) == (3, before)


@pytest.mark.parametrize("tree", ["ties", "ties_by_plan", "codes", "words_data", "facts"])
def test_a_damaged_store_is_read_and_exported_and_then_repaired(record, disk, tree):
    disk.zero_page(disk.root_of(tree))
    with Memory(disk.folder) as memory:
        assert (memory.status().notes, list(memory.export())) == (10, record)
        with pytest.raises(DamagedError, match="fsck"):
            memory.store("one more")
        found = memory.fsck()
        assert found.problems and found.sound and format_on(disk) == FORMAT
        assert (memory.fsck().problems, list(memory.export())) == ([], record)
        memory.store("one more")


def test_a_damaged_note_is_no_bar_to_a_migration(record, disk, memory):
    disk.sql("UPDATE loose SET data = x'01' WHERE id = 12")
    memory.store("Łódź keeps a replica.\r\n")
    assert (format_on(disk), memory.fsck().problems) == (FORMAT, [])


@pytest.mark.parametrize("fsck_first", [False, True])
def test_what_only_a_lost_event_held_is_not_given_up(record, disk, memory, fsck_first):
    disk.sql("DELETE FROM events WHERE verb = 'mark'")
    if fsck_first:
        assert "left as it is" in memory.fsck().problems[-1].what
    assert [landmark.name for landmark in memory.palace.landmarks()] == ["workshop"]


def test_fsck_gives_back_a_note_whose_event_is_lost(record, disk, memory):
    disk.sql("DELETE FROM events WHERE object = 12")
    assert memory.fsck().problems[0].what == "events lost: 1"
    assert (memory.status().notes, memory.fsck().problems) == (10, [])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Starts a process of the release that wrote format 1, which runs each line that it is sent."""
    root, folder = Path(__file__).parents[2], tmp_path_factory.mktemp("released")
    git = ["git", "archive", RELEASE, "fourdmem", "harness"]
    archive = subprocess.run(git, cwd=root, capture_output=True)
    if archive.returncode:
        pytest.skip("the released commit is not in this clone")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    program = f"""if True:
        import sys
        sys.path[:0] = {[str(folder), str(folder / "harness")]}
        from fourdmem import Memory
        memory = Memory()
        memory.engine.model = lambda: None
        for line in sys.stdin:
            try:
                print(ascii(eval(line)), flush=True)
            except Exception as error:
                print(ascii(error), flush=True)
    """
    started = []

    def start(cwd):
        env = {name: value for name, value in os.environ.items() if name != "FOURDMEM_STORE"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen([sys.executable, "-c", program], cwd=cwd, env=env, **pipes)
        started.append(process)

        def send(line):
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline()

        return send

    yield start
    for process in started:
        process.communicate()


def test_stores_that_the_release_has_open_are_moved_whole(released, tmp_path, monkeypatch):
    main, branch = tmp_path / "main", tmp_path / "branch"
    main.mkdir()
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in ("init -q", "commit -q --allow-empty -m start", "worktree add -q ../branch"):
        subprocess.run(["git", *who, *words.split()], cwd=main, check=True)
    servers, texts = [released(main), released(branch)], []
    for number, send in enumerate(servers):
        log = "".join(f"line {n * n} of run {number}\n" for n in range(60))
        own = [
            log,
            log.replace("line 49", "line 50"),
            f"parseHTTPHeader {number} password=hunter22",
        ]
        for line in (
            *(f"memory.store({text!r})" for text in own[:2]),
            "memory.gc()",
            f"memory.store({own[2]!r})",
            f"memory.facts.learn('cache', 'size', '{number}0 MB')",
        ):
            assert "Error" not in send(line)
        texts += own
    monkeypatch.delenv("FOURDMEM_STORE")
    monkeypatch.chdir(branch)
    with Memory() as memory:
        assert memory.status().store == str(main / ".git/fourdmem")
        for send in servers:
            assert "restart_fourdmem_since" in send("memory.store('too late')")
        assert "restart_fourdmem_since" in servers[0](f"memory.forget({memory.list()[0].oid!r})")
        assert "upgrade fourdmem" in servers[1]("Memory()")
        assert sorted(note.text for note in memory.list()) == sorted(texts)
        assert {fact.object for fact in memory.facts.every("cache")} == {"00 MB", "10 MB"}
        assert memory.fsck().problems == []
