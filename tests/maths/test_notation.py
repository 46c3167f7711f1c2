# ruff: noqa: E501
from fourdmem_harness.maths.notation import math_spans, normalize, outline, split


def normal(text):
    return normalize(text)[0]


def spans(text):
    return list(math_spans(text))


def test_each_spelling_of_a_sign_becomes_one_sign(gives):
    table = {
        "1 − 2 – 3 — 4 ‐ 5 ‑ 6": "1 - 2 - 3 - 4 - 5 - 6",
        r"a × b · c ⋅ d ∙ e • f ∗ g \times h \cdot i \ast j": "a * b * c * d * e * f * g * h * i * j",
        r"a ÷ b ⁄ c ∕ d \div e": "a / b / c / d / e",
        "2**3": "2^3",
        r"a == b ≡ c \equiv d": "a = b = c = d",
        r"a <= b ⩽ c ≦ d \le e \leq f \leqslant g": "a ≤ b ≤ c ≤ d ≤ e ≤ f ≤ g",
        r"a >= b ⩾ c ≧ d \ge e \geq f \geqslant g": "a ≥ b ≥ c ≥ d ≥ e ≥ f ≥ g",
        r"a \ne b \neq c \not= d": "a ≠ b ≠ c ≠ d",
        r"a \lt b \gt c \approx d": "a < b > c ≈ d",
        r"a +/- b \pm c \mp d": "a ± b ± c ∓ d",
        r"x \in \infty \cup A \cap B \setminus C \backslash D": "x ∈ ∞ ∪ A ∩ B ∖ C ∖ D",
        r"\{ \lbrace \rbrace \}": "⦃ ⦃ ⦄ ⦄",
        r"∅ \emptyset \varnothing": "⦃⦄ ⦃⦄ ⦃⦄",
        r"\langle \lfloor \lceil \rceil \rfloor \rangle": "⟨ ⌊ ⌈ ⌉ ⌋ ⟩",
        r"\vert \lvert \rvert \mid": "| | | |",
        r"\$5 + 5\%": "¤5 + 5%",
        r"f′ g’ h^\prime k^{\prime}": "f' g' h' k'",
        r"f″ g^{\prime\prime}": "f'' g''",
        r"1º 2˚ 3\degree 4\textdegree": "1° 2° 3° 4°",
        r"a\lor b\vee c∨d": "a or b or c or d",
        r"a\land b\wedge c∧d": "a and b and c and d",
        r"a \to b \rightarrow c": "a → b → c",
        r"\dfrac12 \tfrac12 \cfrac12": r"\frac 12 \frac 12 \frac 12",
        r"\dbinom52 \tbinom52": r"\binom 52 \binom 52",
        "√2 ∛2 ∜2": r"\sqrt 2 \sqrt[3]2 \sqrt[4]2",
        r"\varphi2 \varepsilon2": r"\phi 2 \epsilon 2",
        r"7\bmod2": r"7\mod 2",
        r"a\,b\;c\:d~e\quad f\qquad g\ h": "a b c d e f g h",
        r"a\!\left(\right)\left.\right.\big(\Big(\bigg(\Bigg(\bigl(\bigr)\Bigl(\Bigr)\biggl(": "a()((((()()(",
        r"\biggr)\displaystyle\textstyle\limits\rm\bf x": ") x",
        "θλΩΔ": r"\theta \lambda \Omega \Delta",
        "ο + ж": "ο + ж",
        r"\Foo + \foo": r"\Foo + \foo",
        "a\ue000b": "a\ue000b",
    }
    gives(normal, table)


