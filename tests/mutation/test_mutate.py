"""scripts/mutate on a toy project."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from mutation.mutants import generate

SCRIPTS = Path(__file__).parents[2] / "scripts"

SETTINGS = """
[tool.mutation]
sources = ["src/toy"]
import_roots = ["src"]
critical = ["src/toy/vital.py"]
warm_up = ""
"""
SHAPES = """
from functools import cache

SIDES = 4


class Square:
    @property
    def corners(self):
        return SIDES * 3


@cache
def is_big(size):
    return size > 10


def unused(size):
    return -size
"""
TESTS = """
from toy.shapes import Square, is_big

def test_corners():
    assert Square().corners == 12

def test_big():
    assert is_big(20) and not is_big(0)

def test_broken():
    assert is_big(11) and not is_big(10) and False
"""


class Toy:
    def __init__(self, root):
        self.root = root
        subprocess.run(["git", "init", "-q", root], check=True)
        self.write({"pyproject.toml": SETTINGS, ".gitignore": "reports/\n"})
        self.write({"src/toy/__init__.py": ""})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(textwrap.dedent(text))

    def start(self, *words):
        # As with an editable install, the checkout itself can be imported.
        path = os.pathsep.join([str(SCRIPTS), str(self.root / "src")])
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "mutation", "--jobs=1", *words],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def mutate(self, *words):
        process = self.start(*words)
        said = process.communicate(timeout=300)[0]
        if "only under Landlock" in said and not os.environ.get("CI"):
            pytest.skip("mutants need Landlock")
        return process.returncode, said

    @property
    def report(self):
        return json.loads((self.root / "reports/mutation/sample.json").read_text())

    @property
    def survivors(self):
        found = [each for each in self.report["mutants"] if not each["killer"]]
        return {each["new"].strip(): each["status"] for each in found}


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path / "toy")


@pytest.mark.parametrize(
    ("source", "edits"),
    [
        ("é < (b) <= 2", ["é <= (b) <= 2", "é < (b) < 2", "é < (b) <= 3"]),
        ("(a  # x or y\n and not b)", [" or not b)", " and b)"]),
        ("a not in b", ["a in b"]),
        ("a //= -b", ["a /= -b", "a //= b"]),
        ("f(*a, k=True)", ["pass", "f(*a, k=None)", "f(*a, k=False)"]),
        ("a: T[1] = b'' or f'{1}'", ["a: T[1] = b'' and f'{1}'", "a: T[1] = b'XXXX' or f'{1}'"]),
        ("while a:\n if b: break", [" if False: break", " if b: continue"]),
        ("def f() -> 'T':\n 'Doc.'\n return a", [" return None"]),
        ("__all__ = ['a']\nif TYPE_CHECKING: a = 1", []),
    ],
)
def test_the_edits(source, edits):
    mutants = list(generate("file.py", source))
    assert [mutant.new for mutant in mutants] == edits
    for mutant in mutants:
        assert mutant.applied(source) == source.replace(mutant.old, mutant.new)


def test_a_run_scores_and_follows_the_tests(toy):
    toy.write({"src/toy/shapes.py": SHAPES, "tests/test_shapes.py": TESTS})
    code, said = toy.mutate()
    assert (code, "FAILED: the score is under 90%" in said) == (1, True)
    assert "6 of 10 mutants are killed: 60.0% (95% interval 26.7% to 86.1%)" in said
    assert toy.survivors == {
        "return size > 11": "survived",
        "return size >= 10": "survived",
        "return size": "no tests",
        "return None": "no tests",
    }
    assert "+    return size &gt;= 10" in (toy.root / "reports/mutation/sample.html").read_text()

    said = toy.mutate("--sample=3")[1]
    drawn = toy.report["mutants"]
    assert len(drawn) == 3 and "recording" not in said
    toy.write({"tests/test_shapes.py": f"# Edited.\n{TESTS}"})
    assert "recording" in toy.mutate("--sample=3")[1] and toy.report["mutants"] == drawn


def test_a_critical_survivor_fails_the_run_until_it_is_explained(toy):
    toy.write({"src/toy/vital.py": "A = 1\n", "src/toy/old.py": "B = 1\n"})
    toy.write({"tests/test_vital.py": "from toy.vital import A\ndef test_a():\n    assert A\n"})
    toy.mutate("src/toy/vital.py")
    assert toy.report["failures"][0] == "src/toy/vital.py:1 is critical, and has a survivor"

    git = ["git", "-C", toy.root, "-c", "user.name=toy", "-c", "user.email=toy@example.com"]
    subprocess.run([*git, "add", "src/toy/old.py"], check=True)
    subprocess.run([*git, "commit", "-qm", "Start"], check=True)
    listed = '[[mutant]]\nold = "A = 1"\nnew = "A = 2"\nreason = "Only its truth is used."'
    toy.write({"tests/mutation/equivalent.toml": listed})
    toy.mutate("--changed")
    assert (toy.report["failures"], toy.survivors) == (
        ["the score is under 90%"],
        {"A = 2": "survived"},
    )
    assert toy.mutate("nowhere") == (2, "mutate: nowhere is not in the project\n")


def test_every_test_that_reaches_it_is_tried_but_one_that_leans_on_another_kills_nothing(toy):
    tests = """
        import pytest, time
        from toy.sums import add
        ran = []

        @pytest.mark.parametrize("n", range(6))
        def test_weak(n):
            ran.append(add(n, 1))

        def test_that_leans():
            assert ran and add(1, 1) == 2

        def test_slow():
            time.sleep(0.3)
            assert add(1, 1) is not None
    """
    toy.write({"src/toy/sums.py": "def add(a, b):\n    return a + b\n", "tests/test_s.py": tests})
    toy.mutate()
    assert {each["new"].strip(): each["killer"] for each in toy.report["mutants"]} == {
        "return None": "tests/test_s.py::test_slow",
        "return a - b": "",
    }


@pytest.mark.parametrize("minutes", ["0.01", "60"])
def test_a_stopped_run_reports_and_counts_the_mutant_under_way_as_alive(toy, minutes):
    tests = """
        import time
        from toy.sums import one

        def test_one():
            time.sleep(0 if one() == 1 else 600)
    """
    toy.write({"src/toy/sums.py": "def one():\n    return 1\n", "tests/test_s.py": tests})
    process = toy.start("--minutes", minutes)
    if minutes == "60":
        next(line for line in process.stdout if "trying" in line)
        process.send_signal(signal.SIGTERM)
    said = process.communicate(timeout=300)[0]
    assert "0 of 1 mutants are killed" in said and "1 unfinished" in said


def named(name, old, new, test, extra=""):
    return (
        f'[[mutant]]\nname = "{name}"\npath = "src/toy/shapes.py"\nold = "{old}"\nnew = "{new}"\n'
        f'tests = ["tests/test_shapes.py::test_{test}"]\n{extra}\n'
    )


def test_named_mutants(toy):
    more = f"""
        import os, sqlite3, subprocess, sys, pytest

        def test_child():
            code = "from toy.shapes import SIDES; print(SIDES)"
            assert subprocess.check_output([sys.executable, "-c", code], env={{}}) == b"4\\n"

        def test_fence():
            with pytest.raises(PermissionError):
                os.remove({str(toy.root / "pyproject.toml")!r})
            open("scratch", "w").close()
            # It outgrows its cache, and so needs SQLite's temporary folder.
            sqlite3.connect("").execute("CREATE TABLE big AS SELECT randomblob(9000000)")
    """
    mutants = [
        named("caught", "SIDES = 4", "SIDES = 5", "corners"),
        named("in a child", "SIDES = 4", "SIDES = 5", "child"),
        named("neutral", "SIDES * 3", "3 * SIDES", "corners", "neutral = true"),
        named("fenced", "SIDES * 3", "3 * SIDES", "fence", "neutral = true"),
        named("missed", "size > 10", "size > 11", "big"),
        named("not neutral", "SIDES * 3", "SIDES", "corners", "neutral = true"),
        named("stale", "SIDES = 3", "SIDES = 5", "corners"),
        named("exits", "size > 10", "__import__('os')._exit(1)", "big"),
        named("red", "size > 10", "size > 11", "broken"),
        named("no test", "size > 10", "size > 11", "gone"),
        named("no Python", "size > 10", "size >", "big"),
    ]
    tests = TESTS + textwrap.dedent(more)
    toy.write({"src/toy/shapes.py": SHAPES, "tests/test_shapes.py": tests})
    toy.write({"tests/mutation/curated/toy.toml": "".join(mutants)})
    assert toy.mutate("--curated")[0] == 1
    report = json.loads((toy.root / "reports/mutation/curated.json").read_text())
    faults = {each["name"]: each["fault"] for each in report if each["fault"]}
    expected = {
        "missed": "test_big: passed with the change",
        "not neutral": "test_corners: failed with the change",
        "stale": "the patch no longer applies",
        "exits": "error with the change the process ended",
        "red": "test_broken does not pass unmutated",
        "no test": "there is no such test",
        "no Python": "SyntaxError",
    }
    assert faults.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in faults[name]] == []
    assert (toy.root / "src/toy/shapes.py").read_text() == SHAPES
