"""Read a final answer: a list, a set, an interval, a relation, words or a quantity.

Nothing is dropped. A part that is not understood is kept as `Unread`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import permutations, product, takewhile

from fourdmem_harness.maths import phrases
from fourdmem_harness.maths.notation import is_blank, normalize, outline, split
from fourdmem_harness.maths.numerals import commas_as_digits, join_digits, plain_number
from fourdmem_harness.maths.phrases import QUALIFIER, VARIABLE, unquoted
from fourdmem_harness.maths.quantities import bare_quantity, read_quantity
from fourdmem_harness.maths.values import (
    INTERVALS,
    NUMBER_SETS,
    SET_OPERATIONS,
    Domain,
    Family,
    Group,
    Named,
    Relation,
    Reply,
    Unread,
    UnreadableError,
    Value,
    Words,
    is_group,
    parts_of,
    unread_part,
)
from fourdmem_harness.maths.words import SECOND_THOUGHTS, in_english, is_word, spelled_number

MAX_ANSWER_CHARACTERS = 10_000

_NAME = (
    rf"(?!\\pi$|\\frac(?!\{{d)|\\sqrt)(?:{VARIABLE}(?:\^\{{-1\}})?(?: ?\([^()]*\))?"
    rf"|\\Delta ?{VARIABLE}|\|[A-Z]{{2}}\||\\overline\{{[A-Z]{{2}}\}}|(?:\\mathbb\{{E\}}|E)\[\w\]"
    r"|(?:m? ?\\angle ?)?[A-Z]{1,4}|“[^”]*”|[A-Za-z]{4,}|\\frac\{d[a-z]\}\{d[a-z]\}"
    rf"|\\(?:sin|cos|tan) ?(?!\\pi){VARIABLE}"
    rf"|\\lim ?_\{{[^{{}}]*\}} ?{VARIABLE}(?:\([a-z]\))?)"
)
_JOINT = rf"(?:[,;] ?)?(?:\b(?:and|or|OR|{QUALIFIER})\b ?,? ?)+|[,;]"
_OPTION = re.compile(r"(?:\( ?([A-Ja-e]) ?\)|([A-J]) ?[).:])(?: (?![-+*/=^] )(.+))?")
_SECOND_OPTION = re.compile(r"\(?\b[A-J][).:]|\b(?:or|and|not) \(?[A-J]\b|^(?:or|and|is|not)\b")
_PERMUTATIONS = (
    r"(?:all |any )?(?:of )?(?:its |their )?permutations?(?: thereof| of (?:it|these|them))?"
)
_DATE = (
    r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d\d?(?:, \d{4})?"
)
_MATRIX = r"\\begin\{[pbB]?matrix\}((?:(?!\\begin).)*)\\end\{[pbB]?matrix\}"


@lru_cache(maxsize=1024)
def readings(text: str) -> list[Value]:
    """What the text may mean, the likeliest first: `1,250` is a number or a list of two."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise UnreadableError(f"it is over the limit of {MAX_ANSWER_CHARACTERS:,} characters")
    inside = re.fullmatch(r"\\\((.*)\\\)|\$(.*)\$", text)
    if number := plain_number("".join(inside.groups("")) if inside else text):
        return [number]
    text, delimited = normalize(text)
    if text.lower() == "nan":
        raise UnreadableError("it is nan, which stands for a missing value")

    def read(part: str) -> Value:
        return _Reader(delimited=delimited).whole(part)

    text = join_digits(text)
    if parts := phrases.labelled_parts(text):
        return [Group("parts", tuple(map(read, parts)))]
    if labelled := _choice(text, read, delimited=delimited) or _date_or_time(text, read):
        return labelled
    if "," in text and (joined := commas_as_digits(text, delimited=delimited)) != text:
        found = [read(joined)]
        with suppress(UnreadableError):
            found += [] if re.search(r"[¤€£]|,0\d", text) else [read(text)]
        return found[:1] if unread_part(found[-1]) else found
    return [read(text)]


def is_readable(text: str, *, in_words: bool = False) -> bool:
    """Whether all of a text is understood as an answer. Labels and conditions need `in_words`."""
    try:
        value = readings(text)[0]
    except UnreadableError:
        return False
    parts, text = list(parts_of(value)), in_english(text)
    phrase = isinstance(value, Reply) or value == Group("{}", ())
    prose = re.search(r"\b(?:is|are)\b", text) and not phrase
    labels = any(isinstance(part, Named) and "“" in part.name for part in parts)
    if unread_part(value) or (not in_words and (prose or labels or is_group(value, "if"))):
        return False
    # Words beside a number or an option are a sentence about it.
    said = " ".join(part.text for part in parts if isinstance(part, Words) and len(part.text) > 1)
    beside = said if isinstance(value, Words) else text
    return not (said and re.search(r".\b[A-H]\b" + r"|\d" * (beside is text), beside))


