"""`fourdmem grade` as a user runs it, and its page in a browser."""

import json
import subprocess
import sys
import time

import pytest

MARKUP = '</pre><img src="http://127.0.0.1:9/x"><script>document.title = "run"</script>'
ROWS = [
    {"id": "a", "question": "Half?", "gold": "1/2", "responses": ["0.5", "0.5", "3", "4"]},
    {"id": MARKUP[:30], "gold": 7, "responses": [f"{MARKUP} \ud83d \\boxed{{8}}", "8", "8", "7"]},
]


def test_the_text_and_the_json_give_the_figures(cli, saved):
    lines = cli("grade", saved(ROWS)).out.splitlines()
    assert lines[0].startswith("37.5% of 8 samples of 2 problems are right (95% interval ")
    assert [line.split()[:2] for line in lines[2:6]] == [
        ["accuracy", "37.5%"],
        ["pass@1", "37.5%"],
        ["pass@4", "100.0%"],
        ["majority@4", "50.0%"],
    ]
    assert 'golds from "gold", responses from "responses", problems told apart by "id"' in lines[-1]
    found = cli("grade", "-", "--k", "1,2", "--json", stdin=saved(ROWS).read_bytes()).json
    assert (found["problems"], found["samples"], list(found["maj_at"])) == (2, 8, ["1", "2"])
    assert found["pass_at"]["2"]["value"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--k eight", "--k takes numbers of samples"),
        ("--rel-tol 5", "rel_tol must be"),
        ("--timeout 0", "the time limit must be"),
        ("--jobs 0", "--jobs must be"),
        ("--project .", "go with --problem-field"),
        ("--problem-field id --project nowhere", "nowhere"),
        ("--against nowhere", "cannot read nowhere"),
    ],
)
def test_a_bad_option_is_one_line(cli, saved, words, cause):
    ran = cli("grade", saved(ROWS), *words.split())
    assert (ran.code, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert cause in ran.err


def test_rows_that_were_left_out_are_told_of_under_json_too(cli, saved):
    ran = cli("grade", saved(saved(ROWS).read_bytes() + b'{"cut'), "--json")
    assert (ran.code, ran.json["bad_rows"]) == (0, 1)
    assert "rows left out" in ran.err


def test_a_killed_run_goes_on_where_it_was(cli, saved, tmp_path):
    rows = [{"id": n, "gold": 1, "answer": n % 2} for n in range(20)]
    file = saved([*rows, {"id": "slow", "gold": "x", "answer": "x+x-x"}])
    verdicts = tmp_path / "out" / "verdicts.jsonl"
    words = ["grade", file, "--out", verdicts.parent]
    with subprocess.Popen([sys.executable, "-m", "fourdmem", *words]) as process:
        while process.poll() is None and not (verdicts.exists() and verdicts.stat().st_size):
            time.sleep(0.005)
        process.kill()
    ran = cli(*words)
    assert "verdicts of an interrupted run" in ran.out
    lines = [json.loads(line) for line in verdicts.read_text().splitlines()]
    assert [(line["id"], line["verdict"]) for line in lines] == [
        *((n, "true" if n % 2 else "false") for n in range(20)),
        ("slow", "true"),
    ]


def test_the_page_shows_the_failures_as_text_and_the_better_run_in_bold(
    cli, saved, browser, tmp_path
):
    better = saved([ROWS[0] | {"responses": ["0.5"] * 4}, ROWS[1]], "better.jsonl")
    assert cli("grade", saved(ROWS), "--against", better, "--out", tmp_path / "out").code == 0
    browser.open(tmp_path / "out" / "grade.html")
    assert "run.jsonl is 25.0 points behind" in browser.each(".finding")[0]
    assert browser.each("strong")[0] == "62.5%"
    assert browser.each("h3 + p")[0] == "The share of all samples that are right. Higher is better."
    assert browser.each("details pre")[:3] == ["Half?", "1/2", "3"]
    assert any(text.startswith(f"{MARKUP} \\ud83d") for text in browser.each("details pre"))
    assert (browser.each("img, script"), browser.read("document.title")) == ([], "fourdmem grade")
    assert len(browser.heard("Network.requestWillBeSent")) == 1
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.call("Emulation.setDeviceMetricsOverride", **phone)
    browser.read("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert browser.read("document.documentElement.scrollWidth") <= 360
