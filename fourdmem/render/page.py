"""Packing lines into a budget of tokens."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from fourdmem.errors import BadInputError, DamagedError
from fourdmem.language.tokens import count_tokens
from fourdmem.render.lines import Line, note_line, plain_line
from fourdmem.render.secrets import masked
from fourdmem.results import Note, Slice

_LEAST_EXCERPT = 24
_DAMAGED = "some are damaged: run fsck"


class Page:
    """A reply in the making. Its last line says how many of `total` notes it left out.

    `bad` counts further notes, left out for their kind, and `remarks` join that last line.
    """

    def __init__(
        self, budget: int, total: int = 0, *, bad: int = 0, remarks: Iterable[str] = ()
    ) -> None:
        self.budget = budget
        self.lines: list[Line] = []
        self._total, self._bad, self._remarks = total, bad, list(remarks)
        self.room = budget - sum(line.tokens for line in self._footer(0))
        """The tokens that further lines may take."""
        if budget < 1 or self.room < 0:
            raise self._too_small(max(budget - self.room, 1))

    def add(self, line: Line) -> bool:
        """Append the line if it fits, and say whether it did."""
        if line.tokens > self.room:
            return False
        self.lines.append(line)
        self.room -= line.tokens
        return True

    def require(self, line: Line) -> None:
        """Append a line without which the reply would mislead."""
        if not self.add(line):
            raise self._too_small(self.budget - self.room + line.tokens)

    def add_note(self, note: Note, *, dated: bool = False, tag: str = "") -> bool:
        """Append a note whole or, if it takes over half of the budget, its beginning."""
        share = max(self.budget // 2, _LEAST_EXCERPT)
        return self.add(note_line(note, share, dated=dated, tag=tag))

    @contextmanager
    def skipping_damage(self) -> Iterator[None]:
        """A note that cannot be read is left out, and the last line says so."""
        try:
            yield
        except DamagedError:
            if _DAMAGED not in self._remarks:
                self._remarks.append(_DAMAGED)

    def sort(self, key: Callable[[Line], float]) -> None:
        self.lines.sort(key=key)

    def finish(self) -> Slice:
        lines = self.lines.copy()
        while True:
            notes = [line.note for line in lines if line.note]
            shown = sum(line.counted for line in lines if line.note)
            # Masked as a whole too, as every reply will be, so that the count is final.
            text = masked("\n".join(line.text for line in lines + self._footer(shown)))
            tokens = count_tokens(text)
            # Counted again as a whole: a line that starts with white space can merge or split.
            end = text[text.rfind("\n(") + 1 :]
            needed = tokens + max(count_tokens(f"{end}\n") - count_tokens(end), 0)
            if needed <= self.budget:
                return Slice(text, tokens, notes)
            if not lines:
                raise self._too_small(needed)
            lines.pop()

    def _too_small(self, needed: int) -> BadInputError:
        return BadInputError(
            f"a budget of {self.budget} tokens is too small: this reply takes {needed} or more"
        )

    def _footer(self, shown: int) -> list[Line]:
        left_out = max(self._total - shown, 0) + self._bad
        count = f"{left_out} left out" + (f", {self._bad} as bad" if self._bad else "")
        said = [count, *self._remarks]
        return [plain_line(f"({'; '.join(said)})")] if left_out or self._remarks else []
