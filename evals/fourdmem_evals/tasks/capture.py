"""Can work go on from what the hooks alone kept? A conversation is cut off, and then resumed.

A record has `events`, each a hook's message with its `hook_event_name`, and what its resume
`needs`: `first_request`, `latest_request`, `files` and `test_command`, each only if there is one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from fourdmem.agent.hook import Hook, event_named
from fourdmem.capture.messages import Message
from fourdmem.engine import DEFAULT_AGENT
from fourdmem.language.tokens import count_tokens
from fourdmem.storage.schema import TICKS_PER_SECOND
from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.results import US, Measured
from fourdmem_evals.stats import mean, share

TAIL = "the conversation's last 512 tokens"
_NAMED_BY = 80
"""How many of a request's or a command's first characters count as naming it."""
_START = 1_767_225_600  # 2026-01-01
_PARTS = {
    "first_request": "first request named",
    "latest_request": "latest request named",
    "files": "edited files named",
    "test_command": "last test command named",
}


def run(data: DataSet) -> Measured:
    """Ours, beside what is left when a client simply drops the older part of its context."""
    scores, remarks = [], []
    for system, resume_of in ((US, resumed), (TAIL, _tail)):
        found: dict[str, list[tuple[bool, str]]] = defaultdict(list)
        sizes = []
        for record in data.records:
            resume, source = resume_of(record), record.text("source", record.place)
            sizes.append(count_tokens(resume))
            for metric, needed in _needs(record):
                is_named = _plain(needed)[:_NAMED_BY] in _plain(resume)
                for name in ("needs named", metric):
                    found[name].append((is_named, source))
                if system == US and not is_named:
                    remarks.append(f"{source} misses {_plain(needed)[:_NAMED_BY]!r}")
        if not found:
            raise data.records[0].error("begins a data set that needs nothing")
        for metric in filter(found.get, ("needs named", *_PARTS.values())):
            named, sources = zip(*found[metric], strict=True)
            scores.append(share(metric, system, named, sources))
        scores.append(mean("tokens a reply", system, sizes))
    return Measured(scores, remarks=remarks)


def resumed(record: Record) -> str:
    """What a new conversation is handed after these events, in a store of their own."""
    start = Record({"hook_event_name": "SessionStart", "session_id": "the next"}, record.place)
    with TemporaryDirectory(prefix="fourdmem-eval-") as folder:
        for number, event in enumerate([*record.records("events"), start]):
            name = event_named(event.text("hook_event_name"))
            if name is None:
                raise event.error("is an event for which there is no hook")
            message = Message(name, event.fields, (_START + number) * TICKS_PER_SECOND)
            context = Hook(message, str(Path(folder, "store")), DEFAULT_AGENT).run()
    return context or ""


def _tail(record: Record) -> str:
    """Tool output is left out, which favours this baseline."""
    kept: list[str] = []
    room = DEFAULT_BUDGET
    for event in reversed(record.records("events")):
        given = event.fields.get("tool_input")
        fields = event.fields | (given if isinstance(given, dict) else {})
        for name in ("prompt", "last_assistant_message", "file_path", "command"):
            if isinstance(text := fields.get(name), str) and room > 0:
                cost = count_tokens(text) + 1
                kept.append(text if cost <= room else text[-len(text) * room // cost :])
                room -= cost
    return "\n".join(reversed(kept))


def _needs(record: Record) -> Iterator[tuple[str, str]]:
    needs = Record(record.get("needs", dict), f'{record.place}, "needs"')
    for name, metric in _PARTS.items():
        texts = needs.get(name, list, []) if name == "files" else [needs.text(name, "")]
        yield from ((metric, str(text)) for text in texts if text)


def _plain(text: str) -> str:
    """A resume puts a note on one line."""
    return re.sub(r"[\s⏎]+", " ", text).strip()
