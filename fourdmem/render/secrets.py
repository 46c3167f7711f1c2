"""Masking credentials, known by their own shape or by the name that they are given.

The stored note keeps them. Patterns are compiled only for a text that has one of their cues.
"""

import re
from collections.abc import Iterator

MASK = "[masked]"

Span = tuple[int, int]

_REACH = 2_048
_KEY_REACH = 32_768
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?!\[masked\])"
    r"((?:[\w\s+/=:,.\\]++|-(?!----))*+)"
)
_LONG_RUN = re.compile(r"[\w./-]{20}", re.ASCII)
_ISSUED = r"""(?xa)(?<![A-Za-z0-9])(
    (?:sk|rk)[-_](?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}
  | (?:gh[pousr]|github_pat|hf|npm|whsec|gsk|shp(?:at|ss|ca)|do[opr]_v1|r8|ntn|lin_api|sbp|pcsk
      |lsv2|dckr_pat|sntry[su]|figd|rnd|nfp)_(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}
  | (?:xai-|pplx-|tvly-|nvapi-|GOCSPX-|sq0[a-z]{3}-|hv[sb]\.|ATATT|dapi)(?=[\w-]{0,80}\d)[\w=-]{24,}
  | (?:gl(?:pat|rt|dt|ptt)-|xox[a-z]-|xapp-|pypi-Ag|AIza|ya29\.|SG\.|AGE-SECRET-KEY-)
    [\w.-]{15,}[\w-]
  | (?:AKIA|ASIA)[A-Z0-9]{16}
  | \d{8,10}:AA[\w-]{30,}
  | eyJ[\w-]{8,}+(?:\.[\w-]+){0,4}
  | (?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/[\w/-]+
)"""
"""Keys whose issuers gave them a shape to be known by."""

_WORD = r"""(?![$<{][A-Z_({]+\b|\$[({]|-)("[^"\n]+"|'[^'\n]+'|[^\s"'`]+)"""
_SETTINGS = {
    ("://",): r"://[^\s/:@]{0,200}:(?!\d{1,5}(?:[/?#]|\s|$)|\$\{?[A-Z_]+\}?@)(\S{1,200})@[\w\[]",
    ("@",): r"://(?=[\w-]{0,80}\d)([\w-]{20,})@",
    ("authorization", "bearer"): r"""(?xai)(?:
        authorization["'\\]*\s{0,3}[:=]\s{0,3}["'\\]*(?:bearer|basic|token|api-?key|bot)\ +
      | bearer(?:\ token)?:?\ +(?=[\w.~+/-]{0,80}\d|[\w.~+/-]{20})
    )([\w.~+/=-]{7,}[\w=])""",
    ("cookie",): r"""(?xi)\bcookie (?:["'\\]*:\ ?|\ ) ["'\\]* [\w.-]+=
        ([^\s;"'\\]{8,} (?:;\ ?[\w.-]+=[^\s;"'\\]+)*)""",
    ("mysql", "maria"): rf"\b(?:mysql|mariadb)\w* (?:[^\n|;]{{0,200}}? )?-p{_WORD}",
    ("sshpass", "login", "mongo", "redis-cli", "sqlcmd", "ldap"): (
        r"\b(?:sshpass (?:-\w )*?-p|(?:login|mongo\w*) (?:[^\n|;]{0,200}? )?-p"
        r"|redis-cli (?:[^\n|;]{0,200}? )?-a|sqlcmd [^\n|;]{0,200}?-P|ldap\w+ [^\n|;]{0,200}?-w)"
        rf"[ =]?{_WORD}"
    ),
    ("curl", "http"): (
        r"""\b(?:curl|https?) (?:[^\n|;]{0,400}? )?(?:-u|--user|--auth|-a)[ =]?["']?[^\s:]+:"""
        rf"{_WORD}"
    ),
    ("identified",): r"""(?i)\bidentified (?:with \w+ )?by ["']([^"'\n]+)""",
    ("machine ",): r"\bmachine \S+\s+login \S+\s+password (\S+)",
}
"""Places where a tool or a protocol takes a credential, by the words that give them away."""

