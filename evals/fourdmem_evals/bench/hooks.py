"""Each hook as a client runs it, in a process of its own, as a plan grows.

A hook and its yardstick take turns, so that a busy machine slows both alike.
"""

import json
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from fourdmem.engine import DEFAULT_AGENT
from fourdmem.program import own_command
from fourdmem_evals.bench.haystack import Haystack, grown, haystack, opened
from fourdmem_evals.bench.measure import BrokenError, Row, Setup, seconds, user_environment

SIZES = (1000, 100_000)
_PYTHON = 'python -c "import json, sqlite3"'
_KNOWN = "cart.py"
_RECALL = "one-shot recall"
_YARDSTICKS = {
    "hook after an edit": (_PYTHON, 1 / 4),
    "hook after a test run": (_PYTHON, 1 / 4),
    "hook after a read": (_PYTHON, 1 / 4),
    "hook that hands over a file's notes": (_PYTHON, 1 / 4),
    "hook before a call of ours": (_PYTHON, 1 / 4),
    "hook on a prompt": (_RECALL, 1.0),
}


def run(setup: Setup) -> Iterator[Row]:
    """The median of `--size rounds=N`, after one that warms up."""
    sizes = setup.notes or SIZES
    hay = haystack(setup, sizes[0])
    for size, kept in zip(sizes, grown(setup, hay, sizes), strict=True):
        store = Path(shutil.copytree(kept, setup.scratch / "copy"))
        (store.parent / _KNOWN).write_text("total = round(a) + round(b)\n")
        with chdir(store.parent), opened(store) as memory:
            memory.store(f"{_KNOWN}:1 rounds each part, and so loses cents.", type="finding")
        times: dict[str, list[float]] = defaultdict(list)
        for name, words, sent in _calls(store, hay, 1 + setup.size("rounds", 15)):
            times[name].append(seconds(partial(_run, words, sent)))
        shutil.rmtree(store)
        medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
        for name, median in medians.items():
            peer, bar = _YARDSTICKS.get(name, (None, None))
            if name.startswith("hook"):
                yield Row(
                    f"{name}, {size:,} notes", median, "s", peer, medians.get(peer or ""), bar
                )


def _calls(store: Path, hay: Haystack, rounds: int) -> Iterator[tuple[str, list[str], bytes]]:
    options = ["--store", str(store), "--agent", DEFAULT_AGENT]

    def hook(event: str, **fields: Any) -> tuple[list[str], bytes]:
        fields = {"session_id": "timed", "cwd": str(store.parent)} | fields
        return [*own_command(), "hook", event, *options], json.dumps(fields).encode()

    def used(tool: str, output: str, **given: str) -> tuple[list[str], bytes]:
        response = {"stdout": output}
        return hook("post-tool-use", tool_name=tool, tool_input=given, tool_response=response)

    for number, question in enumerate(islice(cycle(hay.questions), rounds)):
        path, output = f"src/module_{number}.py", "a line of output\n" * 200
        yield "hook at the start", *hook("session-start", source="compact")
        yield _RECALL, [*own_command(), "recall", question.text, *options], b""
        yield "hook on a prompt", *hook("user-prompt-submit", prompt=question.text)
        yield _PYTHON, [sys.executable, "-c", "import json, sqlite3"], b""
        yield "hook after a read", *used("Read", output, file_path=path)
        known = {"tool_name": "Read", "tool_input": {"file_path": _KNOWN}}
        yield (
            "hook that hands over a file's notes",
            *hook("post-tool-use", session_id=path, **known),
        )
        yield "hook after an edit", *used("Edit", output, file_path=path)
        yield "hook after a test run", *used("Bash", f"{output}3 passed", command=f"pytest {path}")
        yield "hook before a call of ours", *hook("pre-tool-use", tool_use_id=str(number))
        yield "hook at a turn's end", *hook("stop", last_assistant_message=f"I have mended {path}.")


def _run(words: list[str], sent: bytes) -> None:
    ran = subprocess.run(words, input=sent, env=user_environment(), capture_output=True)
    # A hook exits 0 even if it fails, and a recall that finds nothing exits 1.
    if ran.stderr:
        raise BrokenError(f"{' '.join(words[3:6])} said: {ran.stderr.decode().strip()}")
