"""SIGKILL in the hook that ends a turn, which turns the journal's entries into notes."""

import random
import shutil
import time
from collections import Counter
from functools import partial
from pathlib import Path

from fault_runs.children import Child
from fault_runs.kills import attempts
from fault_runs.ledger import assert_whole
from fourdmem import Memory
from fourdmem.agent.hook import Hook
from fourdmem.capture.messages import Message
from fourdmem.storage.schema import TICKS_PER_SECOND

_REQUEST = "Find out why the invoices are off by five centimes."
_CONCLUSION = "Each line was rounded before the lines were summed."
_FILES = [f"billing/part_{number}.py" for number in range(8)]


def run(scratch: Path, rng: random.Random, size: int) -> Counter[str]:
    """What the turn's earlier hooks had taken must then be stored, and only once."""
    store, start, counts = scratch / "store", scratch / "start", Counter[str]()

    def hook(event: str, **fields: object) -> None:
        fields |= {"session_id": "killed", "cwd": str(scratch)}
        Hook(Message(event, fields, round(time.time() * TICKS_PER_SECOND)), str(store), None).run()

    def begin(_: object) -> None:
        hook("user-prompt-submit", prompt=_REQUEST)
        for file in _FILES:
            hook("post-tool-use", tool_name="Edit", tool_input={"file_path": file})

    assert Child(begin).wait()[0] == 0, "the turn failed"
    store.rename(start)
    taken = [_REQUEST, *(f"edited {file}" for file in _FILES)]
    for attempt in attempts(rng, size, counts):
        shutil.rmtree(store, ignore_errors=True)
        shutil.copytree(start, store)
        attempt(partial(hook, "stop", last_assistant_message=_CONCLUSION))
        with Memory(store) as memory:
            stored = sorted(note.text for note in memory.list(all_goals=True))
        assert stored in (sorted(taken), sorted([*taken, _CONCLUSION])), "lost or doubled"
        counts["with the conclusion"] += _CONCLUSION in stored
        assert_whole(store, taken)
    return counts