_PASSWORD = "pass(?:w(?:or)?[dt]|phrase|code)|contraseña|mot de passe|пароль|密码|パスワード"
_SHORT_PASSWORD = "pass|pwd|pw"
_TOKEN = (
    "secret|token|credentials?|creds|密钥"
    "|(?:api|access|secret|private|account|auth|signing|encryption|master|licen[sc]e)[-_ ]?key"
)
_MAYBE_TOKEN = "key|auth|session(?:_?id)?|sid|sig(?:nature)?|salt|pat"
_CUES = re.findall(
    r"\w+", "pass pw secret token cred key auth session sid sig salt pat contraseña пароль 密 パス"
)
_PART = r"(?:(?<![A-Za-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_NAME = rf"""(?:(?P<password>{_PASSWORD})|(?P<token>{_TOKEN})
      | {_PART}(?:(?P<short>{_SHORT_PASSWORD})|(?P<maybe>{_MAYBE_TOKEN})))
    (?P<suffix>(?:[_-][A-Za-z0-9]{{1,20}}|(?-i:(?<=[a-z])[A-Z][a-z]{{1,20}})|\d{{1,2}}){{0,3}})"""
_NAMED = (
    "(?xi)"
    + _NAME.replace("mot de passe", r"mot\ de\ passe")
    + r"""(?P<link>
        ["'\\*`\]]{0,3}(?:\s{1,20}value|:\ ?\w{3,9})?[\ \t]{0,3}(?::=|=>|[:=：])[*]{0,2}[\ \t]{0,8}
      | ["'\\*`]{0,2}(?:\ (?:for|of|on|in|at|to|with)(?:\ [^\s,;]{1,40}){1,4}?)?
        (?:\ (?:is|was|to|ist|es|est)(?:\ (?:now|still|set\ to|changed\ to))?:?|:)\ +
      | [*`]{0,2}\ {1,20}\|\ {1,20} | > | \((?=["']) | 是 | 为 | は | \ )
    (?:\\?"(?P<double>[^"\n]{4,200}?)\\?" | '(?P<single>[^'\n]{4,200})' | `(?P<code>[^`\n]{4,200})`
      | \*\*(?P<bold>[^\s*]{4,200})\*\*
      | ["'`]?(?P<bare>(?:(?![;&,][A-Za-z][\w\ ]{0,30}=|</|\\["n])
                          [^\s"'`，。]|(?<=\w)["'`](?=\w)){4,}))"""
)
_STAND_IN = r"""(?x)\[masked.* | (?i:none|null|nil|true|false|undefined|required|optional|string)
  | \$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_:]+|[({].*) | \{\{.* | \{[A-Za-z_.]*\}? | <[\w\ |/-]*>
  | %(?:\w+%|\(\w+\)?s?) | [*.x_…=-]+ | [~.]*(?:/[A-Z]?[a-z0-9_.-]{1,24}){2,}/? | [~.]*/[a-z_.]+
  | \w+://.* | v?\d+(?:[-.:/T]\d+)+Z?"""
"""What stands where a credential would: a variable, a blank, a path, a date."""
_CODE = r"""(?x)[A-Za-z_][\w.]*[(\[](?:.*[)\]].*)? | (?:[a-z]+|[\w.]*[._]\w*)[(\[][A-Za-z_{]*,?
  | [A-Za-z_]{1,24}(?:\.[A-Za-z_]{1,40}\d?)+\W?"""
"""A call or an attribute."""
_COUNTED = r"(?i)(?:^|[^a-z])(?:max|min|num|n|pad|bos|eos|unk|sep|mask|public|pub)[_ -]?$"
"""Before `token` or `key`, these make it a thing that is no secret."""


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


def masked_json(value: object) -> object:
    """A JSON value with each of its strings masked."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {name: masked_json(each) for name, each in value.items()}
    return [masked_json(each) for each in value] if isinstance(value, list | tuple) else value


def masked_object(subject: str, relation: str, object_: str) -> str:
    """A fact's object. Shown alone it may look harmless, so it is read with its two names."""
    # Only a relation such as `is` leaves it to the subject to say what the object is.
    names = [relation, subject] if len(relation) <= len("equals") else [relation]
    for name in names:
        if masked(f'{name}="{object_}"', len(name) + 2).startswith(MASK):
            return MASK
    return masked(object_)


def _secrets(text: str, start: int, stop: int) -> Iterator[Span]:
    near = max(0, start - _REACH), stop + _REACH
    far = max(0, start - _KEY_REACH), stop + _REACH
    if text.find("-----BEGIN ", *far) >= 0:
        yield from (found.span(1) for found in re.compile(_KEY_BLOCK).finditer(text, *far))
    lowered = text[near[0] : near[1]].lower()
    patterns = [each for cues, each in _SETTINGS.items() if any(cue in lowered for cue in cues)]
    if _LONG_RUN.search(text, *near):
        patterns.append(_ISSUED)
    for pattern in patterns:
        yield from (found.span(1) for found in re.compile(pattern).finditer(text, *near))
    if any(cue in lowered for cue in _CUES):
        yield from _named(text, *near)


def _named(text: str, at: int, stop: int) -> Iterator[Span]:
    while found := re.compile(_NAMED).search(text, at, stop):
        group = found.lastgroup or "bare"
        value = found[group].rstrip(".,;:)]}\\") if group == "bare" else found[group]
        at = found.end("link")
        if _is_secret(found, value, quoted=group != "bare"):
            yield found.start(group), found.start(group) + len(value)
            at = found.end()
        elif len(value) > _REACH:
            at = found.end()


def _is_secret(found: re.Match[str], value: str, *, quoted: bool) -> bool:
    """Whether what follows a word like "token" is its value, and not prose or code about it."""
    if not value or re.fullmatch(_STAND_IN, value):
        return False
    if not quoted and re.fullmatch(_CODE, found["bare"]):
        return False
    link, before = found["link"], found.string[max(0, found.start() - 8) : found.start()]
    assigned = re.search(r"[=:：|>(]", link) is not None
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if found["password"] or found["short"]:
        # `password_file` and a lone `pass` are seldom the password itself.
        surely = not found["suffix"] and (found["password"] or found["short"].lower() != "pass")
        surely = surely or (not found["suffix"] and re.search(r"\w[_-]?$|--$", before))
        if not surely:
            return assigned and mixed and len(value) >= 8 and not re.search("[ _]", value)
        return _is_password(found, value, assigned=assigned, quoted=quoted)
    if re.search(_COUNTED, before) or " " in value:
        return False
    if found["maybe"] or found["suffix"]:
        return link != " " and _looks_random(value)
    if mixed:
        return len(value) >= (8 if assigned or quoted else 16)
    return (assigned and len(value) >= 16 and "." not in value) or _looks_random(value)


def _is_password(found: re.Match[str], value: str, *, assigned: bool, quoted: bool) -> bool:
    link, text = found["link"], found.string
    is_option = text.endswith("--", 0, found.start())
    if (assigned and quoted) or link in ("=", ">") or (is_option and not value.startswith("-")):
        return True
    if quoted and (link != " " or found["password"] == "PASSWORD"):
        return True
    if len(value) < 6 or (link == " " and not any(map(str.isalpha, value))):
        return False
    is_a_word = re.fullmatch(r"[^\W\d]+(?:[-/'’][^\W\d]+)?[!?]?", value) and not _looks_random(
        value
    )
    ends_its_line = re.compile(r"\r?\n|$| *\|").match(text, found.end())
    return not is_a_word or bool(assigned and "=" not in link and ends_its_line)


def _looks_random(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than names do."""
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value[:200]))
    return len(value) >= 16 and value.isascii() and changes * 7 >= min(len(value), 200) + 7
