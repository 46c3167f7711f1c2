def test_sets_of_numbers_are_brought_to_one_form(gives, same):
    table = {
        (r"\mathbb{R}", r"(-\infty, \infty)"): True,
        (r"\mathbb{Z}", r"\mathbb{Z}"): True,
        (r"\mathbb{Z}", r"\mathbb{N}"): False,
        (r"\mathbb{Q}", r"\mathbb{C}"): False,
        (r"\mathbb{Z}", r"\emptyset"): False,
        (r"\mathbb{Z}", "(0, 1)"): False,
        (r"[0,2]\cap[1,3]", "[1,2]"): True,
        (r"[0,2]\setminus\{2\}", "[0,2)"): True,
        (r"[0,1]\cup[1,2]", "[0,2]"): True,
        ("x ≥ 2", r"[2,\infty)"): True,
        ("x > 2", r"[2,\infty)"): False,
        ("x < 2", r"(-\infty,2)"): True,
        ("x ≠ 2", r"\mathbb{R}\setminus\{2\}"): True,
        ("2x = 4 or x > 3", "x > 3 or x = 2"): True,
        ("x = 2 or x > 3", r"\{2\}\cup(3,\infty)"): True,
    }
    gives(same, table)


def test_pieces_of_a_union_are_compared_in_order(gives, same):
    table = {
        (r"\{1\}\cup\{2\}", "2, 1"): True,
        (r"\{1\}\cup\{2\}", "1 or 3"): False,
        (r"(0,1)\cup(2,3)", r"(0,1)\cup(2,3]"): False,
        (r"(0,1)\cup(2,3)", r"[0,1)\cup(2,3)"): False,
        (r"(0,1)\cup(2,3)", r"(0,1)\cup(2,4)"): False,
        (r"(0,\ln 6)\cup\{5\}", r"\{5\}\cup(0,\ln 2+\ln 3)"): True,
        (r"\{\ln 6\}\cup\{2\}", r"\{\ln 2+\ln 3, 2\}"): True,
        (r"(0,1)\cap(2,3)", r"\emptyset"): True,
        (r"(0,1)\cap(2,3)", r"\{1\}"): False,
        (r"\mathbb{Z}\cup(0,1)", "(0,1)"): "undecided: the sets could not be brought to one form",
        (
            r"\mathbb{R}\setminus\mathbb{Z}",
            "(0,1)",
        ): "undecided: the sets could not be brought to one form",
        (r"\{a\}\cup\{1\}", r"\{2\}"): "undecided: the sets could not be brought to one form",
        (r"\mathbb{R}", "(1,2,3)"): "undecided: a tuple cannot be compared with a set of numbers",
        (r"\mathbb{R}", "(2,1)"): "undecided: a tuple cannot be compared with a set of numbers",
        (r"\mathbb{R}", "⟨1,2⟩"): "undecided: a tuple cannot be compared with a set of numbers",
    }
    gives(same, table)


def test_an_inequality_is_a_set_once_it_is_solved(gives, same):
    table = {
        ("1 < x ≤ 2", "(1,2]"): True,
        ("x > 1, x < 2", "(1,2)"): True,
        ("x < 1, x > 2", r"(-\infty,1)\cup(2,\infty)"): True,
        ("x > 1 or x < 2", r"\mathbb{R}"): True,
        (r"-\infty < x < 2", r"(-\infty,2)"): True,
        (r"x \in (1,2)", "1 < x < 2"): True,
        (r"y \in (1,2)", "1 < x < 2"): False,
        (r"x \in (1,2)", r"(1,1.5]\cup(1.5,2)"): True,
        (
            "2x > 2",
            r"(1,\infty)",
        ): "undecided: an inequality is compared with a set before it is solved",
        (
            "x > y",
            "(1,2)",
        ): "undecided: an inequality in several variables cannot be compared with a set",
        ("1 < 2 < x", "2 < x"): "undecided: an inequality has no variable",
    }
    gives(same, table)


