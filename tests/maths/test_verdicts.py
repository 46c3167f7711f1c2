from fractions import Fraction

from fourdmem_harness import check_math
from fourdmem_harness.maths import process
from fourdmem_harness.maths.check import check_without_worker
from fourdmem_harness.maths.worker import check_here


def graded(gold, answer):
    """The verdict, its exit code, what was read and why; None if a worker is needed."""
    if (verdict := check_without_worker(gold, answer)) is None:
        return None
    parsed = verdict.details["parsed"]
    assert list(parsed) == ["gold", "answer"]
    return verdict.verdict.value, verdict.exit_code, *parsed.values(), verdict.reason


def verdict(gold, answer):
    found = check_without_worker(gold, answer)
    return None if found is None else found.verdict.value


def refusal(gold, answer, timeout=5):
    found = check_math(gold, answer, timeout=timeout)
    return found.verdict.value, found.exit_code, found.reason


def test_a_long_value_is_shown_cut():
    assert graded("9" * 200, "9" * 201)[2:4] == ("9" * 200, "9" * 200 + "…")


def test_algebra_and_long_text_go_to_a_worker_with_the_time_limit(monkeypatch):
    monkeypatch.setattr(process, "check_in_worker", lambda key, *rest: (*key.golds, *rest))
    assert check_math("x", "y") == ("x", "y", 5)
    assert check_math(10**5000, "x") == ("1" + "0" * 5000, "x", 5)
    assert check_math("1" * 1_000_000, 2, timeout=7) == ("1" * 1_000_000, "2", 7)


def test_numbers_are_taken_as_they_are_written():
    assert check_math(10**2500, "1e2500").passed
    assert check_math(Fraction(1, 2), 0.5).passed
    assert refusal(1, float("nan")) == ("error", 2, "the answer must be text or a number, not nan")


def test_a_verdict_says_what_was_read_and_why(gives):
    table = {
        ("1/2", "0.5"): ("true", 0, "1/2", "0.5", ""),
        ("4", "5"): ("false", 1, "4", "5", "5 is not 4"),
        ("4", " "): ("error", 2, "4", None, "the answer cannot be read: it is empty"),
        (" ", "4"): ("error", 2, None, None, "the gold cannot be read: it is empty"),
        ("4", "(1"): (
            "error",
            3,
            "4",
            None,
            "the answer cannot be read: its brackets do not match",
        ),
        ("(1", "4"): ("error", 2, None, None, "the gold cannot be read: its brackets do not match"),
        ("She has 7 cats, perhaps 8 dogs.", "4"): (
            "error",
            2,
            None,
            "4",
            "the gold cannot be read: the word 'She' is not understood there",
        ),
        ("It is at least 4.", "4"): (
            "error",
            2,
            None,
            "4",
            "the gold cannot be read: the word 'It' is not understood there",
        ),
        ("It is 4 and the", "4"): (
            "error",
            2,
            None,
            "4",
            "the gold cannot be read: the word 'It' is not understood there",
        ),
        ("4", "It is 4 and the"): ("false", 1, "4", None, "a response that breaks off is not 4"),
        ("4", "So far so good. It is at least 4"): (
            "error",
            3,
            "4",
            "4",
            "undecided: the answer is unclear: it ends on several values",
        ),
        ("4", "So far so good. It is 2 3"): (
            "error",
            3,
            "4",
            None,
            "the answer cannot be read: no operator stands before 3",
        ),
        ("4", "Well. It has 4 cats but eats 2 3"): (
            "error",
            3,
            "4",
            "4 [cats]",
            "undecided: the answer is unclear: it ends on several values",
        ),
        ("4", "It is 2 3."): (
            "error",
            3,
            "4",
            None,
            "the answer cannot be read: no operator stands before 3",
        ),
        ("4", "It is at least 4."): (
            "error",
            3,
            "4",
            None,
            "undecided: the answer is unclear: the words before its last value do not assert it",
        ),
        ("4", "It is at least 5."): (
            "error",
            3,
            "4",
            None,
            "undecided: the answer is unclear: the words before its last value do not assert it",
        ),
        ("4", "Here 4 men eat 2 pies."): (
            "error",
            3,
            "4",
            "4 [men]",
            "undecided: the answer is unclear: it ends on several values",
        ),
        ("2", "Here 4 men eat 2 pies."): ("true", 0, "2", "2 [pies]", ""),
        ("2", "She makes $18 in 2 days."): (
            "error",
            3,
            "2",
            "2 [days]",
            "undecided: the answer is unclear: it ends on several values",
        ),
        ("2", "Well. She makes at least $18 in 2 days"): (
            "error",
            3,
            "2",
            "2 [days]",
            "undecided: the answer is unclear: it ends on several values",
        ),
        ("3", "She makes $18 in 2 days."): ("false", 1, "3", "18 [¤]", "18 [¤] is not 3"),
        ("100,200", "200,100"): (
            "error",
            3,
            "100200",
            "200100",
            "undecided: a comma may be part of a number or may part a list",
        ),
        ("1,250", "1, 250"): ("true", 0, "1, 250", "1, 250", ""),
        ("4", r"\boxed{4}. The answer is 5."): (
            "error",
            3,
            "4",
            "4",
            "undecided: the answer is unclear: another is stated beside it",
        ),
        ("4", r"\boxed{4}. The answer is 4.0."): ("true", 0, "4", "4", ""),
        ("4", r"\boxed{4}. The answer is correct."): ("true", 0, "4", "4", ""),
    }
    gives(graded, table)


