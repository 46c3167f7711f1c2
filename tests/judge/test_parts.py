from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem.judge.genres import Profile
from fourdmem.judge.relevance import Case, Reading, read, shared_words, signals
from fourdmem.judge.score import taught, valence
from fourdmem.judge.weights import FOLDER, LANDMARK, MODELS, Network, Space, unit, weights_for
from fourdmem.judge.wording import BUCKETS, OPENING, SHAPES, features

PROFILE = Profile(np.array([0.5, 0.2, 0.1, 0.1, 0.1, 0]), None, 0, -2)


def at(cosine):
    """A unit vector with that cosine to at(1)."""
    return np.array([cosine, np.sqrt(1 - cosine**2)])


def test_valence_follows_confidence():
    scores = (-99, -1, -0.01, 0, 0.8, 0.9, 4.9, 5, 99)
    assert [valence(score) for score in scores] == [-7, -2, -1, 1, 1, 2, 6, 7, 7]


@given(st.floats(-50, 50), st.floats(0, 50))
def test_a_higher_score_never_has_a_lower_valence(score, more):
    assert 1 <= abs(valence(score)) <= 7
    assert valence(score) <= valence(score + more)


@pytest.mark.parametrize(
    ("score", "to_goal", "lessons", "expected"),
    [
        (9, 0, [], 9),
        (-9, 0, [(8, 0.8)], 6),
        (-1, 0, [(8, 0.2)], -1),
        (-1, 0, [(1, 0.35)], 0.2),
        (9, 0, [(-8, 0.9)], -6),
        (2, 0, [(-8, 0.5), (8, 0.4)], -0.4),
        (2, 0.45, [(-8, 0.5)], 0.8),
        (2, 0.9, [(-8, 0.6)], -0.4),
    ],
)
def test_the_nearest_lesson_pulls(score, to_goal, lessons, expected):
    vectors = [(w, at(cosine)) for w, cosine in lessons]
    assert taught(score, at(1), at(to_goal), vectors) == pytest.approx(expected)


@given(st.text(st.characters(), max_size=700))
def test_any_text_has_features(text):
    buckets, amounts = features(text)
    assert 0 <= buckets.min() <= buckets.max() < BUCKETS
    assert len(amounts) == len(buckets)
    assert 0.99 < np.linalg.norm(amounts) < 1.3


def buckets_of(text):
    return features(text)[0].tolist()


def test_habits_of_writing_change_no_feature():
    assert buckets_of("Don’t push 12 FILES.") == buckets_of("don't push 97 files")


def test_only_the_opening_of_a_text_is_read():
    almost = "x" * (OPENING - 1)
    assert buckets_of(almost + "ab") == buckets_of(almost + "ac") != buckets_of(almost + "b")


def test_the_features_are_those_that_the_weights_were_fitted_on():
    """A change here needs a new fit."""
    found = buckets_of("Ran `make`: 3 of 9 pass\n测试")
    assert [each for each in found if each < SHAPES] == [0, 1, 2, 3, 13, 14, 15, 16, 18, 20, 21]
    assert (len(found), sum(found)) == (151, 2335636)


def test_a_vector_of_no_length_stays_zero():
    assert unit(np.array([[0, 0], [0.03, 0.04]])) == pytest.approx(np.array([[0, 0], [0.6, 0.8]]))


def test_shared_words_skip_small_ones_and_ignore_endings():
    goal = "count the cats in a 4D encoder x"
    assert shared_words(goal, "A cat is encoding in 4d x") == ["cats", "4d", "encoder"]
    assert len(shared_words(*["aa bb cc dd ee ff gg"] * 2)) == 6


def test_reading_a_vector():
    identity = np.array([[1.0, 0], [0, 1], [0, 0]])
    space = Space(identity * 2, np.array([1.0, 3]), np.eye(2), identity, identity + 1)
    seen = read(space, np.array([[0.6, 0.8]] * 2))
    expected = [[0.6, 0.8], [1.2, 1.6], [0.522, 0.853], [0.019, 0.981], [0.45, 0.55], [3, 3.2]]
    assert np.array(seen)[:, 0] == pytest.approx(np.array(expected), abs=1e-3)


def test_the_network():
    network = Network(np.array([[2.0], [-1]]), np.array([3.0, 1]))
    assert network.score(np.array([1.0])) == pytest.approx(3.2848, abs=1e-4)


def test_the_signals_are_those_that_the_weights_were_fitted_on(memory):
    """A change here needs a new fit."""
    vectors = np.array([at(cosine) for cosine in (0.2, 0.9, 0.5, 0.7, 0.4, -0.3, 0.8)])
    probes = np.arange(35).reshape(7, 5) / 10
    seen = Reading(vectors, vectors * 2, vectors[::-1], vectors**2, vectors[:, ::-1] ** 2, probes)
    space = Space(None, np.array([1.0, 3]), None, None, None)
    case = Case("tune the cache", "cache: 64 MB", PROFILE, PROFILE, [8, 1, -2, 4, -1])
    found = signals(space, case, seen, {"cache": at(0.6)}.__getitem__)
    assert len(found) == len(weights_for(memory.engine.model()).network.hidden) - 1
    expected = [
        *(-0.12, 0.868, 0.748, 0.982, 0.837, 0.923, 0.966, 0.593, 0.417),
        *(-0.058, 0.944, -0.783, 0.988, 0.0, 0.332, 0.311, 0.921, 3.0),
        *(3.1, -0.687, -1.595, -2.273, -2.273, -2.273, -5.809, -2),
        *(0.0, 0.2, 0.556, 2.0, 2.485, 1.0),
    ]
    assert found.tolist() == pytest.approx(expected, abs=1e-3)


def signals_of(text, goal="tune the cache", embed=None):
    """Of a note far from the origin, in a plan with one other."""
    vectors = np.array([at(0), at(0.6), at(1)])
    positions = vectors * [[1], [2], [3]]
    seen = Reading(vectors, positions, vectors, vectors**2, vectors**2, np.zeros((3, 5)))
    space = Space(None, np.ones(2), None, None, None)
    return signals(space, Case(goal, text, PROFILE, PROFILE, [4]), seen, embed)


@pytest.mark.parametrize(
    ("text", "technical"),
    [("$ ls", 1), ("just words", 0), (" " * 599 + "=", 1), (" " * 600 + "=", 0)],
    ids=["first", "none", "last of the opening", "after the opening"],
)
def test_a_symbol_in_the_opening_marks_a_note_as_technical(text, technical):
    assert signals_of(text)[-1] == technical


def test_the_distance_from_the_origin_is_the_notes_own():
    assert signals_of("words")[-3] == 3


def test_shared_words_are_embedded_as_one_phrase():
    found = signals_of("the cache needs a tune", embed={"tune cache": at(0.6)}.__getitem__)
    assert found[:2].tolist() == pytest.approx([-0.48, 0.48])


@pytest.mark.parametrize("name", MODELS)
def test_each_fitted_model_is_known_by_its_vector_however_it_was_converted(name):
    with np.load(FOLDER / f"{name}.npz") as saved:
        landmark, hidden = saved["landmark"], saved["hidden"]
    requantized = unit(landmark + np.random.default_rng(0).normal(0, 0.01, len(landmark)))
    model = Mock(embed_one={LANDMARK: requantized}.__getitem__)
    assert weights_for(model).network.hidden.tolist() == hidden.tolist()
    assert len(hidden) - 1 == len(signals_of("words"))


def test_a_model_of_another_width_has_no_weights():
    assert weights_for(Mock(embed_one=lambda _: unit(np.ones(768)))) is None
