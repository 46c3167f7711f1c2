import json
import sys
from itertools import islice
from types import SimpleNamespace

import pytest

from fourdmem_evals.bench.maths import random_pairs, textbook_pairs
from fourdmem_evals.bench.measure import Row, command_seconds, run_command
from fourdmem_evals.bench.suites import SUITES
from fourdmem_harness.maths.worker import check_here


@pytest.fixture
def suite(monkeypatch):
    def register(run):
        monkeypatch.setitem(SUITES, "toy", ("toy", "a toy"))
        monkeypatch.setitem(sys.modules, "fourdmem_evals.bench.toy", SimpleNamespace(run=run))

    return register


def test_rows_become_a_table_and_a_record(cli, suite, tmp_path):
    def run(setup):
        yield Row("fast", 0.00025, "s", "them", 0.0005, bar=2)
        yield Row("slow", 2, "s", "them", 1500, bar=1000)
        yield Row("size", setup.size("n", 1), "MB", bar=setup.size("other", 7))
        setup.data_file("x.jsonl")

    suite(run)
    ran = cli("bench", "toy", "--size", "n=8", "--out", tmp_path / "out")
    assert (ran.code, ran.err) == (0, "timing toy: a toy\n")
    assert ran.out.splitlines() == [
        "| suite | measure | fourdmem | peer           | ratio   | bar           |",
        "| ----- | ------- | -------- | -------------- | ------- | ------------- |",
        "| toy   | fast    | 250 µs   | 500 µs (them)  | 2.00x   | 2x met        |",
        "| toy   | slow    | 2 s      | 1,500 s (them) | 750.00x | 1e+03x MISSED |",
        "| toy   | size    | 8 MB     |                |         | 7 MB MISSED   |",
        "",
        "toy was cut short: it needs --data with x.jsonl in it",
    ]
    assert (tmp_path / "out" / "bench.md").read_text("utf-8") == ran.out
    record = json.loads((tmp_path / "out" / "bench.json").read_text())
    assert (record["format"], record["sizes"]) == (1, {"n": 8})
    rows = record["suites"][0]["rows"]
    assert [(row["ratio"], row["met"]) for row in rows] == [(2, True), (750, False), (None, False)]


def test_a_command_that_fails_is_reported_and_not_timed(cli, suite):
    suite(lambda _: [Row("x", command_seconds([sys.executable, "-c", "exit('no luck')"]))])
    ran = cli("bench", "toy", "--json")
    assert ran.code == 3
    assert ran.json["suites"] == [
        {"suite": "toy", "rows": [], "skipped": None, "failed": "a command exited 1: no luck"}
    ]


def test_commands_run_with_cached_bytecode():
    script = "import os, sys; print(sys.dont_write_bytecode, os.environ['X'])"
    assert run_command([sys.executable, "-c", script], {"X": "y"}).split() == [b"False", b"y"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nothing", "unknown suite 'nothing'; choose from "),
        ("--size n=0", "--size takes NAME=N with N above 0, not 'n=0'"),
        ("--data nowhere", "--data must be a folder, and nowhere is not"),
    ],
)
def test_bad_usage_gets_one_line(cli, words, message):
    ran = cli("bench", *words.split())
    assert ran.code == 2
    assert ran.err.startswith(f"fourdmem: {message}")


@pytest.mark.parametrize("pairs", [textbook_pairs, random_pairs])
def test_the_timed_answers_are_right_and_wrong_by_turns(pairs):
    verdicts = [check_here(*pair).verdict for pair in islice(pairs(), 40)]
    assert verdicts == ["true", "false"] * 20


def test_the_maths_suite_runs(cli, tmp_path):
    (tmp_path / "math").mkdir()
    for name in ("gsm8k", "real"):
        (tmp_path / "math" / f"{name}.jsonl").write_text('{"gold": "1", "answer": "A: 1"}\n')
    sizes = ["--size", "repeat=1", "--size", "symbolic=2", "--size", "lines=3"]
    (suite,) = cli("bench", "maths", "--data", tmp_path, *sizes, "--json").json["suites"]
    assert [(row["name"], row["bar"]) for row in suite["rows"]] == [
        ("one check of numbers", 3),
        ("one symbolic check", None),
        ("batch of 2 textbook answers", 2),
        ("batch of 1 random formulas", 2),
        ("batch of 3 GSM8K solutions", 5),
        ("batch of 1 competition answers", 5),
    ]


def test_the_grade_suite_runs(cli, tmp_path):
    (tmp_path / "math").mkdir()
    for name in ("gsm8k", "real"):
        (tmp_path / "math" / f"{name}.jsonl").write_text('{"gold": "1", "answer": "A: 1"}\n')
    sizes = ["--size", "repeat=1", "--size", "rows=20", "--size", "lines=3"]
    (suite,) = cli("bench", "grade", "--data", tmp_path, *sizes, "--json").json["suites"]
    assert [row["bar"] for row in suite["rows"]] == [None, 1.2, 1.2, 1.2]
    assert 5 < suite["rows"][0]["value"] < 5000
