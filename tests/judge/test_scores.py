"""The rules around the network, on vectors small enough to work out by hand."""

from types import SimpleNamespace

import numpy as np
import pytest

from fourdmem.judge import scoring
from fourdmem.judge.other_models import References, references, unfitted_score
from fourdmem.judge.reading import Probe
from fourdmem.judge.signals import Case
from fourdmem.judge.weights import unit


def fitted(monkeypatch, odds=-3, cosine=0.0, goal="goal", text="note", probes=()):
    """The score of a note that follows one other. Probes not given say no."""
    monkeypatch.setattr(scoring, "signals", lambda *_: None)
    weights = SimpleNamespace(space=None, network=SimpleNamespace(score=lambda _: odds))
    seen = SimpleNamespace(probes=np.full((3, len(Probe)), -0.1))
    for row, probe, value in probes:
        seen.probes[row, probe] = value
    vectors = np.array([[1, 0], [0, 1], [cosine, np.sqrt(1 - cosine**2)]])
    return scoring.fitted_score(weights, Case(goal, text, vectors, [3]), seen, None)


@pytest.mark.parametrize(
    ("note", "score"),
    [
        ({}, -2.15),
        ({"odds": -0.8}, 0.05),
        ({"cosine": 0.44}, -2.15),
        ({"cosine": 0.45}, 0),
        ({"cosine": 0.45, "odds": 2}, 2.85),
        ({"text": "x" * 600}, -2.15),
        ({"text": "x" * 601}, 0),
        ({"text": "x" * 601, "probes": [(2, Probe.SMALL_TALK, 0)]}, -2.15),
        ({"text": "x" * 601, "probes": [(1, Probe.SMALL_TALK, 5)]}, 0),
        ({"text": "猫"}, 0),
        ({"goal": "猫"}, 0),
        ({"probes": [(0, Probe.NOT_ENGLISH, 0)]}, 0),
        ({"probes": [(1, Probe.NOT_ENGLISH, 5)]}, -2.15),
        ({"probes": [(2, Probe.NOT_ENGLISH, 0)]}, 0),
    ],
)
def test_the_notes_that_are_kept_whatever_the_network_says(monkeypatch, note, score):
    assert fitted(monkeypatch, **note) == pytest.approx(score)


GOAL, EARLIER, CHAT, WORK, ASKING = np.eye(5)
KNOWN = References(np.zeros(5), np.array([CHAT]), np.array([WORK]), ASKING)


@pytest.mark.parametrize(
    ("goal", "w", "note", "score"),
    [
        (GOAL, 2, CHAT, -9.5),
        (GOAL, 2, 0.8 * WORK + 0.6 * CHAT, 2.5),
        (GOAL, 2, 0.8 * GOAL + 0.6 * CHAT, 2.5),
        (GOAL, 2, 0.8 * EARLIER + 0.6 * CHAT, 2.5),
        (GOAL, 1, 0.8 * EARLIER + 0.6 * CHAT, -5.5),
        (GOAL + 0.24 * ASKING, 2, CHAT, -9.5),
        (GOAL + 0.25 * ASKING, 2, CHAT, 0),
        (GOAL + 0.25 * ASKING, 2, WORK, 10.5),
    ],
)
def test_another_model_weighs_work_and_the_plan_against_small_talk(goal, w, note, score):
    case = Case("goal", "note", np.array([goal, EARLIER, note]), [w])
    assert unfitted_score(KNOWN, case) == pytest.approx(score)


@pytest.mark.parametrize(("goal", "text"), [("猫", "note"), ("goal", "猫")])
def test_another_model_keeps_other_scripts_in_doubt(goal, text):
    assert unfitted_score(KNOWN, Case(goal, text, np.array([GOAL, CHAT]), [])) == 0


def test_a_model_that_finds_all_texts_alike_is_centred(memory):
    embed = memory.engine.model().embed_one
    plain, crowded = references(embed), references(lambda text: embed(text) + 5)
    note = embed("The build is green.")
    assert crowded.centred(note + 5) == pytest.approx(plain.centred(note), abs=1e-4)
    assert np.array(crowded.work) == pytest.approx(plain.work, abs=1e-4)
    assert plain.small_talk.mean(axis=0) @ plain.work.mean(axis=0) < 0


def test_a_vector_of_no_length_stays_zero():
    assert unit(np.array([[0, 0], [0.03, 0.04]])) == pytest.approx(np.array([[0, 0], [0.6, 0.8]]))
