from datetime import UTC, datetime, timedelta

import pytest

from fourdmem.engine import Engine
from fourdmem.lattice import Cell
from fourdmem.memory.evidence import MathClaim, evidence_for
from fourdmem.results import Note


@pytest.fixture(scope="session")
def note():
    def made(text, standing=None, checked="1 = 1", reason=""):
        evidence = evidence_for(MathClaim("1", "1"), "false", reason, checked) if standing else None
        when = datetime(2026, 5, 8, tzinfo=UTC)
        return Note("ab12cd34" + "0" * 56, text, Cell(0, 0, 0, 1), when, standing, evidence)

    return made


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(Engine, "model", lambda _: None)


@pytest.fixture
def day():
    return lambda number, minutes=0: (
        datetime(2026, 5, number, 9, tzinfo=UTC) + timedelta(minutes=minutes)
    )


@pytest.fixture
def tell(memory):
    """Store notes in one transaction, as good ones unless told otherwise."""
    from fourdmem.memory.store import Draft, keep
    from fourdmem.times import to_ticks

    def store(*texts, kind="good", time=None):
        ticks = to_ticks(time) if time else None
        return keep(memory.engine, [Draft(text, memory.agent.goal, kind, ticks) for text in texts])

    return store


@pytest.fixture
def shown(memory):
    return lambda *asked, **how: [note.text for note in memory.recall(*asked, **how).notes]
