"""Notes that nearly repeat one another: a changed value, or the same report again and again."""

from fourdmem.search.words import words_of

SHOWN = 2
"""How many of a family are shown before anything else is: the value now, and the one before."""
_COMPARED = 64
_SHARED = 0.7


class Families:
    """Sorts notes into families as they come. A family is named by its first member's shape."""

    def __init__(self) -> None:
        self._by_shape: dict[int, int] = {}
        self._wordings: dict[int, frozenset[str]] = {}

    def known(self, shape: int) -> int | None:
        """The family, if the shape alone tells it."""
        return self._by_shape.get(shape)

    def join(self, shape: int, text: str | None) -> int:
        """Without its text, a note is matched by its shape alone."""
        if shape not in self._by_shape:
            self._by_shape[shape] = shape if text is None else self._like(shape, text)
        return self._by_shape[shape]

    def _like(self, shape: int, text: str) -> int:
        ours = frozenset(filter(str.isalpha, words_of(text)))
        least = max(3, _SHARED * len(ours))
        for family, theirs in self._wordings.items():
            shared = len(ours & theirs)
            if shared >= least and shared >= _SHARED * len(theirs):
                return family
        if len(self._wordings) < _COMPARED:
            self._wordings[shape] = ours
        return shape
