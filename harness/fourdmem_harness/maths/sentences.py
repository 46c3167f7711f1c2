"""Account for the words around a value, and for the sentences after it.

A sentence becomes a list of words in which each piece of maths is `§`. It asserts a value only if
it has the form: a subject, a known verb, the value, the things counted, an explanation.
"""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from fourdmem_harness.maths import words as w
from fourdmem_harness.maths.notation import math_spans
from fourdmem_harness.maths.quantities import is_symbol, unit_after

CHANGES = w.OPERATORS | w.words("times in and to as")
"""After one of these the value itself is unknown, so that it cannot be called wrong either."""

_SIGNS = "=+*/^<>≤≥≠≈×÷−±-"
_CONCLUSIONS = w.words("so therefore thus hence")
_REASONS = w.words("because since when where while given namely (")
_HELPERS = w.ADVERBS | w.words("will would must should can does do did to going able out comes")
_REFERENCES = w.words("i me my it this that which above previous earlier answer result box")
_CONTRASTS = w.words("but however although though yet rather instead")
_PLACES = w.words("point root roots over under above below between off")
_LINK = re.compile(
    r"(?:^| )(?:(?:equal|equivalent|(?:come|simplifie|reduce|evaluate|amount|round)s?(?: out)?) to"
    r"|given by|(?:left|ends? up) with|an? (?:total|sum|value|maximum|minimum|profit) of|worth|at"
    r"|(?<=has )[a-z]+|(?:the )?(?:option|choice|interval|letter|number)|the point"
    r"|(?<=make )it|us|them|him|her)$"
)
_FORM = re.compile(
    r"(?:in|as an?) (?:total|base|simplest|lowest|decimal|scientific|interval|terms|standard"
    r"|length|fraction|percent|common|mixed|ordered)|as (?!an? )|in (?:§|\w+s\b|$)"
)
_REMARK = re.compile(
    r"(?:please |let (?:me|us) |we can |to )?(?:note|notice|observe|another|verif\w+"
    r"|(?:double.?)?check(?:ing)?(?! again)|proof|see|explanation|reason\w*|solution|indeed|since"
    r"|because|for example|here.s|here is|alternatively , (?:we|one) \w+ \w+ that|problem"
    r"|question|human|user|解析|解答|详解)\b"
    r"|\( (?:.*§|(?:\w+ ){3})|(?:this|that|it) \w+ because"
)
_SIGN_OFF = re.compile(r"let me know|feel free|would you like|do you (?:want|need)|if you")
_WORKED = re.compile(r"\d[^=]*?[-+*/×x–÷].*= ?(?=-?\\?\$?\.?\d[^=]*$)")


class Found(NamedTuple):
    """What a response gives as its answer."""

    answer: str
    """Empty if there is none."""
    doubt: str = ""
    """Why a match would not show that the response is right."""
    rivals: Sequence[str] = ()
    """Other values that may be meant. If one is the gold, a mismatch shows nothing."""
    restated: Sequence[str] = ()
    """The answer as it is given elsewhere, which must be the same."""
    also: Sequence[str] = ()
    """What else it asserts, for a gold of that kind: the 25 of "25%", or all its boxes."""
    whole: str = ""
    """The prose in which the answer was sought. It equals a gold with the same text."""
    bare: bool = False
    """The response is this answer and nothing else."""


