"""The runs of scripts/faults, small and seeded. Each fails on the first promise that breaks."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "faults"

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the runs fork")


def counts(run):
    return runs(run)[0]


def runs(*words):
    done = subprocess.run(
        [sys.executable, SCRIPT, *words], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_kills_lose_no_acknowledged_note():
    found = counts("kills=16")
    assert [found[f"inside {verb}"] for verb in ("store", "import", "gc", "forget")] == [4] * 4


def test_kills_during_a_migration_a_move_or_a_capture_lose_nothing():
    assert [found["kills"] for found in runs("migrations=8", "moves=5", "captures=6")] == [8, 5, 6]


def test_eight_writers_beside_gc_forget_and_repair():
    expected = {"notes": 80, "gcs": 2, "forgets": 2, "repairs": 2, "recalls": 10}
    assert counts("writers=10") == {"run": "writers", **expected}


def test_a_full_disk_exits_3_and_loses_nothing():
    assert {f"{verb} exit 3" for verb in ("store", "import", "gc", "forget")} <= {
        *counts("full=16")
    }


def test_a_read_only_store():
    assert counts("readonly=6") == {"run": "readonly", "reads": 12, "writes refused": 4}


def test_flipped_bytes():
    found = counts("flips=15")
    assert (found["pack: repaired"], found["idx: repaired"]) == (3, 3)


def test_many_notes():
    assert counts("many=3000")["notes"] == 3000


def test_a_kill_right_after_the_reply(store_path, cli):
    program = (
        "import os, fourdmem; note = fourdmem.Memory().store('acknowledged');"
        "print(note.oid, flush=True); os.kill(os.getpid(), 9)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == -9
    assert cli("cas", done.stdout.strip()).out == "acknowledged"
