"""Every eval task. Its module is imported only when it runs.

The module has `run(data: DataSet) -> Measured`. Its own small sets are the files in `data/TASK/`;
a task with none makes up its input, and is handed a data set without records.
"""

from typing import NamedTuple


class Task(NamedTuple):
    module: str
    """Within this package."""
    summary: str
    shapes: tuple[set[str], ...] = ()
    """The keys by which a record is known to be for this task. The largest match wins."""
    embeds: bool = False
    """Whether scores hang on the embedding model, whose arithmetic differs a little by CPU."""
    with_model: str | None = None
    """The module whose `ask(task, data, model) -> Measured` runs instead under `--model`."""


TASKS = {
    "math": Task(
        "maths",
        "right verdicts on maths answers",
        ({"gold", "answer", "expected"}, {"problem", "gold"}),
        with_model="lm.runs",
    ),
    "lean": Task("lean", "right verdicts on Lean proofs", ({"code", "expected"},)),
    "cats": Task(
        "cats",
        "good notes kept and junk kept out",
        ({"notes"}, {"tasks", "unanswerable"}),
        embeds=True,
        with_model="lm.runs",
    ),
    "recall": Task(
        "recall",
        "the evidence for a question is in the slice",
        ({"notes", "questions"}, {"qa", "conversation"}),
        embeds=True,
        with_model="lm.runs",
    ),
    "carry": Task(
        "recall.carry",
        "a question finds what this task and earlier ones learned",
        ({"tasks", "unanswerable"},),
        embeds=True,
    ),
    "resume": Task(
        "resume",
        "a resume holds what a successor needs",
        ({"tasks", "unanswerable"},),
        embeds=True,
    ),
    "capture": Task("capture", "hooks alone keep enough to resume from", ({"events", "needs"},)),
    "lattice": Task("lattice", "the Lean theorems about the lattice hold"),
    "palace": Task("palace", "related notes share rooms", ({"episode", "notes"},), embeds=True),
    "facts": Task("facts", "the capacity of the holographic memory"),
    "agent": Task("agent", "tasks cut off midway are finished", with_model="tasks.agent"),
}
