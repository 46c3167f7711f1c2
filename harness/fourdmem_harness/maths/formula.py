"""Rewrite a formula for the engine's parser, leaving it nothing to guess and nothing to drop.

Numbers and names become numbered slots. That keeps `R` from `r` and `f'` from `f`, stops `2(3)`
from being read as a mixed number, and lets all formulas of one shape share one slow parse.
"""

import re

from fourdmem_harness.maths.numerals import exact
from fourdmem_harness.maths.tokens import Tokens
from fourdmem_harness.maths.values import Atom, Call, Formula, UnreadableError
from fourdmem_harness.maths.words import FUNCTIONS, GREEK, words

_BRACKETS = {"(": ")", "{": "}", "[": "]", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_BRACKET_CALLS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_CALLS = ("abs", "floor", "ceil", "factorial", "det")
_LETTERS = GREEK | words("hbar ell imath aleph vartheta varrho varsigma varpi")
_ACCENTS = words(
    r"\bar \overline \vec \hat \widehat \tilde \widetilde \dot \ddot \overrightarrow \mathcal"
)
_ENDS = ("", "+", "-", "*", "/", ",", ")", "}", "]", "⌋", "⌉", "&", "\\\\", "\\end", "\\mod", "\\d")


def rewrite(text: str) -> Formula:
    tokens = Tokens(text)
    formula = _Rewriter(tokens).formula()
    tokens.expect("")
    return formula


def _raised(base: str, exponent: str) -> str:
    return f"{base}^{{{exponent}}}" if re.fullmatch(r"#\d+#", base) else f"({base})^{{{exponent}}}"


class _Rewriter:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._atoms: list[Atom] = []
        self._in_bars = False

    def formula(self) -> Formula:
        return self._extract(self._sum())

    def _slot(self, atom: Atom) -> str:
        self._atoms.append(atom)
        return f"#{len(self._atoms) - 1}#"

    def _call(self, name: str, *templates: str) -> str:
        return self._slot(Call(name, tuple(map(self._extract, templates))))

    def _extract(self, template: str) -> Formula:
        """A part that was already rewritten, as a formula of its own."""
        part = _Rewriter(self._tokens)
        renumbered = re.sub(r"#(\d+)#", lambda m: part._slot(self._atoms[int(m[1])]), template)
        return Formula(renumbered, tuple(part._atoms))

    def _sum(self) -> str:
        """One slot. Its terms are formulas of their own, so that templates are few and short."""
        terms = [self._term()]
        while self._tokens.peek() in ("+", "-"):
            terms.append(self._term())
        if len(terms) > 1:
            return self._call("add", *terms)
        return self._as_slot(terms[0])

    def _as_slot(self, latex: str) -> str:
        return latex if re.fullmatch(r"#\d+#", latex) else self._slot(self._extract(latex))

    def _term(self) -> str:
        latex = self._signs() + self._product()
        while sign := self._tokens.accept("*", "/", "\\mod"):
            minus = self._signs()
            operand = self._power() if sign == "/" else self._product()
            if sign == "/" and self._factor_follows():
                raise UnreadableError("a/bc may mean (a/b)c or a/(bc); add brackets")
            operand = f"(-{operand})" if minus else operand
            if sign == "\\mod":
                latex = self._call("mod", latex, operand)
            else:
                latex += ("/" if sign == "/" else "\\cdot") + operand
        return latex

    def _signs(self) -> str:
        negative = False
        while sign := self._tokens.accept("+", "-"):
            negative ^= sign == "-"
        return "-" * negative

    def _factor_follows(self) -> bool:
        following = self._tokens.peek()
        return following not in _ENDS and not (following == "|" and self._in_bars)

    def _product(self, *, until_function: bool = False) -> str:
        factors = [self._power()]
        while self._factor_follows():
            if until_function and self._tokens.peek()[1:] in FUNCTIONS:
                break
            if self._tokens.at_number() and self._tokens.peek(-1) not in (")", "}", "!", "|"):
                raise UnreadableError(f"no operator stands before {self._tokens.peek()[:20]}")
            factors.append(self._power())
        return "\\cdot".join(map(self._as_slot, factors))

    def _power(self) -> str:
        latex = self._atom()
        while sign := self._tokens.accept("^", "!", "!!", "%", "°"):
            if sign == "^":
                latex = _raised(latex, self._exponent())
            elif sign in ("!", "!!"):
                latex = self._call("factorial" if sign == "!" else "factorial2", latex)
            else:
                latex = self._call("percent" if sign == "%" else "degrees", latex)
        return latex

    def _exponent(self) -> str:
        sign, latex = self._signs(), self._argument()
        if self._tokens.accept("^"):
            latex = _raised(latex, self._exponent())
        return f"-({latex})" if sign else latex

    def _argument(self, *, one_digit: bool = False) -> str:
        """What a command or a `^` applies to: a group, a number or a letter."""
        if one_digit:
            self._tokens.split_digit()
        if self._tokens.peek().isalpha():
            return self._slot(self._tokens.take())
        return self._atom()

    def _until(self, closing: str) -> str:
        outer, self._in_bars = self._in_bars, closing == "|"
        latex = self._sum()
        self._in_bars = outer
        self._tokens.expect(closing)
        return latex

    def _atom(self) -> str:
        if self._tokens.at_number():
            return self._slot(exact(self._tokens.take()))
        token = self._tokens.take()
        command = token[1:] if token.startswith("\\") else None
        if token in _BRACKETS:
            inside = self._until(_BRACKETS[token])
            return self._call(_BRACKET_CALLS[token], inside) if token in _BRACKET_CALLS else inside
        if token.isalpha() or token == "∞" or command in _LETTERS or token in _ACCENTS:
            return self._name(token)
        if command in ("frac", "binom"):
            top, bottom = self._argument(one_digit=True), self._argument(one_digit=True)
            return f"{token}{{{top}}}{{{bottom}}}"
        if command == "sqrt":
            index = f"[{self._until(']')}]" if self._tokens.accept("[") else ""
            return f"\\sqrt{index}{{{self._argument()}}}"
        if command in FUNCTIONS:
            return self._function(command)
        if command in ("sum", "prod", "int", "lim"):
            return self._calculus(command)
        if command == "begin":
            return self._matrix()
        raise UnreadableError(f"{token!r} is not understood there" if token else "it ends too soon")

    def _name(self, token: str) -> str:
        name = token + f"{{{self._tokens.verbatim()}}}" if token in _ACCENTS else token
        while mark := self._tokens.accept("_", "'"):
            name += f"_{{{self._tokens.verbatim()}}}" if mark == "_" else mark
        if self._tokens.peek() == "(" and self._is_function(name):
            return self._slot(Call(f"{name}()", self._arguments()))
        return self._slot(name)

    def _is_function(self, name: str) -> bool:
        """`f(x+1)`, `p(2)` and `y(t)` are calls; `x(x+1)`, `mg(h+1)` and `\\pi(2)` are products."""
        if name in ("\\pi", "e", "i") or (name == "x" and self._tokens.peek(1) != "t"):
            return False
        if name == "g" and self._tokens.peek(-2) != "m":
            return True
        return name[0] == "f" or name == "\\Gamma" or "'" in name or self._tokens.simple_brackets()

    def _arguments(self) -> tuple[Formula, ...]:
        self._tokens.expect("(")
        arguments = [_Rewriter(self._tokens).formula()]
        while self._tokens.accept(","):
            arguments.append(_Rewriter(self._tokens).formula())
        self._tokens.expect(")")
        return tuple(arguments)

    def _function(self, name: str) -> str:
        if name in ("gcd", "lcm", "max", "min"):
            return self._slot(Call(name, self._arguments()))
        name = "arc" + name[1:] if name in ("asin", "acos", "atan") else name
        base = power = ""
        while mark := self._tokens.accept("^", *("_" if name == "log" else "")):
            if mark == "_":
                base = f"_{{{self._argument(one_digit=self._tokens.peek(1) in _ENDS)}}}"
            elif self._tokens.accept_all("{", "-", "1", "}") or self._tokens.accept_all("-", "1"):
                if f"arc{name}" not in FUNCTIONS:
                    raise UnreadableError(f"the inverse of {name} is not understood")
                name = f"arc{name}"
            else:
                power = self._argument(one_digit=True)
        if self._tokens.peek() in ("(", "{"):
            argument = self._argument()
        else:
            argument = self._as_slot(self._signs() + self._product(until_function=True))
        latex = self._call(name, argument) if name in _CALLS else f"(\\{name}{base}({argument}))"
        return _raised(latex, power) if power else latex

    def _calculus(self, name: str) -> str:
        """A sum, a product, a limit or a definite integral, as (body, variable, bounds...)."""
        self._tokens.expect("_")
        if name == "int":
            bounds = [self._argument(one_digit=True)]
        else:
            self._tokens.expect("{")
            variable = self._slot(self._tokens.take())
            self._tokens.expect("→" if name == "lim" else "=")
            bounds = [self._until("}")]
        if name != "lim":
            self._tokens.expect("^")
            bounds.append(self._argument(one_digit=name == "int"))
        body = self._sum() if name == "int" else self._term()
        if name == "int":
            self._tokens.expect("\\d")
            variable = self._slot(self._tokens.take())
        return self._call(name, body, variable, *bounds)

    def _matrix(self) -> str:
        kind = self._tokens.verbatim()
        if kind not in ("matrix", "pmatrix", "bmatrix", "vmatrix"):
            raise UnreadableError(f"the environment {kind[:20]} is not understood")
        rows = []
        while not self._tokens.accept("\\end"):
            cells = [self._sum()]
            while self._tokens.accept("&"):
                cells.append(self._sum())
            rows.append(self._call("row", *cells))
            self._tokens.accept("\\\\")
        self._tokens.verbatim()
        matrix = self._call("matrix", *rows)
        return self._call("det", matrix) if kind == "vmatrix" else matrix
