"""The trial of a build is worth something only if each case meets the defence that it is for."""

import pytest

from fourdmem_harness.lean import check_lean
from fourdmem_harness.lean.trial import CASES


@pytest.mark.parametrize("name", CASES)
def test_a_case_is_decided_for_its_own_cause(lean, name):
    cause, code, statement, preamble, problem, since = CASES[name]
    if lean.numbers < since:
        pytest.skip("this Lean cannot say it")
    verdict = check_lean(code, statement=statement, preamble=preamble, problem=problem)
    assert verdict.cause == cause, verdict.reason


def test_the_repl_builds_and_an_example_is_audited(installed_lean):
    verdict = check_lean("axiom a : 1 = 2\nexample : 1 = 2 := a")
    assert verdict.verdict == "rejected", verdict.reason