def _choice(text: str, read: Callable[[str], Value], *, delimited: bool) -> list[Value]:
    """`B` is an option or a variable, and `(B) 12` an option or a number."""
    text = re.sub(r"(?i)^“?(?:option|choice)”? ?| option$", "", text)
    if re.fullmatch("[A-J]|“[A-Ja-e]”" if delimited else "[A-Ja-e]|“[A-Ja-e]”", text):
        return [Words(text.strip("“”")), read(text)]
    label = _OPTION.fullmatch(unquoted(text))
    if not label or _SECOND_OPTION.search(label[3] or ""):
        return []
    letter = Words(label[1] or label[2])
    with suppress(UnreadableError):
        if label[3]:
            return [] if SECOND_THOUGHTS & {*label[3].split()} else [letter, read(label[3])]
    return [letter]


def _date_or_time(text: str, read: Callable[[str], Value]) -> list[Value]:
    """These are compared as written, or 3:30 would be 1:10. With no pm, it may be a ratio."""
    if re.fullmatch(_DATE, text):
        return [Words(text)]
    clock = re.fullmatch(
        r"(?i)0?([12]?\d:[0-5]\d(?::\d\d)?|1?\d(?= “?[ap]\.?m)) ?“?(?:([ap])\.? ?m\.?)?”?", text
    )
    if not clock:
        return []
    return [Words(f"{clock[1]} {clock[2]}m")] if clock[2] else [Words(clock[1]), read(text)]


