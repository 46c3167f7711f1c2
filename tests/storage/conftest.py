import random
import sqlite3
from contextlib import closing

import pytest

from fourdmem.storage import objects
from fourdmem.storage.database import Database
from fourdmem.storage.packs import blocks
from fourdmem.storage.schema import GUARD


@pytest.fixture
def database(store_path):
    with closing(Database(store_path)) as opened:
        yield opened


@pytest.fixture(params=["zlib", "zstd"])
def codec(request, monkeypatch):
    if request.param == "zlib":
        monkeypatch.setattr(blocks, "find_spec", lambda name: None)
    else:
        pytest.importorskip("zstandard")
    return request.param


class Texts:
    """Seeded notes: sentences of made-up words, and lines of a log."""

    def __init__(self):
        self.rng = random.Random(7)
        self.words = ["".join(self.rng.choices("etaoinshrdlu", k=6)) for _ in range(400)]

    def notes(self, count, words=20):
        return [" ".join(self.rng.choices(self.words, k=words)) for _ in range(count)]

    def lines(self, count):
        return [f"worker {self.rng.getrandbits(64):x} finished its batch\n" for _ in range(count)]


@pytest.fixture
def texts():
    return Texts()


@pytest.fixture
def put(database):
    """Add bare notes, in no plan, and give their ids."""

    def add(notes):
        with database.writing() as db:
            return [objects.put(db, "blob", text.encode()).id for text in notes]

    return add


class Disk:
    """The files of the store, to be looked at or damaged from outside."""

    def __init__(self, folder):
        self.folder, self.db = folder, folder / "fourdmem.db"

    def packs(self, suffix="pack"):
        return sorted(self.folder.glob(f"packs/*.{suffix}"))

    def ranges(self):
        return sorted(tuple(map(int, file.name.split("-")[:2])) for file in self.packs())

    def contents(self):
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.db, isolation_level=None)) as db:
            db.create_function(GUARD, 0, int)
            db.execute("PRAGMA writable_schema = ON")
            return db.execute(query, values).fetchall()

    def write(self, file, at, data):
        with file.open("r+b") as opened:
            opened.seek(at)
            opened.write(data)

    def flip(self, file, at):
        self.write(file, at, bytes([file.read_bytes()[at] ^ 0x41]))

    def flip_in_db(self, found, at):
        self.flip(self.db, self.db.read_bytes().rindex(found) + at)

    def zero_page(self, page):
        self.write(self.db, (page - 1) * 4096, bytes(4096))

    def root_of(self, name):
        return self.sql("SELECT rootpage FROM sqlite_schema WHERE name = ?", name)[0][0]

    def zero_leaf(self, name, child=0):
        """A child of a table's root."""
        start = (self.root_of(name) - 1) * 4096
        page = self.db.read_bytes()[start : start + 4096]
        assert page[0] == 5, "the table has only one page"
        cell = int.from_bytes(page[12 + 2 * child : 14 + 2 * child])
        self.zero_page(int.from_bytes(page[cell : cell + 4]))


@pytest.fixture
def disk(store_path):
    return Disk(store_path)
