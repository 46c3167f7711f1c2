"""Which of a plan's notes a new note is held against."""

import numpy as np
import pytest

from fourdmem import judge

GOAL = "fix the failing upload endpoint"


@pytest.fixture
def weighed(memory, monkeypatch):
    """Store a note, and return its case, its reading, and what the lessons were given."""

    def store(text):
        seen = []
        with monkeypatch.context() as patch:
            patch.setattr(judge, "score_by_model", lambda _, *given: seen.extend(given[:2]))
            patch.setattr(judge, "taught", lambda _, *given: seen.extend(given) or 0)
            memory.store(text)
        return seen

    memory.goal(GOAL)
    return store


def test_the_goal_comes_first_then_the_notes_from_old_to_new(memory, weighed):
    memory.store("first", kind="good")
    memory.store("second", kind="bad")
    case, reading, note, goal, lessons = weighed("third")
    embed = memory.engine.model().embed_one
    vectors = np.array([embed(text) for text in (GOAL, "first", "second", "third")])
    assert case.valences == [8, -8]
    assert reading.vector == pytest.approx(vectors, abs=0.01)
    assert np.array([goal, note]) == pytest.approx(vectors[[0, 3]], abs=0.01)
    assert sorted(w for w, _ in lessons) == [-8, 8]


def test_32_notes_count_and_32_lessons_of_each_kind(memory, weighed):
    memory.store("noise", kind="bad")
    for number in range(33):
        memory.store(str(number), kind="good")
    case, *_, lessons = weighed("next")
    assert case.valences == [8] * 32
    assert sorted(w for w, _ in lessons) == [-8] + [8] * 32
