"""Keeping what users wrote apart from what a slice itself says."""

import re
import unicodedata

LABELS = ("goal", "principle", "fact")
"""The words that may open a line that is not a note, before a colon."""

_OWN_LINE = re.compile(
    rf"\s*(?:[0-9a-f]{{8}}(?:\s|$)|(?:{'|'.join(LABELS)}):|\(\d+ left out"
    r"|nothing matches|weaker matches)"
)
_MARK = re.compile(r"\[\W{0,4}(?:verified|failed attempt|changed:)")
_LOOKALIKES = str.maketrans("аесіѵνгԁмртоοαειτ⟦【〔〚⁅", "aecivvrdmptooaeit[[[[[")
_BRACKETS = str.maketrans("[［﹇⟦【〔〚⁅]］﹈⟧】〕〛⁆", "(((((((())))))))")
# These let a terminal overwrite or reverse what it has printed.
_CONTROLS = re.compile("[\0-\b\x0e-\x1b\x7f\x9b\u202d\u202e]")


def imitates_mark(text: str) -> bool:
    return _MARK.search(_skeleton(text)) is not None


def defused(text: str) -> str:
    """The text verbatim, unless part of it could be taken for a mark or for a line of the slice."""
    if imitates_mark(text):
        text = text.translate(_BRACKETS)
    first, *rest = _CONTROLS.sub("\ufffd", text).splitlines(keepends=True) or [""]
    return first + "".join(f"> {at}" if _OWN_LINE.match(_skeleton(at)) else at for at in rest)


def one_line(text: str) -> str:
    return defused(" ".join(text.split()))


def inside_mark(text: str) -> str:
    """One line in which no bracket closes the mark around it."""
    depth, pieces = 0, []
    for character in one_line(text):
        depth += (character == "[") - (character == "]")
        pieces.append("\\]" if depth < 0 else character)
        depth = max(depth, 0)
    return "".join(pieces)


def _skeleton(text: str) -> str:
    """The text as the eye reads it: no case, accents, invisible characters or look-alikes."""
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text).casefold().translate(_LOOKALIKES)
    return "".join(each for each in plain if unicodedata.category(each) not in ("Cf", "Mn"))
