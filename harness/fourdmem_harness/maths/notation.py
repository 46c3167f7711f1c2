"""Bring LaTeX, ASCII and Unicode to one notation, in which “quotes” mark text that is no maths."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

from fourdmem_harness.maths.values import UnreadableError
from fourdmem_harness.maths.words import GREEK, in_english, is_word

_DELIMITED = re.compile(
    r"\\[\\$]|\$\$(.{1,2000}?)\$\$|\\\[(.{1,2000}?)\\\]|\\\((.{1,2000}?)\\\)"
    r"|\$((?:\\.|[^$\\\n]){1,2000})\$",
    re.DOTALL,
)
# What is left of \frac, \boxed, \times, \right or \neq once a shell or JSON has read the escape.
MANGLED = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f]|\x0c[a-z]|\t(?:imes|ext|frac|heta|an\b|riangle)|\right|\neq\b"
)
_TEXT_COMMAND = r"\\(?:text(?:bf|it|rm|normal|sf|tt)?|mbox|mathrm|emph)(?![A-Za-z])\s*"
_FONT_COMMAND = (
    r"\\(?:math(?:bf|it|sf)|boldsymbol|bm|operatorname|underline|boxed|fbox)(?![a-z])\s*"
)
_ORDINAL = rf"{_TEXT_COMMAND}\{{(?:st|nd|rd|th)\}}"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿˣ"

_ABBREVIATED = {"K": "thousand", "M": "million", "B": "billion"}

_SIGNS = {
    "-": "− – — ‐ ‑",
    "*": r"× · ⋅ ∙ • ∗ \times \cdot \ast",
    "/": r"÷ ⁄ ∕ \div",
    "^": "**",
    "=": r"== ≡ \equiv",
    "≤": r"<= ⩽ ≦ \le \leq \leqslant",
    "≥": r">= ⩾ ≧ \ge \geq \geqslant",
    "≠": r"\ne \neq \not=",
    "<": r"\lt",
    ">": r"\gt",
    "≈": r"\approx",
    "±": r"+/- \pm",
    "∓": r"\mp",
    "∞": r"\infty",
    "∈": r"\in",
    "∪": r"\cup",
    "∩": r"\cap",
    "∖": r"\setminus \backslash",
    "⦃": r"\{ \lbrace",
    "⦄": r"\} \rbrace",
    "⦃⦄": r"∅ \emptyset \varnothing",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "|": r"\vert \lvert \rvert \mid",
    "%": r"\%",
    "¤": r"\$",
    "'": r"′ ’ ^\prime ^{\prime}",
    "''": r"″ ^{\prime\prime}",
    "°": r"º ˚ \degree \textdegree",
    " or ": r"\lor \vee ∨",
    " and ": r"\land \wedge ∧",
    "→": r"\to \rightarrow",
    " for all ": r"\forall ∀",
    "…": r"\ldots \cdots \dots \dotsb \dotsc ⋯",
    "Å": r"\AA",
    "⇔": r"\Leftrightarrow \Longleftrightarrow \iff ⟺",
    "\\hbar ": "ħ ℏ",
    "\\ell ": "ℓ",
    "\\frac ": r"\dfrac \tfrac \cfrac",
    "\\binom ": r"\dbinom \tbinom",
    "\\sqrt ": "√",
    "\\sqrt[3]": "∛",
    "\\sqrt[4]": "∜",
    "\\phi ": r"\varphi",
    "\\epsilon ": r"\varepsilon",
    "\\mod ": r"\bmod",
    " ": r"\, \; \: ~ \quad \qquad",
    "": r"\! \left \right \left. \right. \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl"
    r" \biggr \displaystyle \textstyle \limits \rm \bf",
}
_SIGN_FOR = {old: new for new, olds in _SIGNS.items() for old in olds.split()} | {"\\ ": " "}
_SIGN = re.compile(
    r"\\(?:left\.|right\.|not=|[A-Za-z]+|.)"
    r"|\^\\prime|\^\{(?:\\prime){1,2}\}|\*\*|[<>=]=|\+/-|[^ -}]"
)

_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_BEFORE_SIGNS: list[_Rewrite] = [
    (r"\^\s*(?:\\circ|\{\s*(?:\\circ|°)\s*\}|°)", "°"),
    (r"(?<=\d),\\!\s*(?=\d{3})", "{,}"),
    (r"\\mathbb\s*\{?([RZNQC])\}?", lambda m: "ℝℤℕℚℂ"["RZNQC".index(m[1])]),
    (
        r"(?s)\\left\\\{\s*\\begin\{(array|aligned)\}(?:\{[lcr]+\})?(.*?)\\end\{\1\}\s*\\right\.",
        lambda m: _rows(m[2], "cases"),
    ),
    (
        r"(?s)\\begin\{(align|aligned|equation|gather|gathered|d?cases)\*?\}(.*?)\\end\{\1\*?\}",
        lambda m: _rows(m[2], m[1]),
    ),
    (r"(?s)\\begin\{(array)\}\{l+\}(.*?[=,].*?)\\end\{array\}", lambda m: _rows(m[2], m[1])),
    (r"\.\.\.", "…"),
    (r"(?<=\d) ?[µμ](?=[mgsACFHL]\b)", " u"),
    ("[①-⑨]+", lambda m: ", ".join(_plain(m[0]))),
    (r"\b(?:np|numpy|math|sympy|sp)\.(?=[a-z])", ""),
    (r"\bUS ?(?=¤)", ""),
    (r"\bRs\.? ?(?=\d)", "₹"),
    (rf"\^(?:\{{{_ORDINAL}\}}|{_ORDINAL}|\{{(?:st|nd|th)\}}(?<=\d\^....))", ""),
    (r"\\(?:color|textcolor|hspace)\{[^{}]*\}|\\(?:[Ll]arge|LARGE|[Hh]uge|small)\b", " "),
    (rf"(?i){_TEXT_COMMAND}\{{ *(?:the )?(?:final )?answer(?: is:?| ?:) *\}}", ""),
    (rf"{_TEXT_COMMAND}\{{([^{{}}]*)\}}", lambda m: _quote(m[1])),
    (rf"(?:{_FONT_COMMAND}|{_TEXT_COMMAND})\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", r" \1 "),
    (rf"{_FONT_COMMAND}|{_TEXT_COMMAND}", ""),
    (f"[{_SUPERSCRIPTS}]+", lambda m: f"^{{{_plain(m[0])}}}"),
    ("[₀-₉ₙ]+", lambda m: f"_{{{_plain(m[0])}}}"),
    ("[¼-¾⅐-⅞]", lambda m: "\\frac{{{}}}{{{}}}".format(*_plain(m[0]).split("⁄"))),
    ("[！-～℃℉µ𝐀-𝟿]", lambda m: _plain(m[0])),
]
_AFTER_SIGNS: list[_Rewrite] = [
    (r"\s+", " "),
    (r" != |(?<=[A-Za-z]) ?!=", "≠"),
    (r"(?i)(?<![a-z\\])(?:infinity|inf|infty)\b|\boo\b", "∞"),
    (r"(?<=[)\]⦄]) ?U ?(?=[(\[⦃])", "∪"),
    (r"(?<=ℝ) ?[-\\] ?(?=[⦃{])", "∖"),
    (r"(?:^|(?<=∪ )|(?<=∪))\](?=[^\[\]]*[,;])", "("),
    (r"(?<=[\d∞}])( ?)\[(?= ?(?:∪|$))", ")"),
    (r"(?<=[¤€£])([\d.]+)([kKMB])\b", lambda m: f"{m[1]} {_ABBREVIATED[m[2].upper()]}"),
    (r"(= ?-?(?:[\d./]+|\\frac ?\{\w+\}\{\w+\})) (?=[a-z](?:_\w)? ?=)", r"\1, "),
    (r"^(\([^()]*,[^()]*\))\^\{? ?(?:T|“T”|\\top) ?\}?$", r"\1"),
    (r"^\[(?:(?:-?[\d./]+ )+-?[\d./]+(?:; ?|\]$)){2,}", lambda m: _matlab(m[0])),
    (r"(?<=\d) \\Omega ?$", "“ohm”"),
    (r"^(?:.*[=<>≤≥].*)?(?:\\(?:(?:Longr|R)ightarrow|implies|therefore)\b|[⇒⟹∴]|^[=-]>) ?", ""),
    (r"(?i)^(?:negative|minus) ", "-"),
    (r"“? ?(?:is )?not equal to ?”?(?= ?-?\d)", " ≠ "),
    (r"(?<=\S),? ?“?\b(?:only|respectively|(?:is|are) the only \w+)\.?”?\.?$", ""),
    (r"(?<=\S) ?\( ?(?:for all )?([a-z](?:, ?[a-z])* ?∈ ?[ℝℤℕℚRZNQ][^()]{0,6})\)$", r" for \1"),
    (r"\\mu ?“(?=[mgsACFHL]”)", "“u"),
    (r"(?<=\d) \\mu +(?=[mCFH]$)", " u"),
    (r"(?i)^(?:(?:approximately|about|exactly) |≈ ?)", ""),
    (r"(?<=[\d}]) ?“?(?:per ?cent|pct)\b”?", "%"),
]


def math_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each piece of delimited maths starts and ends, and what it holds."""
    position = 0
    while match := _DELIMITED.search(text, position):
        position = match.end()
        if match[4] and _is_money(match[4], text[position : position + 1]):
            position = match.start() + 1
        elif match.lastindex:
            yield match.start(), position, match[match.lastindex]


