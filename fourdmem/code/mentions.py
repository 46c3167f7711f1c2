"""The files, folders and lines that a text cites."""

import re
from collections.abc import Iterator
from itertools import islice

from fourdmem.code.checkout import Checkout, Source
from fourdmem.storage.citations import Cited

_READ_CHARACTERS = 8_000
_MOST_TRIED = 64
_MOST_CITED = 12

_LINES = r"(\d{1,7})(?:\s?(?:-|–|\.\.|to)\s?L?(\d{1,7}))?"
_MENTION = re.compile(
    rf"""(?x)(?:\b[Ll]ines?\ {_LINES}\ (?:of|in)\ [`"']?)?
    (?<![\w./\\@+-])
    (?P<path>(?:[A-Za-z]:)?[\w./\\@+-]*(?:[/\\]|\.[A-Za-z]|[a-z]file\b)[\w./\\@+-]*+)
    (?:(?::L?|\#L|\((?=\d+(?:,\d+)?\))|[`"']?,?\ \(?(?:at\ |on\ )?(?:lines?\ |L)){_LINES})?""",
    re.ASCII,
)
_SYMBOL = re.compile(r"(?:::|`)(\w{3,})|(\w{3,})\(|\b([A-Za-z]\w*(?:_|[a-z][A-Z])\w+)")
_DEFINES = (
    rb"\s*(?:[\w()]+\s+)*?(?:def|class|fn|func|function|theorem|lemma|struct)\s+(?:\(.*?\)\s*)?%s\b"
)


def cited_in(text: str, checkout: Checkout, *, by_symbol: bool = True) -> list[Cited]:
    """Only what exists counts, so `os.path` and `and/or` cite nothing.

    A file that is cited without lines is cited whole or, with `by_symbol`, for those of its
    definitions that the text names.
    """
    text = text[:_READ_CHARACTERS]
    found: dict[tuple[str, int], Cited] = {}
    for mention in islice(_MENTION.finditer(text), _MOST_TRIED):
        written = mention["path"].rstrip(".-")
        if not re.search(r"\w", written) or (path := checkout.path_of(written)) in (None, "./"):
            continue
        assert path is not None
        # A folder above the file may have a name that the store cannot hold.
        if not path.isprintable() or "\\" in path:
            continue
        source = checkout.source(path)
        first, last = (int(mention[at] or mention[at + 3] or 0) for at in (1, 2))
        spans = [(first, max(first, last))] if first else []
        if source and by_symbol and not spans:
            spans = list(_definitions(source, _MENTION.sub(" ", text)))
        for span in spans or [(0, 0)]:
            found.setdefault((path, span[0]), _cited(path, source, *span))
    with_lines = {each.path for each in found.values() if each.first}
    cited = (each for each in found.values() if each.first or each.path not in with_lines)
    return list(islice(cited, _MOST_CITED))


def _cited(path: str, source: Source | None, first: int, last: int) -> Cited:
    if source is None:
        return Cited(path, first, last)
    if fingerprint := first and source.fingerprint(first, last):
        return Cited(path, first, last, fingerprint, source.copies(fingerprint))
    return Cited(path, 0, 0, source.whole())


def _definitions(source: Source, text: str) -> Iterator[tuple[int, int]]:
    """Each runs from the line that defines a name to the last that is indented below it."""
    lines = source.written
    names = dict.fromkeys("".join(groups).encode() for groups in _SYMBOL.findall(text))
    for name in islice(names, _MOST_CITED):
        holders = (at for at, line in enumerate(lines) if name in line)
        start = next((at for at in holders if re.match(_DEFINES % name, lines[at][:300])), None)
        if start is None:
            continue
        stop = start + 1
        while stop < len(lines) and _continues(lines[stop], _indent(lines[start])):
            stop += 1
        while not lines[stop - 1].strip():
            stop -= 1
        yield start + 1, stop


def _continues(line: bytes, indent: int) -> bool:
    closes = _indent(line) == indent and line.strip()[:1] in b")]}{"
    return not line.strip() or _indent(line) > indent or closes


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())
