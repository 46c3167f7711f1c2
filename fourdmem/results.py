"""The results that every part of the memory shares. All are exported from `fourdmem`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from fourdmem.lattice import Cell
from fourdmem.storage.objects import SHORT_OID

Kind = Literal["good", "bad"]
NoteType = Literal["rule", "finding", "decision", "command", "todo", "dead-end"]


@dataclass(frozen=True)
class Evidence:
    """A check that was run for a note."""

    checker: str
    """`lean`, `math` or `command`."""
    claim: Mapping[str, Any]
    """The fields of the claim that was checked."""
    verdict: str
    """`proved`, `true`, `rejected`, `false`, `checked`, `timeout` or `error`."""
    reason: str
    """Why it did not pass."""
    checked: str
    """What the checker really decided. The note's prose may claim more."""
    cause: str = ""
    """The reason as a fixed word, for Lean."""
    version: str = ""
    """Of the Lean that decided. Empty for other checkers, and where it was not recorded."""
    lemma: str = ""
    """The names of the theorems that were proved, the last first."""


@dataclass(frozen=True)
class Citation:
    """A file, a folder or some lines that a note cites."""

    path: str
    """From the project's root. A folder's ends in a slash."""
    lines: tuple[int, int] | None
    """The first and the last, as they were numbered then."""
    commit: str | None
    """What was checked out when the note was stored."""
    branch: str | None
    """The branch that it was on."""
    changed: bool
    """Whether that code is different now. Lines that only moved are not."""

    def __str__(self) -> str:
        if self.lines is None:
            return self.path
        return f"{self.path}:{'-'.join(map(str, dict.fromkeys(self.lines)))}"


@dataclass(frozen=True)
class Note:
    """A text, together with what it is to one plan."""

    oid: str
    """The hash of the text, which names it in every plan."""
    text: str
    """In a slice, the part that was shown, masked. Elsewhere the exact text."""
    cell: Cell
    """Its room in the palace, and its valence."""
    time: datetime
    """When it was last stored."""
    standing: str | None = None
    """What its evidence showed: `verified`, `failed` or `unchecked`."""
    evidence: Evidence | None = None
    """The check behind its standing."""
    type: NoteType | None = None
    """Given, or inferred from the text. A plain note has none."""
    author: str | None = None
    """The agent that stored it."""
    source: str | None = None
    """What it was captured from, such as `request`. None if an agent stored it."""
    done: bool = False
    """Whether it is a to-do that has been closed."""
    plan: str | None = None
    """The id of its plan."""
    imported: bool = False
    """Whether it is a rule that came in an export, and that nobody has stored here."""
    cites: tuple[Citation, ...] = ()
    """The code that it is tied to."""
    typed: bool = False
    """Whether its type was given, and not inferred."""
    attempt: Evidence | None = None
    """From `store`: the check that it ran. If that failed, an earlier pass is still `evidence`."""

    @property
    def changed(self) -> bool:
        """Whether any code that it cites has changed since it was stored."""
        return any(each.changed for each in self.cites)

    @property
    def w(self) -> int:
        """The valence: from +8, surely good, to -8, surely bad."""
        return self.cell.w

    @property
    def kind(self) -> Kind:
        """Only good notes are recalled."""
        return "good" if self.w > 0 else "bad"

    @property
    def short_oid(self) -> str:
        """The id that replies show."""
        return self.oid[:SHORT_OID]


@dataclass(frozen=True)
class Plan:
    """A goal, and the count of the notes that are tied to it."""

    oid: str
    """The hash of the goal."""
    goal: str
    """The goal's exact words."""
    created: datetime
    """When the goal was first set."""
    used: datetime
    """When it was last set."""
    good: int
    """How many of its notes can be recalled."""
    bad: int
    """How many are kept out of recall."""
    retired: int
    """How many were replaced by a correction."""

    @property
    def name(self) -> str:
        """The id that replies show, by which the plan can be resumed."""
        return self.oid[:SHORT_OID]


@dataclass(frozen=True)
class Slice:
    """A reply that fits a budget of tokens."""

    text: str
    """What to give to a model."""
    tokens: int
    """The text's length in `cl100k_base` tokens."""
    notes: list[Note]
    """In the order shown, each with the text that was shown of it."""
    answered: bool = True
    """False when a question was asked and nothing matches it."""
