import pytest

from fourdmem.engine import Engine
from fourdmem.storage import ties


@pytest.fixture
def no_model(monkeypatch):
    """As on a machine that could not download it: every note is good, at w=+1."""
    monkeypatch.setattr(Engine, "model", lambda _: None)


@pytest.fixture
def put(memory, no_model):
    """Store a note in an exact cell. With `pinned=False` it lies there as if by chance."""

    def store(text, cell, *, pinned=True, **options):
        x, y, z, w = cell
        note = memory.store(text, at=f"{x},{y},{z}", **options)
        with memory.engine.database.writing() as db:
            (tie,) = ties.select(db, "id = (SELECT max(id) FROM ties)")
            ties.save(db, tie._replace(w=w, pinned=pinned), memory.engine.now())
        return note.oid

    return store
