"""Masking strings that are shaped like credentials. The stored note keeps them."""

import re
from collections.abc import Iterator

MASK = "[masked]"

_KEY_BEGIN = "-----BEGIN "
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"((?:[\w\s+/=:,.\\]++|-(?!----))*+)"
)
_KEY_REACH = 32_768
_REACH = 2_048

_SHAPES = re.compile(
    r"""(?<![A-Za-z0-9])(
        (?:sk|rk)[-_](?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}
      | (?:gh[pousr]|github_pat|hf|npm|whsec|gsk|shpat|dop_v1)_(?=\w{0,80}[0-9A-Z])\w{20,}
      | (?:glpat-|xox[a-z]-|xapp-|pypi-Ag|AIza|ya29\.|SG\.)[\w.-]{15,}[\w-]
      | (?:AKIA|ASIA)[A-Z0-9]{16}
      | eyJ[\w-]{8,}+(?:\.[\w-]+){0,4}
      | hooks\.slack\.com/services/[\w/]+
    )""",
    re.VERBOSE | re.ASCII,
)
_IN_URL = re.compile(r"://[^\s/:@]{0,200}:([^\s/]{1,200})@")
_IN_HEADER = re.compile(
    r"""(?:authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token)\ +
      | bearer(?:\ token)?:?\ +(?=[\w.~+/-]{0,80}\d|[\w.~+/-]{20})
    )([\w.~+/=-]{7,}[\w=])""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_NAMED = re.compile(
    r"""(?P<name>passw(?:or)?d|passphrase|secret|token|credentials?
        |(?:api|access|secret|private|account|auth|signing|encryption)[-_\ ]?key)
    (?P<link>["']?[\ \t]{0,3}(?::=|=>|[:=])[\ \t]{0,3}|\ is:?\ |\ )
    (?:"(?P<double>[^"\n]{4,200})"|'(?P<single>[^'\n]{4,200})'|(?P<bare>[^\s"'`]{4,}))""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
_STAND_IN = re.compile(r"[$<{%*\[(/=]|[\w.]+[(\[]|(?:none|null|true|false)\b", re.IGNORECASE)


def masked(text: str, start: int = 0, stop: int | None = None) -> str:
    """That part of the text, masked. A credential that a cut runs through is masked too."""
    stop = len(text) if stop is None else stop
    pieces: list[str] = []
    done = start
    for first, last in sorted(_secrets(text, start, stop)):
        if first < stop and last > done:
            if first > done or not pieces:
                pieces += [text[done:first], MASK]
            done = last
    return "".join(pieces) + text[done:stop]


def _secrets(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    near = max(0, start - _REACH), stop + _REACH
    far = max(0, start - _KEY_REACH), stop + _REACH
    if text.find(_KEY_BEGIN, *far) >= 0:
        yield from (found.span(1) for found in _KEY_BLOCK.finditer(text, *far))
    for shape in (_SHAPES, _IN_URL, _IN_HEADER):
        yield from (found.span(1) for found in shape.finditer(text, *near))
    at = near[0]
    while found := _NAMED.search(text, at, near[1]):
        group = found.lastgroup or "bare"
        value = found[group].rstrip(".,;:)]}") if group == "bare" else found[group]
        at = found.end("link")
        if _is_secret(found["name"].lower(), found["link"], value, quoted=group != "bare"):
            yield found.start(group), found.start(group) + len(value)
            at = found.end()
        elif len(value) > _REACH:
            at = found.end()


def _is_secret(name: str, link: str, value: str, *, quoted: bool) -> bool:
    """Whether what follows a word like "token" is its value, and not prose or code about it."""
    if not value or _STAND_IN.match(value):
        return False
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    assigned = "=" in link or ":" in link
    if name.startswith("pass"):
        set_out = assigned and (quoted or link == "=")
        return set_out or (has_digit and len(value) >= 6 and (has_letter or link != " "))
    if has_digit and has_letter:
        return len(value) >= (8 if assigned else 16)
    return assigned and len(value) >= 16 and not re.search(r"[\s.]", value)


def masked_json(value: object) -> object:
    """A JSON value with each of its strings masked."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {name: masked_json(each) for name, each in value.items()}
    return [masked_json(each) for each in value] if isinstance(value, list | tuple) else value
