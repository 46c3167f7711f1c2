"""Resuming: does recall with no question hold what a successor cannot do without?

A project is one store. Its tasks are stored in turn, and each is resumed when it ends: once from
notes stored with no hints, and once from notes that were told their types.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast, get_args

from fourdmem.language.tokens import count_tokens
from fourdmem.results import NoteType
from fourdmem.text import DEFAULT_BUDGET
from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.results import US, Measured
from fourdmem_evals.scratch import scratch_memory
from fourdmem_evals.stats import share

_METRICS = {False: "needed notes in the resume", True: "needed notes in the resume, types told"}
_ID_TOKENS = 6


def run(data: DataSet) -> Measured:
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    for project in data.records:
        for told, metric in _METRICS.items():
            with scratch_memory() as memory:
                for task in project.records("tasks"):
                    notes = task.records("notes")
                    memory.goal(task.text("goal"))
                    for note in notes:
                        memory.store(note.text("text"), type=_type_of(note) if told else None)
                    texts = {note.text("id"): note.text("text") for note in notes}
                    needed = [texts[id_] for id_ in task.get("resume", list, [])]
                    if not needed:
                        continue
                    shown = {
                        US: [note.text for note in memory.recall().notes],
                        "the end of a notes file": _fitting(reversed(texts.values())),
                        "the start of a notes file": _fitting(texts.values()),
                    }
                    junk = {note.text("text") for note in notes if note.text("kind") == "bad"}
                    for system, held in shown.items():
                        values[metric, system].append(len({*needed} & {*held}) / len(needed))
                        if not told:
                            values["junk shown", system].append(not junk.isdisjoint(held))
    return Measured(
        [
            share(metric, system, each, better="lower" if metric == "junk shown" else "higher")
            for (metric, system), each in sorted(values.items(), key=lambda item: item[0][0])
        ]
    )


def _type_of(note: Record) -> NoteType | None:
    label = note.text("type", "")
    return cast(NoteType, label) if label in get_args(NoteType) else None


def _fitting(texts: Iterable[str]) -> list[str]:
    held, room = [], DEFAULT_BUDGET
    for text in texts:
        room -= count_tokens(text) + _ID_TOKENS
        if room < 0:
            break
        held.append(text)
    return held
