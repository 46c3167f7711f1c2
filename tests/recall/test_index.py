import copy

import numpy as np
import pytest

from fourdmem.engine import Engine
from fourdmem.errors import DamagedError
from fourdmem.recall import questions
from fourdmem.search import catalog
from fourdmem.storage import objects

CATS, DISK = "I saw cats on screen.", "The disk filled up."


def sql(memory, statement):
    with memory.engine.database.writing() as db:
        return db.execute(statement).fetchall()


def test_words_only_says_so_and_notes_are_embedded_later(memory, tell, shown, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Engine, "model", lambda _: None)
        cats, _ = tell(CATS, DISK)
        assert memory.recall("cat").text.startswith(f"{cats.short_oid} {CATS}\n")
        assert memory.recall("kittens").text == (
            "nothing matches\n(2 left out; no model: matched by words only)"
        )
    monkeypatch.setattr(questions, "CATCH_UP", 1)
    assert "1 not embedded yet: matched by words only" in memory.recall("kittens").text
    assert shown("kittens")[0] == CATS
    assert "words only" not in memory.recall("kittens").text


def test_another_model_gets_vectors_of_its_own(memory, tell, shown, monkeypatch):
    tell(CATS, DISK)
    first = memory.engine.model()
    assert shown("kittens")[0] == CATS
    other = copy.copy(first)
    other.fingerprint = "other"
    other.embed_pieces = lambda text: first.embed_pieces(text)[:, :-101:-1]
    monkeypatch.setattr(Engine, "model", lambda _: other)
    assert shown("cats on a display")[0] == CATS
    assert sql(memory, "SELECT length(vector) FROM vectors") == [(384,), (384,), (100,), (100,)]


def test_vectors_are_those_that_were_prepared(memory, tell):
    texts = [CATS, f"{DISK} " * 30 + f"{CATS} " * 30]
    index, model = memory.engine.index, memory.engine.model()
    notes, entries = tell(*texts), index.prepare(texts, model)
    with memory.engine.database.reading() as db:
        ids = [objects.find(db, note.oid) for note in notes]
        kept = index.vectors_of(db, model, [*ids, 999])
    assert list(kept) == ids
    assert np.array_equal(entries[0].vector, model.embed_one(CATS))
    assert [round(float(kept[i] @ e.vector), 3) for i, e in zip(ids, entries, strict=True)] == [
        1,
        1,
    ]


def test_remove_leaves_no_word_row_or_vector(memory, tell):
    gone, _ = tell("zebraQuagga 密码. " * 99, DISK)
    with memory.engine.database.writing() as db:
        memory.engine.index.remove(db, objects.get(db, objects.find(db, gone.oid)))
    assert not any(b"quagga" in block for (block,) in sql(memory, "SELECT block FROM words_data"))
    assert sql(memory, "SELECT count(*) FROM passages UNION ALL SELECT count(*) FROM vectors") == [
        (1,),
        (1,),
    ]


@pytest.mark.parametrize(
    "damage",
    ["UPDATE vectors SET vector = x'01' WHERE id = 1", "DELETE FROM passages WHERE id = 1"],
)
def test_a_damaged_index_is_named_and_rebuilt(memory, tell, shown, damage):
    tell(CATS, DISK)
    sql(memory, damage)
    with pytest.raises(DamagedError, match="search index is damaged"):
        shown("cats")
    with memory.engine.database.writing() as db:
        memory.engine.index.rebuild(db)
    assert shown("kittens")[0] == CATS


def test_a_note_may_straddle_the_ranges_that_are_read(tell, shown, no_model, monkeypatch):
    monkeypatch.setattr(catalog, "_CHUNK", 2)
    tell(CATS, "first. " + "filler words. " * 400 + "last.", DISK)
    assert [asked in shown(asked)[0] for asked in ("first", "last", "disk")] == [True] * 3


def test_a_new_goal_names_similar_ones_and_embeds_each_once(memory, monkeypatch):
    for goal in ("fix the flaky login test", "write a poem about cats", "speed up the build"):
        memory.goal(goal)
    model, embedded = memory.engine.model(), []
    embed = model.embed_one
    monkeypatch.setattr(model, "embed_one", lambda text: embedded.append(text) or embed(text))
    similar = memory.goal("repair the unreliable sign-in test").similar
    assert [plan.goal for plan in similar] == ["fix the flaky login test"]
    assert embedded == ["speed up the build", "repair the unreliable sign-in test"]


def test_similar_goals_by_words(memory, no_model):
    for goal in ("fix the flaky login test", "fix login test", "fix the build"):
        memory.goal(goal)
    assert [plan.goal for plan in memory.goal("fix a login test now").similar] == [
        "fix login test",
        "fix the flaky login test",
    ]
