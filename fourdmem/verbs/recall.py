"""Recall."""

from fourdmem.api import Memory
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import read_moment
from fourdmem.verbs.notes import note_json
from fourdmem.verbs.reply import Reply


def recall(
    memory: Memory,
    query: str | None = None,
    *,
    kind: str = "good",
    budget: int = DEFAULT_BUDGET,
    all_goals: bool = False,
    as_of: str | None = None,
) -> Reply:
    moment = None if as_of is None else read_moment(as_of)
    got = memory.recall(query, kind=kind, budget=budget, all_goals=all_goals, as_of=moment)
    notes = [note_json(note) | {"text": note.text} for note in got.notes]
    data = {"text": got.text, "tokens": got.tokens, "notes": notes}
    return Reply(got.text, data, 0 if got.answered else 1)
