"""Real agents' messages as training text, labelled by where they stand in their transcript.

Reads Claude Code logs (`*.jsonl`) and mini-swe-agent runs (`*.traj.json`).
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fourdmem_harness.records import read_records

MOST = {"step": 500, "work": 900, "noise": 300, "command": 120, "todo": 100, "finding": 120}
"""How many texts of a label are drawn, so that one project's habits do not crowd out the rest."""

_SENTENCE_END = re.compile(r"(?<=[a-z`)][.!])\s+(?=[A-Z])|\n+")
_ANNOUNCES = re.compile(r"\b(let me|let's|i'll|i will)\b", re.IGNORECASE)
_NAMES_CODE = re.compile(r"`|\w[_./]\w|[a-z][A-Z]")
_CHORE = re.compile(r"\b(install|build|sync|clone|pull|runtests|pytest)\b")
_CHECK = re.compile(r"\b(test|pytest|runtests|lint|build|check|make)\b")
_ROUTINE = re.compile(
    r"^\s*(\w+ing|Requirement|Using|platform|plugins|rootdir|cachedir|collected)\b|%\]|\.\.\. ok$"
)
_TROUBLE = re.compile(r"error|fail|exception|traceback", re.IGNORECASE)
_ERROR = re.compile(r"[\w.]+(Error|Exception): .{10,}")
_LONGEST, _LONGEST_STEP = 240, 120

Labelled = tuple[str, str]


def read_transcripts(folder: Path) -> list[Labelled]:
    """A sample of the (label, text) pairs in all the transcripts under a folder."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for pattern, reader in (("*.jsonl", _claude_code), ("*.traj.json", _mini_swe_agent)):
        for path in sorted(folder.rglob(pattern)):
            for label, text in reader(path):
                if 0 < len(text) <= _LONGEST:
                    # Texts that open alike count once.
                    found[label].setdefault(re.sub(r"\d+", "", text)[:24], text)
    rng = random.Random(0)
    return [
        (label, text)
        for label, texts in found.items()
        for text in rng.sample(list(texts.values()), min(len(texts), MOST.get(label, len(texts))))
    ]


def announces(text: str) -> bool:
    """Whether an agent's short message says what it is about to do."""
    return len(text) <= _LONGEST_STEP and bool(_ANNOUNCES.search(text))


def _claude_code(path: Path) -> Iterator[Labelled]:
    commands = {}
    for row in _rows(path):
        said = row["message"].get("content") or []
        blocks: list[Any] = [{"type": "text", "text": said}] if isinstance(said, str) else said
        for block in blocks:
            given = block.get("input", {})
            if block["type"] == "text" and row["type"] == "assistant":
                yield from _said(block["text"])
            elif block["type"] == "text" and not block["text"].startswith(("<", "[")):
                if len(block["text"].split()) > 3:
                    yield "request", block["text"].strip()
            elif block.get("name") == "TodoWrite":
                items = [each for each in given["todos"] if isinstance(each, dict)]
                yield from (("todo", each["content"]) for each in items)
            elif block.get("name") == "Bash":
                commands[block["id"]] = given["command"]
            elif block.get("tool_use_id") in commands and isinstance(block["content"], str):
                yield from _ran(commands[block["tool_use_id"]], block["content"])


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        for record in read_records(file):
            if isinstance(record.fields.get("message"), dict) and not record.fields.get("isMeta"):
                yield record.fields


def _mini_swe_agent(path: Path) -> Iterator[Labelled]:
    run = json.loads(path.read_bytes())
    command = ""
    for message in run["messages"] if isinstance(run, dict) else []:
        if message["role"] == "assistant":
            thought, _, action = message["content"].partition("```bash")
            command = action.strip().removesuffix("```").strip()
            yield from _said(thought.removeprefix("THOUGHT:").partition("```")[0])
        elif command:
            yield from _ran(command, message["content"])


def _said(message: str) -> Iterator[Labelled]:
    for sentence in map(str.strip, _SENTENCE_END.split(message)):
        words, names_code = len(sentence.split()), _NAMES_CODE.search(sentence)
        if announces(sentence):
            if names_code or sentence.endswith(":"):
                yield "step", sentence
        elif re.fullmatch(r"[A-Z][a-z' ]+!", sentence) and words <= 3:
            yield "filler", sentence
        elif words >= 6 and names_code:
            yield "work", sentence.lstrip("-*0123456789. ")


def _ran(command: str, output: str) -> Iterator[Labelled]:
    if _CHECK.search(command) and "\n" not in command:
        yield "command", command
    for line in output.splitlines():
        if _ERROR.match(line):
            yield "finding", line
        elif _CHORE.search(command) and _ROUTINE.search(line) and not _TROUBLE.search(line):
            yield "noise", line.strip()
