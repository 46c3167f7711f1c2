"""What the wording of a note says about it, whatever the question."""

import re
import zlib

ASKS = 1
"""It holds a question, so the next note may be the answer."""
ENDS_ASKING = 2
FIRST_HAND = 4
"""Its writer tells of their own doing."""
NAMES = 8
TELLS_TIME = 16
"""It says "yesterday" or the like, which means nothing without its date."""
DECIDES = 32

_SIGNS = {
    ASKS: r"[?？](?:\s|$)",
    ENDS_ASKING: r"[?？]\s*(?:\[[^\[]*\])?$",
    FIRST_HAND: r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b.*\b(?:I|[Mm]y|[Ww]e|[Oo]ur|me|us)\b",
    NAMES: r'[a-z] [A-Z"\d]\w',
    TELLS_TIME: r"(?i)\b(?:yesterday|today|tomorrow|tonight|ago|recently|the other day"
    r"|(?:last|next|this|past) (?:week|weekend|month|year|night|morning|spring|summer|fall|winter)"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    DECIDES: r"(?i)\b(?:decided|decision|chose|chosen|agreed (?:to|on|that)|opted"
    r"|settled on|ruled out"
    r"|(?:going|go|went|stick|sticking|stay) with|switch(?:ed|ing) to|from now on|next step"
    r"|we(?: will|'ll| won't| must| should)? (?:not )?(?:use|keep)|must (?:not|never|always)"
    r"|(?:never|always|do not|don't) use)\b|^(?:plan|rule|constraint|conclusion|todo):",
}
_LABEL = re.compile(r"\s*([^\W_]+)[\w./-]{0,30}(?: [\w./-]{1,30})?: |\s*\[([^\W_]+)[\w./-]{0,30}\]")
_VALUE = re.compile(r"\d")


def signs_of(text: str) -> int:
    return sum(sign for sign, pattern in _SIGNS.items() if re.search(pattern, text))


def label_of(text: str) -> int:
    """The code of whom or what a note opens with, as in `parser: ...`; 0 for none."""
    found = _LABEL.match(text)
    return code_of((found[1] or found[2]).casefold()) if found else 0


def shape_of(words: list[str]) -> int:
    """The same for notes that differ only in numbers, ids, case and punctuation."""
    wording = [word for word in words if not _VALUE.search(word)]
    return code_of(" ".join(wording or words))


def code_of(text: str) -> int:
    return zlib.crc32(text.encode())
