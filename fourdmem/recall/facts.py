"""The facts that join a slice: those that hold and that the question, or the goal, is about."""

import re
from collections.abc import Iterator
from itertools import islice

from fourdmem.facts import tables as facts
from fourdmem.facts.tables import AGEING
from fourdmem.holographic.beliefs import Belief, Standing
from fourdmem.holographic.names import fold
from fourdmem.holographic.periods import day_of
from fourdmem.render.lines import labelled_line
from fourdmem.render.page import Page
from fourdmem.render.secrets import masked_object
from fourdmem.search.words import STOP_WORDS
from fourdmem.storage.database import Connection
from fourdmem.storage.schema import TICKS_PER_SECOND

_SHARE = 4
"""Facts take at most one part in this many of a slice."""
_MOST_FACTS = 12
_MOST_WORDS = 64
_LONGEST_NAME = 4
_MOST_RELATIONS = 64
_STEM = 4
# Scripts without spaces give a word for each character.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+")
_AROUND = "\"'`“”‘’()[]{}<>,.;:!?。，？"


def add_facts(db: Connection, page: Page, about: str, now: int, as_of: int | None) -> None:
    if facts.is_empty(db):
        return
    moment = (now if as_of is None else as_of) / TICKS_PER_SECOND
    room = share = page.room // _SHARE
    for belief in _pertinent(db, fold(about), now, as_of):
        text = f"{belief.subject} {belief.relation} {masked_object(*belief[:3])}"
        if not AGEING.is_sharp(belief, moment):
            text += f" (last confirmed {day_of(belief.confirmed)})"
        line = labelled_line("fact", text, share)
        if line.tokens <= room and page.add(line):
            room -= line.tokens


def _pertinent(db: Connection, text: str, now: int, as_of: int | None) -> list[Belief]:
    """One name in the text is enough for a subject. An object needs its relation too."""
    names, stems = set(_phrases(text)), _stems(text)
    scored: dict[Belief, tuple[int, float]] = {}
    for side in ("s", "o"):
        for name in facts.known(db, side, sorted(names)):
            for slot in islice(facts.slots(db, side, name), _MOST_RELATIONS):
                asked = bool(_stems(slot.relation) & stems)
                if side == "o" and not asked:
                    continue
                for belief in _believed(db, slot, now, as_of):
                    both = {fold(belief.subject), fold(belief.object)} <= names
                    scored[belief] = asked + both, facts.rank(belief)
    return sorted(sorted(scored), key=scored.__getitem__, reverse=True)[:_MOST_FACTS]


def _believed(db: Connection, slot: facts.Slot, now: int, as_of: int | None) -> list[Belief]:
    if as_of is None:
        return facts.present(db, slot, Standing.HELD, _MOST_FACTS, now)
    return facts.held_as_of(db, slot, as_of, _MOST_FACTS)


def _phrases(text: str) -> Iterator[str]:
    words = [word.span() for word in islice(_WORD.finditer(text), _MOST_WORDS)]
    for first, (start, _) in enumerate(words):
        for _, stop in words[first : first + _LONGEST_NAME]:
            phrase = text[start:stop]
            bare = re.sub(r"['’]s$", "", phrase.strip(_AROUND))
            yield from {phrase, phrase.rstrip(_AROUND), bare} - STOP_WORDS


def _stems(text: str) -> set[str]:
    return {
        word[:_STEM].rstrip("s") for word in re.findall(r"[^\W_]+", text) if word not in STOP_WORDS
    }
