# ruff: noqa: E501
import re

from fourdmem_harness.maths.formula import rewrite
from fourdmem_harness.maths.values import Call, Formula


def written_out(atom):
    if isinstance(atom, Call):
        return f"{atom.name.removesuffix('()')}<{', '.join(map(written_out, atom.arguments))}>"
    if not isinstance(atom, Formula):
        return str(atom)

    def slot(match):
        inner = atom.atoms[int(match[1])]
        return f"‹{written_out(inner)}›" if isinstance(inner, Formula) else written_out(inner)

    return re.sub(r"#(\d+)#", slot, atom.template.replace("\\cdot", "·"))


def explicit(text):
    """With every product as ·, every call as name<…> and every group as ‹…›."""
    return written_out(rewrite(text)).removeprefix("‹").removesuffix("›")


def test_products_signs_and_powers_are_made_explicit(gives):
    table = {
        "2x - y + 1": "add<2·x, -y, 1>",
        "--x": "x",
        "+-x": "-x",
        "a*bc": "a·b·c",
        "a/b*c": "a/b·c",
        "a/-b": "a/(-b)",
        "a*-bc": "a·(-b·c)",
        "a/bc": "unreadable: a/bc may mean (a/b)c or a/(bc); add brackets",
        r"7 \mod 2x": "mod<7, 2·x>",
        "2(3)": "2·3",
        "(2)3": "2·3",
        "{2}3": "2·3",
        "2!3": "factorial<2>·3",
        "|2|3": "abs<2>·3",
        "x 3": "unreadable: no operator stands before 3",
        "x " + "1" * 30: "unreadable: no operator stands before 11111111111111111111",
        "[x]": "x",
        "|x|y|z|": "abs<x>·y·abs<z>",
        "|(2|x|)|": "abs<‹2·abs<x>›>",
        "|(x)y|": "abs<‹x·y›>",
        "⌊x⌋⌈y⌉": "floor<x>·ceil<y>",
        "(x": "unreadable: it ends too soon",
        "x)": "unreadable: ')' is not understood there",
        "x +": "unreadable: it ends too soon",
        "*": "unreadable: '*' is not understood there",
        "x,y": "unreadable: ',' is not understood there",
        "x & y": "unreadable: '&' is not understood there",
        "∞": "∞",
        "x^2": "x^{2}",
        "x^-2": "x^{-(2)}",
        "x^{ab}": "x^{‹a·b›}",
        "x^ab": "‹x^{a}›·b",
        "x^12": "x^{12}",
        "2^3^4": "2^{3^{4}}",
        "x^f(2)": "‹x^{f}›·2",
        "x!^2": "factorial<x>^{2}",
        r"\sqrt2^3": r"(\sqrt{2})^{3}",
        "3! + 3!!": "add<factorial<3>, factorial2<3>>",
        "5% + 5°": "add<percent<5>, degrees<5>>",
        r"\frac12": r"\frac{1}{2}",
        r"\frac123": "unreadable: no operator stands before 3",
        r"\frac{x}23": "unreadable: no operator stands before 3",
        r"\frac ab": r"\frac{a}{b}",
        r"\binom52": r"\binom{5}{2}",
        r"\sqrt12": r"\sqrt{12}",
        r"\sqrt[3]{x}": r"\sqrt[3]{x}",
    }
    gives(explicit, table)


