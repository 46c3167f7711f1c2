from fractions import Fraction

from hypothesis import assume, given
from hypothesis import strategies as st

from fourdmem_harness.maths.check import check_without_worker
from fourdmem_harness.maths.worker import check_here

SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SPELLINGS = {
    "+": ["{}+{}", "{} + {}"],
    "-": ["{}-({})", "{} − \\left({}\\right)"],
    "*": ["({})*({})", "({})({})", "({}) \\cdot ({})", "({})×({})", "\\left({}\\right)({})"],
    "/": ["({})/({})", "\\frac{{{}}}{{{}}}", "\\dfrac{{{}}}{{{}}}", "({}) ÷ ({})"],
}


def verdict(gold, answer):
    return check_here(gold, answer).verdict.value


@st.composite
def sums(draw, depth=3):
    """Arithmetic in a mix of notations, with the value that Python gives it."""
    if not depth or draw(st.integers(0, 4)) == 0:
        n, power = draw(st.integers(0, 99)), draw(st.integers(0, 11))
        return draw(
            st.sampled_from(
                [
                    (str(n), Fraction(n)),
                    (f"{n}.25", n + Fraction(1, 4)),
                    (f"{n}^{power}", Fraction(n**power)),
                    (f"{n}**{power}", Fraction(n**power)),
                    (f"-{n}^{{{power}}}", -Fraction(n**power)),
                    (str(n) + str(power).translate(SUPERSCRIPT), Fraction(n**power)),
                    (f"sqrt({n * n})", Fraction(n)),
                    (f"√{n * n}", Fraction(n)),
                    (f"\\log_2 {2**power}", Fraction(power)),
                    (f"{n}\\frac{{1}}{{2}}", n + Fraction(1, 2)),
                    (f"|{n}-50|", Fraction(abs(n - 50))),
                    (f"{n}e-2", Fraction(n, 100)),
                ]
            )
        )
    (left, a), (right, b) = draw(sums(depth - 1)), draw(sums(depth - 1))
    sign = draw(st.sampled_from("+-*/" if b else "+-*"))
    value = a / b if sign == "/" else {"+": a + b, "-": a - b, "*": a * b}[sign]
    return draw(st.sampled_from(SPELLINGS[sign])).format(left, right), value


@given(sums(), st.sampled_from(["{}", "${}$", "\\({}\\)", "So it is $\\boxed{{{}}}$."]))
def test_rewriting_keeps_the_value(arithmetic, frame):
    text, value = arithmetic
    assert verdict(str(value), frame.format(text)) == "true"
    assert verdict(str(value + Fraction(1, 10**30)), frame.format(text)) == "false"


@given(st.lists(st.integers(-9, 9), min_size=4, max_size=4), st.sampled_from("xtmshdIRz"))
def test_polynomials_match_just_when_their_coefficients_do(numbers, x):
    a, b, c, slip = numbers
    product, expanded = f"({a}{x}{b:+})({x}{c:+})", f"{a * c + b + slip}{x}{b * c:+}{a:+}{x}^2"
    assert verdict(f"${product}$", f"${expanded}$") == ("false" if slip else "true")


@given(st.integers(-(10**15), 10**15), st.sampled_from([",", " ", "\\,", "{,}", ",\\!"]))
def test_grouped_digits_are_one_number(number, separator):
    grouped = f"{number:,}".replace(",", separator)
    assert verdict(str(number), grouped) == "true"
    assert verdict(str(number + 1), grouped) == "false"


@given(st.fractions(Fraction(1, 10), 1000, max_denominator=99), st.integers(6, 12))
def test_only_the_nearest_decimal_matches(value, places):
    assume((value * 10**20).denominator > 1)
    nearest = round(value * 10**places)
    for digits in (nearest - 1, nearest, nearest + 1):
        decimal = f"{digits // 10**places}.{digits % 10**places:0{places}}"
        assert verdict(str(value), decimal) == ("true" if digits == nearest else "false")


PIECES = [
    *"0123456789xyeiAB+-*/^_=<>(){}[]|,.;:!%$'& \n°√π²½±∞",
    *[
        r"\frac",
        r"\sqrt",
        r"\boxed{",
        r"\text{",
        r"\pm",
        r"\cup",
        r"\{",
        r"\}",
        r"\left",
        r"\right",
        r"\sin",
        r"\log",
        r"\\",
        r"\begin{pmatrix}",
    ],
    *[
        r"\end{pmatrix}",
        r"\sum",
        r"\int",
        r"\lim",
        r"\bar",
        r"\(",
        r"\)",
        r"\[",
        r"\]",
        r"####",
        r"</think>",
        r"<<",
        r">>",
        r"A:",
        r"\approx",
        r"\in",
    ],
    *[" and ", " or ", " cm", " not ", "The answer is ", " million", " is ", "**"],
]
noise = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12)


@given(noise, noise)
def test_no_text_breaks_the_reader(gold, answer):
    for pair in ((gold, answer), ("7", answer), (answer, answer)):
        found = check_without_worker(*pair)
        assert found is None or found.verdict in ("true", "false", "error")
    assert found is None or found.verdict != "false"


PROSE = st.sampled_from(
    [
        *("11", "12", r"\boxed{11}", r"\boxed{12}", "$12$", "x = 11", "#### 12", ".", ",", "\n"),
        *("The answer is", "so", "or", "and", "not", "it is", "we get", "apples", "=", "(", ")"),
        *("if", "for", "wait", "答案是", "。", "Yes,", "<answer>", "which", "in", ":", "≈"),
    ]
)


@given(st.lists(PROSE, min_size=1, max_size=10).map(" ".join))
def test_no_response_is_right_for_two_golds(response):
    verdicts = [check_here(gold, response) for gold in ("11", "12")]
    assert not all(verdicts)
    assert not any("algebra failed" in each.reason for each in verdicts)


@given(st.text("bcdfgklmprtvz", min_size=2, max_size=2), st.sampled_from(["a", "o", "u"]))
def test_a_word_that_nobody_listed_is_never_passed_over(consonants, vowel):
    word = f"{consonants[0]}{vowel}{consonants[1]}{vowel}zzle"
    frames = ["The answer is 12 {}.", "The answer is {} 12.", "We {} 12.", r"\boxed{{12}}. {}!"]
    assert [frame for frame in frames if check_here("12", frame.format(word))] == []


@given(
    st.lists(st.sampled_from([r"\foo", "x", "3", r"\perp", "+", r"\text{ is big }"]), max_size=5)
)
def test_a_gold_equals_itself(pieces):
    gold = " ".join(["a", *pieces, "b"])
    assert check_here(gold, gold) and check_here(gold, rf"So $\boxed{{{gold}}}$.")
