"""What a question asks for."""

import re
from typing import TYPE_CHECKING, NamedTuple

from fourdmem.search.periods import Period, periods_in
from fourdmem.search.traits import code_of
from fourdmem.search.vectors import Vectors
from fourdmem.search.words import MAX_TERMS, WORD, Term, terms_of

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder

_OPENING = r"(?i)(?:^|[.?!,:;] )\W*(?:(?:in|on|at|since|for|around|by|until|and|so) )?"
_ASKS_WHEN = re.compile(
    rf"{_OPENING}(?:when (?:did|do|does|was|were|is|are|will|has|have|had)|when\W*$|how long)"
    r"|\b(?:what|which) (?:year|month|week|day|date)\b|\bhow many (?:year|month|week|day)s\b"
)
_ASKS_NAME = re.compile(rf"{_OPENING}(?:where|which|who)\b")
_ASKS = re.compile(rf"{_OPENING}(?:wh(?:at|ere|en|ich|o|y)|how|did|does|is|are|was)\b|[?？]")
_NAME = re.compile(r"\b(?:[A-Z]{2,}|[b-df-hj-np-tv-xz]{3,})\b|(?<=[a-z] )[A-Z][a-z]+")


class Question(NamedTuple):
    terms: list[Term]
    names: list[int]
    """Which of the terms are written as names, such as TLS, dns or Mira."""
    vector: Vectors | None
    labels: list[int]
    """The code of each word, in order, in case that it is the label of some notes."""
    periods: list[Period]
    asks_when: bool
    asks_name: bool
    topic: bool
    """It names a subject, as in "flaky retry test", and asks nothing about it."""


def read_question(text: str, model: "Embedder | None", now: int) -> Question:
    terms = terms_of(text)
    names = {(name.lower(),) for name in _NAME.findall(text)}
    return Question(
        terms,
        [at for at, term in enumerate(terms) if term.words in names],
        model.embed_one(text) if model else None,
        [code_of(word) for word in WORD.findall(text.casefold())[:MAX_TERMS]],
        periods_in(text, now),
        _ASKS_WHEN.search(text) is not None,
        _ASKS_NAME.search(text) is not None,
        _ASKS.search(text) is None,
    )
