"""Keeping the search tables in step with the notes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fourdmem.search import tables, traits
from fourdmem.search.catalog import Catalog
from fourdmem.search.passages import spans_of, worth_embedding
from fourdmem.search.tables import PassageRow, Vectors
from fourdmem.search.words import words_of
from fourdmem.storage import objects, ties
from fourdmem.storage.database import Connection, Database, generation, next_generation
from fourdmem.storage.objects import Object

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

_BATCH = 256


class Passage(NamedTuple):
    start: int
    stop: int
    words: str
    embeds: bool
    vector: Vectors | None = None


class Entry(NamedTuple):
    """All that is slow to work out about a note, done before the store is locked."""

    model: "Embedder | None"
    vector: Vectors | None
    """The meaning of the whole note."""
    passages: list[Passage]


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._catalog: Catalog | None = None

    def prepare(self, texts: Sequence[str], model: "Embedder | None") -> list[Entry]:
        notes = [_passages_of(text) for text in texts]
        if model is None:
            return [Entry(None, None, passages) for passages in notes]
        wanted = [
            text[passage.start : passage.stop]
            for text, passages in zip(texts, notes, strict=True)
            for passage in passages
            if passage.embeds
        ]
        embedded = iter(model.embed(wanted))
        entries = []
        for passages in notes:
            done = [p._replace(vector=next(embedded)) if p.embeds else p for p in passages]
            whole = _mean([p.vector for p in done if p.vector is not None])
            entries.append(Entry(model, whole, done))
        return entries

    def add(self, db: Connection, note: Object, entry: Entry) -> None:
        """Index the note, unless it is indexed already."""
        if tables.spans_of_note(db, note.id):
            return
        opening = note.text[: entry.passages[0].stop]
        # Two logs may open alike and end apart, so a long note repeats no other.
        whole = len(entry.passages) == 1
        wording = entry.passages[0].words.split() if whole else []
        shape = traits.shape_of(wording) if wording else traits.code_of(note.oid)
        of_note = shape, traits.label_of(opening), traits.signs_of(opening)
        embedded = []
        for start, stop, words, embeds, vector in entry.passages:
            row = PassageRow(note.id, start, stop, words.count(" ") + 1, embeds, *of_note)
            passage = tables.add_passage(db, row, words)
            if vector is not None:
                embedded.append((passage, vector))
        if entry.model:
            tables.save_vectors(db, entry.model.fingerprint, embedded)

    def remove(self, db: Connection, note: Object) -> None:
        """Leave no trace of the note in any search table."""
        text, spans = note.text, tables.spans_of_note(db, note.id)
        tables.remove_passages(db, {at: _words(text[slice(*span)]) for at, span in spans.items()})
        next_generation(db)

    def rebuild(self, db: Connection) -> None:
        """Index every readable note afresh, by its words. `catch_up` brings the vectors back."""
        tables.clear(db)
        for id_ in ties.every_note(db):
            if note := objects.intact(db, id_):
                self.add(db, note, self.prepare([note.text], None)[0])
        next_generation(db)

    def catch_up(self, model: "Embedder", most: int | None = None) -> None:
        """Embed the passages that wait for this model, the newest first. Not in a transaction."""
        with self._database.reading() as db:
            waiting = self.catalog(db, model).waiting()[::-1][:most].tolist()
            seen = generation(db)
        for at in range(0, len(waiting), _BATCH):
            with self._database.reading() as db:
                texts = _texts_of(db, waiting[at : at + _BATCH])
            embedded = model.embed(list(texts.values()))
            with self._database.writing() as db:
                if generation(db) != seen:
                    return
                tables.save_vectors(db, model.fingerprint, zip(texts, embedded, strict=True))

    def catalog(self, db: Connection, model: "Embedder | None") -> Catalog:
        """Up to date with this snapshot. Only for a reading transaction, which cannot roll back."""
        key = generation(db), tables.model_number(db, model.fingerprint) if model else None
        # Taken out meanwhile, so that an interrupted update is not mistaken for a whole one.
        catalog, self._catalog = self._catalog, None
        if catalog is None or (catalog.generation, catalog.model) != key:
            catalog = Catalog(*key)
        catalog.follow(db)
        self._catalog = catalog
        return catalog

    def vectors_of(
        self, db: Connection, model: "Embedder", notes: Sequence[int]
    ) -> dict[int, Vectors]:
        """The unit vector of each of these note objects that has one."""
        owners, vectors = tables.note_vectors(db, model.fingerprint, [*map(int, notes)])
        parts = defaultdict(list)
        for note, vector in zip(owners, vectors, strict=True):
            parts[note].append(vector)
        return {note: _mean(found) for note, found in parts.items()}


def _passages_of(text: str) -> list[Passage]:
    spans = spans_of(text)
    words = [_words(text[start:stop]) for start, stop in spans]
    chosen = worth_embedding(words)
    return [Passage(*span, words[at], at in chosen) for at, span in enumerate(spans)]


def _words(text: str) -> str:
    return " ".join(words_of(text))


def _mean(parts: list[Vectors]) -> Vectors:
    return parts[0] if len(parts) == 1 else tables.unit(np.mean(parts, axis=0))


def _texts_of(db: Connection, passages: list[int]) -> dict[int, str]:
    texts, held, text = {}, None, ""
    for passage, note, start, stop in tables.places_of(db, passages):
        if note != held:
            held, text = note, stored.text if (stored := objects.intact(db, note)) else ""
        if text:
            texts[passage] = text[start:stop]
    return texts
