import json
from importlib.resources import files

import pytest

from fourdmem_harness import check_math
from fourdmem_harness.maths.check import check_without_worker
from fourdmem_harness.maths.worker import check_here


def load(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def is_right(case, verdict):
    label = str(case["expected"]).lower()
    return verdict != "true" if label == "not-true" else verdict == label


DATA = files("fourdmem_evals") / "data" / "math"
WRITTEN = load(DATA / "written.jsonl")
# The blow-ups need a worker that can be killed.
VARIED = [case for case in load(DATA / "varied.jsonl") if not case["id"].startswith("blow-up")]
KNOWN_MISSES = {
    "5 oranges": "error",
    "5 below zero": "error",
    "3 fifths": "error",
    "\\boxed{7}^2": "error",
    "The result is $-\\boxed{7}$": "error",
    "2.5K": "false",
    "1 7": "error",
    "We get 35 for the first part and 7 for the second, for a total of 42.": "error",
    "1": "error",
    "\\{1,2,3,\\ldots\\}": "error",
    "P(1,2)": "false",
    "No, yes would be wrong.": "error",
    "The answer is 27!": "false",
}


def in_twenties(cases):
    parts = (cases[start : start + 20] for start in range(0, len(cases), 20))
    return [pytest.param(part, id=part[0]["id"]) for part in parts]


def misses(cases):
    verdicts = [(case, check_here(case["gold"], case["answer"])) for case in cases]
    assert [case for case, got in verdicts if "algebra failed" in got.reason] == []
    return {c["answer"]: got.verdict for c, got in verdicts if not is_right(c, got.verdict)}


@pytest.mark.parametrize("cases", in_twenties(WRITTEN))
def test_written_cases(cases):
    assert misses(cases) == {}


@pytest.mark.parametrize("cases", in_twenties(VARIED))
def test_varied_cases_have_no_wrong_true_and_only_the_known_misses(cases):
    assert misses(cases).items() <= KNOWN_MISSES.items()


def test_a_verdict_is_the_same_with_and_without_a_worker():
    quick = [(case, check_without_worker(case["gold"], case["answer"])) for case in WRITTEN]
    settled = [(case, verdict) for case, verdict in quick if verdict is not None]
    assert len(settled) > 300
    assert [c for c, verdict in settled if verdict != check_here(c["gold"], c["answer"])] == []


@pytest.mark.parametrize(
    ("name", "known"),
    [("cases", []), ("gsm8k", []), ("upstream", [32, 170])],
)
def test_public_sets(shared_data, name, known):
    def verdict(case):
        timeout = 0.3 if case["expected"] == "not-true" else 30
        return check_math(case["gold"], case["answer"], timeout=timeout).verdict

    cases = load(shared_data / "math" / f"{name}.jsonl")
    assert [int(case["id"]) for case in cases if not is_right(case, verdict(case))] == known
