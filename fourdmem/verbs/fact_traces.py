"""Trace files: making one from the store's facts, adding them, and asking one."""

import json
import logging
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from fourdmem.api import Memory
from fourdmem.errors import BadInputError
from fourdmem.holographic.portable import PortableTrace
from fourdmem.holographic.trace_file import is_replaceable, read_trace, to_json
from fourdmem.verbs.facts import from_trace
from fourdmem.verbs.files import write_private
from fourdmem.verbs.reply import Reply


def trace(memory: Memory, dim: int | None, out: Path | None) -> Reply:
    return _delivered(memory.facts.trace(dim), out)


def merge(files: Sequence[Path], out: Path | None) -> Reply:
    return _delivered(_sum(files), out)


def ask(files: Sequence[Path], subject: str, relation: str) -> Reply:
    return from_trace(_sum(files).ask(subject, relation))


def who(files: Sequence[Path], relation: str, object_: str) -> Reply:
    return from_trace(_sum(files).who(relation, object_))


def _sum(files: Sequence[Path]) -> PortableTrace:
    return reduce(PortableTrace.merged, map(read_trace, files))


def _delivered(made: PortableTrace, out: Path | None) -> Reply:
    if made.overloaded:
        logging.getLogger("fourdmem").warning(
            "%d dimensions are too few for these facts, so the trace may be silent", made.dim
        )
    data = to_json(made)
    text = json.dumps(data, ensure_ascii=False)
    if out is None:
        return Reply(text, data)
    if out.exists() and not is_replaceable(out):
        raise BadInputError(f"{out} exists and is not a trace file, so it is left as it is")
    write_private(out, f"{text}\n")
    return Reply(f"wrote {out}, of {made.dim} dimensions", {"path": str(out), "dim": made.dim})
