"""The figures of a graded run, and going on after a kill."""

import json
import random
import tracemalloc
from collections import Counter
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourdmem_harness import Outcome, Verdict, batch
from fourdmem_harness.checkers import math_checker
from fourdmem_harness.grading import InputError, grade, run, scores
from fourdmem_harness.grading.scores import Votes, majority_at, pass_at


@given(st.lists(st.sampled_from("RRabc-"), min_size=1, max_size=9), st.data())
def test_the_formulas_agree_with_trying_every_draw(answers, data):
    def won(drawn):
        votes = Counter(each for each in drawn if each != "-")
        leaders = [each for each in votes if votes[each] == max(votes.values())]
        return ("R" in leaders) / max(1, len(leaders))

    k = data.draw(st.integers(1, len(answers)))
    votes = Votes(len(answers), answers.count("R"), tuple(answers.count(c) for c in "abc"))
    draws = list(combinations(answers, k))
    assert pass_at(votes, k) == pytest.approx(fmean("R" in drawn for drawn in draws))
    assert majority_at(votes, k) == pytest.approx(fmean(map(won, draws)))


def boxed(*answers):
    return [f"So it is $\\boxed{{{answer}}}$." for answer in answers]


@pytest.mark.parametrize(
    ("wrong", "majority"),
    [
        (boxed("0.5", "\\frac{1}{2}", "2/4"), 0),
        (boxed("\\sqrt{8}", "2\\sqrt{2}", "\\sqrt{2}+\\sqrt{2}"), 0),
        (boxed("\\sqrt{4}", "2", "5"), 0.5),
        (boxed("2\\frac{1}{2}", "21/2", "10.5"), 0.5),
        (boxed("1", "2", "3"), 1),
        (["", "", ""], 1),
    ],
)
def test_equal_answers_vote_together_and_no_answer_does_not_vote(saved, wrong, majority):
    found = grade(saved([{"gold": 7, "responses": [*boxed(7, "14/2"), *wrong]}])).to_json()
    values = {k: each["value"] for k, each in found["maj_at"].items()}
    assert values == pytest.approx({"1": 0.4, "5": majority})


def test_equal_answers_vote_together_in_a_draw_of_fewer_than_all(saved):
    file = saved([{"gold": 7, "responses": boxed(7, 7, 7, "\\sqrt{4}", 2)}])
    assert grade(file, k=[3]).to_json()["maj_at"]["3"]["value"] == pytest.approx(0.7)


def test_intervals_are_by_problem_and_not_by_sample(saved):
    rows = [{"id": n, "gold": 1, "responses": [n % 2] * 50} for n in range(10)]
    found = grade(saved(rows)).to_json()
    for figure in (found["accuracy"], found["pass_at"]["1"]):
        assert figure["value"] == 0.5
        assert figure["low"] < 0.25 and figure["high"] > 0.75


def test_the_interval_holds_the_true_figure_about_95_times_in_100():
    dice, held = random.Random(0), 0
    for _ in range(400):
        chances = [dice.betavariate(0.4, 0.6) for _ in range(30)]
        problems = Counter(Votes(8, sum(dice.random() < p for _ in range(8)), ()) for p in chances)
        _, low, high = scores.scores(problems, ["pass"], [1])["pass"][1].estimate
        held += low <= 0.4 <= high
    assert 0.92 <= held / 400 <= 0.98


def test_problems_with_few_samples_are_left_out_of_a_larger_k_and_that_is_said(saved):
    rows = [{"gold": 1, "responses": [1, 0, 0]}, {"gold": 1, "responses": [1]}]
    found = grade(saved(rows), k=[3]).to_json()
    assert found["accuracy"]["value"] == 0.5
    assert found["pass_at"]["1"]["value"] == pytest.approx(2 / 3)
    assert [each["problems"] for each in found["pass_at"].values()] == [2, 1]


def test_an_unreadable_gold_is_listed_and_earns_nothing(saved):
    rows = [{"id": "x", "gold": None, "responses": [1, 1]}, {"gold": 1, "responses": [1, ""]}]
    found = grade(saved(rows)).to_json()
    assert [each["place"] for each in found["unreadable_golds"]] == ["x (line 1)"]
    assert (found["unreadable_samples"], found["undecided"], found["undecided_share"]) == (
        2,
        3,
        0.75,
    )
    assert found["accuracy"]["value"] == 0.25
    assert grade(saved(rows[:1])).exit_code == 2