def test_names_keep_their_marks(gives):
    table = {
        "x_1'": "x_{1}'",
        "x_{ab}": "x_{ab}",
        "x_{ cat }": "x_{cat}",
        "x_{cats}": "x_{cats}",
        "x_{a{b}}": "x_{a{b}}",
        "x_{1": "unreadable: it ends too soon",
        r"\bar x \overline{AB} \vec v \hat n": r"\bar{x}·\overline{AB}·\vec{v}·\hat{n}",
        r"\tilde x \dot y \overrightarrow{AB}": r"\tilde{x}·\dot{y}·\overrightarrow{AB}",
        r"\theta R r": r"\theta·R·r",
        "f(x+1)": "f<add<x, 1>>",
        "f_1(x+1)": "f_{1}<add<x, 1>>",
        "g(x+1)": "g<add<x, 1>>",
        "mg(h+1)": "m·g·add<h, 1>",
        "p(2)": "p<2>",
        "p(-2.5)": "p<‹-5/2›>",
        "p(2t)": "p<‹2·t›>",
        "p(T)": "p<T>",
        r"p(\theta)": r"p<\theta>",
        "p(a+1, b)": "p<add<a, 1>, b>",
        "p(a+1)": "p·add<a, 1>",
        "p(a+1)(2)": "p·add<a, 1>·2",
        "p(a+1) + f(1,2)": "add<p·add<a, 1>, f<1, 2>>",
        "y'(a+1)": "y'<add<a, 1>>",
        r"\Gamma(a+1)": r"\Gamma<add<a, 1>>",
        r"\pi(2)": r"\pi·2",
        "e(2)": "e·2",
        "i(2)": "i·2",
        "x(2)": "x·2",
        "x(t)": "x<t>",
        "f x": "f·x",
        "p(1+1+1+1+1+1+1+1+1,2)": "p<add<1, 1, 1, 1, 1, 1, 1, 1, 1>, 2>",
        "p(1+1+1+1+1+1+1+1+-1,2)": "p<add<1, 1, 1, 1, 1, 1, 1, 1, -1>, 2>",
        "p(1+1+1+1+1+1+1+1+1+1,2)": "unreadable: ',' is not understood there",
    }
    gives(explicit, table)


def test_a_function_takes_the_product_after_it(gives):
    table = {
        "sin 2x cos x": "‹(\\sin(‹2·x›))›·‹(\\cos(x))›",
        r"\sin(x)y": "‹(\\sin(x))›·y",
        r"\sin{x}y": "‹(\\sin(x))›·y",
        r"\sin -x": "(\\sin(‹-x›))",
        r"\sin^2 x": r"((\sin(x)))^{2}",
        r"\sin^23": r"((\sin(3)))^{2}",
        r"\sin^{-1} x": r"(\arcsin(x))",
        r"\tan^-1 x": r"(\arctan(x))",
        r"\ln^{-1} x": "unreadable: the inverse of ln is not understood",
        r"\sin^{-2} x": r"((\sin(x)))^{‹-2›}",
        "asin x + acos x + atan x": "add<‹(\\arcsin(x))›, ‹(\\arccos(x))›, ‹(\\arctan(x))›>",
        r"\log_2 8": r"(\log_{2}(8))",
        r"\log_28": r"(\log_{2}(8))",
        r"\log_10 x": r"(\log_{10}(x))",
        r"\log_{10}^2 x": r"((\log_{10}(x)))^{2}",
        r"\ln_2 x": "unreadable: '_' is not understood there",
        r"log2(8) + \log10(x)": "add<‹(\\log_{2}(8))›, ‹(\\log_{10}(x))›>",
        "gcd(4, 6) + lcm(4, 6)": "add<gcd<4, 6>, lcm<4, 6>>",
        "max(1, 2) + min(1, 2, 3)": "add<max<1, 2>, min<1, 2, 3>>",
        "gcd 4": "unreadable: '4' is not understood there",
        "max(1": "unreadable: it ends too soon",
        "abs x + floor x + ceil x + factorial x + det x": "add<abs<x>, floor<x>, ceil<x>, factorial<x>, det<x>>",
        r"x \sin y": "x·‹(\\sin(y))›",
        r"\sum_{k=1}^{n} k/2 + 1": "add<sum<k/2, k, 1, n>, 1>",
        r"\prod_{k=1}^12 k": "prod<k, k, 1, 12>",
        r"\lim_{x→0} x + 1": "add<lim<x, x, 0>, 1>",
        r"\int_0^1 d dt": "int<d, t, 0, 1>",
        r"\int_0^1 x": "unreadable: it ends too soon",
        r"\sum k": "unreadable: 'k' is not understood there",
        r"\lim_{x=0} x": "unreadable: '=' is not understood there",
        r"\frac{dy}{dx}": "unreadable: derivatives are not understood",
        r"\frac {d}{ d t} x": "unreadable: derivatives are not understood",
        r"\begin{pmatrix}1&2\\3&4\end{pmatrix}": "matrix<row<1, 2>, row<3, 4>>",
        r"\begin{matrix}1\end{matrix}": "matrix<row<1>>",
        r"\begin{bmatrix}1\end{bmatrix} x": "matrix<row<1>>·x",
        r"\begin{vmatrix}1\end{vmatrix}": "det<matrix<row<1>>>",
        r"\begin{averyveryverylongenvironment}1": "unreadable: the environment averyveryverylongenv is not understood",
    }
    gives(explicit, table)