class _Reader:
    def __init__(self, *, delimited: bool) -> None:
        self._delimited = delimited
        self._domains: dict[str, Domain] = {}

    def whole(self, text: str) -> Value:
        if text == "…":
            raise UnreadableError("it is empty, or a part of it is")
        value = phrases.reply(text) or self._words(text, known_only=True)
        if not value and (kind := phrases.property_of(text)):
            return Family(Words(kind[0]), {"": kind[1]})
        value = value or self.read(phrases.restatement(text) or text)
        return Family(value, self._domains) if self._domains else value

    def read(self, text: str) -> Value:
        if number := plain_number(text):
            return number
        items, kind = self._items(text)
        return items[0] if len(items) == 1 else Group(kind, items)

    def _items(self, text: str) -> tuple[tuple[Value, ...], str]:
        """The items of a list, each with the conditions that follow it."""
        if phrases.has_words(text):
            text = re.sub(r"\b(?:as well as|together with)\b", "and", unquoted(text))
            text = re.sub(r"(?<!if )\botherwise", "if otherwise", text)
            if text.lower().startswith("all ") and (said := phrases.introduction(text)):
                text = self._introduced(*said[1:])
        elif len(rows := split(text, ";")[0]) > 1 and all("," in outline(row) for row in rows):
            return tuple(self._item(f"({row})") for row in rows), ","
        parts, joints = split(text, _JOINT)
        groups: list[tuple[str, list[str]]] = [(parts[0], [])]
        for joint, part in zip(joints, parts[1:], strict=True):
            if re.search(r"\b(?:if|iff|when|whenever)$", joint):
                groups[-1][1].append(f"if {part}")
            elif re.search(rf"\b(?:{QUALIFIER})$", joint) or _continues(*groups[-1], part):
                groups[-1][1].append(part)
            else:
                groups.append((part, []))
        items = [self._qualified(each, rest) for head, rest in groups for each in _both_signs(head)]
        if len(items) > 1 and re.fullmatch(_PERMUTATIONS, unquoted(parts[-1])):
            items = _permuted(items[:-1]) or items
        return tuple(_as_tuples(items)), "or" if re.search(r"(?i)\bor\b", str(joints)) else ","

    def _qualified(self, text: str, conditions: list[str]) -> Value:
        """Declarations are noted for the whole answer; other conditions stay with their item."""
        kept, domain = [], Domain()
        declared = [phrases.declaration(condition) for condition in conditions]
        for n, (condition, said) in enumerate(zip(conditions, declared, strict=True)):
            if not said or (condition.startswith("some") and f"({said[0]})" in text.split("=")[0]):
                kept.append(condition.removeprefix("if "))
                continue
            name, own, bound = said
            # In "a, b ∈ ℤ" and in "integers a and b", one variable has the domain of the other.
            if condition != name or not any(domain):
                ahead = (each[1] for each in declared[n:] if each and any(each[1]))
                domain = next(ahead, own) if condition.endswith(name) else own
            clashes = self._domains.setdefault(name, domain) != domain
            kept += [condition] if clashes else [bound] if bound else []
        value = self._item(text)
        return Group("if", (value, *map(self._condition, kept))) if kept else value

    def _condition(self, text: str) -> Value:
        if kind := phrases.property_of(text):
            return Words(" ".join([*re.findall(r"\b[b-z]\b", text)[:1], kind[0]]))
        return self._item(text)

    def _introduced(self, domain: Domain, rest: str) -> str:
        if any(domain) and (variable := re.search(r"(?<![\w\\])[a-z](?= ?[<>≤≥≠])", rest)):
            self._domains.setdefault(variable[0], domain)
        return rest

    def _item(self, text: str) -> Value:
        if not text:
            raise UnreadableError("it is empty, or a part of it is")
        if number := plain_number(text):
            return number
        if re.match(r"“?[^\W\d_]{2}", text) and (said := phrases.introduction(text)):
            value = self._item(self._introduced(*said[1:]))
            return (
                Named(f"“{said[0]}”", value, None)
                if said[0] and not isinstance(value, Named | Relation)
                else value
            )
        if "⇔" in text and len(forms := split(text, "⇔")[0]) > 1:
            return Group("=", tuple(map(self.read, forms)))
        sides, signs = split(text, "[=<>≤≥≠≈∈]")
        try:
            return self._relation(sides, signs) if signs else self._set_expression(text)
        except UnreadableError as error:
            if is_blank(text) and text != "…":
                raise
            return Unread(text, str(error))

    def _maths(self, text: str) -> Value:
        """An item that cannot be words, so that `AB` is a product."""
        value = self._item(text)
        if isinstance(value, Words) and not value.text.isupper():
            raise UnreadableError(f"the words {value.text[:30]!r} are not understood there")
        return bare_quantity(text) if isinstance(value, Words) else value

    def _relation(self, sides: list[str], signs: list[str]) -> Value:
        if not set(signs) <= {"=", "≈"} and signs != ["∈"]:
            return Relation(tuple(map(self._maths, sides)), tuple(signs))
        names = list(takewhile(_is_name, sides[:-1]))
        steps = [self._maths(side) for side in sides[len(names) : -1]]
        value = self._item(sides[-1])
        if not names and signs in (["="], ["∈"]):
            return Relation((steps[0], value), (signs[0],))
        value = Group("=", (*steps, value)) if steps else value
        named = [_named(name, value, unpack="∈" not in signs) for name in names]
        return Group(",", tuple(named)) if len(named) > 1 else named[0] if named else value

    def _set_expression(self, text: str) -> Value:
        text = re.sub(r"(?<=⦄) ?- ?(?=⦃)", "∖", text)
        for operation in (*SET_OPERATIONS, ":"):
            if operation in text and len(parts := split(text, operation)[0]) > 1:
                return Group(operation, tuple(map(self._maths, parts)))
        if text in NUMBER_SETS:
            return Group(text, ())
        if matrix := re.fullmatch(_MATRIX, _array_as_matrix(text)):
            rows = filter(None, split(matrix[1], r"\\\\(?:\[_*\])?")[0])
            cells = (tuple(map(self._item, split(row, "&")[0])) for row in rows)
            return Group("matrix", tuple(Group("[]", row) for row in cells))
        infix = re.search(r"\\(?:choose|over)\b", text) and "," not in text
        if re.fullmatch(r"[(\[{⦃⟨]_*[)\]}⦄⟩]", outline(text)) and not infix:
            return self._bracketed(text[0] + text[-1], text[1:-1].strip())
        return self._words(text) or read_quantity(_array_as_matrix(text), delimited=self._delimited)

    def _bracketed(self, brackets: str, inside: str) -> Value:
        if brackets in ("{}", "⦃⦄"):
            if builder := re.fullmatch(r"([a-z])(?: ?∈ ?ℝ)? ?[|:] ?(.*[<>≤≥≠=].*)", inside):
                return self.read(builder[2])
            items = self._items(inside)[0] if inside else ()
            return items[0] if brackets == "{}" and len(items) == 1 else Group("{}", items)
        if brackets not in (*INTERVALS, "⟨⟩"):
            raise UnreadableError("its brackets do not match")
        if phrases.has_words(inside):
            return self.read(inside)
        parts, separators = split(inside, "[,;]")
        if len(set(separators)) > 1:
            rows = (split(row, ",")[0] for row in split(inside, ";")[0])
            return Group("matrix", tuple(Group("[]", tuple(map(self._item, row))) for row in rows))
        if len(parts) == 1 and brackets in ("()", "[]"):
            return self.read(inside)
        if len(parts) != 2 and brackets in ("[)", "(]"):
            raise UnreadableError("an interval needs two ends")
        if len(parts) == 2 and brackets != "⟨⟩":
            brackets = ("(" if "∞" in parts[0] else brackets[0]) + (
                ")" if "∞" in parts[1] else brackets[1]
            )
        items = tuple(map(self._item, parts))
        if brackets == "()" and all(isinstance(item, Named) for item in items):
            return Group(",", items)
        if brackets == "[]" and all(isinstance(i, Group) and i.kind == "[]" for i in items):
            return Group("matrix", items)
        return Group(brackets, items)

    def _words(self, text: str, *, known_only: bool = False) -> Value | None:
        phrase = unquoted(text).rstrip(".!")
        if re.fullmatch(r"[A-Z]{2,}\d[A-Z\d]*", phrase):
            return Words(phrase)
        if not re.fullmatch(r"[^\W\d_]{2,}|[^\W\d_](?:[^\W\d_]|[ '-])+|[\u4e00-\u9fff]", phrase):
            return None
        if meaning := phrases.synonym(phrase):
            return self.read(meaning)
        if (number := spelled_number(phrase)) is not None:
            return plain_number(str(number))
        if known_only:
            return None
        parts = re.split("[ '-]+", phrase)
        if len(parts) > 1:
            parts = [part for part in parts if len(part) > 2 or " " in phrase]
        foreign = not phrase.isascii()
        if "“" in text or foreign or any(map(is_word, parts)) or re.fullmatch("[A-Z]+", phrase):
            return phrases.reply(phrase) or Words(phrase)
        return None


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(rf"{_NAME}|\( ?{_NAME}(?: ?, ?{_NAME})+ ?\)", text))


