"""Import. The whole file is checked before anything is stored, and a second run adds nothing."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from io import DEFAULT_BUFFER_SIZE, BytesIO
from pathlib import Path
from typing import BinaryIO, TypeVar

from tqdm import tqdm

from fourdmem.capture.conversation import Conversation, is_named_after, plan_id
from fourdmem.capture.intake import Intake
from fourdmem.capture.messages import Entry
from fourdmem.engine import Agent, Engine
from fourdmem.errors import BadInputError
from fourdmem.facts import tables as facts
from fourdmem.facts.tables import Telling
from fourdmem.holographic import names
from fourdmem.memory.goals import set_goal, spelled
from fourdmem.memory.store import Draft, keep, vet
from fourdmem.palace.codes import add_code
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.objects import Object
from fourdmem.times import read_moment, to_ticks
from fourdmem.transfer.export import HEADER
from fourdmem.transfer.formats import (
    Found,
    Item,
    Transcript,
    Triple,
    blamed_on,
    from_records,
    from_text,
    require_whole,
    transcript_in,
)
from fourdmem.transfer.merge import Merge, body_of
from fourdmem_harness.records import Record, read_records

T = TypeVar("T")

MAX_FILE_BYTES = 1024**3
_BATCH = 256
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_RECORD = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')


@dataclass(frozen=True)
class Imported:
    """What an import added."""

    format: str
    """What the file was taken for, such as `export` or `Claude Code transcript`."""
    notes: int = 0
    """How many were new."""
    bad: int = 0
    """How many of those were judged bad here."""
    facts: int = 0
    """How many were new."""
    events: int = 0
    """How many of an export's events were new."""
    known: int = 0
    """Notes and facts that were there already."""
    skipped: tuple[str, ...] = ()
    """The place and the fault of each line of an agent's log that could not be read."""


def import_file(agent: Agent, file: Path | BinaryIO, goal: str | None, progress: bool) -> Imported:
    """Notes that name no goal of their own go to the plan of `goal`, or else to the agent's."""
    if not isinstance(file, Path):
        return _import_stream(agent, file, "the input", goal, progress)
    try:
        opened = file.open("rb")
    except OSError as error:
        raise BadInputError(f"cannot read {file}: {error.strerror}") from None
    with opened:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BadInputError(f"{file} is over the limit of 1 GiB")
        return _import_stream(agent, opened, str(file), goal, progress)


def _import_stream(
    agent: Agent, file: BinaryIO, name: str, goal: str | None, progress: bool
) -> Imported:
    engine, plan = agent.engine, goal or agent.goal
    with blamed_on(name):
        data = _bytes_of(file)
        suffix = Path(name).suffix.casefold()
        if suffix in _MARKDOWN_SUFFIXES or not (suffix in _JSON_SUFFIXES or _RECORD.match(data)):
            return _import_items(engine, "text", from_text(_text_of(data)), plan, progress)
        records = list(read_records(BytesIO(data), limit=MAX_FILE_BYTES))
        if records and HEADER in records[0].fields:
            require_whole(records)
            return _import_export(engine, body_of(records), progress)
        if transcript := transcript_in(records):
            return _import_transcript(agent, transcript, goal)
        return _import_items(engine, *from_records(records), plan, progress)


def _bytes_of(file: BinaryIO) -> bytes:
    data = bytearray()
    while chunk := file.read(DEFAULT_BUFFER_SIZE):
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise BadInputError("over the limit of 1 GiB")
    if not data.removeprefix(BOM_UTF8).strip():
        # What a failed export leaves must not pass for a restored one.
        raise BadInputError("empty, so there is nothing to import")
    return bytes(data)