def test_other_spellings_are_understood(gives):
    table = {
        "“sin”x": r"(\sin(x))",
        "“R”2": "unreadable: no operator stands before 2",
        "a“X”b": "a·X·b",
        "cbrt(8)": r"\sqrt[3]{8}",
        "¤5 + ¤6": "add<5, 6>",
        "2 x 3": "2·3",
        r"{5\choose2}": r"\binom{5}{2}",
        r"{1\over x}": r"\frac{1}{x}",
        "C(5, 2) + binomial(5,2)": "add<‹\\binom{5}{2}›, ‹\\binom{5}{2}›>",
        "1/2 x": "‹1/2›·x",
        "1/2 X": "‹1/2›·X",
        "x 1/2": "unreadable: no operator stands before 1",
        r"2\frac{1}{3}x": "add<2, 1/3>·x",
        r"2\frac13": "add<2, 1/3>",
        "2 1/3 + 1": "add<add<2, 1/3>, 1>",
        r"2\frac{9}{10}": "add<2, 9/10>",
        r"2\frac33": r"unreadable: 2\frac33 may be a mixed number or a product",
        "1" * 30
        + r"\frac32": "unreadable: 111111111111111111111111111111 may be a mixed number or a product",
        r"\sqrt2\frac13": "‹\\sqrt{2}›·‹\\frac{1}{3}›",
        r"\sqrt 2\frac13": "‹\\sqrt{2}›·‹\\frac{1}{3}›",
        r"x^2\frac13": "‹x^{2}›·‹\\frac{1}{3}›",
        "1.5e2x": "150·x",
        "2pix": r"2·\pi·x",
        "Sin x + Pi + Gamma + Theta": "add<‹(\\sin(x))›, \\pi, \\Gamma, \\Theta>",
        "arcsinhx": r"(\arcsinh(x))",
        "xyz": "x·y·z",
        "2*width": "2·width",
        "2 + width": "add<2, width>",
        "width": "unreadable: the word 'width' is not understood there",
        "2 width": "unreadable: the word 'width' is not understood there",
        "2*half": "unreadable: the word 'half' is not understood there",
        "2*width x": "unreadable: the word 'width' is not understood there",
        "2 cat": "unreadable: the word 'cat' is not understood there",
        "cat 2": "unreadable: the word 'cat' is not understood there",
        "2cat": "2·c·a·t",
        "2 CAT": "2·C·A·T",
        "2 pie": r"2·\pi·e",
        "2cats": "unreadable: the word 'cats' is not understood there",
        "2pier": r"2·\pi·e·r",
        "a" * 25 + "e": "unreadable: the word 'aaaaaaaaaaaaaaaaaaaa' is not understood there",
        "é": "é",
        "(1 \\" + "q" * 25: r"unreadable: '\\qqqqqqqqqqqqqqqqqqqqqqqqq' is not understood there",
        "x," + "1" * 25: "unreadable: ',' is not understood there",
    }
    gives(explicit, table)


def test_an_integral_takes_one_digit_bounds_and_a_whole_sum(gives):
    table = {
        r"\int_0^1 x + 1 dx": "int<add<x, 1>, x, 0, 1>",
        r"\int_0^12x dx": "int<‹2·x›, x, 0, 1>",
        r"\log_{2}^{3} x": r"((\log_{2}(x)))^{3}",
        "2^10": "2^{10}",
        "2*apix": r"2·a·\pi·x",
    }
    gives(explicit, table)
