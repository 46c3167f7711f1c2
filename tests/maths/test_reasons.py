import pytest

from fourdmem_harness.maths.worker import check_here


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ("1,234.5", "1234.5"),
        ("So it is \\boxed{46 \\text{ cm}^2}.", "46 [cm^2]"),
        ("$3 million", "3 * 1000000 [¤]"),
        ("35%", "35 * 1/100"),
        ("x = ±2", "x = +2, x = -2"),
        ("1 < x <= 2", "1 < x ≤ 2"),
        ("[0, 1) U \\{2\\}", "[0, 1) ∪ {2}"),
        ("\\mathbb{R}", "ℝ"),
        ("[[1, 2], [3, 4]]", "matrix([1, 2], [3, 4])"),
        ("Yes.", '"yes"'),
        ("9" * 300, "9" * 200 + "…"),
    ],
)
def test_details_say_what_was_read(answer, shown):
    assert check_here("7", answer).to_json() == {
        "verdict": "false",
        "reason": f"{shown} is not 7",
        "cause": "different",
        "parsed": {"gold": "7", "answer": shown},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "it is empty"),
        ("\frac{1}{2}", "it holds a control character; was a backslash read as an escape?"),
        ("2\times3", "it holds a control character; was a backslash read as an escape?"),
        ("(1", "its brackets do not match"),
        ("1)(", "its brackets do not match"),
        ("(" * 41 + "1" + ")" * 41, "its brackets are nested over 40 deep"),
        ("\\sqrt" * 900 + "2", "it is nested too deeply"),
        ("1+", "it ends too soon"),
        ("2 3", "no operator stands before 3"),
        ("\\foo", "'\\\\foo' is not understood there"),
        ("1/0", "it divides by zero"),
        ("1e10001", "it has an exponent over 10,000"),
        ("b/2a", "a/bc may mean (a/b)c or a/(bc); add brackets"),
        ("2\\frac{3}{2}", "2\\frac{3}{2} may be a mixed number or a product"),
        ("[1, 2, 3)", "an interval needs two ends"),
        ("±1±2±3±4", "it has over three ± signs"),
        ("\\boxed{1", "its last box is never closed"),
        ("\\boxed{}", "its last box is empty"),
        ("1" * 10_001, "it is over the limit of 10,000 characters"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_an_unreadable_side_is_an_error_that_names_the_cause(text, cause):
    as_gold, as_answer = check_here(text, "4"), check_here("4", text)
    assert (as_gold.reason, as_gold.exit_code) == (f"the gold cannot be read: {cause}", 2)
    assert as_answer.reason == f"the answer cannot be read: {cause}"
    assert as_answer.exit_code == (3 if text.strip() else 2)


@pytest.mark.parametrize(
    ("gold", "answer", "why"),
    [
        (
            "8",
            "\\boxed{8} is wrong",
            "the answer is unclear: the word 'is' after its box is not understood",
        ),
        ("8", "not \\boxed{8}", "the answer is unclear: the words before its box do not assert it"),
        ("8", "$-\\boxed{8}$", "the answer is unclear: its box is only a part of a formula"),
        (
            "8",
            "\\boxed{8}. The answer is 9.",
            "the answer is unclear: another is stated beside it",
        ),
        ("2", "She makes $18 in 2 days.", "the answer is unclear: it ends on several values"),
        (
            "4",
            "It is not 4.",
            "the answer is unclear: the words before its last value do not assert it",
        ),
        ("4", "Well. Hard to say, really.", "the answer is unclear: it states no answer"),
        ("100,200", "200,100", "a comma may be part of a number or may part a list"),
        ("4 apples", "4 pears", "apples and pears may or may not be one unit"),
        ("7", "a + b = 7", "the answer may be a + b or 7"),
        ("1", "1/(2-2)", "1/(2-2) has no value"),
        ("|x-99|", "99-x", "the two agree wherever they were tried, but no proof was found"),
        ("(0, 3)", "x^2 < 3x", "an inequality is compared with a set before it is solved"),
        ("0 < x < \\pi", "\\sin x > 0", "the inequalities differ in form, and could not be solved"),
    ],
)
def test_what_cannot_be_decided_is_an_error_and_never_false(gold, answer, why):
    verdict = check_here(gold, answer)
    assert (verdict.verdict, verdict.reason, verdict.exit_code) == ("error", f"undecided: {why}", 3)