def sentences(text: str) -> list[str]:
    masked, cuts = _masked(text), [0]
    for stop in re.finditer(r"\n|(?<=[.?])(?<!Rs\.)\s|(?<=[a-z]!)\s|(?<=§)\s(?=[A-Z])", masked):
        before = text[max(0, stop.start() - 6) : stop.start()].rstrip("$\\]) ")
        if masked[stop.start() - 1] != "§" or stop[0] == "\n" or before.endswith("."):
            cuts.append(stop.end())
    parts = (text[a:b].strip() for a, b in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return [part for part in parts if part]


def _masked(text: str) -> str:
    """The text with each piece of delimited maths as a run of § of the same length."""
    pieces, position = [], 0
    for start, end, _ in math_spans(text):
        pieces += [text[position:start], "§" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


class Sentence:
    """Its `words`, with § for each of its `values`. A value takes the unit that follows it."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"(?<![\w)])\*\*(?=\S)|\*\*(?![\w(-])", "", text)
        text = re.sub(r"(?<= )([\d,.]+)(?=m[²³])", r"\1 ", text)
        self.words: list[str] = []
        self.values: dict[int, str] = {}
        position = 0
        for start, end in _spans(text):
            gap = text[position:start]
            if start < position:
                continue
            last = len(self.words) - 1
            unit = unit_after(text[end:])
            joint = rf"\s*(?:,|,? ?(?:and|or)|times|[{_SIGNS}])?\s*"
            if last in self.values and re.fullmatch(joint, gap):
                self.values[last] += gap.replace("times", "×") + text[start:end] + unit
            else:
                self.words += [*split_words(gap), "§"]
                self.values[len(self.words) - 1] = text[start:end] + unit
            position = end + len(unit)
        self.words += split_words(text[position:])


def split_words(text: str) -> list[str]:
    text = re.sub(r"\\[A-Za-z]+(?:\{[a-z]+\*?\})?|\\\W", " ", text.lower().replace("’", "'"))
    text = re.sub(r"(?:ca|wo)?n't", " not", re.sub(r"\b(it|that|there)'s", r"\1 is", text))
    return re.findall(r"[^\W\d_]+(?:['-][^\W\d_]+)*|[,;:(?=§❌✗✘]", text)


def _spans(sentence: str) -> Iterator[tuple[int, int]]:
    """Delimited maths, and runs of numbers, signs and single letters between the words."""
    masked = _masked(sentence)
    run: list[re.Match[str]] = []
    for chunk in re.finditer(r"§+|[^\s§]+|$", masked):
        plain = bool(chunk[0]) and chunk[0][0] != "§" and _is_maths(chunk[0], run)
        if plain:
            run.append(chunk)
        closes = plain and chunk[0][-1] in ",;:"
        if run and not (plain and (not closes or _is_open(masked[run[0].start() : chunk.end()]))):
            yield from _trimmed(masked, run)
            run = []
        if chunk[0].startswith("§"):
            yield chunk.span()


def _is_open(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _is_maths(chunk: str, run: list[re.Match[str]]) -> bool:
    if re.search(r"[\d\\]", chunk):
        return not (run and re.fullmatch(r"\(\d+", chunk) and run[-1][0][-1].isdigit())
    letters = re.findall(r"[^\W\d_]+", chunk)
    if run and run[-1][0][-1].isdigit() and letters and all(map(is_symbol, letters)):
        return False
    if re.fullmatch(r"\w+['’]\w+\W*|\w\.\w\.,?", chunk):
        return False
    return all(word in w.MATH_NAMES or (len(word) < 3 and not w.is_word(word)) for word in letters)


def _trimmed(masked: str, chunks: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    """The run without punctuation, bullets, or the words `a` and `I`, at either end."""
    while chunks and chunks[0][0] in ("a", "I", "=", "=>", "->", "-", "*", "•", ":", "≈", ",", "."):
        if len(chunks) > 1 and chunks[0][0] in "aI" and chunks[1][0][0] in _SIGNS:
            break
        chunks = chunks[1:]
    while chunks and not chunks[-1][0].strip(".,;:!"):
        chunks = chunks[:-1]
    if len(chunks) > 1 and chunks[-1][0] in ("a", "I") and chunks[-2][0][-1] not in _SIGNS:
        chunks = chunks[:-1]
    if len(chunks) > 1 and re.fullmatch("[a-z]{2}", chunks[0][0]) and w.is_known(chunks[0][0]):
        chunks = chunks[1:]
    if not chunks:
        return
    start = chunks[0].start()
    text = masked[start : chunks[-1].end()].rstrip('.,;:?"”')
    if text.count("(") + text.count("[") != text.count(")") + text.count("]"):
        start += text.startswith("(")
        text = text.removeprefix("(").removesuffix(")")
    if text == "A" and re.match(r"A (?!is|because|since|as|and|or)[a-z]", masked[start:]):
        return
    if re.search(r"\d|\\[A-Za-z]|[=<>π√∞¼-¾]|\bpi\b|^\(?[A-H]\)?$", text):
        yield start, start + len(text)


def _until(words: list[str], stops: Set[str]) -> list[str]:
    return list(takewhile(lambda word: word not in stops, words))


def _clause(lead: list[str]) -> list[str]:
    """The words since the last comma or conjunction, or since "not 8" if the text runs on."""
    for n in range(len(lead), 0, -1):
        if lead[n - 1] in {*_CONCLUSIONS, *",;", "but", "and"} or lead[n - 2 : n] == ["not", "§"]:
            return lead[n:]
    return lead


def _subject(clause: list[str]) -> list[str] | None:
    """What stands before the verb that leads up to a value; None if no known verb does."""
    rest = clause[:-1] if clause[-1:] == ["that"] or clause[-2:] == ["is", ":"] else list(clause)
    verbal = False
    while rest and not w.is_verb(rest[-1]) and rest[-1] not in ":=":
        if rest[-1] not in w.DOUBTS and (link := _LINK.search(" ".join(rest[-4:]))):
            del rest[-len(link[0].split()) :]
            verbal = verbal or link[0].endswith((" to", " with"))
        elif rest[-1] in w.ADVERBS:
            rest.pop()
        else:
            return rest if verbal else None
    verbs = [rest.pop()] if rest else []
    if verbs == [":"]:
        return [] if rest == ["no"] else rest
    while rest and (rest[-1] in _HELPERS or (rest[-1] in w.VERBS and verbs[0] != "is")):
        verbs.insert(0, rest.pop())
    if verbs[:1] != ["to"] or verbs[-1] in ("get", "obtain", "give"):
        return rest
    return rest[:-1] if rest and w.is_verb(rest[-1]) else None


def _only_names(subject: list[str]) -> bool:
    """Whether a subject only names the value. What a relative clause says of it is free."""
    head = _until(subject, {"that", "who", "which", "of", "for"})
    if w.DOUBTS.intersection([*head, *subject[-1:]]) or w.SECOND_THOUGHTS.intersection(subject):
        return False
    if subject[-1:] in (["it"], ["answer"]):
        return all(map(w.is_known, subject))
    if subject[:1] in (["i"], ["we"], ["it"], ["you"]):
        return all(map(w.is_known, _until(head, w.DETERMINERS)))
    return {"is", "are", "was", "were"}.isdisjoint(head)


def asserts(lead: list[str]) -> bool:
    """Whether the words before a value do nothing but assert it."""
    clause = _clause(lead)
    if not clause and lead[-1:] in (["but"], ["and"]):
        return lead[-3:-1] == ["not", "§"]
    if clause[:2] == ["here", "is"] and clause[-1] == ":":
        clause = clause[2:]
    return (subject := _subject(clause)) is not None and _only_names(subject)


def asserts_box(lead: list[str]) -> bool:
    """A box asserts its value by itself, so only the words that bear on it are held to account."""
    clause = _clause(lead)
    if not clause:
        return lead[-1:] != ["but"] or asserts(lead)
    if (subject := _subject(clause)) is not None:
        about = subject[-4:] if subject[-1:] in (["it"], ["answer"]) else []
        return (w.DOUBTS - {"or", "say"}).isdisjoint(about) and w.NEGATIONS.isdisjoint(subject[-1:])
    near = [word for word in clause if word not in {*w.ADVERBS, "of", "by", "to", "from"}][-1:]
    said = clause[clause.index("answer") + 1 :] if "answer" in clause else []
    if said and not all(map(w.is_known, said if said[-1] in w.PREPOSITIONS else said[:1])):
        return False
    return (w.DOUBTS | w.OPERATORS - {"point", "root", "roots"} | {"negative"}).isdisjoint(near)


def unaccounted(tail: list[str], *, boxed: bool = False, counted: bool = False) -> str:
    """The first word after a value that may change it or take it back, if there is one.

    `counted` says that a unit, or the name of what is counted, came with the value.
    """
    head = _until(tail, {*_REASONS, *",;", "so", *(["which"] * (not counted))})
    rest = [word for word in tail[len(head) :] if word not in ",;"]
    if head and not _may_follow(head, boxed=boxed, counted=counted):
        return head[0]
    if boxed:
        judged = w.DOUBTS.intersection(head[:3]) if head[:1] != ["§"] and not counted else set()
        barred = (w.SECOND_THOUGHTS - _CONTRASTS) | judged
    else:
        barred = w.DOUBTS | {"plus", "minus", "less", *(["than"] * (not counted))}
    found = [word for word in head if word in barred] + [word for word in tail if word in "?❌✗✘"]
    found += re.findall(r"\b(and) § (?:for|when|if|otherwise)\b", " ".join(tail))
    if found or not rest or rest[:2] == ["not", "§"] or _is_aside(rest, boxed=boxed):
        return "".join(found[:1])
    return next((word for word in rest if word.isalpha()), "and")


def _is_aside(words: list[str], *, boxed: bool) -> bool:
    """Whether the end of a value's sentence gives a reason, a gloss or a consequence."""
    first, second, *_ = [*words, ""]
    if second == "or" or (not boxed and words[-1] in ("is", "by", "the", "of", "to", "we")):
        return False
    if first == "(" and (second in w.PREPOSITIONS or w.is_plural(second or "?")):
        opens = _may_follow(words[1:], boxed=boxed, counted=False)
    else:
        opens = first in {*_REASONS, *w.PREPOSITIONS, *_CONCLUSIONS, "and", "as"} - {"("}
        opens = opens or first.endswith("ing") or bool(_REMARK.match(" ".join(words)))
        # After a box, so does all that is more than a curt remark and is not about the answer.
        free = len(words) > 3 or not any(map(w.is_word, words))
        opens = opens or (boxed and free and first not in {"§", *w.DOUBTS, *_REFERENCES})
    return _keeps_to_maths(words) if opens else _is_harmless(words)


def _may_follow(head: list[str], *, boxed: bool, counted: bool) -> bool:
    """Whether the words next to a value say what it counts, its form, or that it is right."""
    first, second, *_ = [*head, ""]
    named, goes_on = list(takewhile(w.is_name, head)), boxed and len(head) > 2
    if first in ("is", "was", "would", "must") and not counted:
        belittles = (
            second == "too" or w.DOUBTS & {*head} or (head[-2] in ("a", "an") if second else False)
        )
        return second == "the" or all(map(w.is_known, head)) or (goes_on and not belittles)
    if first in ("in", "as") and not counted:
        return (
            goes_on
            or second in w.DETERMINERS - {"a", "an"}
            or bool(_FORM.match(" ".join(head) + " "))
        )
    if first in ("times", "and", "to"):
        operand = second in {*w.OPERATORS, "§", "itself"} or len(second) == 1 or "power" in head
        rounding = first == "to" and goes_on and second != "the"
        return rounding or (not operand and (boxed or counted or second != "the"))
    if first in w.OPERATORS:
        counts = boxed and first not in ("plus", "minus", "less") and w.is_plural(second or "?")
        places = first in _PLACES and (boxed or counted) and second not in {*w.NUMBER_WORDS, "§"}
        return counts or places or (boxed and (first == "between" or (counted and first == "than")))
    if w.is_known(first) or first == "more" or any(map(w.is_plural, named)):
        return True
    symbol = first not in "xynki" and not w.is_word(first) and first not in w.MATH_NAMES
    names = bool(named) and (
        counted or (boxed and (first[-2:] != "ed" or second not in ("", "by")))
    )
    return names or (boxed and symbol)


def _keeps_to_maths(words: list[str]) -> bool:
    """Whether a remark does not come back to judge the answer."""
    text = " ".join(words)
    judged = re.search(r"\b(?:not|never) (?:\w+ ){0,2}(?:right|correct|answer)\b|\bit is §$", text)
    idle = {*_CONTRASTS, "say", "says", "alternatively", *(["actually"] * (words[0] == "note"))}
    speaks = re.search(r"\bi (?!is|and|of)[a-z]{2}", text) and not _confirms(words)
    return not (judged or speaks or (w.SECOND_THOUGHTS - idle).intersection(words))


def _confirms(words: list[str]) -> bool:
    """Whether a sentence only confirms the answer or signs off."""
    if _SIGN_OFF.match(" ".join(words)):
        return _keeps_to_maths([word for word in words if word != "i"])
    return all(map(w.is_known, words)) and {*"§?=", "let", "need", "must"}.isdisjoint(words)


def _is_harmless(words: list[str]) -> bool:
    """Whether a statement after a marked answer confirms it, or is about something else."""
    if _confirms([word for word in words if word != "§"] or ["?"]):
        return True
    if not _keeps_to_maths(words) or words[0] in w.DOUBTS - {"if"} or "?" in words:
        return False
    if w.DOUBTS.isdisjoint(words) and {"confirms", "matches", "consistent"} & {*words}:
        return True
    if words[0] in ("this", "that", "which", "it"):
        said = [word for word in words[1:] if word not in {*w.ADVERBS, "is", "can", "be", ","}]
        implies = "§" in words and w.is_plural(said[0])
        known = not said or implies or (w.is_known(said[0]) and said[0] not in ("a", "an"))
        return known and _CONTRASTS.isdisjoint(words)
    placed = words[0] in w.PREPOSITIONS
    opens = placed or words[0] in {*w.DETERMINERS, *w.ADVERBS, "we", "there", "their", "they"}
    opens = opens or not {"is", "are"}.isdisjoint(words[1:5])
    # A few words and a value, as in "try 15", may be a correction.
    curt = len(words) < 4 and words[-1] == "§" and w.is_word(words[0]) and not opens
    states = (opens and len(words) > 3) or ("§" in words and len(words) > 1 and not curt)
    return states and _REFERENCES.isdisjoint(words[2 * placed : 4])


def sequel(found: Found, later: list[str], *, marked: bool) -> Found:
    """The answer in the light of the sentences after it.

    They may confirm it or sign off. After a marked answer an explanation may follow, which is
    free once it is under way, as long as it does not come back to the answer.
    """
    parts = [part for part in map(Sentence, later) if part.words]
    if marked and parts and parts[-1].words[0] == "yes" and _confirms(parts[-1].words):
        parts = [part for part in parts if part.words[:3] != ["wait", ",", "let"]]
    restated, explaining = list(found.restated), False
    for part in parts:
        words = part.words
        explaining = explaining or (marked and bool(_REMARK.match(" ".join(words))))
        curt = part is parts[-1] and len(words) < 4 and "§" not in words and len(parts) > 1
        harmless = _keeps_to_maths if explaining and not curt else _is_harmless
        if not (_confirms(words) or (marked and (words == ["§"] or harmless(words)))):
            values = [value for each in parts for value in each.values.values()]
            doubt = found.doubt or "what follows its answer may take it back"
            return found._replace(doubt=doubt, rivals=[*found.rivals, *values])
        if not explaining or words[:2] == ["so", "§"] or words[0] in _CONTRASTS:
            restated += _plain_ending(part)
        explaining = explaining or (len(words) > 7 and not _confirms(words))
    return found._replace(restated=restated)


def _plain_ending(sentence: Sentence) -> list[str]:
    """The value, if a sentence ends by asserting one, and so gives the answer again."""
    words = sentence.words
    at = len(words) - 1 if words[-1] in w.NUMBER_WORDS else max(sentence.values, default=-1)
    value = sentence.values.get(at, words[at])
    bare = re.sub(r"^\W*[a-z] ?=", "", value) if words[0] in _CONCLUSIONS else value
    ends = at >= 0 and all(w.is_name(word) or word == "instead" for word in words[at + 1 :])
    # In "go with 9" no known verb asserts it, but neither does a statement open.
    urged = not w.is_known(words[0]) and re.fullmatch(r"[-\d./$]+", bare)
    ends = ends and bool(urged or asserts(words[:at]))
    return [value] if ends and not re.search(r", ?\D|=", bare) else []


def conclusion(sentence: Sentence) -> Found:
    """The one value that a sentence asserts. Its other values are givens."""
    words, values = sentence.words, dict(sentence.values)
    chosen = _asserted(words, values)
    if not chosen:
        return Found("", "the words before its last value do not assert it")
    at, value = chosen[0], values[chosen[0]]
    tail = words[at + 1 :]
    rivals = [values[n] for n in values if n != at and words[n - 1] != "not"]
    if re.search(rf"[{_SIGNS}]$", value) or _is_open(value):
        return Found("", "it is cut off")
    if tail == [",", "which", "is", "option", "§"]:
        return Found(value, also=rivals[-1:])
    stated = "answer" in words[:at]
    counted = bool(re.search(r"[\d$)}] [A-Za-z]|\d[snrt][tdh]$|[%°]|^\\?\$[^$]*$", value))
    if (worked := _WORKED.search(value)) and not stated and not re.search(r"\$$|\\[)\]]", value):
        value, counted = value[worked.end() :], True
    word = unaccounted(tail, counted=counted) or (stated and _beyond_a_name(tail, counted=counted))
    if word:
        doubt = f"the word {word!r} after its answer is not understood"
        return Found(
            "" if word in CHANGES or (stated and not re.search("[a-z]$", value)) else value,
            doubt,
            rivals,
        )
    # In "half of 48 is 24", 48 is plainly a given; in "she makes $18 in 2 days", 2 is not.
    plain = words[at - 1] == "is" and (at == max(values) or "when" in tail)
    others = [values[n] for n in chosen[1:] if "which" not in words[at:n]]
    return Found(value, restated=others, rivals=[] if plain else rivals)


def _beyond_a_name(tail: list[str], *, counted: bool) -> str:
    """After "the answer is 12" there is no room for more than what it counts, and a reason."""
    head = _until(tail, {*_REASONS, *",;", "which", "so", "as"})
    names = counted or any(map(w.is_plural, head[:3]))
    free = head[:1] == ["for"]
    barred = (
        word
        for word in head
        if word in {*w.OPERATORS, "least", "most"}
        or (word == "§" and not free)
        or not (names or free or w.is_known(word) or head[:2] == ["of", "the"])
    )
    return next(barred, "with" * (head[:1] == ["with"]))


def _asserted(words: list[str], values: dict[int, str]) -> list[int]:
    """Where the values are that its last conclusion asserts, outside any reason or condition."""
    chosen: list[int] = []
    in_reason = False
    for at, word in enumerate(words):
        if word in _CONCLUSIONS and at < max(values) and words[at + 1] != "far":
            chosen, in_reason = [], False
        in_reason = word in _REASONS or word == "if" or (in_reason and word != ",")
        if word != "§" or in_reason or at not in values:
            continue
        lead = words[:at]
        if lead[-1:] == ["negative"]:
            values[at], lead = f"-{values[at]}", lead[:-1]
        # A sum that is worked out speaks for itself, and what came before it led up to it.
        worked = lead[-1:] == ["="] or _WORKED.search(values[at])
        if worked and w.DOUBTS.isdisjoint(_clause(lead)) and w.OPERATORS.isdisjoint(lead[-1:]):
            chosen = [
                n for n in chosen if "answer" in words[:n] or {"or", "maybe"} & {*words[n:at]}
            ]
            chosen.append(at)
        elif asserts(lead) or lead[-3:] == ["§", "to", "get"]:
            found_on_the_way = (
                n for n in chosen if words[n + 1] in ("and", "by") and words[n - 1] != "is"
            )
            opening = (n for n in chosen if not _clause(words[:n]))
            chosen = [*sorted({*chosen} - {*found_on_the_way, *opening}), at]
    return chosen or (list(values) if len(values) == 1 and _is_placed(words, values) else [])


def _is_placed(words: list[str], values: dict[int, str]) -> bool:
    """As in "she arrives in 5 hours" or "it holds for x > 3": more than a number, after `in`."""
    ((at, value),) = values.items()
    clause = [word for word in _clause(words[:at]) if word not in ("the", "point")]
    placed = clause[-1:] and clause[-1] in ("in", "at", "for", "by", "as", "on", "after")
    plain = re.fullmatch(r"[-\d.,$]+", value) or "answer" in clause
    return bool(placed) and not plain and (w.DOUBTS | w.OPERATORS).isdisjoint(clause)
