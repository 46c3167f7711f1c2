"""Read a number or a formula, with its unit and any multiplier such as `million`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from fourdmem_harness.maths.formula import rewrite
from fourdmem_harness.maths.notation import outline
from fourdmem_harness.maths.numerals import plain_number
from fourdmem_harness.maths.values import Formula, Quantity, Unit, UnreadableError
from fourdmem_harness.maths.words import HAN, is_name, is_plural, is_verb, is_word

_MULTIPLIERS = {
    word: Fraction(size)
    for size, *spellings in map(
        str.split,
        [
            "1/100 % percent pct",
            " 1/1000 ‰",
            " 12 dozen",
            " 100 hundred",
            " 1e3 thousand",
            " 1e4 万",
            " 1e5 lakh",
            "1e6 million",
            " 1e7 crore",
            " 1e8 亿",
            " 1e9 billion",
            " 1e12 trillion",
        ],
    )
    for word in spellings
}
_SPELLINGS = dict(
    pair.split("=")
    for pair in [
        "¤=dollar",
        "USD=dollar",
        "€=euro",
        "EUR=euro",
        "£=sterling",
        "GBP=sterling",
        "¥=yen",
        "₹=rupee",
        "¢=cent",
        "元=yuan",
        "°=degree",
        "deg=degree",
        "degrees=degree",
        "度=degree",
        "°C=degC",
        "°F=degF",
        "celsius=degC",
        "rad=radian",
        "fahrenheit=degF",
        "radians=radian",
        "kmh=kph",
        "米=m",
        "厘米=cm",
        "千米=km",
        "千克=kg",
        "克=g",
        "秒=s",
        "分钟=min",
        "小时=h",
        "times=occasions",
        "Å=angstrom",
    ]
)
_SYMBOL = re.compile(
    r"[kcmdnu]?m|mole|u[gAL]|[munp][CFH]|[km]?(?:g|s|[Ll]|A|mol)|[kM]?(?:N|J|W|V|Hz|Pa|eV|Wh|cal)"
    r"|K|h|in|ft|yd|mi|lbs?|oz|kgs|hrs?|min|sec|cc|mph|kph|atm|gal|yr"
)
_NEVER_PRODUCTS = ("cm", "km", "kg", "kgs", "mm", "ft", "mph", "kph", "lb", "lbs", "oz", "Hz")
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_TAIL_START = re.compile(rf"[“°%‰¤€£¥₹¢Å]|{HAN}|(?<![A-Za-z\\“])[A-Za-z]")
_PART = re.compile(
    rf"[ *.]*(/|°[CF]\b|[°%‰¤€£¥₹¢Å万亿]|{HAN}+|[A-Za-z]+)(?: ?\^ ?\{{?(-?\d)\}}?)?\.?"
)
_MAX_TAIL = 60


def is_symbol(word: str) -> bool:
    """Whether these letters are the usual symbol of a unit, and so may not be variables."""
    return bool(_SYMBOL.fullmatch(word)) or word in _SPELLINGS


def unit_after(text: str) -> str:
    """The start of a text that follows a value, as far as it is a multiplier or a unit."""
    end = 0
    for word in re.finditer(r" ?(\\?%|[^\s,.;:!?()]+)|.|\n", text[:_MAX_TAIL]):
        parts = re.sub(r"\^\{?-?\d\}?|[²³\\]", "", word[1] or "?").split("/")
        if parts[0] in ("per", *_POWERS) or parts == ["", ""]:
            continue
        if parts == ["squared"] and end:
            return text[: word.end()]
        goes_on = re.match(r" [\w$\\]", text[word.end() :])
        if goes_on and (parts[0] in ("in", "times", "A") or is_verb(parts[0])):
            break
        joined = not end or "/" in text[end : word.end()] or "per" in text[end : word.start()]
        counts = joined or text[:end].split()[-1] in _MULTIPLIERS
        if not parts[0] or not all(
            is_symbol(p) or p in _MULTIPLIERS or (counts and _is_noun(p, end)) for p in parts
        ):
            break
        end = word.end()
    return text[:end]


def _is_noun(word: str, after: int) -> bool:
    return word.isalpha() and (
        is_plural(word) or (word in ("hour", "minute", "second", "day") and bool(after))
    )


def read_quantity(text: str, *, delimited: bool) -> Quantity:
    if modulus := re.fullmatch(r"(.+?) ?(?:\\pmod ?\{?(\d+)\}?|\( ?\\?mod (\d+) ?\))", text):
        name = f"mod {modulus[2] or modulus[3]}"
        return bare_quantity(modulus[1])._replace(unit=Unit(name, ((name, 1),)))
    if not delimited:
        text = re.sub(r"^(\d*1(?=st)|\d*2(?=nd)|\d*3(?=rd)|\d+(?=th))[a-z]{2}\b", r"\1", text)
    if money := re.fullmatch(r"([-+]?) ?([¤€£¥₹]) ?([^¤€£¥₹]+)", text):
        amount = read_quantity(money[1] + money[3], delimited=delimited)
        return amount._replace(unit=Unit(money[2], ((_SPELLINGS[money[2]], 1),)))
    if two := re.fullmatch(r"(\d{1,9} ?“?[a-z]{2,}”?) ?(\d{1,9} ?“?[a-z]{2,}”?)", text):
        large, small = (read_quantity(part, delimited=False) for part in two.groups())
        if large.unit and small.unit:
            return large._replace(rest=small)
    for start in _TAIL_START.finditer(text, max(1, len(text) - _MAX_TAIL)):
        number, tail = text[: start.start()], text[start.start() :]
        if not re.search(r"(?:[\d})!]|\\pi|\bpi) ?$", number) and tail[0] != "“":
            continue
        unit = _read_tail(tail, apart=tail[0] == "“" or number.endswith(" "), one=number == "1 ")
        if unit and _covers_the_whole(number.strip(), unit[0], text):
            if _is_certain(number, tail, delimited=delimited):
                return _measured(number.strip(), *unit)
            with suppress(UnreadableError):
                return bare_quantity(text)._replace(measured=_measured(number.strip(), *unit))
            return _measured(number.strip(), *unit)
    return bare_quantity(text)


def _is_certain(number: str, tail: str, *, delimited: bool) -> bool:
    """False where the unit's letters may as well be variables, as in `5m`."""
    first = re.split("[^A-Za-z]", tail)[0]
    if not first or (is_word(first) and len(first) > 3 and not first.isupper()):
        return True
    if first in _NEVER_PRODUCTS:
        return not re.search(r"(?<![A-Za-z\\])[A-Za-z]\b", number)
    return not delimited and bool(
        re.fullmatch(r"[-+]?[\d./ ]+(?:[eE][-+]?\d+)? |[\d,]+\.\d+", number)
    )


