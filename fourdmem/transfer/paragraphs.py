"""Markdown and plain text as notes: each block between blank lines, under its headings."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin


class _Outline(NamedTuple):
    """By line, from 0."""

    headings: dict[int, tuple[int, str]]
    """The level and the title."""
    dropped: set[int]
    """Headings, rules and front matter."""
    joined: set[int]
    """Within a fence or a list item, where a blank line parts nothing."""


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each note, with the number of its first line.

    A note starts with the headings above it, and with the line that leads into its list, as in
    `Deploys > Never do this: - drop the table`. A heading with nothing below is a note itself.
    """
    lines = [line if line.strip("\ufeff").strip() else "" for line in text.split("\n")]
    outline = _outline(lines)
    above: list[tuple[int, str]] = []
    bare_at, lead_in = None, ""
    blocks = list(_blocks(lines, outline))
    for (at, block), (_, following) in zip(blocks, [*blocks[1:], (0, "")], strict=False):
        if at in outline.headings:
            level = outline.headings[at][0]
            if bare_at is not None and level <= above[-1][0]:
                yield bare_at + 1, _titles(above)
            above = [*(each for each in above if each[0] < level), outline.headings[at]]
            bare_at, lead_in = at, ""
        elif block.endswith(":") and "\n" not in block and _is_led_into(following):
            lead_in = f"{block}\n"
        else:
            lead_in = lead_in if _is_led_into(block) else ""
            body = lead_in + block
            space = "\n" if "\n" in body else " "
            yield at + 1, f"{_titles(above).rstrip(':')}:{space}{body}" if above else body
            bare_at = None
    if bare_at is not None:
        yield bare_at + 1, _titles(above)


def _outline(lines: list[str]) -> _Outline:
    # A Mac types a no-break space if Option is still held from the #.
    text = re.sub("(?m)^(#+)\xa0", r"\1 ", "\n".join(lines))
    parser = MarkdownIt().disable("inline")
    # Without a key, what stands between two rules is text.
    if re.match(r"---+[ \t]*\n(?:#.*\n|\n)*[\w-]+:", text):
        parser.use(front_matter_plugin)
    outline, tokens = _Outline({}, set(), set()), parser.parse(text)
    for at, token in enumerate(tokens):
        span = range(*token.map or (0, 0))
        if token.level == 0 and token.type in ("heading_open", "hr", "front_matter"):
            outline.dropped.update(span)
            if token.type == "heading_open" and tokens[at + 1].content:
                outline.headings[span.start] = int(token.tag[1]), tokens[at + 1].content
        elif token.type == "fence":
            outline.joined.update(span)
        elif token.type == "list_item_open":
            # The item's span takes in the blank lines after it.
            last = next(line for line in reversed(span) if lines[line])
            outline.joined.update(range(span.start, last))
    return outline


def _blocks(lines: list[str], outline: _Outline) -> Iterator[tuple[int, str]]:
    """A heading is a block with no text."""

    def is_kept(at: int) -> bool:
        return at not in outline.dropped and (bool(lines[at]) or at in outline.joined)

    for kept, group in groupby(range(len(lines)), is_kept):
        span = list(group)
        if kept:
            yield span[0], "\n".join(lines[at] for at in span).rstrip()
        else:
            yield from ((at, "") for at in span if at in outline.headings)


def _is_led_into(block: str) -> bool:
    return re.match(r"\s*(?:[-*+]\s|\d+[.)]\s|```|~~~|\|)|    ", block) is not None


def _titles(above: list[tuple[int, str]]) -> str:
    return " > ".join(title for _, title in above)
