# ruff: noqa: E501
from fourdmem_harness.maths.words import is_word, spelled_number
from fourdmem_harness.maths.worker import check_here


def words_among(text):
    return " ".join(filter(is_word, text.split()))


def spelled(text):
    return str(spelled_number(text))


def verdict(gold, answer):
    return check_here(gold, answer).verdict.value


def test_words_are_told_from_products_and_function_names(gives):
    table = {
        "is try why Of xy ab mgh abc def xyz cab day bad yes YES pqr cat axe": "is try why Of day bad yes YES cat axe",
        "sin acos atan det alpha tau upsilon omega sqrt mod eta mu": "eta",
        "Sin Gamma ijk Bad": "Bad",
    }
    gives(words_among, table)


def test_numbers_may_be_spelled_out(gives):
    table = {
        "zero": "0",
        "fifteen": "15",
        "sixteen": "16",
        "Nineteen": "19",
        "twenty": "20",
        "ninety-nine": "99",
        "twenty one": "21",
        "twenty zero": "None",
        "twenty ten": "None",
        "nineteen one": "None",
        "one two three": "None",
        "A hundred": "100",
        "two hundred five": "205",
        "three thousand two hundred": "3200",
        "two million one thousand": "2001000",
        "hundred": "None",
        "zero hundred": "None",
        "one hundred cats": "None",
        "one hundred two hundred": "None",
        "one hundred one hundred": "None",
        "a half": "1/2",
        "three-fourths": "3/4",
        "one tenth": "1/10",
        "three quarters": "3/4",
        "nineteen fifths": "19/5",
        "twenty-fifth": "None",
        "one half more": "None",
        "cat half": "None",
        "two cats": "None",
    }
    gives(spelled, table)


def test_a_word_after_a_number_counts_things_or_leaves_the_verdict_open(gives):
    others = "cubed third thirds ninths base grand false least answer either fifteen recurring"
    table = {("5", f"5 {word}"): "error" for word in [*others.split(), "doubled"]}
    gives(verdict, table | {("5", "5 cats"): "true", ("5", "5 hectare"): "true"})


def test_words_that_may_name_the_value_are_undecided(gives):
    table = {
        ("100", "hundred"): "error",
        ("2", "second"): "error",
        ("2", "blue"): "false",
        (r"\emptyset", "no"): "error",
        (r"\emptyset", "null"): "error",
        (r"\emptyset", "blue"): "false",
    }
    gives(verdict, table)


def test_any_word_for_a_number_leaves_the_verdict_open(gives):
    table = {
        (r"\pi", "a quarter turn"): "error",
        ("12", "dozen"): "error",
        ("7", "seven seas"): "error",
    }
    gives(verdict, table)
