"""Cut a formula into numbers, letters, commands and signs."""

import re
from collections.abc import Iterator

from fourdmem_harness.maths.numerals import DECIMAL
from fourdmem_harness.maths.values import UnreadableError
from fourdmem_harness.maths.words import MATH_NAMES, OPERATORS, is_word

_TOKEN = re.compile(rf"{DECIMAL}|\\\\|\\[A-Za-z]+|[A-Za-z]+|!!|\S")
_NAMES = "|".join(sorted(MATH_NAMES, key=len, reverse=True))
_SPELLINGS = [
    (r"“([A-Za-z]+)”", r" \1 "),
    (r"\\?\blog(2|10)(?=\()", r"\\log_{\1}"),
    (r"\\?\bcbrt\b", r"\\sqrt[3]"),
    (r"¤(?=\d)", ""),
    (r"(?<=\d)\.(?= ?[-+*/)])", ""),
    (r"(?<=\d) x (?=\d)", "*"),
    (r"\{([^{}]+)\\choose([^{}]+)\}", r"\\binom{\1}{\2}"),
    (r"\{([^{}]+)\\over\b([^{}]+)\}", r"\\frac{\1}{\2}"),
    (r"\\?\b(?:binom|binomial|C)\((\d+), ?(\d+)\)", r"\\binom{\1}{\2}"),
    (r"(?<![\w.^/])(\d+)/(\d+) (?=[A-Za-z\\(])", r"(\1/\2)"),
]
_MIXED = re.compile(
    r"(?<![\d.^_])(?<!\\sqrt )(?<!\\sqrt)(\d+)"
    r"(?: ?\\frac ?(?:\{(\d+)\}\{(\d+)\}|(\d)(\d))| (\d+)/(\d+)(?![\d.^]))"
)


class Tokens:
    def __init__(self, text: str) -> None:
        text = _MIXED.sub(_mixed_number, text)
        for pattern, replacement in _SPELLINGS:
            text = re.sub(pattern, replacement, text)
        if "\\int" in text:
            text = re.sub(r"d ?([a-z])\b(?!.*d ?[a-z]\b)", r"\\d \1", text)
        elif re.search(r"\\frac ?\{ ?d[^{}]*\}\{ ?d ?[a-z]", text):
            raise UnreadableError("derivatives are not understood")
        self._items = [token for match in _TOKEN.finditer(text) for token in _cut(match)]
        self._position = 0

    def peek(self, ahead: int = 0) -> str:
        """The next token, or one before or after it; "" beyond either end."""
        index = self._position + ahead
        return self._items[index] if 0 <= index < len(self._items) else ""

    def take(self) -> str:
        token = self.peek()
        self._position += 1
        return token

    def accept(self, *choices: str) -> str:
        return self.take() if self.peek() in choices else ""

    def accept_all(self, *sequence: str) -> bool:
        found = all(self.peek(ahead) == token for ahead, token in enumerate(sequence))
        self._position += len(sequence) * found
        return found

    def expect(self, token: str) -> None:
        if (found := self.take()) != token:
            raise UnreadableError(
                f"{found[:20]!r} is not understood there" if found else "it ends too soon"
            )

    def at_number(self) -> bool:
        return self.peek()[-1:].isdecimal()

    def split_digit(self) -> None:
        """Make the first digit a token of its own, as in `\\frac12`."""
        if len(token := self.peek()) > 1 and token.isdecimal():
            self._items[self._position : self._position + 1] = token[0], token[1:]

    def verbatim(self) -> str:
        """One token, or all that is in the braces that come next."""
        if not self.accept("{"):
            return self.take()
        inside = ""
        while not self.accept("}"):
            if not self.peek():
                self.expect("}")
            inside += f"{{{self.verbatim()}}}" if self.peek() == "{" else self.take()
        return inside

    def simple_brackets(self) -> bool:
        """Whether the brackets that come next hold only a list, or one number or term."""
        inside = " ".join(self._items[self._position + 1 : self._position + 20]).partition(" )")[0]
        return "," in inside or bool(
            re.fullmatch(r"(?:- )?(?:[\d.]+|(?:\d+ )?[A-Za-z])|\\[a-z]+", inside)
        )


def _mixed_number(match: re.Match[str]) -> str:
    whole, top, bottom = filter(None, match.groups())
    if (len(top), top) >= (len(bottom), bottom):
        raise UnreadableError(f"{match[0][:30]} may be a mixed number or a product")
    return f"({whole}+{top}/{bottom})"


def _cut(match: re.Match[str]) -> Iterator[str]:
    """A run of letters is the names in it, like `sin` and `pi`, and single variables.

    A word after an operator, as in `2*width`, is one variable.
    """
    run = match[0]
    if not (run.isascii() and run.isalpha()) or match.string.endswith(
        ("\\begin{", "\\end{", "_{", "_{ "), 0, match.start()
    ):
        yield run
        return
    if run.lower() in MATH_NAMES and run not in MATH_NAMES - {"Pi"}:
        run = run.lower()
    pieces = re.findall(f"{_NAMES}|.", run)
    letters = sum(len(piece) == 1 for piece in pieces)
    around = match.string[max(0, match.start() - 2) : match.end() + 2]
    among_words = re.search(rf"\w {run}|{run} \w", around) and letters == len(run)
    if not (is_word(run) and not run.isupper() and (letters > 3 or among_words)):
        yield from (piece if len(piece) == 1 else f"\\{piece}" for piece in pieces)
    elif re.search(rf"[-+*/] ?{run}", around) and not among_words and run not in OPERATORS:
        yield run
    else:
        raise UnreadableError(f"the word {run[:20]!r} is not understood there")
