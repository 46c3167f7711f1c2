"""Words, as the full-text index reads them in a note and in a question."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

MAX_TERMS = 400

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any are as at be been being but by can could d did do does done for
        from had has have having he her him his how i if in into is it its ll m may me might my no
        not of on or our re s shall she should so some t than that the their them then there these
        they this those to us ve was we were what when where which who whom whose why will with
        would you your""",
    )
)

WORD = re.compile(r"[^\W_]+")
# These two are slow to compile, so that waits for text that needs them. The first is Thai to
# Khmer, kana, Han and Hangul: particles cling to Korean words as if it had no spaces.
_UNSPACED = (
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
)
_SYMBOL = "[\u2190-\u2bff\U0001f000-\U0001faff]"
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))")
_LETTERS = re.compile(r"[A-Za-z]+")
_LANGUAGE = re.compile(r"(?<=[a-z])(?:\+\+|#)(?![a-z])")


class Term(NamedTuple):
    words: tuple[str, ...]
    """More than one are a phrase."""

    @property
    def expression(self) -> str:
        """Quoted, and only ever letters and digits, so that nothing reads as search syntax."""
        return f'"{" ".join(self.words)}"'


def words_of(text: str) -> list[str]:
    """An identifier counts both whole and in its parts, and each unspaced character alone."""
    if not _HUMP.search(text):
        return _split(text)
    return _split(text) + [word.lower() for word in _LETTERS.findall(text) if _HUMP.search(word)]


def terms_of(question: str) -> list[Term]:
    """What to look up: the telling words, and runs such as `v3.1` or `rollback-plan` as phrases."""
    found: list[tuple[str, ...]] = []
    for run in re.findall(_UNSPACED, question):
        found += pairwise(_split(run))
    words = words_of(question)
    found += [(word,) for word in words if word not in STOP_WORDS]
    for run in re.sub(_UNSPACED, " ", question).split():
        parts = tuple(_split(run))
        if len(parts) > 1 and not re.search(r"\w['’]\w", run):
            found.append(parts[:MAX_TERMS])
    # A question of nothing but small words, such as NOT, asks for just those.
    found = found or [(word,) for word in words]
    return [Term(each) for each in dict.fromkeys(found)][:MAX_TERMS]


def _split(text: str) -> list[str]:
    if not text.isascii():
        text = re.sub(_SYMBOL, lambda found: f" u{ord(found[0]):x} ", text)
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(_UNSPACED, lambda found: f" {' '.join(found[0])} ", text)
    text = _HUMP.sub(r" \g<0>", text).casefold()
    if "++" in text or "#" in text:
        text = _LANGUAGE.sub(lambda found: "sharp " if found[0] == "#" else "plusplus ", text)
    return WORD.findall(text)
