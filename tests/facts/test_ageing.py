"""The rules of time, apart from any trace or store."""

import math
import time

import pytest

from fourdmem.errors import BadInputError
from fourdmem.holographic.beliefs import Ageing, Belief, Standing
from fourdmem.holographic.history import History
from fourdmem.holographic.periods import DAY, Period, read_period


def heard(name, at, since=None):
    return Belief("s", "r", name, at, at, at if since is None else since)


def standings(history):
    return [(belief.object, Standing(belief.standing).name) for belief in history.beliefs()]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2026-02", "2026-02-01", "2026-03-01"),
        (" epoch:2026-12 ", "2026-12-01", "2027-01-01"),
        ("2026-11", "2026-11-01", "2026-12-01"),
        ("2026-5-31", "2026-05-31", "2026-06-01"),
    ],
)
def test_a_period_is_a_month_or_a_day(clock, text, start, end):
    assert read_period(text) == (clock.at(start), clock.at(end))


def test_periods_are_in_utc_wherever_the_machine_is(monkeypatch):
    with monkeypatch.context() as abroad:
        abroad.setenv("TZ", "JST-9")
        time.tzset()
        period = read_period("1970-01")
    time.tzset()
    assert period == (0, 31 * DAY)


def test_an_unreadable_period_is_quoted_briefly():
    with pytest.raises(BadInputError) as refusal:
        read_period("9" * 100)
    assert str(refusal.value) == f"cannot read the month '{'9' * 60}': write it as 2026-05"


@pytest.mark.parametrize(
    ("since", "until", "held"),
    [(5, 10, False), (5, 11, True), (10, 10, True), (19, math.inf, True), (20, math.inf, False)],
)
def test_a_belief_holds_from_its_start_until_just_before_its_end(since, until, held):
    assert heard("x", since)._replace(until=until).held_in(Period(10, 20)) is held


def test_a_belief_is_sharp_until_the_moment_it_fades():
    ageing, belief = Ageing(floor=0.25), heard("x", 100)
    assert ageing.fades(belief) == 100 + 90 * DAY
    assert ageing.is_sharp(belief, 100 + 90 * DAY)
    assert not ageing.is_sharp(belief, 101 + 90 * DAY)
    assert Ageing(floor=0).fades(belief) == math.inf


def test_a_clock_that_went_back_adds_no_weight():
    assert Ageing().weight(heard("x", DAY), 0) == 1


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("max_weight", 1, 100), ("contradiction", 0, 1), ("floor", 0, 1)],
)
def test_a_setting_may_reach_both_ends_of_its_range_and_no_further(name, least, most):
    for value in (least, most):
        Ageing(**{name: value}, reinforcement=0, half_life_days=0.5).check()
    with pytest.raises(BadInputError) as refusal:
        Ageing(**{name: most + 0.5}).check()
    assert str(refusal.value) == f"{name} must be from {least} to {most}, not {most + 0.5}"


def test_two_mentions_keep_the_first_spelling_the_earliest_date_and_the_last_confirmation():
    early, late = heard("Go", 10), heard("GO", 20, since=5)
    both = Belief("s", "r", "Go", heard=10, confirmed=20, since=5, strength=1.25)
    assert Ageing().mentioned(early, late) == Ageing().mentioned(late, early) == both
    assert Ageing().mentioned(early, heard("GO", 10)).object == "Go"


def test_only_the_first_contradiction_ends_a_belief_and_never_before_it_began():
    once = Ageing().contradicted(heard("x", 10), 20)
    twice = Ageing().contradicted(once, 30)
    assert (twice.until, twice.strength) == (20, pytest.approx(0.1225))
    assert Ageing().contradicted(heard("x", 10), 5).until == 10


def test_a_contradicted_belief_is_doubted_then_replaced_then_past():
    history = History(Ageing())
    history.learn(heard("x", 1))
    assert [belief.strength for belief in history.contradict(None, 2)] == [0.35]
    assert standings(history) == [("x", "DOUBTED")]
    history.learn(heard("y", 3))
    assert standings(history) == [("x", "REPLACED"), ("y", "HELD")]
    assert history.contradict("y", 4) == []
    assert standings(history) == [("x", "PAST"), ("y", "HELD")]


def test_keeping_a_doubted_object_gives_the_others_no_successor():
    history = History(Ageing())
    history.learn(heard("x", 1)), history.learn(heard("y", 1))
    history.contradict(None, 2), history.contradict("x", 3)
    assert standings(history) == [("x", "DOUBTED"), ("y", "DOUBTED")]


def test_a_belief_learned_again_after_a_contradiction_starts_a_new_interval():
    history = History(Ageing(contradiction=0.5, floor=0.5))
    history.learn(heard("x", 1)), history.learn(heard("y", 1))
    history.contradict(None, 2)
    assert history.learn(heard("x", 3)) == heard("x", 3)
    assert sorted(standings(history)) == [("x", "HELD"), ("x", "PAST"), ("y", "REPLACED")]
