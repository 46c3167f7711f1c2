"""The eval report, in a browser."""

import json

from fourdmem_evals import floors
from fourdmem_evals.report.finding import finding
from fourdmem_evals.report.measures import meaning
from fourdmem_evals.report.page import page
from fourdmem_evals.results import US, Curve, Measured, Plot, Result, Score
from fourdmem_harness.report import COLOURS, palette, write_page


def result(task, *scores, plots=(), **more):
    return Result(task, "mine", "", Measured(scores, plots), {}, **more)


CURVES = [Curve(name, [(0, 0), (1, 1)]) for name in ("cosine", f"{US}, as it is set")]
RESULTS = [
    result(
        "math",
        Score("wrongly true", "plain", 0.25, 8, better="lower"),
        Score("wrongly true", US, 0.125, 8, (0.02, 0.47), "lower"),
    ),
    result(
        "recall",
        Score("evidence in 512 tokens", US, 0.5, 8),
        Score("evidence in 512 tokens", "cosine", 0.75, 8),
        Score("evidence in 512 tokens", "plain", 0.25, 8),
        Score("tokens a reply", US, 300.0, 8, better=None),
        Score("tokens a reply", "plain", 500.0, 8, better=None),
        plots=[Plot("", "", "", CURVES)],
    ),
]


def test_the_page_says_where_we_lose_and_marks_the_best_whoever_has_it(browser, tmp_path):
    write_page(tmp_path / "eval.html", page(RESULTS, None))
    browser.open(tmp_path / "eval.html")
    assert browser.each("h1 + p") == [
        "Of 2 measures with a baseline, fourdmem beats the best one on 1 (in math), ties on none"
        " and loses on 1 (in recall): evidence in 512 tokens (0.500 against 0.750 for cosine)."
    ]
    assert browser.each("tr:has(strong) > :first-child") == [US, "cosine"]
    assert [text.rpartition(". ")[2] for text in browser.each("h3 + p")] == [
        "Lower is better.",
        "Higher is better.",
        "Shown only: neither way counts as better.",
    ]
    names = browser.each(".key", "parentNode.textContent")
    keys = set(zip(names, browser.each(".key", "style.backgroundColor"), strict=True))
    assert len(keys) == len({colour for _, colour in keys}) == 3
    strokes = browser.each(".curve", "computedStyleMap().get('stroke').toString()")
    assert strokes == [dict(keys)[US], dict(keys)["cosine"]]
    assert browser.each(".bar", "offsetWidth")[1] in range(55, 65)


def test_a_missed_floor_and_a_task_that_did_not_run_are_in_the_finding():
    results = [result("cats", failures=["x"]), result("lean", not_run="no Lean")]
    assert finding(results).endswith("baseline. Floors missed: 1 (in cats). Not run: lean.")


def test_methods_that_are_shown_together_never_share_a_colour():
    groups = [[US, *(f"{task} {n}" for n in range(len(COLOURS) - 1))] for task in "abc"]
    colours = palette(groups)
    assert all({colours[method] for method in group} == set(COLOURS) for group in groups)


def test_every_measure_with_a_floor_is_explained():
    sets = (
        each
        for path in floors.FOLDER.glob("*.json")
        for each in json.loads(path.read_bytes()).values()
    )
    measures = {name for each in sets for name in each["floors"]}
    assert len(measures) > 10
    assert [name for name in measures if not meaning(name)] == []
