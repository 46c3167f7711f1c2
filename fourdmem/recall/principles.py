"""The principles that bear on a question."""

from functools import lru_cache
from typing import TYPE_CHECKING

from fourdmem.render.lines import Line, labelled_line
from fourdmem.search.question import Question
from fourdmem.search.words import words_of
from fourdmem.storage.principles import Principle

if TYPE_CHECKING:
    from fourdmem.language.embedder import Embedder
    from fourdmem.search.tables import Vectors

_EMBEDDED = 24
"""Principles are in no index, so only this many are compared by meaning."""
_SHOWN = 3
_STEM = 5
_BEARS_ON = 0.33


def principle_lines(
    standing: list[Principle], question: Question, model: "Embedder | None", budget: int
) -> list[Line]:
    """The best match first. None is cut: half a rule can say the opposite of the whole."""
    asked = {word[:_STEM] for term in question.terms for word in term.words}
    strengths = {
        each.marked: 0.7 * len(asked & {word[:_STEM] for word in words_of(each.text)}) / len(asked)
        for each in reversed(standing)
        if asked
    }
    if model and question.meaning:
        for text in sorted(strengths, key=lambda text: -strengths[text])[:_EMBEDDED]:
            strengths[text] += float(_vector(model, text) @ question.meaning.whole)
    best = sorted(strengths, key=lambda text: -strengths[text])[:_SHOWN]
    lines = (labelled_line("principle", t, 2**20) for t in best if strengths[t] >= _BEARS_ON)
    return [line for line in lines if line.tokens <= budget]


@lru_cache(256)
def _vector(model: "Embedder", text: str) -> "Vectors":
    return model.embed_one(text)
