# ruff: noqa: E501


def test_units_are_converted(gives, same):
    table = {
        ("1.5 km", "1500 m"): True,
        ("1.5 km", "1.5 m"): False,
        ("5 km", "5"): True,
        ("5m", "500 cm"): True,
        ("5m", "5"): False,
        ("5 km", "5 kg"): False,
        ("5 km", "5 cats"): "undecided: km and cats may or may not be one unit",
        ("5 km", "6 cats"): "undecided: km and cats may or may not be one unit",
        ("20°", "20°C"): True,
        ("20°", "20°F"): True,
        ("20°", "21°F"): False,
        ("20°C", "20°F"): False,
        ("20°", "20 K"): False,
        ("60°", "60"): True,
        ("60°", r"\pi/3"): True,
        ("60°", r"\frac{\pi}{3} \text{ rad}"): True,
        ("60°", "60 rad"): False,
        ("60°", "30+30"): True,
        ("60°", r"\pi/4"): False,
        ("60 km", r"\pi/3"): False,
        ("60°", r"\frac{\pi}{3} \text{ km}"): False,
        ("0°", "0 rad"): True,
    }
    gives(same, table)


def test_a_name_labels_its_value(gives, same):
    table = {
        ("x = 3", "3"): True,
        ("x = 3", "x = 3.0"): True,
        ("x = 3", "x = 4"): False,
        ("x = 3", "y = 3"): False,
        ("f(x) = 2x", "y = 2x"): True,
        ("f(x) = 2x", "y = 3x"): False,
        ("f(x) = 2x", "g(x) = 2x"): "undecided: f(x) and g(x) may or may not be one thing",
        ("f(1) = 2", "y = 2"): "undecided: f(1) and y may or may not be one thing",
        ("y = 2x", "x = y/2"): True,
        ("y = 2x", "t = 2x"): False,
        ("y = 2x", "x = 3"): False,
        ("x = 1+2", "y = 3"): False,
        (r"\frac{dy}{dx} = 2x", "y = 2x"): False,
        (r"\frac{dy}{dx} = 2x", "2y = 4x"): False,
        ("y = 2x", "2y = 4x"): True,
        ("y = 2x", "2y = 5x"): False,
        ("y = 2x", "3y = 2x"): False,
        (r"x \in (2, \infty)", "x > 2"): True,
        (r"y \in (2, \infty)", "x > 2"): False,
        ("x = 2", "x > 2"): False,
        (r"x \in (2, 3)", "(2, 3)"): True,
        ("P = (2, 3)", "2x = 3"): False,
    }
    gives(same, table)


def test_an_equation_gives_its_value_only_if_it_is_a_worked_sum(gives, same):
    table = {
        ("2+3=5", "5"): True,
        ("2+3=5", "6"): False,
        ("x+20=6", "6"): False,
        ("X+20=6", "6"): False,
        ("a+b=7", "7"): "undecided: the answer may be a+b or 7",
        ("2+2=5", "5"): "undecided: the answer may be 2+2 or 5",
        (r"\sqrt{2}+1=5", "5"): r"undecided: the answer may be \sqrt{2}+1 or 5",
        (
            "1+" * 30 + "1=" + "5" * 60,
            "5" * 60,
        ): "undecided: the answer may be 1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+1+ or 55555555555555555555555555555555555555555555555555",
        ("2x=4", "3x=6"): True,
        ("x > 2", "2"): False,
        ("x > 2", "blue"): "undecided: the words may or may not mean the same as the other side",
        ("2x = 4", "x > 2"): False,
        ("x<1 or x>2", r"(-\infty,1)\cup(2,\infty)"): True,
        ("x<1 or x>2", "x>2 or 2x<2"): True,
        ("x > 1, x < 2", "(1, 2)"): True,
        (r"\mathbb{R}", r"(-\infty, \infty)"): True,
        (r"(0,1]\cup(1,2)", "(0, 2)"): True,
        ("2x=4, 3y=6", "3y=6, x=2"): True,
    }
    gives(same, table)