def _read_tail(tail: str, *, apart: bool, one: bool) -> tuple[Fraction, Unit | None] | None:
    """The multiplier and the unit, if the tail is nothing else."""
    upright = tail.startswith("“")
    tail = re.sub(
        r"(?<=[a-z]) (?:old|long|wide|tall|high|deep)$", "", re.sub("[“”]", " ", tail).strip()
    )
    tail = re.sub(
        r"(?:°|[Dd]egrees?) *(?i:([cf])(?:elsius|ahrenheit)?)\b", lambda m: f"°{m[1].upper()}", tail
    )
    if _PART.sub("", tail) or re.search(r"\b(?:in|times) [a-z]|\b[A-Z][a-z]+ [a-z]+ ", tail):
        return None
    multiplier, sure = Fraction(1), True
    factors: list[tuple[str, int]] = []
    for word, power in _factors(tail):
        lower = word.lower()
        if lower in _MULTIPLIERS and not factors:
            multiplier *= _MULTIPLIERS[lower] ** power
            continue
        if is_symbol(word) or (len(word) > 3 and lower in _SPELLINGS):
            name = _SPELLINGS.get(word) or _SPELLINGS.get(lower, word)
        elif (
            apart
            and is_name(lower)
            and (len(word) > 3 or not word.isascii() or upright or one or is_plural(lower))
        ):
            name, sure = (
                lower,
                is_plural(lower) or (sure and power < 0) or (one and word[-2:] != "ed"),
            )
        elif upright and len(word) < 4 and not is_word(word) and word not in ("M", "B", "k", "pi"):
            name, sure = word, False
        else:
            return None
        factors.append((name, power))
    if not factors:
        return (multiplier, None) if multiplier != 1 else None
    text = " ".join(word for word in tail.split() if word not in _MULTIPLIERS)
    return multiplier, Unit(text.replace(" ^", "^"), tuple(factors), sure)


def _factors(tail: str) -> Iterator[tuple[str, int]]:
    """Each word with its power: `m/s^2` gives m to the 1 and s to the -2."""
    sign, power = 1, 1
    for word, exponent in _PART.findall(re.sub(r"(?<=[a-z]) squared\b", "^2", tail)):
        if word in ("/", "per", "par"):
            sign = -1
        elif word in _POWERS:
            power = _POWERS[word]
        else:
            yield word, sign * power * int(exponent or 1)
            power = 1
    if power != 1:
        yield "squared", 1


def _covers_the_whole(number: str, multiplier: Fraction, text: str) -> bool:
    """Not so in `1+5%` or `\\sin 30°`, where the sign belongs to the last number alone."""
    if plain_number(number):
        return True
    if multiplier != 1:
        return not re.search(r".[-+^]|\\(?!frac)", outline(number))
    return not ("°" in text and re.search(r"°|(?<!rc)(?:sin|cos|tan|cot|sec|csc)", number))


def bare_quantity(text: str) -> Quantity:
    return plain_number(text) or Quantity(text, rewrite(text))


def _measured(number: str, multiplier: Fraction, unit: Unit | None) -> Quantity:
    quantity = bare_quantity(number)._replace(unit=unit)
    if multiplier == 1:
        return quantity
    return scale(quantity, multiplier)._replace(text=f"{quantity.text} * {multiplier}")


def scale(
    quantity: Quantity, factor: Fraction | Formula, shift: Fraction = Fraction(0)
) -> Quantity:
    value = quantity.value
    if isinstance(value, Fraction) and isinstance(factor, Fraction):
        step = quantity.step and quantity.step * factor
        return quantity._replace(value=value * factor + shift, step=step)
    return quantity._replace(value=Formula("#0#\\cdot#1#+#2#", (value, factor, shift)), step=None)