def test_inequalities_match_when_terms_are_moved_or_scaled(gives, same):
    table = {
        ("x > 2", "2 < x"): True,
        ("x > 2", "2x - 4 > 0"): True,
        ("x + y > 2", "-x - y < -2"): True,
        ("x + y > 2", "x + y < 2"): False,
        ("x + y > 2", "x + y ≥ 2"): False,
        ("x + y ≠ 2", "-x - y ≠ -2"): True,
        ("x > 2", "y > 2"): False,
        (
            "x^2 + y > 2",
            "x + y > 2",
        ): "undecided: the inequalities differ in form, and could not be solved",
        ("x + f(y) > 2", "x + 2f(y) > 2"): False,
        ("f(x) > 2", "2f(x) > 4"): True,
        ("f(1) > 2", "2f(1) > 4"): True,
        ("x > 1, y > 1", "y > 1, x > 1"): True,
        (
            "x > 1, y > 1",
            "x > 1 or y > 1",
        ): "undecided: the inequalities differ in form, and could not be solved",
        ("x > y, y > 1", "x > y"): False,
        ("1 < 2", "2 > 1"): True,
        ("1 < 2", "1 < 3"): "undecided: the inequalities differ in form, and could not be solved",
        ("1 < 2", "2 < 3"): "undecided: the inequalities differ in form, and could not be solved",
        ("1 < 2", "x < 3"): False,
        ("x < 5 cm", "x < 5 km"): False,
        ("x < 500 cm", "x < 5 m"): True,
        ("1 cm < x < 5 km", "x < 5"): False,
        (r"2x \in (1, 2)", "x < 1"): "undecided: this kind of relation cannot be compared",
    }
    gives(same, table)


def test_other_inequalities_are_solved(gives, same):
    table = {
        ("x^2 < 4", "-2 < x < 2"): True,
        ("|x| < 2", "-2 < x < 2"): True,
        ("x^2 ≤ 4", "-2 < x < 2"): False,
        ("e^x > 1", "x > 0"): "undecided: the inequalities differ in form, and could not be solved",
        (r"0 < x < \infty", "x > 0"): True,
    }
    gives(same, table)


def test_equations_match_when_they_have_the_same_solutions(gives, same):
    table = {
        ("2x + 6y = 10", "x + 3y = 5"): True,
        ("x - y = 0", "y - x = 0"): True,
        ("x + y = 1", "x + y = 2"): False,
        ("x + y = 1", "x + t = 1"): False,
        ("1 + 1 = 2", "2x = 2"): False,
        ("2x = 2", "x ≠ 1"): False,
        ("x + 0 = 1", "2x ≤ 2"): False,
        ("xy = 1", "y = 1/x"): True,
        ("xy = x", "y + x = 1 + x"): False,
        ("x^2 = 1", "2x = 2"): False,
        ("(x-1)^2 = 0", "2x = 2"): True,
        ("xy = x", "x^2y = x^2"): True,
        ("xy - x = 0", "(x+1)(y-1) = 0"): False,
    }
    gives(same, table)


def test_equations_that_cannot_be_solved_are_undecided(gives, same):
    table = {
        ("e^x = 1", "2x = 0"): "undecided: the equations differ in form, and could not be solved",
        (
            r"\frac{1}{x} = 0",
            r"\frac{1}{x^2} = 0",
        ): "undecided: the equations differ in form, and could not be solved",
        (r"\sin^2 x = y", r"1 - \cos^2 x = y"): True,
    }
    gives(same, table)


def test_number_sets_operations_and_signs_are_all_known(gives, same):
    table = {
        (r"\mathbb{R}", r"(-\infty, \infty)"): True,
        (r"\mathbb{Z}", r"\mathbb{N}"): False,
        (r"\mathbb{Q}", r"\mathbb{C}"): False,
        (r"[0,2]\cap[1,3]", "[1,2]"): True,
        (r"[0,2]\setminus\{2\}", r"[0,1]\cup[1,2)"): True,
        ("x ≥ 2", r"[2,\infty)"): True,
        ("2x = 4", "x + 0 = 2"): True,
    }
    gives(same, table)


def test_a_named_set_must_be_about_the_same_variable(gives, same):
    table = {
        (r"x \in (1,2)", "1 < x < 2"): True,
        (r"y \in (1,2)", "1 < x < 2"): False,
        (r"x \in (1,2)", r"(1,2)\cup(1,2)"): True,
    }
    gives(same, table)


def test_equations_are_compared_by_their_roots(gives, same):
    table = {
        ("x^2 = 1", "2x = 2"): False,
        ("(x-1)^2 = 0", "2x = 2"): True,
        (
            r"x + \cos x = 0",
            "2x = 2",
        ): "undecided: the equations differ in form, and could not be solved",
    }
    gives(same, table)