def _is_money(between_dollars: str, following: str) -> bool:
    if not re.match(r"[\d.]", between_dollars) or "\\" in between_dollars:
        return False
    spaced = re.findall(r"(?<= )[A-Za-z]{2,}", between_dollars)
    return following.isdigit() or any(map(is_word, spaced))


@lru_cache(maxsize=256)
def normalize(text: str) -> tuple[str, bool]:
    """The text in our notation, and whether it was delimited as maths."""
    if MANGLED.search(text):
        raise UnreadableError("it holds a control character; was a backslash read as an escape?")
    text = re.sub('[“”"`\u200b-\u200d\u2060\ufeff]', "", unicodedata.normalize("NFC", text))
    text = re.sub(r"^\$([^$]+)\$$", lambda m: m[0].replace("\n", " "), in_english(text).strip())
    if "\\begin" not in text:
        text = re.sub(r"\\\\(?=[A-Za-z]{2}|[{}()\[\]%])", r"\\", text)
    pieces, position = [], 0
    for start, end, inside in math_spans(text):
        pieces += [_outside(text[position:start]), inside]
        position = end
    text = " ".join([*pieces, _outside(text[position:])]) if pieces else text
    text = _rewrite(re.sub(r"(?<!\\)\$", "¤", text), _BEFORE_SIGNS)
    text = _rewrite(_SIGN.sub(_sign, text).strip(), _AFTER_SIGNS)
    return re.sub(r"(?<!\.)[.,;]$", "", text.strip()).strip(), bool(pieces)