def test_words_are_compared_without_case(gives, same):
    table = {
        ("Blue", "blue"): True,
        ("the circle", "a circle"): True,
        ("an oval", "oval"): True,
        ("right-angled", "right angled"): True,
        ("red", "blue"): False,
        ("dark red", "red"): "undecided: the words may or may not mean the same as the other side",
        (
            "dark red",
            "red dark",
        ): "undecided: the words may or may not mean the same as the other side",
        ("dark red", "dark blue"): False,
        ("ABC", "CAB"): "undecided: the words may or may not mean the same as the other side",
        ("ABC", "ABD"): False,
        ("stop", "pots"): False,
        ("AB", "A B"): True,
        ("AB", r"$A\,B$"): True,
        ("Second-best", "2"): "undecided: the words may or may not mean the same as the other side",
        (
            "nothing at all",
            r"\{\}",
        ): "undecided: the words may or may not mean the same as the other side",
        ("nothing", "2"): False,
        ("blue", "(1, 2)"): "undecided: the words may or may not mean the same as the other side",
    }
    gives(same, table)


def test_groups_are_compared_by_their_kind(gives, same):
    table = {
        ("1, 2", "2, 1"): True,
        ("1, 2", "1, 2, 2"): False,
        ("1, 1, 2", "1, 2, 2"): False,
        (r"\{1, 2\}", "2, 1, 1"): True,
        (r"\{1, 2\}", r"\{1, 2, 3\}"): False,
        (r"\{1\}", "1"): True,
        (r"\{1, 1\}", "1"): True,
        ("1 or 1.0", "1"): True,
        ("1, 1", "1"): False,
        ("1 or 2", "1"): False,
        ("(1, 2)", "(2, 1)"): False,
        ("(1, 2)", "(1, 2.0)"): True,
        ("(1, 2)", "(1, 2, 3)"): False,
        ("(1, 2)", "1, 2"): True,
        ("(1, 2)", "2, 1"): False,
        ("(1, 2)", "⟨1, 2⟩"): True,
        ("(1, 2)", "[1, 2]"): False,
        ("(1, 2, 3)", "[1, 2, 3]"): True,
        ("(1, 2, 3)", "⟨1, 2, 3⟩"): True,
        ("(1, 2, 3)", "1, 2, 3"): True,
        ("(1, 2)", r"\{1, 2\}"): False,
        ("[1, 2]", "1, 2"): False,
        ("x = 5, y = 8", "(5, 8)"): True,
        ("x = 5, y = 8", "(8, 5)"): False,
        ("y = 8, x = 5", "5, 8"): True,
        ("y = 8, x = 5", "8, 5"): False,
        ("x = 5, y = 8", "⟨5, 8⟩"): True,
        ("x = 5, y = 8", "[5, 8]"): True,
        ("x = 5, y = 8", r"\{5, 8\}"): False,
        ("z = 1, x = 2, y = 3", "(2, 3, 1)"): True,
        ("b = 8, a = 5", "(8, 5)"): True,
        ("y = 8, X = 5", "(8, 5)"): True,
        ("x = 5, y = 8", "y = 8, x = 5"): True,
        ("x = 5, x = 8", "8, 5"): True,
        ("x_1 = 5, x_2 = 8", "8, 5"): True,
        ("x = 5, y = 8, 9", "9, 8, 5"): True,
        (r"\begin{pmatrix}1\\2\end{pmatrix}", "(1, 2)"): True,
        (r"\begin{pmatrix}1&2\end{pmatrix}", "⟨1, 2⟩"): True,
        (r"\begin{pmatrix}1&2\end{pmatrix}", "(2, 1)"): False,
        (r"\begin{pmatrix}1&2\end{pmatrix}", "[1, 2]"): False,
        ("[[1, 2], [3, 4]]", "(1, 2, 3, 4)"): False,
        (r"\begin{pmatrix}2&4\end{pmatrix}", r"2\begin{pmatrix}1&2\end{pmatrix}"): True,
        (
            r"\begin{pmatrix}2&4\end{pmatrix}",
            "blue",
        ): "undecided: the words may or may not mean the same as the other side",
    }
    gives(same, table)


def test_ratios_match_in_proportion(gives, same):
    table = {
        ("2:4", "1:2"): True,
        ("2:4", "2:1"): False,
        ("2:4", "0.5"): True,
        ("2:4", "2"): False,
        ("1:2:3", "2:4:6"): True,
        ("1:2:3", "1:2"): False,
        ("1:2", "(1, 2)"): False,
        ("1:2", "blue"): "undecided: the words may or may not mean the same as the other side",
        ("0:1", "0:1"): True,
        ("0:0", "1:2"): False,
        ("1:0", "2:0"): True,
        ("1 km:2 km", "1000 m:2 km"): True,
        ("1 km:2 m", "2:4"): False,
        ("1:2 m", "2:4"): False,
        ("1:2", "1:AB"): False,
    }
    gives(same, table)
