"""Masking credentials, known by their own shape or by the name that they are given.

The stored note keeps them. Patterns are compiled only for a text that has one of their cues.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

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

_WORD = r"""(?![$<{][A-Z_({]+\b|\$[({]|-|["']\$[A-Z_({])("[^"\n]+"|'[^'\n]+'|[^\s"'`]+)"""
_MIXED = r"""(?=[^\s"'`]{0,80}\d)(?=[^\s"'`]{0,80}[A-Za-z])(?![$<{/])([^\s"'`]{6,200}?)"""
"""Where a plain word may be anything else, one with letters and digits is taken."""
_OPTIONS = r"(?:(?:(?! && )[^\n|;]|(?<=\\)\n){0,300}? )?"
_FLAGS = {
    "-p": "login|mongo|twine",
    "-P": "sqlcmd|bcp|zip|mosquitto_|ipmitool",
    "-a": "redis-cli|valkey-cli",
    "-w": "ldap",
    "-k": "openssl",
    "-N": "ssh-keygen",
}
"""The option with which a program takes a password, and how those programs' names start."""
_SETTINGS = {
    ("://",): r"://[^\s/:]{0,200}:(?!\d{1,5}(?:[/?#]|\s|$)|\$\{?[A-Z_]+\}?@)(\S{1,200})@[\w\[]",
    ("@",): r"://(?=[\w-]{0,80}\d)([\w-]{20,})@",
    ("@tcp(", "@unix("): r"\w:(?![$%{])([^\s:]{1,200})@(?:tcp|unix)\(",
    ("sqlplus", "oracle:"): r"(?:sqlplus (?:-\w )?|oracle:\w{3,4}:)\w+/(?!\$)([^\s@]{1,200})",
    ("authorization", "bearer"): r"""(?xai)(?:
        authorization["'\\\]]*\s{0,3}[:=,]\s{0,3}["'\\]*
        (?:(?:bearer|basic|token|api-?key|bot|negotiate|ntlm)\ +|(?=[\w+/=]{20})(?=\w{0,80}\d))
      | bearer(?:\ token)?:?\ +(?=[\w.~+/-]{0,80}\d|[\w.~+/-]{20})
    )([\w.~+/=-]{7,}[\w=])""",
    ("cookie",): r"""(?xi)\bcookie (?:["'\\]*:\ ?|\ ) ["'\\]* [\w.-]+=
        ([^\s;"'\\]{8,} (?:;\ ?[\w.-]+=[^\s;"'\\]+)*)""",
    ("mysql", "maria", "7z"): rf"\b(?:mysql|mariadb|7z)\w{{0,9}} {_OPTIONS}-p{_WORD}",
    ("curl", "http", "lftp", "smbclient"): (
        rf"\b(?:curl|https?|lftp|smbclient) {_OPTIONS}(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?"
        rf"""["']?[^\s:,%]{{1,200}}[:,%]{_WORD}"""
    ),
    ("sshpass",): rf"\bsshpass (?:-\w )*?-p ?{_WORD}",
    ("htpasswd", "rabbitmqctl"): (
        rf"(?:htpasswd -\w*b\w* (?:-\w )*\S+|rabbitmqctl (?:add_user|change_password)) \S+ {_WORD}"
    ),
    ("sudo -s", "passwd", "password-stdin", "with-token"): (
        r"""\b(?:echo|printf) (?:-n )?["']?(?:\w{1,32}:)?(?![$%])([^\s"'|]{1,200})["']? ?\| ?"""
        rf"(?:sudo -S|{_OPTIONS}(?:chpasswd|passwd|--password-stdin|--with-token))"
    ),
    ("securestring",): r"""ConvertTo-SecureString (?:-String )?["']([^"'\n$][^"'\n]*)""",
    ("identified",): rf"(?i)\bidentified (?:with \w+ )?by (?:[\"']([^\"'\n]+)|{_MIXED};)",
    ("set password",): r"(?i)\bset password for \S{1,200} ?= ?(?:password\()?'([^'\n]+)",
    ("machine ",): r"\bmachine \S+\s+login \S+\s+password (\S+)",
    (":5432:",): r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w*-]+:(\S+)$",
    ("auth", "login", "connect", "credential"): (
        r"""(?i)(?:auth|login|connect|credential)\w{0,12}(?: ?[=:] ?)?[(\[]"""
        rf"""(?:[^\n,()]{{1,200}}, ?){{1,2}}["']{_MIXED}["'][,)\]]"""
    ),
    ("login", "log in", "cred"): (
        r"(?i)\b(?:log ?in|creds|credentials)(?: (?:is|are|with|as):?|:) [\w.@-]{1,64}(?::| ?/ ?)"
        rf"(?![\w.-]{{0,80}}(?:/|\.[a-z]{{1,4}}\b)){_MIXED}(?=[.,;)]?(?:\s|$))"
    ),
    ("password",): (
        rf"(?<![^\s`\"']){_MIXED}[`\"']? (?:is|as) (?:the|my|our) (?:\w+ ){{0,2}}password"
        r"(?=[.,;]|\s*$|\n| (?:for|of|on|to) )"
    ),
    ("user",): rf"(?i)\buser(?:name)?:? \S{{1,64}} (?:/ |and )?pass {_MIXED}(?=[.,;]?(?:\s|$))",
    (" login ",): r"\w login (?=[\w.]{0,80}\d)((?:\w\.)?[A-Za-z0-9]{24,})(?!\S)",
    ("pin",): r"\b(?:PIN|[Pp]in code)(?: is|:| ?=) ?(\d{4,12})\b",
} | {
    tuple(programs.split("|")): rf"(?<![\w.-])(?:(?<!/)|(?<=bin/))(?:un)?(?:{programs})"
    rf"\w{{0,9}} {_OPTIONS}{flag}(?:[ =]|(?=\S{{0,80}}\d))(?![\d.:]+:\d){_WORD}"
    for flag, programs in _FLAGS.items()
}
"""Places where a tool or a protocol takes a credential, by the words that give them away."""

_PASSWORD = (
    "pass(?:w(?:or)?[dt]|phrase|code)|(?:require|store|key)pass|masterauth|(?:root|bind)pw"
    "|contraseña|mot de passe|senha|wachtwoord|kennwort|пароль|密码|パスワード|비밀번호"
)
_SHORT_PASSWORD = "pass(?:words)?|pwd|pw|psk"
_TOKEN = (
    "secret|token|credentials?|creds|密钥"
    "|(?:api|access|secret|private|account|auth|signing|encryption|master|licen[sc]e)[-_ ]?key"
)
_MAYBE_TOKEN = "key|auth|session(?:_?id)?|sid|sig(?:nature)?|salt|pat"
_CUES = re.findall(
    r"\w+",
    "pass pw psk secret token cred key auth session sid sig salt pat contraseña senha wachtwoord"
    " kennwort пароль 密 パス 비밀",
)
_PART = r"(?:(?<![A-Za-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_NAME = rf"""(?:(?P<password>{_PASSWORD})|(?P<token>{_TOKEN})
      | {_PART}(?:(?P<short>{_SHORT_PASSWORD})|(?P<maybe>{_MAYBE_TOKEN})))
    (?P<suffix>(?:(?![_-]?(?:pass|pwd|token|secret|(?:api|access)[_-]?key))
      (?:[_-][A-Za-z0-9]{{1,20}}|(?-i:(?<=[a-z])[A-Z][a-z]{{1,20}})|\d{{1,2}})){{0,3}})"""
_NAMED = (
    "(?xi)"
    + _NAME.replace("mot de passe", r"mot\ de\ passe")
    + r"""(?P<link>
        ["'\\*`\]]{0,3}(?:,?\s{1,20}"?value"?|:\ ?&?\w{3,9}|\ \{\s{1,20}default|\ \([\w\ ]{1,30}\))?
        (?!:[\ ]?[|>]?-?\r?\n|\ ?==)[\ \t]{0,20}(?::=|=>|[:=：]|%3D)[*]{0,2}[\ \t]{0,20}
        (?:(?:Secret\w{0,6}\(|[bru]|"")(?=["']))?
      | (?P<loose>["'\]]{0,2}(?:,\ ?|\ (?:\|\||\?\?|or|===?)\ )(?=["'])
        | :\ ?[|>]?-?\r?\n[\ \t]{0,20}(?=\S{1,200}(?:\r?\n|$))
        | </key>\s{0,20}<string> | \ (?:->|[-–—→]|--body|--value)\ | ['’]s\ | \t{1,4} | \ {2,20})
      | ["'\\*`]{0,2}(?:\ (?:for|of|on|in|at|to|with)(?:\ [^\s,;]{1,40}){1,4}?)?
        (?:\ (?:is|was|to|(?:will|should)\ be|has\ been|ist|lautet|es|est)
           (?:\ (?:now|still|(?:set|reset|changed|rotated|updated)\ to))?:?|:)\ +
      | [*`]{0,2}\ {1,20}\|\ {1,20} | > | \((?=["']) | 是 | 为 | は | \ )
    (?:\\"(?P<escaped>[^"\n]{4,200}?)\\" | "(?P<double>(?:[^"\\\n]|\\.){4,200})"
      | '(?P<single>[^'\n]{4,200})' | `(?P<code>[^`\n]{4,200})`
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
  | [A-Za-z_]{1,24}(?:\.[A-Za-z_]{1,40}\d?)+\W? | (?:[a-z_][\w.]*\(){2,}
  | [a-z_]*(?:password|token|secret|key|credential)[a-z_]*[,)]+:? | _[A-Za-z_]+[,)]+:?
  | os\.environ/\w+ | \w*PrivateKey[A-Za-z]*\W*"""
"""A call, an attribute, a variable that is passed on, or a type."""
_CUE = rf"(?i){_PASSWORD}|{_TOKEN}|\blogin\b|\bAUTH\b"
_NEARBY = r"(?<![^\s\"'`(=:,*])[A-Za-z0-9!@#$%^&*+]{8,200}+(?![\w/(=-]|[.:]\w)"
_NEARBY_REACH = 48
_COLUMN = rf"(?im)(?:^|[|,;\t]) {{0,40}}\"?(?:{_PASSWORD}|api[ _]key)\"? {{0,40}}(?:[|,;\t]|\r?$)"
_LINKING = r"(?i)(?:(?:is|was|has|now|set|to|current|default|value|equals|=)[ _-]?)+"
_REMEMBERED = 4096
_JUDGED_BY = 300
"""Of a longer value, only this many characters are examined."""
_COUNTED = r"(?i)(?:^|[^a-z])(?:max|min|num|n|tik|pad|bos|eos|unk|sep|mask|public|pub)[_ -]?$"
"""Before `token` or `key`, these make it a thing that is no secret."""


def masked(text: str, start: int = 0, stop: int | None = None) -> str:
    """That part of the text, masked. A credential that a cut runs through is masked too."""
    stop = len(text) if stop is None else stop
    pieces: list[str] = []
    done = start
    spans = _spans if len(text) <= _REMEMBERED else _spans.__wrapped__
    for first, last in spans(text, start, stop):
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
    names = [relation, re.sub(r"(?i)[ _](?:is|value)$", "", relation)]
    # A relation such as `is` or `prod` leaves it to the subject to say what the object is.
    if re.fullmatch(_LINKING, relation) or (len(relation) <= 7 and re.match(_MIXED, object_)):
        names.append(subject)
    value = re.sub(r'["\n\\]', "'", object_[:200])
    value = value if re.fullmatch(_STAND_IN, value) else value.ljust(4, "!")
    if any(masked(f'{name}="{value}"', len(name) + 2).startswith(MASK) for name in names):
        return MASK
    return masked(object_)


@lru_cache(maxsize=1024)
def _spans(text: str, start: int, stop: int) -> list[Span]:
    """Remembered, since a reply is masked as it is packed and again as it leaves."""
    return sorted(_secrets(text, start, stop))


def _secrets(text: str, start: int, stop: int) -> Iterator[Span]:
    near = max(0, start - _REACH), stop + _REACH
    far = max(0, start - _KEY_REACH), stop + _REACH
    if text.find("-----BEGIN ", *far) >= 0:
        yield from (found.span(1) for found in re.compile(_KEY_BLOCK).finditer(text, *far))
    lowered = text[near[0] : near[1]].lower()
    patterns = {each for cues, each in _SETTINGS.items() for cue in cues if cue in lowered}
    if _LONG_RUN.search(text, *near):
        patterns.add(_ISSUED)
    for pattern in patterns:
        for found in re.compile(pattern).finditer(text, *near):
            yield found.span(found.lastindex or 1)
    is_named = any(map(lowered.__contains__, _CUES))
    if is_named:
        yield from _named(text, *near)
        yield from _columns(text, *near)
    if is_named or "login" in lowered:
        yield from _nearby(text, *near)


def _nearby(text: str, start: int, stop: int) -> Iterator[Span]:
    """A word that is no name and no number, soon after one like "password" in the same line."""
    for cue in re.compile(_CUE).finditer(text, start, stop):
        for word in re.compile(_NEARBY).finditer(text, cue.end(), cue.end() + 256):
            if word.start() > cue.end() + _NEARBY_REACH or "\n" in text[cue.end() : word.start()]:
                break
            if _is_made_up(word[0]):
                yield word.span()


def _is_made_up(word: str) -> bool:
    """Letters of both cases and digits, with signs among them or in no order that a name has."""
    if not all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", word)
    return not word.strip("*").isalnum() or len(pieces) * 5 >= len(word) * 2 >= 20


def _columns(text: str, at: int, stop: int) -> Iterator[Span]:
    """The cells below a heading like "password", in a Markdown table or in CSV."""
    while found := re.compile(_COLUMN).search(text, at, stop):
        line = text.rfind("\n", at, found.start() + 1) + 1 or at
        at = text.find("\n", found.end() - 1, stop) + 1 or stop
        mark = max("|,;\t", key=found[0].count)
        column, width = text.count(mark, line, found.start() + 1), text.count(mark, line, at)
        while width and at < stop:
            end = text.find("\n", at, stop) + 1 or stop
            cells = text[at:end].split(mark)
            if len(cells) != width + 1:
                break
            value = cells[column].strip(' \r\n"`')
            if re.fullmatch(_MIXED, value) and not re.fullmatch(_STAND_IN, value):
                first = at + sum(map(len, cells[:column])) + column + cells[column].index(value)
                yield first, first + len(value)
            at = end


def _named(text: str, at: int, stop: int) -> Iterator[Span]:
    while found := re.compile(_NAMED).search(text, at, stop):
        group = found.lastgroup or "bare"
        value = found[group].rstrip(".,;:)]}\\") if group == "bare" else found[group]
        at = found.end("link")
        if _is_secret(found, value[:_JUDGED_BY], quoted=group != "bare"):
            yield found.start(group), found.start(group) + len(value)
            at = found.end()
        elif len(value) > _REACH:
            at = found.end()


def _is_secret(found: re.Match[str], value: str, *, quoted: bool) -> bool:
    """Whether what follows a word like "token" is its value, and not prose or code about it."""
    if not value or re.fullmatch(_STAND_IN, value):
        return False
    if not quoted and re.fullmatch(_CODE, found["bare"][:_JUDGED_BY]):
        return False
    link, before = found["link"], found.string[max(0, found.start() - 8) : found.start()]
    assigned = re.search(r"[=:：|>(]", link) is not None
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if found["loose"]:
        # What follows may as well be the next item of a list, so it must look the part.
        if found["password"] and not found["suffix"]:
            is_phrase = value.count("-") > 1 and not value.startswith("-")
            is_name = re.search(r"[ _/(]|^[0-9a-f]{8}$", value)
            return (mixed or is_phrase) and len(value) >= 8 and not is_name
        return not (found["short"] or found["maybe"]) and _is_key(value)
    if found["password"] or found["short"]:
        # `password_file` and a lone `pass` are seldom the password itself.
        surely = not found["suffix"] and (found["password"] or found["short"][:4].lower() != "pass")
        surely = surely or (not found["suffix"] and re.search(r"\w[_-]?$|--$", before))
        if not surely:
            return assigned and mixed and len(value) >= 8 and not re.search("[ _]", value)
        return _is_password(found, value, assigned=assigned, quoted=quoted)
    if re.search(_COUNTED, before) or " " in value:
        return False
    if found["maybe"] or (found["suffix"] and not re.fullmatch("(?i)_?key", found["suffix"])):
        return _looks_random(value) if link != " " else bool(found["token"]) and _is_key(value)
    if mixed:
        is_option = re.search(
            r"--[a-z-]*$", found.string[max(0, found.start() - 24) : found.start()]
        )
        return len(value) >= (8 if assigned or quoted or is_option else 16)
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


def _is_key(value: str) -> bool:
    return _looks_random(value) and re.fullmatch(r"(?=.*\d)[\w+/=-]+", value) is not None


def _looks_random(value: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than names do."""
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])", value[:200]))
    return len(value) >= 16 and value.isascii() and changes * 7 >= min(len(value), 200) + 7
