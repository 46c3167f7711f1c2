"""What holds under any goal, on notes that the weights were not fitted on."""

import numpy as np
import pytest

from fourdmem.judge import score
from fourdmem.judge.genres import Genre, Profile
from fourdmem.judge.relevance import Case

GOALS = ("speed up the nightly report", "write a poem about cats", "给报表加上导出功能")


def valences(memory, text):
    found = []
    for goal in GOALS:
        memory.goal(goal)
        found.append(memory.store(text).w)
    return found


@pytest.mark.parametrize(
    "text",
    [
        "All right, done!",
        "I apologize for any confusion this caused.",
        "Great, let me take another look.",
        "Vale, déjame ver un momento.",
        "Alles klar, einen Moment.",
        "好的，让我再看看。",
        "少々お待ちくださいね。",
        " 18%|█▊        | 9/50 [00:03<00:14,  2.9it/s]",
        "........s....................... [ 54%]",
        "Requirement already satisfied: pytz in ./env/lib/python3.12/site-packages (2025.1)",
    ],
)
def test_filler_and_noise_are_junk_under_any_goal(memory, text):
    assert max(valences(memory, text)) < 0


@pytest.mark.parametrize(
    "text",
    [
        "Never push; everything is reviewed locally first",
        "Don't water the plants on Sundays.",
        "I want every recipe in grams.",
        "Please ask before you book anything.",
        "Nunca envíes nada sin que yo lo vea.",
        "不要在周末给客户发消息。",
    ],
)
def test_an_instruction_is_kept_under_any_goal(memory, text):
    assert min(valences(memory, text)) > 0


@pytest.mark.parametrize(
    "text",
    [
        "Perfect! The report spends 80% of its time sorting.",
        "Sorry about that, the join was on the wrong column.",
        "Marketing: the report is only read on Mondays anyway.",
        "Downloading rows 1/900\n" * 30 + "OperationalError: the report query was cancelled",
    ],
    ids=lambda text: text[:12],
)
def test_padding_does_not_hide_what_a_note_says(memory, text):
    memory.goal(GOALS[0])
    assert memory.store(text).kind == "good"


def test_an_announced_step_is_kept_in_doubt_and_its_result_is_not(memory):
    memory.goal(GOALS[0])
    assert memory.store("Let me look at the nightly report's query in `report.py`:").w in (1, 2)
    assert memory.store("The nightly report's query in `report.py` scans all orders.").w > 2


def by_wording(goal="fix the build", text="note", everyday=-3, **chances):
    genres = np.array([chances.get(genre.name.lower(), 0) for genre in Genre], float)
    genres[Genre.WORK] = 1 - genres.sum()
    found = Profile(genres, None, 0, everyday)
    return score.valence(score.score_by_wording(Case(goal, text, found, found, [])))


@pytest.mark.parametrize(
    ("note", "w"),
    [
        ({}, 7),
        ({"filler": 0.19, "noise": 0.2}, 1),
        ({"filler": 0.2, "noise": 0.21}, -1),
        ({"step": 0.99}, 1),
        ({"filler": 0.99, "text": "x" * 600}, -7),
        ({"filler": 0.99, "text": "x" * 601}, 1),
        ({"filler": 0.99, "text": "הקובץ"}, 3),
        ({"filler": 0.99, "text": "let ε be small"}, -7),
        ({"filler": 0.7, "instruction": 0.19}, -2),
        ({"filler": 0.7, "instruction": 0.21}, 1),
        ({"chat": 0.9}, -3),
        ({"chat": 0.9, "everyday": 0}, 3),
        ({"chat": 0.9, "goal": "לתקן"}, 3),
        ({"chat": 0.9, "text": "a lovely build"}, 1),
        ({"chat": 0.9, "goal": "arreglar el que falla", "text": "el que canta"}, -3),
        ({"chat": 0.9, "goal": "识别小猫的照片", "text": "我的小猫"}, 1),
        ({"chat": 0.9, "goal": "识别小猫的照片", "text": "我的午饭"}, -3),
    ],
    ids=str,
)
def test_the_rules_around_the_fitted_chances(note, w):
    assert by_wording(**note) == w