def _rows(body: str, environment: str) -> str:
    """Aligned rows as a list, and each of several cases as "value if condition"."""
    if "\\begin" in body:
        return body
    joined = re.sub(r"\\\\\s*&?\s*(?==|\\approx)", " ", body)
    rows = [row.strip(" \n,.;&") for row in re.split(r"\\\\(?:\[\w+\])?", joined)]
    cases = "cases" in environment and all(re.search(r"&(?!\s*=)", row) for row in rows if row)
    # Rows that lead up to solved ones, as 2x = 10 does to x = 5, are a chain of reasoning.
    solved = [row for row in rows if re.match(r"[a-z]\s*&?=", row)]
    if (
        not cases
        and len(solved) == 1
        and solved == rows[-1:]
        and len(set(re.findall(r"(?<![\\a-z])[a-z]\b", body))) == 1
    ):
        rows = solved
    listed = ("; " if cases else ", ").join(
        re.sub(r",?\s*&", " if " if cases else " ", row) if cases else row.replace("&", " ")
        for row in rows
        if row
    )
    return f" ({listed}) " if cases else f" {listed} "


def _matlab(matrix: str) -> str:
    return "[" + re.sub("; ?", "],[", matrix).replace(" ", ",") + "]"


def _outside(text: str) -> str:
    return _quote(text.rstrip(". ")) if re.fullmatch(r"[A-Za-z /]+\.?", text) else text