def test_runs_are_compared_problem_by_problem(saved):
    old = [{"id": n, "gold": 1, "response": int(n < 50)} for n in range(101)]
    new = [{"id": str(n), "gold": 1.0, "response": int(n < 58)} for n in reversed(range(100))]
    found = grade(saved(new), against=saved(old, "old.jsonl")).to_json()
    lead = found["difference"]
    assert (lead["problems"], lead["better"], lead["worse"]) == (100, 8, 0)
    assert (lead["value"], lead["low"], lead["high"]) == pytest.approx(
        (0.08, 0.026, 0.134), abs=1e-3
    )
    assert found["pass_at"]["1"]["low"] < found["against"]["pass_at"]["1"]["value"]
    same = grade(saved(new), against=saved(new)).to_json()["difference"]
    assert -0.04 < same["low"] < same["value"] == 0 < same["high"] < 0.04
    with pytest.raises(InputError, match="share no problem"):
        grade(saved(new), against=saved(old[100:], "old.jsonl"))


ROWS = [{"id": n // 3, "gold": 1, "response": n % 3} for n in range(30)]


@pytest.fixture
def checked(monkeypatch):
    """The answers that were really checked."""
    answers, real = [], math_checker()

    def shortcut(**claim):
        answers.append(claim["answer"])
        return real.shortcut(**claim)

    monkeypatch.setattr(run, "math_checker", lambda **_: real._replace(shortcut=shortcut))
    return answers


@pytest.mark.parametrize("cut", [0, 1, 0.5, -1])
def test_a_run_cut_anywhere_goes_on_to_the_same_files(saved, checked, tmp_path, cut):
    out = tmp_path / "out"
    grade(saved(ROWS), out=out)
    whole = {path.name: path.read_bytes() for path in out.iterdir()}
    assert set(whole) == {"verdicts.jsonl", "grade.json", "grade.html"}
    verdicts = whole["verdicts.jsonl"]
    left = verdicts[: len(verdicts) // 2 if cut == 0.5 else cut]
    (out / "verdicts.jsonl").write_bytes(left)
    (out / "grade.json").unlink()
    checked.clear()
    assert grade(saved(ROWS), out=out).run.resumed == left.count(b"\n") == 30 - len(checked)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == whole


@pytest.mark.parametrize(
    ("rows", "options", "resumed"),
    [
        ([*ROWS[:10], ROWS[10] | {"response": 5}, *ROWS[11:]], {}, 10),
        ([*ROWS, *ROWS], {}, 30),
        (ROWS[:5], {}, 5),
        (ROWS, {"rel_tol": 0.1}, 0),
    ],
)
def test_a_verdict_is_reused_only_for_the_same_check(saved, tmp_path, rows, options, resumed):
    out = tmp_path / "out"
    grade(saved(ROWS), out=out)
    (out / "grade.json").unlink()
    assert grade(saved(rows), out=out, **options).run.resumed == resumed
    lines = (out / "verdicts.jsonl").read_text().splitlines()
    assert [json.loads(line)["verdict"] == "true" for line in lines] == [
        row["response"] == 1 for row in rows
    ]
    assert grade(saved(rows), out=out, **options).run.resumed == 0


def test_errors_that_a_dying_run_left_are_checked_again(saved, tmp_path, monkeypatch):
    def dying(gold, answer):
        return Verdict(Outcome.TRUE if answer == "0" else Outcome.ERROR)

    with monkeypatch.context() as patch:
        patch.setattr(run, "math_checker", lambda: math_checker()._replace(shortcut=dying))
        grade(saved(ROWS[:3]), out=tmp_path / "out")
    (tmp_path / "out" / "grade.json").unlink()
    found = grade(saved(ROWS[:3]), out=tmp_path / "out").run
    assert (found.resumed, found.undecided) == (1, 0)


def test_without_a_folder_the_work_is_kept_only_until_it_is_whole(saved, cache):
    with pytest.raises(InputError):
        grade(saved(ROWS), k=[9])
    assert grade(saved(ROWS)).run.resumed == 30
    assert list(cache.iterdir()) == []


def test_the_input_is_never_overwritten_nor_a_folder_shared(saved, tmp_path):
    with pytest.raises(InputError, match="would overwrite the input"):
        grade(saved(ROWS, "verdicts.jsonl"), out=tmp_path)
    assert len((tmp_path / "verdicts.jsonl").read_text().splitlines()) == 30
    with run._work_folder(tmp_path, []), pytest.raises(InputError, match="another run is using"):
        grade(saved(ROWS), out=tmp_path)


def test_memory_does_not_grow_with_the_rows(saved, monkeypatch):
    quick = math_checker()._replace(shortcut=lambda **_: Verdict(Outcome.TRUE))
    monkeypatch.setattr(run, "math_checker", lambda: quick)
    monkeypatch.setattr(batch, "SETTLED_BYTES", 1 << 19)
    peaks = []
    for count in (1, 1500, 6000):
        file = saved([{"id": n, "gold": 1, "response": 1} for n in range(count)])
        tracemalloc.start()
        assert grade(file).run.problems == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 150_000
