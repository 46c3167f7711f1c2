"""Markdown and plain text, split at blank lines but never inside a code fence."""

import re
from collections.abc import Iterator

# A fence may be indented, or open a list item. Backticks later in the line make it inline code.
_OPENING = re.compile(r"\s*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})")


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each block, with the number of its first line."""
    block: list[str] = []
    closing: re.Pattern[str] | None = None
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if closing:
            closing = None if closing.fullmatch(line) else closing
        elif opening := _OPENING.match(line):
            indent = opening.start(1) + 3
            closing = re.compile(rf"\s{{0,{indent}}}{opening[1]}+\s*")
        elif not line.strip("\ufeff").strip():
            if block:
                yield number - len(block), "\n".join(block).rstrip()
            block = []
            continue
        block.append(line)
    if block:
        yield len(lines) + 1 - len(block), "\n".join(block).rstrip()