def _quote(text: str) -> str:
    inside = text.replace("~", " ").strip()
    if inside in ("e", "i", "d", "and", "or") or not re.fullmatch(
        r"[A-Za-z][A-Za-z ./'-]*", inside
    ):
        return f" {inside} "
    return re.sub(r"(?i) ?\b(and|or)\b ?", lambda m: f"” {m[1].lower()} “", f"“{inside}”").replace(
        "“”", ""
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _sign(match: re.Match[str]) -> str:
    found = match[0]
    if len(found) == 1 and "GREEK" in (name := unicodedata.name(found, "")):
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        letter = letter.title() if "CAPITAL" in name else letter
        return f"\\{letter} " if letter in GREEK else found
    return _SIGN_FOR.get(found, found)


def _rewrite(text: str, rules: list[_Rewrite]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


_OPENING, _CLOSING = "([{⦃⟨“", ")]}⦄⟩”"
_BRACKET = re.compile(r"\\begin|\\end|[(\[{⦃⟨“)\]}⦄⟩”]")
MAX_DEPTH = 40


def outline(text: str) -> str:
    """The text with all that is inside brackets blanked out, so that positions still match."""
    pieces, position, depth = [], 0, 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in _OPENING or bracket[0] == "\\begin":
            depth += 1
            if depth == 1:
                pieces.append(text[position : bracket.end()])
                position = bracket.end()
        else:
            depth -= 1
            if depth == 0:
                pieces.append("_" * (bracket.start() - position))
                position = bracket.start()
        if depth > MAX_DEPTH:
            raise UnreadableError(f"its brackets are nested over {MAX_DEPTH} deep")
        if depth < 0:
            break
    if depth:
        raise UnreadableError("its brackets do not match")
    return "".join(pieces) + text[position:]


def split(text: str, separator: str) -> tuple[list[str], list[str]]:
    """The parts between the separators that stand outside all brackets, and those separators."""
    found = list(re.finditer(separator, outline(text)))
    starts = [0, *(match.end() for match in found)]
    ends = [*(match.start() for match in found), len(text)]
    parts = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    return parts, [match[0].strip() for match in found]


def is_blank(text: str) -> bool:
    """Whether normalized text is no answer at all: bare signs, a gap, or an unclosed brace."""
    gap = re.search(r"^[^\w∞⦃]*$|[=,] ?(?:$|\))|^(?i:nan)$|/ ?0$", text)
    return bool(gap) or text.count("{") != text.count("}")


def spelling(text: str) -> tuple[str, ...]:
    """Normalized text without what cannot bear on its meaning: spaces, quotes and spare braces."""
    text = re.sub(r"\{ ?(\w|\\[A-Za-z]+) ?\}", r" \1 ", re.sub("[“”]", " ", text))
    text = re.sub(
        r"(?<![\\A-Za-z])[A-Z][a-z]{2,}", lambda m: m[0].lower() if is_word(m[0]) else m[0], text
    )
    return tuple(
        re.findall(r"\d+(?:\.\d+|,\d{3})*(?:[eE][-+]?\d)?|\\[A-Za-z]+|\S", text.rstrip(". "))
    )
