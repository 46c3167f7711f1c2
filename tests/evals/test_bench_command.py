"""What `fourdmem bench` hands to its suites, and what it makes of their rows."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from fourdmem_evals.bench.measure import BrokenError, Row
from fourdmem_evals.bench.suites import SUITES


@pytest.fixture
def setups(monkeypatch, tmp_path):
    """Two toy suites are all there is. This is what `quick` was handed, each time that it ran."""
    handed = []

    def quick(setup):
        handed.append(setup)
        yield Row("blink", 0.00025)

    def broken(_):
        raise BrokenError("no luck")

    for name in list(SUITES):
        monkeypatch.delitem(SUITES, name)
    for name, run in (("quick", quick), ("broken", broken)):
        monkeypatch.setitem(SUITES, name, (name, f"a {name} toy"))
        monkeypatch.setitem(sys.modules, f"fourdmem_evals.bench.{name}", SimpleNamespace(run=run))
    monkeypatch.chdir(tmp_path)
    return handed


def test_all_suites_run_if_none_is_named_and_a_broken_one_exits_3(cli, setups):
    ran = cli("bench")
    assert (ran.code, ran.err) == (3, "timing quick: a quick toy\ntiming broken: a broken toy\n")
    assert ran.out.endswith("\nbroken failed: no luck\n")
    assert [setup[1:] for setup in setups] == [(None, {}, (), None, [])]


def test_the_options_reach_the_suite(cli, setups, tmp_path):
    words = "--data . --size a=1 --size b=20 --sizes 1000,9,1000 --keep my/kept --peer x --peer y"
    ran = cli("bench", "quick", *words.split(), "--json")
    sizes, kept = {"a": 1, "b": 20}, tmp_path / "my" / "kept"
    assert (ran.code, ran.json["sizes"]) == (0, sizes)
    assert setups[0][1:] == (Path(), sizes, [9, 1000], kept, [Path("x"), Path("y")])
    assert kept.is_dir()


def test_the_files_hold_what_was_printed(cli, setups):
    printed = cli("bench", "quick", "--out", "out").out
    assert "250 µs" in printed
    assert Path("out/bench.md").read_text("utf-8") == printed
    record = cli("bench", "quick", "--out", "out", "--json").json
    assert Path("out/bench.json").read_text() == json.dumps(record, indent=2) + "\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("quick slow odd", "unknown suite 'slow'; choose from quick, broken"),
        ("--data file", "--data must be a folder, and file is not"),
        ("--out file", "cannot make the folder file: File exists"),
        ("--keep file/in", "cannot make the folder file/in: Not a directory"),
        *(
            (f"--size {size}", f"--size takes NAME=N with N above 0, not '{size}'")
            for size in ("n=0", "n=-1", "=3", "n", "a=b=3")
        ),
        ("--sizes 10,0", "--sizes takes numbers of notes, such as 1000,10000, not '10,0'"),
    ],
)
def test_bad_usage_gets_one_line_before_any_work(cli, setups, words, message):
    Path("file").touch()
    ran = cli("bench", *words.split())
    assert (ran.code, ran.err) == (2, f"fourdmem: {message}\n")


def test_help_explains_each_argument(cli, capfdbinary):
    with pytest.raises(SystemExit):
        cli("bench", "--help")
    shown = " ".join(capfdbinary.readouterr().out.decode().split())
    assert " SUITE all, if none. " in shown
    assert [name for name, (_, summary) in SUITES.items() if f"{name}: {summary}" in shown] == [
        *SUITES
    ]
    assert shown.partition(" --json print")[0].endswith(
        " --data DIR the folder of public data sets"
        " --out DIR write bench.json and bench.md"
        " --size NAME=N such as lines=2000"
        " --sizes N,N notes in the plan, for the memory's suites"
        " --keep DIR keep filled stores, to use again"
        " --peer DIR a peer's virtual environment, or its built Lake project"
    )