def test_latex_and_unicode_are_made_plain(gives):
    table = {
        r"30^\circ": "30°",
        r"30^{ \circ }": "30°",
        "30^°": "30°",
        r"1,\!000": "1{,}000",
        r"\mathbb{R}\mathbb Z\mathbb{N}\mathbb{Q}\mathbb{C}": "ℝℤℕℚℂ",
        "np.sqrt(2) + math.pi + sp.E": "sqrt(2) + pi + sp.E",
        "4。": "4",
        "US$5": "¤5",
        "Rs. 50": "₹50",
        r"3^{\text{rd}}": "3",
        r"4^\text{th}": "4",
        "4^{th}": "4",
        "x^{th}": "x^{th}",
        r"1\color{red}2": "1 2",
        r"\Large 1\large\LARGE\Huge\huge\small": "1",
        r"\text{Final Answer: } 5": "5",
        r"\text{the answer is} 5": "5",
        r"5\text{ cm}": "5“cm”",
        r"5\textbf{cm}\mbox{s}\emph{kg}": "5“cm”“s”“kg”",
        r"2\mathbf{x_{1}}3": "2 x_{1} 3",
        r"\mathbf x + \boldsymbol y + \fbox z": "x + y + z",
        r"\text x": "x",
        r"\text{a{b}}": "a{b}",
        "x⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣ": "x^{0123456789+-nx}",
        "a₀₉ₙ": "a_{09n}",
        "¼ + ⅞": r"\frac{1}{4} + \frac{7}{8}",
        "１２ ℃ 𝐀": "12 °C A",
        "a \t\n b": "a b",
        "1 != 2": "1≠2",
        "x!=2": "x≠2",
        "X!=2": "X≠2",
        "3!=6": "3!=6",
        "Infinity, inf, oo, zoo": "∞, ∞, ∞, zoo",
        "(0,1) U (2,3)": "(0,1)∪(2,3)",
        r"ℝ - \{0\}": "ℝ∖⦃0⦄",
        "]0,1[": "(0,1)",
        "]0,1[ ∪ ]2,3 [": "(0,1) ∪ (2,3)",
        "$5k": "¤5 thousand",
        "$5K": "¤5 thousand",
        "€2.5M": "€2.5 million",
        "£3B": "£3 billion",
        "x = 1 y = 2": "x = 1, y = 2",
        r"x=\frac{1}{2} y_1=2": r"x=\frac{1}{2}, y_1=2",
        "(1,2)^T": "(1,2)",
        r"(1,2)^{\top}": "(1,2)",
        "[1 2; 3 4]": "[[1,2],[3,4]]",
        "[1 2;3 4]": "[[1,2],[3,4]]",
        r"5 \Omega": "5“ohm”",
        r"2x=4 \Rightarrow x=2": "x=2",
        r"a \implies b": "a \\implies b",
        "∴ 4": "4",
        "=> 4": "4",
        "Negative 4": "-4",
        "minus 4": "-4",
        "About 4": "4",
        "≈ 4": "4",
        "5 per cent": "5%",
        r"5\text{ pct}": "5%",
        '“4” "5" `6`\u200b\u200d\u2060\ufeff': "4 5 6",
        r"\\frac{1}{2}": r"\frac{1}{2}",
        r"\\SI": r"\SI",
        "4 .": "4",
        "4;": "4",
        "4...": "4…",
        "4X": "4X",
        r"\begin{pmatrix}a\\bc\end{pmatrix}": r"\begin{pmatrix}a\\bc\end{pmatrix}",
        r"\text{e}\text{i}\text{d}": "e i d",
        r"1\text{and}2\text{or}3": "1 and 2 or 3",
        r"\text{red and Blue}": "“red” and “Blue”",
        r"\text{A or b}": "“A” or “b”",
        r"\text{No~way}": "“No way”",
        r"1\text{2}3": "1 2 3",
        "$5$ km/h.": "5 “km/h”",
        "Area $5$": "“Area” 5",
        "$5$ X": "5 “X”",
        "$1$+$2$": "1 + 2",
    }
    gives(normal, table)


def test_aligned_rows_become_a_list(gives):
    table = {
        r"\begin{aligned} x + y &= 3 \\ x &= 1, \\ Y_1 &= 2. \end{aligned}": "x + y = 3, x = 1, Y_1 = 2",
        r"\begin{align*} x &= 1 + 1 \\ &= 2 \\ & \approx 2.0 \end{align*}": "x = 1 + 1 = 2 ≈ 2.0",
        r"\begin{cases} x+y=3 \\ x-y=1 \\ \end{cases}": "x+y=3, x-y=1",
        "\\begin{gather}\nx=X\n\\\\\ny=2X\\end{gather}": "x=X, y=2X",
        r"\begin{equation}\begin{pmatrix}1&2\\3&4\end{pmatrix}\end{equation}": r"\begin{pmatrix}1&2\\3&4\end{pmatrix}",
        r"\begin{align}a&b\end{align}": "a b",
    }
    gives(normal, table)


def test_it_knows_whether_the_text_was_delimited(gives):
    table = {
        "$x$": ("x", True),
        "x": ("x", False),
        r"\[x\]": ("x", True),
        "$5": ("¤5", False),
    }
    gives(normalize, table)


def test_delimited_maths_is_told_from_money(gives):
    table = {
        r"a $$x$$ b \[y\] c \(z\) d $w$": [
            (2, 7, "x"),
            (10, 15, "y"),
            (18, 23, "z"),
            (26, 29, "w"),
        ],
        "$$x\ny$$": [(0, 7, "x\ny")],
        "$x\ny$": [],
        r"\$5 and \$6": [],
        "$5 and $6": [],
        "$5 or so, $x$": [(10, 13, "x")],
        "$5-$6": [],
        "$5 xy$": [(0, 6, "5 xy")],
        r"$5 \text{ or so}$": [(0, 17, r"5 \text{ or so}")],
        "$x and y$": [(0, 9, "x and y")],
        "$.5 IS $": [],
        "$5$ 6": [(0, 3, "5")],
        "$5$x": [(0, 3, "5")],
        "$2$3$": [(2, 5, "3")],
        "$1$$2$": [(0, 3, "1"), (3, 6, "2")],
        r"\\ $x$": [(3, 6, "x")],
        "$5 is$": [],
    }
    gives(spans, table)


def test_an_outline_blanks_what_is_in_brackets(gives):
    table = {
        "a(b[c])d{e}f": "a(____)d{_}f",
        "⦃a⦄⟨b⟩“c”": "⦃_⦄⟨_⟩“_”",
        r"\begin{x}a\end{x}": r"\begin____\end{_}",
        ")(": "unreadable: its brackets do not match",
        "((": "unreadable: its brackets do not match",
        "(" * 40
        + ")"
        * 40: "(______________________________________________________________________________)",
        ")" + "(" * 42: "unreadable: its brackets do not match",
    }
    gives(outline, table)


def test_a_split_leaves_brackets_whole(gives):
    table = {
        ("a , (b, c),d", " ?,"): (["a", "(b, c)", "d"], [",", ","]),
        ("a", ","): (["a"], []),
    }
    gives(split, table)


def test_brackets_may_nest_forty_deep(gives):
    table = {
        "(" * 41 + ")" * 41: "unreadable: its brackets are nested over 40 deep",
    }
    gives(outline, table)


def test_only_whole_words_outside_maths_are_text(gives):
    table = {
        "$2$ + x": "2 + x",
    }
    gives(normal, table)