def _named(text: str, value: Value, *, unpack: bool) -> Value:
    name = re.sub(r"[ {}]", "", text)
    if unpack and name.startswith("(") and isinstance(value, Group) and value.kind == "()":
        names = split(name[1:-1], ",")[0]
        if len(names) == len(value.items):
            pairs = zip(names, value.items, strict=True)
            return Group(",", tuple(Named(name, item, None) for name, item in pairs))
    if re.fullmatch("“.*”|[A-Za-z]{4,}", name) and not name.isupper():
        return Named(f"“{unquoted(text).lower()}”", value, None)
    with suppress(UnreadableError):
        return Named(name, value, Relation((bare_quantity(text), value), ("=",)))
    return Named(name, value, None)


def _continues(head: str, conditions: list[str], part: str) -> bool:
    """Whether what follows a comma or an `and` is a further condition, and not the next item."""
    said, (name, _, formula) = phrases.declaration(part), head.rpartition("=")
    if not conditions:
        return bool(said and said[1].numbers and said[0] in formula and "∈" not in head)
    left = part.partition("=")[0].strip()
    return bool(said or (left != name.strip() and "(" not in left and re.search("[=<>≤≥≠∈]", part)))


def _permuted(items: list[Value]) -> list[Value]:
    """Each tuple in every order; nothing, unless all are tuples."""
    orders: dict[str, Value] = {}
    for item in items:
        if not (isinstance(item, Group) and 1 < len(item.items) < 6):
            return []
        values = [each.value if isinstance(each, Named) else each for each in item.items]
        orders |= {str(order): Group("()", order) for order in permutations(values)}
    return list(orders.values())


def _as_tuples(items: list[Value]) -> list[Value]:
    """`x = 1, y = 2, x = 2, y = 1` is two solutions."""
    names = [item.name for item in items if isinstance(item, Named)]
    size = len(set(names))
    if len(names) == len(items) > size > 1 and names == names[:size] * (len(names) // size):
        return [Group(",", tuple(items[n : n + size])) for n in range(0, len(items), size)]
    return items


def _array_as_matrix(text: str) -> str:
    return re.sub(
        r"(?:[(\[] ?|^)\\begin\{array\} ?\{[lcr| ]*\}(.*?)\\end\{array\}(?: ?[)\]]|$)",
        r"\\begin{pmatrix}\1\\end{pmatrix}",
        text,
    )


def _both_signs(text: str) -> list[str]:
    """`1 ± x` is two answers. Several `±` are independent, unless a `∓` ties them."""
    if "⦃" in text or re.fullmatch(r"\{_*\}", outline(text)):
        return [text]
    if "∓" in text:
        return [text.translate(str.maketrans("±∓", signs)) for signs in ("+-", "-+")]
    first, *rest = text.split("±")
    if len(rest) > 3:
        raise UnreadableError("it has over three ± signs")
    choices = product("+-", repeat=len(rest))
    return [first + "".join(map(str.__add__, signs, rest)) for signs in choices]
