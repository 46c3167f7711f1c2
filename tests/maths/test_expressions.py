from fourdmem_harness.maths.expressions import expression
from fourdmem_harness.maths.structure import readings
from fourdmem_harness.maths.values import UndecidedError


def value(text):
    try:
        return str(expression(readings(text)[-1]))
    except UndecidedError as error:
        return f"undecided: {error}"


def test_constants_and_calls_have_their_values(gives):
    table = {
        r"e^{i\pi}": "-1",
        r"-\infty": "-oo",
        "1+2+x": "x + 3",
        "|-3|": "3",
        r"|\begin{pmatrix}1&2\\3&4\end{pmatrix}|": "-2",
        "⌊2.5⌋": "2",
        "⌈2.5⌉": "3",
        "5!": "120",
        "5!!": "15",
        "1+5%": "21/20",
        r"\sin 30°": "1/2",
        r"7 \bmod 4": "3",
        "max(1, 2)": "2",
        "min(1, 2)": "1",
        r"\det\begin{pmatrix}1&2\\3&4\end{pmatrix}": "-2",
        r"\Gamma(5)": "24",
        "gcd(4, 6)": "2",
        "lcm(4, 6)": "12",
        "gcd(x, 6)": "gcd(x, 6)",
        "f(2)": "f()(2)",
    }
    gives(value, table)


def test_sums_products_integrals_and_limits_are_worked_out(gives):
    table = {
        r"\sum_{i=1}^{4} i": "10",
        r"\prod_{k=1}^{4} k": "24",
        r"\int_0^2 x dx": "2",
        r"\lim_{x \to \infty} 1/x": "0",
        r"\lim_{x \to 0} (x+2)": "2",
        r"\sum_{k=1}^{2} \pi k": "3*pi",
    }
    gives(value, table)


def test_a_bound_variable_has_its_kind(gives):
    table = {
        r"\sum_{k=1}^{n} \sin(\pi k)": "0",
        r"\int_0^1 \sin(\pi x) dx": "2/pi",
        r"\lim_{x \to 0} \frac{\sin(\pi x)}{x}": "pi",
        r"\int_0^1 (\sqrt{x^2}-|x|) dx": "0",
    }
    gives(value, table)


def test_variables_are_real_but_for_z(gives):
    table = {
        r"\sqrt{x^2}": "Abs(x)",
        r"\sqrt{z^2}": "sqrt(z**2)",
        r"\sqrt{z_1^2}": "sqrt(z_{1}**2)",
    }
    gives(value, table)


def test_an_odd_root_of_a_negative_number_is_real(gives):
    table = {
        r"\sqrt[3]{-8}": "-2",
        "(-8)^{2/3}": "4",
        "(-32)^{1/5}": "-2",
        "(-8)^{5/3}": "-32",
        r"\sqrt{-4}": "2*I",
        "(-2)^x": "(-2)**x",
        "8^{1/3}": "2",
        "(-2)^{-1}": "-1/2",
        "x^T": "x**T",
    }
    gives(value, table)


def test_matrices_multiply_in_order_and_transpose(gives):
    table = {
        "[[1, 2], [3, 4]]": "Matrix([[1, 2], [3, 4]])",
        r"\begin{pmatrix}1&2\end{pmatrix}^T": "Matrix([[1], [2]])",
        r"\begin{pmatrix}1&2\end{pmatrix}\begin{pmatrix}3\\4\end{pmatrix}": "Matrix([[11]])",
        r"\begin{pmatrix}1&1\\0&1\end{pmatrix}^3": "Matrix([[1, 3], [0, 1]])",
    }
    gives(value, table)


def test_what_has_no_value_is_undecided(gives):
    table = {
        "blue": "undecided: a number or a formula is needed where there is none",
        "(1, 2)": "undecided: a number or a formula is needed where there is none",
        "1/(1-1)": "undecided: 1/(1-1) has no value",
        r"\infty-\infty": "undecided: ∞-∞ has no value",
        "1/("
        + "0" * 60
        + ")": "undecided: 1/(00000000000000000000000000000000000000000000000 has no value",
    }
    gives(value, table)
