"""What a worker does with a mutant, named or generated, and what counts as a kill."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from mutation.mutants import Mutant
from mutation.project import read
from mutation.workers import Ran, run_tests

_NAMED_SECONDS = 900
_CLEAN = ("passed", "skipped")


class Named(NamedTuple):
    """A mutant that breaks one promise, and the tests that must each catch it."""

    name: str
    path: str
    old: str
    new: str
    tests: list[str]
    neutral: bool = False
    """It changes no behaviour, so its tests must pass."""


def try_named(mutants: list[Named]) -> list[str]:
    """What went wrong with each, or "". One unmutated run serves them all, if it passes."""
    tests = {test: _NAMED_SECONDS for named in mutants for test in named.tests}
    all_pass = bool(tests) and run_tests(tests).outcome == "passed"
    return [_fault(named, all_pass) for named in mutants]


def _fault(named: Named, known_to_pass: bool) -> str:
    source = read(Path(named.path))
    if (count := source.count(named.old)) != 1:
        return f"the patch no longer applies: {named.path} has its old text {count} times"
    if not named.tests or named.old == named.new:
        return "it must change something and name a test"
    for test in named.tests:
        if not known_to_pass and (ran := _unmutated(test, _NAMED_SECONDS)).outcome != "passed":
            return f"{test} does not pass unmutated ({ran.outcome}: {ran.detail})"
        ran = run_tests({test: _NAMED_SECONDS}, named.path, source.replace(named.old, named.new))
        # An error, such as a patch that does not compile, shows nothing about the promise.
        if ran.outcome != ("passed" if named.neutral else "failed"):
            return f"{test}: {ran.outcome} with the change {ran.detail}".strip()
    return ""


def try_generated(mutant: Mutant, tests: dict[str, float]) -> tuple[str, str]:
    """The mutant's status and its killer, given the tests that reach it and their seconds."""
    source = mutant.applied(read(Path(mutant.path)))
    limits = {test: 30 + 5 * seconds for test, seconds in tests.items()}
    left, size = list(tests), 4
    while left:
        # Growing batches: most mutants die early, and collecting every test file is slow.
        batch = sorted(left[:size], key=lambda test: test.partition("::")[0])
        ran = run_tests({test: limits[test] for test in batch}, mutant.path, source)
        if ran.outcome in _CLEAN:
            left, size = left[size:], size * 4
            continue
        # An import that fails names a file, or nothing.
        test = min(batch, key=lambda each: (each != ran.test, not each.startswith(ran.test)))
        if _unmutated(test, limits[test]).outcome == "passed":
            if test != batch[0]:
                ran = run_tests({test: limits[test]}, mutant.path, source)
            if ran.outcome not in _CLEAN:
                return "hung" if ran.outcome == "hung" else "killed", test
        done = batch[: batch.index(test) + 1] if ran.test == test else [test]
        left = [each for each in left if each not in done]
    return "survived" if tests else "no tests", ""


@cache
def _unmutated(test: str, seconds: float) -> Ran:
    return run_tests({test: seconds})
