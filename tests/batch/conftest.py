import json
import signal

import pytest

from fourdmem_harness.pool import Pool


@pytest.fixture
def no_deadlock():
    """For tests of locking that take milliseconds: a lost wake-up fails, and does not hang."""
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("deadlock"))
    signal.alarm(5)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)


@pytest.fixture(autouse=True)
def restore_limit(monkeypatch):
    monkeypatch.setattr(Pool, "limit", Pool.limit)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Where a run without `--out` keeps its verdicts until it is whole."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache" / "grade"


@pytest.fixture
def saved(tmp_path, cache):
    """Write rows as JSON Lines, or bytes as they are."""

    def save(rows, name="run.jsonl"):
        if not isinstance(rows, bytes):
            rows = "".join(json.dumps(row) + "\n" for row in rows).encode()
        (tmp_path / name).write_bytes(rows)
        return tmp_path / name

    return save