def test_too_deep_a_formula_is_unreadable(gives):
    table = {
        ("4", r"\sqrt" * 590 + "2"): (
            "error",
            3,
            "4",
            None,
            "the answer cannot be read: it is nested too deeply",
        ),
    }
    gives(graded, table)


def test_a_restated_answer_must_agree(gives):
    table = {
        ("4", r"\boxed{4}. But here 4 men eat 5 pies."): "error",
        ("4", r"\boxed{4}. But I get 2 3."): "error",
        ("4 cats", r"\boxed{4}. The answer is 4 dogs."): None,
        ("B", r"\boxed{B}. The answer is (B) 12."): "true",
        ("1250", r"\boxed{1250}. The answer is 1,250."): "true",
    }
    gives(verdict, table)


def test_readings_of_the_same_shape_are_compared(gives):
    table = {
        ("B", "(B) 12"): "true",
        ("12", "(B) 12"): "true",
        ("(B) 12", "(B) 13"): "true",
        ("(B) 12", "(C) 12"): "false",
        ("1250", "1,250"): "true",
        ("250, 1", "1,250"): "true",
        ("1:10", "3:30"): "false",
        ("0.1", "3:30"): "true",
        ("2:1", "2,000,000"): "false",
        ("1250:1", "1,250"): "true",
        ("12, 13", "(B) 12"): "false",
        ("blue", "1,250"): "error",
        ("(B) 12", "(1, 2)"): "false",
        ("(B) 12", r"\{12\}"): "true",
        ("1,250", "(B) 1250"): "true",
        ("yes", "Yes, it has 7."): "true",
        ("7", "Yes, it has 7."): "error",
    }
    gives(verdict, table)


def test_a_percent_sign_may_be_left_out_of_a_marked_answer(gives):
    table = {
        (r"10\%", r"\boxed{10}"): "true",
        (r"10\%", "The answer is 10."): "true",
        (r"10\%", r"\boxed{0.1}"): "true",
        (r"10\%", r"\boxed{11}"): "false",
        (r"10\%", "10"): "false",
        (r"10\%", r"not \boxed{10}"): "error",
        (r"10\%", r"\boxed{10} km"): "false",
        ("0.1", r"\boxed{10}"): "false",
        (r"1\%", r"\boxed{1}"): "false",
        (r"0.5\%", r"\boxed{0.5}"): "false",
        ("20", r"\boxed{20\%}"): "true",
        ("0.2", r"\boxed{20\%}"): "true",
        (r"So it is \boxed{12.5\%}.", "#### 12.5"): "true",
    }
    gives(verdict, table)


def test_only_short_checks_without_algebra_are_settled_in_this_process(gives):
    table = {
        ("x", "y"): None,
        ("4", "2+2"): None,
        ("x > 1", "x > 2"): None,
        ("1 kW", "1000 W"): None,
        ("2x+1", r"\boxed{2 x + 1}"): "true",
        ("2+2", "blue"): "false",
        ("4", " " * 19_998 + "4"): "true",
        ("4", " " * 19_999 + "4"): None,
    }
    gives(verdict, table)


def test_arguments_past_a_limit_are_refused(gives):
    table = {
        ("1", "1", 0.001): ("true", 0, ""),
        ("1", "1", 86_400): ("true", 0, ""),
        ("1", "1", 86_401): (
            "error",
            2,
            "the time limit must be above 0 and at most 86,400 seconds",
        ),
        ("1", "1", 0): ("error", 2, "the time limit must be above 0 and at most 86,400 seconds"),
        (None, "1"): ("error", 2, "the gold must be text or a number, not NoneType"),
        ("1", b"1"): ("error", 2, "the answer must be text or a number, not bytes"),
        ("1" * 1_000_001, "1"): (
            "error",
            2,
            "the gold is over the limit of 1,000,000 characters",
        ),
        ("1", "1" * 1_000_001): (
            "error",
            2,
            "the answer is over the limit of 1,000,000 characters",
        ),
        (2, 2.0): ("true", 0, ""),
    }
    gives(refusal, table)


def test_plain_numbers_need_no_worker(monkeypatch):
    monkeypatch.delattr(process, "check_in_worker")
    assert check_math("1/2", "So the answer is 0.5.").verdict == "true"


def test_a_given_that_cannot_be_compared_does_not_unsettle_a_verdict():
    assert verdict("7", "She makes $18 in 2 3 days.") == "false"
    assert check_here("7", "She makes 18 for $a+b=7$ days.").reason == "18 is not 7"
