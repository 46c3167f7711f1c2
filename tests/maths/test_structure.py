# ruff: noqa: E501
from fourdmem_harness.maths.structure import readings
from fourdmem_harness.maths.values import Group, Named, Relation


def kind(text):
    value = readings(text)[0]
    if isinstance(value, Named):
        return f"{value.name} with {'an' if value.equation else 'no'} equation"
    return value.kind if isinstance(value, Group) else type(value).__name__


def sides_named(*lefts):
    return [left for left in lefts if not isinstance(readings(f"{left} = 2")[0], Relation)]


def test_a_name_before_an_equals_sign_labels_the_value():
    names = ["x", "X_1", "a_{n+1}'", r"\theta", "f^{-1}(x)", r"\Delta x", "|AB|", r"\overline{AB}"]
    names += [r"\mathbb{E}[X]", "E[X]", r"m\angle ABC", "ABCD", r"\text{top speed}", "Area"]
    names += [r"\frac{dy}{dx}", r"\sin x", r"\lim_{x \to 0} f(x)", "(x, y)"]
    assert sides_named(*names) == names
    assert sides_named(r"\pi", "2x", "x+y", r"\sin \pi", "xy", r"\frac{x}{y}") == []


def test_an_answer_may_fill_the_limit():
    assert readings("1" + "0" * 9_999)[0].value == 10**9_999


def test_phrases_have_their_meanings(gives, read):
    table = {
        "no real solutions": "{}",
        "The empty set": "{}",
        "all real numbers": "ℝ",
        "DNE": '"does not exist"',
        "it converges": '"converges"',
        "convergent": '"converges"',
        "The series diverges": '"diverges"',
        "divergent": '"diverges"',
        "NaN": "unreadable: it is nan, which stands for a missing value",
        "twenty-one": "21",
        "Yes!": '"yes"',
        r"\text{odd} \text{one}": '"odd one"',
        "CO2": '"CO2"',
        "AB": '"AB"',
        "xy": "xy",
        "жук": '"жук"',
        "x-ray": '"x-ray"',
        "a-is": "a-is",
        "x-cat": '"x-cat"',
        "x is": '"x is"',
        "a'b": "a'b",
        r"\text{xy}": '"xy"',
        "MAX": '"MAX"',
        "is-x": "is-x",
        r"\text{box.}": '"box"',
    }
    gives(read, table)


def test_options_dates_and_times_are_words(gives, read):
    table = {
        "B": '"B" | B',
        "b": '"b" | b',
        "$b$": "b",
        "$B$": '"B" | B',
        r"\text{b}": '"b" | “b”',
        r"$\text{b}$": '"b" | “b”',
        r"$\text{B}$": '"B" | “B”',
        "F": '"F" | F',
        "(b)": '"b"',
        "(B) 12": '"B" | 12',
        "C. 12": '"C" | 12',
        "D) red": '"D" | "red"',
        "A: 1+": '"A" | 1+',
        "(a) - 2": "(a) - 2",
        "(A) or (B)": "A or B",
        "(A) 1, (B) 2": "(A) 1, (B) 2",
        "(A) not 2": "unreadable: the word 'not' is not understood there",
        "(A) 1 and 2": '"A" | 1, 2',
        "2024-01-31": '"2024-01-31"',
        "1/2/2024": '"1/2/2024"',
        "Jan 5": '"Jan 5"',
        "December 25, 2024": '"December 25, 2024"',
        "3:30": '"3:30" | 3 : 30',
        "03:30 pm": '"3:30 pm"',
        "3:30 pM": '"3:30 pm"',
        r"3:30:15 \text{a.m.}": '"3:30:15 am"',
        "3:75": "3 : 75",
    }
    gives(read, table)


def test_a_comma_has_two_readings_where_it_may_be_part_of_a_number(gives, read):
    table = {
        "1,250": "1250 | 1, 250",
        "3,5": "3.5 | 3, 5",
        "$3,5$": "3, 5",
        "€1,250": "1250 [€]",
        "3,05": "3.05",
        "1, 250": "1, 250",
        r"\frac{1,250}{2}": r"\frac{1250}{2}",
        "1,,2": "unreadable: it is empty, or a part of it is",
        ".": "unreadable: it is empty, or a part of it is",
        "x=": "unreadable: it is empty, or a part of it is",
    }
    gives(read, table)


