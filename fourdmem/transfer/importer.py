"""Import. The whole file is checked before anything is stored, and a second run adds nothing."""

from collections import Counter
from collections.abc import Iterable
from io import DEFAULT_BUFFER_SIZE
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar

from tqdm import tqdm

from fourdmem.engine import Engine
from fourdmem.errors import BadInputError
from fourdmem.facts import tables as facts
from fourdmem.facts.tables import Telling
from fourdmem.holographic import names
from fourdmem.memory.goals import spelled
from fourdmem.memory.store import Draft, keep, vet
from fourdmem.palace.codes import add_code
from fourdmem.storage import objects, plans, ties
from fourdmem.storage.objects import Object
from fourdmem.times import read_moment, to_ticks
from fourdmem.transfer.export import HEADER
from fourdmem.transfer.formats import Found, Item, Triple, from_records, from_text
from fourdmem.transfer.merge import Merge, body_of
from fourdmem.transfer.records import Record, blamed_on, read_records, starts_with_a_record

T = TypeVar("T")

MAX_FILE_BYTES = 1024**3
_BATCH = 256
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_MARKDOWN_SUFFIXES = (".md", ".markdown")


class Imported(NamedTuple):
    format: str
    notes: int = 0
    """How many were new."""
    bad: int = 0
    """How many of those were judged bad here."""
    facts: int = 0
    events: int = 0
    known: int = 0
    """Notes and facts that were there already."""


def import_file(engine: Engine, path: Path, goal: str, progress: bool) -> Imported:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror}") from None
    with file:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInputError(f"{path} is over the limit of 1 GiB")
        return import_stream(engine, file, str(path), goal, progress)


def import_stream(engine: Engine, file: BinaryIO, name: str, goal: str, progress: bool) -> Imported:
    """Notes that name no goal of their own go to the plan of `goal`."""
    with blamed_on(name):
        text = _text_of(file)
        suffix = Path(name).suffix.casefold()
        if suffix in _MARKDOWN_SUFFIXES or not (
            suffix in _JSON_SUFFIXES or starts_with_a_record(text)
        ):
            return _import_items(engine, "text", from_text(text), goal, progress)
        records = read_records(text)
        if records and HEADER in records[0].fields:
            return _import_export(engine, body_of(records), progress)
        return _import_items(engine, *from_records(records), goal, progress)


def _text_of(file: BinaryIO) -> str:
    data = bytearray()
    while chunk := file.read(DEFAULT_BUFFER_SIZE):
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise BadInputError("over the limit of 1 GiB")
    try:
        text = data.decode().removeprefix("\ufeff")
        # UTF-16 with no byte-order mark decodes without an error, and is full of these.
        bad_byte = data.find(b"\0")
    except UnicodeDecodeError as error:
        bad_byte = error.start
    if bad_byte >= 0:
        line = data.count(b"\n", 0, bad_byte) + 1
        raise BadInputError(f"line {line}: not UTF-8 text; save the file as UTF-8")
    if not text.strip():
        # What a failed export leaves must not pass for a restored one.
        raise BadInputError("empty, so there is nothing to import")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
