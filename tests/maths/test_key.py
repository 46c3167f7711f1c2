"""What a caller can say of the question: a tolerance, the choices, and several golds."""

import json

from fourdmem_harness.maths import check_math, final_answer, gold_error
from fourdmem_harness.maths.verdicts import AnswerKey
from fourdmem_harness.maths.worker import check_here

CHOICES = {"A": "12", "B": r"\frac{1}{2}", "C": "(1, -3)", "D": "none of these"}


def test_a_tolerance_is_a_share_of_the_gold(gives):
    table = {
        ("100", "101"): "true",
        ("100", "99"): "true",
        ("100", "101.005"): "false",
        ("0", "0.0001"): "false",
        ("-100", "100"): "false",
        (r"\pi", "3.14"): "true",
        ("12.55", r"\frac{640}{51}"): "true",
        ("1.41", r"\sqrt{2}"): "true",
        ("1.5", r"\sqrt{2}"): "false",
        ("6.63e-34", r"6.626 \times 10^{-34}"): "true",
        ("(106.44, 109.12)", "(106.444, 109.116)"): "true",
        ("(106.44, 109.12)", "(106.444, 119)"): "false",
        ("1 mile", "1.6 km"): "true",
        ("x = 2.65", "x = 2.653"): "true",
        ("0.333 t", "t/3"): "true",
        ("100", "99.5 or 100.5"): "true",
        ("100", "100 or 200"): "false",
    }
    gives(lambda gold, answer: check_here(AnswerKey([gold], 0.01), answer).verdict, table)


def test_an_option_may_be_given_by_its_letter_or_its_value(gives):
    table = {
        ("B", "0.5"): "true",
        ("$C$", '{"answer": "(1, -3)"}'): "true",
        ("0.5", "The answer is B."): "true",
        ("D", r"\boxed{\text{None of these}}"): "true",
        ("B", r"\boxed{\textbf{(B) } 1/2}"): "true",
        ("B", "12"): "false",
        ("B", "A"): "false",
        ("B", "7"): "false",
        ("B", r"\boxed{\textbf{(B) } 12}"): "error",
        ("A", r"\boxed{\textbf{(B) } 12}"): "error",
        ("B", r"So \boxed{12}. The answer is (B)."): "error",
        ("B", r"So \boxed{0.5}. The answer is (B)."): "true",
        ("B", "A or B"): "false",
    }
    gives(lambda gold, answer: check_here(AnswerKey([gold], 0, CHOICES), answer).verdict, table)


def test_without_the_choices_a_value_is_not_called_a_wrong_option():
    assert "give the choices" in check_math("B", "0.5").reason
    assert check_math("B", "C").failed
    assert check_math("B", "12", choices=[6, 12]).passed
    assert check_math("B", "12", choices={"a": 6, "b": 12}).passed


def test_any_of_several_golds_is_right():
    verdicts = [check_math(["1", 2], answer).verdict for answer in ("1", "2", "3", "1, 2")]
    assert verdicts == ["true", "true", "false", "false"]
    assert check_math([r"\frac{", "2"], "2").passed
    assert check_math([r"\frac{", "2"], "3").cause == "unreadable_gold"


def test_a_bad_key_is_refused():
    refused = [
        check_math([], "1"),
        check_math([None], "1"),
        *(check_math("1", "1", rel_tol=bad) for bad in (-0.1, 1, "0.1", float("nan"))),
        *(check_math("A", "1", choices=bad) for bad in ("AB", {"AB": 1}, [None], [1] * 27)),
    ]
    assert {(each.verdict, each.cause, each.exit_code) for each in refused} == {
        ("error", "bad_input", 2)
    }


def test_each_way_to_fail_has_its_cause(gives):
    table = {
        ("4", "4"): "",
        ("4", "5"): "different",
        ("4", "We add 1.\nThen we divide by"): "no_answer",
        ("4", "It is not 4."): "unclear_answer",
        ("4", r"\boxed{\foo}"): "unreadable_answer",
        (r"\foo", "4"): "unreadable_gold",
        ("7", "a + b = 7"): "undecided",
    }
    gives(lambda *pair: check_here(*pair).cause, table)


def test_a_gold_can_be_checked_and_an_answer_taken_out():
    assert gold_error("1/2") is None
    assert gold_error(r"PQ \perp RS").startswith("the gold cannot be read")
    assert check_math(final_answer(r"So it is $\boxed{5}$ km."), "5000 m").passed
    assert final_answer(r"\boxed{12} Scrap that.") is None


def test_the_command_takes_the_same(cli, tmp_path):
    def verdict(*words):
        return cli("harness", "math-verify", *words).out.strip()

    assert verdict("--gold", "100", "--answer", "101", "--rel-tol", "0.01") == "true"
    assert verdict("--gold", "1", "--or-gold", "2", "--answer", "2") == "true"
    assert verdict("--gold", "B", "--choice", "6", "--choice", "12", "--answer", "12") == "true"
    batch = tmp_path / "batch.jsonl"
    batch.write_text('{"gold": 100, "answer": 101}\n{"gold": 100, "answer": 101, "rel_tol": 0}')
    lines = verdict("--batch", batch, "--rel-tol", "0.01").splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["true", "false"]
    assert cli("harness", "math-verify", "--batch", batch, "--rel-tol", "5").code == 2