def test_lists_sets_and_intervals_keep_their_shape(gives, read):
    table = {
        "1 and 2": "1, 2",
        "1, or 2": "1 or 2",
        "1; 2": "1, 2",
        "1, 2; 3, 4": "(1, 2), (3, 4)",
        r"\{1, 2\}": "{1, 2}",
        r"\{1\}": "{1}",
        "{1}": "1",
        "{1, 2}": "{1, 2}",
        r"\{\}": "{}",
        r"\{x \in \mathbb{R} \mid x > 2\}": "x > 2",
        r"\{x : x ≠ 1\}": "x ≠ 1",
        "(1]": "unreadable: an interval needs two ends",
        "(1)": "1",
        "[1]": "1",
        "(1; 2)": "(1, 2)",
        "[1, 2)": "[1, 2)",
        "(1, 2, 3]": "unreadable: an interval needs two ends",
        "(1, 2}": "unreadable: its brackets do not match",
        r"\langle 1 \rangle": "⟨1⟩",
        r"\langle 1, \infty \rangle": "⟨1, ∞⟩",
        r"[-\infty, 2]": "(-∞, 2]",
        r"[1, \infty]": "[1, ∞)",
        r"[1, \infty, 3]": "[1, ∞, 3]",
        "[[1, 2], 3]": "[[1, 2], 3]",
        "[(1, 2), (3, 4)]": "[(1, 2), (3, 4)]",
        "([1, 2], [3, 4])": "([1, 2], [3, 4])",
        "[[1, 2], [3, 4]]": "matrix([1, 2], [3, 4])",
        r"A \cup B": "A ∪ B",
        r"AB \cap CD": "AB ∩ CD",
        r"\mathbb{R} \setminus \{1\}": "ℝ ∖ {1}",
        "1:2:3": "1 : 2 : 3",
        r"\mathbb{Z}": "ℤ",
        "(1:2)": "1 : 2",
        r"{5 \choose 2}": r"{5 \choose 2}",
        r"{1 \over 2}": r"{1 \over 2}",
        r"({1 \over 2}, 3)": r"({1 \over 2}, 3)",
        r"\begin{pmatrix}1&2\\[2pt]3&4\\\end{pmatrix}": "matrix([1, 2], [3, 4])",
        r"\begin{Bmatrix}1\end{Bmatrix}": "matrix([1])",
        r"\left(\begin{array}{cc}1&2\end{array}\right)": "matrix([1, 2])",
        r"2\left[\begin{array}{c}1\end{array}\right]": r"2\begin{pmatrix}1\end{pmatrix}",
        "1 ± x": "1 + x, 1 - x",
        "±1 ± x": "+1 + x, +1 - x, -1 + x, -1 - x",
        "±1 ± x ± y": "+1 + x + y, +1 + x - y, +1 - x + y, +1 - x - y, -1 + x + y, -1 + x - y, -1 - x + y, -1 - x - y",
        "±1 ∓ x": "+1 - x, -1 + x",
        r"\{±1\}": "{+1, -1}",
        "{±1}": "{+1, -1}",
        "(±1, 2)": "(+1, 2), (-1, 2)",
        r"(0,1) ∪ \{±2\}": "(0, 1) ∪ {+2, -2}",
    }
    gives(read, table)


def test_relations_keep_their_sides(gives, read):
    table = {
        "1 < x ≤ 2": "1 < x ≤ 2",
        "AB < CD": "AB < CD",
        "red < 2": "unreadable: the words 'red' are not understood there",
        "a" * 40
        + "e < 2": "unreadable: the words 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' are not understood there",
        "x ≈ 2": "x = 2",
        "x = 1/3 ≈ 0.33": "x = 1/3 = 0.33",
        "1/3 ≈ 0.33": "1/3 = 0.33",
        "x ≈ 1.5 ≈ 2": "x = 1.5 = 2",
        "x < 1/3 ≈ 0.33": "x < 1/3 ≈ 0.33",
        "x = 1 + 1 = 2": "x = 1 + 1 = 2",
        "2x = 1 + 1 = 2": "2x = 1 + 1 = 2",
        "2x = y ∈ [0, 1]": "2x = y ∈ [0, 1]",
        "x ∈ [0, 1]": "x = [0, 1]",
        "(x, y) = (1, 2)": "x = 1, y = 2",
        "(x, y) = (1, 2, 3)": "(x,y) = (1, 2, 3)",
        "(x, y) ∈ (1, 2)": "(x,y) = (1, 2)",
        "(x, y) = [1, 2]": "(x,y) = [1, 2]",
        "x = (1, 2)": "x = (1, 2)",
        "a_{1} = 2": "a_1 = 2",
        r"\text{top speed} = 2": "“top speed” = 2",
        "X = 2": "X = 2",
    }
    gives(read, table)


def test_each_text_is_read_as_its_kind(gives):
    table = {
        "x = 2": "x with an equation",
        r"\frac{dy}{dx} = 2": r"\fracdydx with no equation",
        "(1, 2)": "()",
        "1 or 2": "or",
        "ℕ": "ℕ",
        "ℚ": "ℚ",
        "ℂ": "ℂ",
        "1 < 2": "Relation",
        "5 km": "Quantity",
    }
    gives(kind, table)


def test_semicolons_part_rows_and_plus_or_minus_multiplies_answers(gives, read):
    table = {
        "1, 2; 3, 4": "(1, 2), (3, 4)",
        "1; 2": "1, 2",
        "[1, 2, 3)": "unreadable: an interval needs two ends",
        "±1 ∓ x": "+1 - x, -1 + x",
        "±1±2±3±4": "unreadable: it has over three ± signs",
        r"\{±1\}": "{+1, -1}",
        "{±1}": "{+1, -1}",
        r"(A \cup B) + 1": "unreadable: '∪' is not understood there",
        "$4th$, 1": "4th, 1",
        "is": '"is"',
        "X_1 = 2": "X_1 = 2",
        r"\Theta = 2": r"\Theta = 2",
        "1" * 10_001: "unreadable: it is over the limit of 10,000 characters",
    }
    gives(read, table)