def _text_of(data: bytes) -> str:
    try:
        text = data.decode().removeprefix("\ufeff")
        # UTF-16 with no byte-order mark decodes without an error, and is full of these.
        bad_byte = data.find(b"\0")
    except UnicodeDecodeError as error:
        bad_byte = error.start
    if bad_byte >= 0:
        line = data.count(b"\n", 0, bad_byte) + 1
        raise BadInputError(
            f"line {line} is not UTF-8 text, nor of another known format; save the file as UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _import_transcript(agent: Agent, transcript: Transcript, goal: str | None) -> Imported:
    """As hooks would have captured it: unless a goal was set by hand, the first request is one."""
    engine = agent.engine
    follows = goal is None and (agent.goal == plans.INBOX or _is_a_request(engine, agent.goal))
    main = Conversation("", agent.name)
    entries = [] if follows else [Entry("goal", goal or agent.goal, agent=agent.name)]
    main.plan, main.chosen = plan_id(plans.INBOX if follows else goal or agent.goal), not follows
    time = None
    for message in transcript.messages:
        speaker = main
        if message.subagent:
            speaker = Conversation(message.subagent, f"{agent.name}/subagent")
            speaker.parent, speaker.plan = "main", main.plan
        if message.time is not None:
            # Rows may share a time, but an entry changes only what is older.
            time = message.time if time is None else max(message.time, time + 1)
        entries += speaker.hear(message._replace(time=time), transcript.root)
    if follows:
        # A log may begin in the middle of the work.
        entries = [entry._replace(plan=main.plan) for entry in entries]
        entries.sort(key=lambda entry: entry.source != "goal")
    intake = Intake(engine, imported=True)
    if any(entry.source != "goal" for entry in entries):
        intake.store(entries)
    if intake.new and follows and main.chosen:
        set_goal(agent, main.plan)
    if intake.new and (model := engine.model()):
        engine.index.catch_up(model, 8 * intake.new)
    skipped = tuple(transcript.skipped)
    return Imported(transcript.format, intake.new, known=intake.known, skipped=skipped)


def _is_a_request(engine: Engine, goal: str) -> bool:
    """Whether the goal is one that a conversation's first request gave."""
    with engine.database.reading() as db:
        plan = plans.find(db, goal)
        requests = ties.matching(db, 1, None, plan=plan.id, source="request") if plan else []
        oids = (objects.oid_at(db, tie.object) for tie in requests)
        return any(is_named_after(goal, oid[: objects.SHORT_OID]) for oid in oids)


def _import_export(engine: Engine, records: list[Record], progress: bool) -> Imported:
    def index_words(note: Object) -> None:
        engine.index.add(db, note, engine.index.prepare([note.text], None)[0])
        add_code(db, note)

    with engine.database.writing() as db:
        merge = Merge(db, engine.now(), index_words)
        for record in _progress(records, "lines", progress):
            merge.add(record)
        merge.finish()
    return Imported("export", merge.new_notes, events=merge.new_events)


def _import_items(
    engine: Engine, format_: str, items: list[Item], goal: str, progress: bool
) -> Imported:
    drafts = _drafts(engine, (item for item in items if isinstance(item, Found)), goal)
    tellings = [_telling(engine, item) for item in items if isinstance(item, Triple)]
    new = [draft for draft in drafts if not _is_stored(engine, draft)]
    kinds: Counter[str] = Counter()
    with _progress(new, "notes", progress) as bar:
        for start in range(0, len(new), _BATCH):
            notes = keep(engine, new[start : start + _BATCH])
            kinds.update(note.kind for note in notes)
            bar.update(len(notes))
    learned = _learn_new(engine, tellings) if tellings else 0
    known = len(items) - len(new) - learned
    return Imported(format_, len(new), kinds["bad"], learned, known=known)


def _drafts(engine: Engine, notes: Iterable[Found], goal: str) -> list[Draft]:
    """One for each text in each plan. A repeat brings its later time and its kind."""
    drafts: dict[tuple[str, str], Draft] = {}
    for note in notes:
        with blamed_on(note.place):
            time = to_ticks(read_moment(note.time)) if note.time else None
            draft = Draft(note.text, spelled(note.goal or goal), note.kind, time)
            vet(engine, draft)
        first = drafts.get((draft.goal, draft.text), draft)
        times = [each.time for each in (first, draft) if each.time is not None]
        drafts[draft.goal, draft.text] = draft._replace(
            kind=draft.kind or first.kind, time=max(times, default=None)
        )
    return list(drafts.values())


def _telling(engine: Engine, triple: Triple) -> Telling:
    with blamed_on(triple.place):
        subject, relation, object_ = map(names.spelled, triple[1:], triple._fields[1:])
    return Telling(engine.now(), facts.LEARN, subject, relation, object_, engine.now())


def _learn_new(engine: Engine, tellings: list[Telling]) -> int:
    """A fact that the record has, even a contradicted one, is not confirmed by an old file."""
    count = 0
    with engine.database.writing() as db:
        for telling in tellings:
            triple = (*telling.key, names.fold(telling.object))
            if not facts.select(db, "s = ? AND r = ? AND o = ?", *triple):
                facts.tell(db, telling)
                count += 1
    return count


def _is_stored(engine: Engine, draft: Draft) -> bool:
    with engine.database.reading() as db:
        note = objects.find(db, objects.oid_of(objects.NOTE, draft.text.encode()))
        plan = note and plans.find(db, draft.goal)
        return bool(note and plan and ties.get(db, plan.id, note))


def _progress(items: list[T], unit: str, shown: bool) -> "tqdm[T]":
    return tqdm(items, "import", unit=f" {unit}", delay=1, mininterval=1, disable=not shown)
