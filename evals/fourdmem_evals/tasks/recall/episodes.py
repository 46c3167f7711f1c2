"""Notes and the questions about them, from our JSON Lines or from LoCoMo's own file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count, takewhile
from typing import NamedTuple

from fourdmem.api import Memory
from fourdmem.errors import BadInputError
from fourdmem.language.tokens import count_tokens
from fourdmem.memory.store import Draft, keep, vet
from fourdmem.text import DEFAULT_BUDGET
from fourdmem.times import read_moment, to_ticks
from fourdmem_evals.datasets import DataSet, Record
from fourdmem_evals.scratch import scratch_memory

_UNANSWERABLE = 5
_LOCOMO_TIME = "%I:%M %p on %d %B, %Y"


class Note(NamedTuple):
    text: str
    time: datetime | None


class Question(NamedTuple):
    text: str
    evidence: list[str]
    """The texts of the notes that it takes to answer it."""
    answer: str = ""
    outdated: tuple[str, ...] = ()
    """The texts of notes that gave an answer which the evidence has overtaken."""

    def found_in(self, reply: str) -> float:
        """The share of the evidence that stands whole in the reply."""
        return sum(text in reply for text in self.evidence) / len(self.evidence)

    def score(self, reply: str, budget: int, *, by_tokens: bool) -> float:
        """`by_tokens`, it is the tokens of evidence that are shown, over as many as could fit."""
        if not by_tokens:
            return self.found_in(reply)
        shown = sum(count_tokens(text) for text in self.evidence if text in reply)
        return shown / min(budget, self.evidence_tokens())

    def evidence_tokens(self) -> int:
        return sum(map(count_tokens, self.evidence))

    def misleads(self, reply: str) -> bool:
        """Whether the reply shows an outdated note without the newer one above it."""
        old = [reply.index(text) for text in self.outdated if text in reply]
        return bool(old) and not any(text in reply[: min(old)] for text in self.evidence)


class Episode(NamedTuple):
    goal: str
    notes: list[Note]
    questions: list[Question]
    unanswerable: tuple[str, ...] = ()


def overflows(questions: list[Question]) -> bool:
    """Whether the evidence so often exceeds a reply that the set is to be scored by tokens."""
    return sum(each.evidence_tokens() > DEFAULT_BUDGET for each in questions) > len(questions) / 5


def episodes_of(data: DataSet) -> list[Episode]:
    return [
        _locomo(each) if "qa" in each.fields else read_episode(each, {}) for each in data.records
    ]


@contextmanager
def remembering(episode: Episode, kind: str | None = None) -> Iterator[Memory]:
    """A scratch memory that was told each note in turn, and judged it unless told its kind."""
    with scratch_memory() as memory:
        memory.goal(episode.goal)
        draft = Draft("", episode.goal, kind, author=memory.agent.name)
        drafts = [
            draft._replace(text=text, time=to_ticks(time) if time else None)
            for text, time in episode.notes
        ]
        for each in drafts:
            vet(memory.engine, each)
        # As `Memory.store` does, but with one wait for the disk.
        keep(memory.engine, drafts)
        yield memory


def read_episode(record: Record, texts: dict[str, str]) -> Episode:
    """`texts` gains its notes by id. Questions may name any that it holds."""
    notes = []
    for note in record.records("notes"):
        if note.text("id") in texts:
            raise note.error(f"repeats the id {note.text('id')!r}")
        texts[note.text("id")] = _filled(note, "text")
        try:
            time = read_moment(note.text("time")) if note.text("time", "") else None
        except BadInputError as error:
            raise note.error(f"is wrong: {error}") from None
        notes.append(Note(note.text("text"), time))
    questions = []
    for question in record.records("questions"):
        ids = [str(id_) for id_ in question.get("evidence", list)]
        if not ids or not set(ids) <= texts.keys():
            raise question.error('needs the ids of notes as "evidence"')
        older = [str(id_) for id_ in question.get("outdated", list, [])]
        if not set(older) <= texts.keys():
            raise question.error('needs the ids of notes as "outdated"')
        evidence, outdated = [texts[id_] for id_ in ids], tuple(texts[id_] for id_ in older)
        text, answer = _filled(question, "text"), question.text("answer", "")
        questions.append(Question(text, evidence, answer, outdated))
    return Episode(_filled(record, "goal"), notes, questions, unanswerable_of(record))


def unanswerable_of(record: Record) -> tuple[str, ...]:
    """Questions that none of its notes answers."""
    texts = record.get("unanswerable", list, [])
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise record.error('needs a list of questions as "unanswerable"')
    return tuple(texts)


def _locomo(record: Record) -> Episode:
    """Without the unanswerable questions, and those whose evidence names no turn."""
    talk = Record(record.get("conversation", dict), f'{record.place}, "conversation"')
    notes, texts = [], {}
    for session in takewhile(talk.fields.__contains__, (f"session_{n}" for n in count(1))):
        try:
            time = datetime.strptime(talk.text(f"{session}_date_time"), _LOCOMO_TIME)
        except ValueError:
            raise talk.error(f'needs a time like "1:56 pm on 8 May, 2023" for {session}') from None
        for turn in talk.records(session):
            caption = turn.text("blip_caption", "")
            text = f"{turn.text('speaker')}: {turn.text('text')}"
            texts[turn.text("dia_id")] = text = f"{text} [photo: {caption}]" if caption else text
            notes.append(Note(text, time))
    questions = []
    for asked in record.records("qa"):
        # Some entries name several turns in one string.
        ids = dict.fromkeys(re.findall(r"D\d+:\d+", str(asked.get("evidence", list, []))))
        evidence = [texts[id_] for id_ in ids if id_ in texts]
        if evidence and asked.get("category", int) != _UNANSWERABLE:
            questions.append(
                Question(_filled(asked, "question"), evidence, asked.text("answer", ""))
            )
    goal = f"remember what {talk.text('speaker_a')} and {talk.text('speaker_b')} tell each other"
    return Episode(goal, notes, questions)


def _filled(record: Record, name: str) -> str:
    if not record.text(name).strip():
        raise record.error(f'has an empty "{name}"')
    return record.text(name)
