"""Find the final answer in a whole response: its last box, its stated answer, or its conclusion."""

import re
from typing import NamedTuple

from fourdmem_harness.maths import words as w
from fourdmem_harness.maths.notation import MANGLED
from fourdmem_harness.maths.quantities import unit_after
from fourdmem_harness.maths.sentences import (
    CHANGES,
    Found,
    Sentence,
    asserts,
    asserts_box,
    conclusion,
    sentences,
    sequel,
    split_words,
    unaccounted,
)
from fourdmem_harness.maths.structure import is_readable
from fourdmem_harness.maths.values import UnreadableError

WINDOW = 3_000
"""How many characters after a marked answer, or before the end of a response, are read as prose."""

_CALCULATOR_NOTE = re.compile(r"<<[\d(.+-][^<>\n ]{0,200}>>?")
_TOKEN = re.compile(
    r"<\|im_start\|>(?:user|assistant)?|<\|\w+\|>|</?s>|</?think>|<eo[ae]>|</answer>"
)
_DECORATION = re.compile(r"~~[^~\s][^~\n]{0,200}~~|[✅✓✔∎]\ufe0f?|\$\\(?:black)?square\$$|```\w*")
_LAYOUT_ONLY = re.compile(
    r"\\(?:noindent|newline|par|(?:small|med|big)skip|[hv]fill|nonumber|notag|centering|qed)\b"
    r"|\\(?:label|vspace\*?)\{[^{}]*\}"
)
_CORRUPT = r"[\x00-\x08\x0e-\x1f\ufffd]"
# A figure, a line of noise, or all that follows once a sampler has gone off the rails.
_NO_PROSE = re.compile(
    rf"(?s:\[asy\].*?(?:\[/asy\]|\Z))|(?m:^.*?{_CORRUPT}(?:(?s:.*{_CORRUPT}.*)|.*))"
)
_LAYOUT = re.compile(r"\\(?:q?quad|[()\[\],;! \\]|(?:begin|end)\{\w+\*?\})|(?<!\\)\$|\*\*|[&~]")
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)\b\s*")
_MARKER = re.compile(
    r"^[ \t]*(?P<own>####|A:(?!.*\n[ \t]*B:))|(?<= )(?P<end>####)(?= *\S{1,30}\s*\Z)"
    r"|(?P<tag><answer>|【答案】|答案 ?[:：])"
    r"|答案(?:应该?|就)?[是为选]|(?:故|应|所以|因此)选(?![项择取出])"
    r"|\b(?i:answer|(?:correct|right) (?:option|choice))\b(?:\*\*)?"
    r"(?: (?:is|would be|should be|must be)\b:?| ?[:=]| - | (?=\$|\\[(\[])|(?:\*\*)?[ \t]*$)",
    re.MULTILINE,
)
_JSON_ANSWER = re.compile(
    r'"(?:final_)?answer": ?(?:"((?:[^"\\\n]|\\.)+)"|([-\d.eE]+|true|false|\[[^{}:]*\]))\s*[,}]'
)
_ITEM_NUMBER = re.compile(
    r"(?m)^[ \t*#]*(?:[(（]\w{1,2}[)）]|\d{1,2}[.)、]|Step \d+[:.]?)"
    rf"(?:[ *]+(?=[^\W\d])|(?={w.HAN}))"
    r"|(?<=[^:\s])\s*\n(?:[(（]\d[)）]|\d\.)\Z"
)
_IN_WORDS = re.compile(
    r"(.*\b(?:is|are|will be)) (?:an? )?\**([A-Za-z-]+(?: [A-Za-z-]+){0,3})[*.!]*$"
)
_MID_SENTENCE = (" is", " by", " the", " of", " to", " we", " than", *"+-*/=(")
_LISTING = r"(?:[\s,;/]|\b(?:and|or|maybe|perhaps|possibly|else|also)\b)*(?:\w+ ?= ?)?"
_CONTINUED = re.compile(
    r" ?(?:\^(?!\{?\\circ)|\\(?:pi|sqrt|times|cdot|frac)\b|[+/*×] ?\d"
    r"|- ?\d+(?:\$|\\\)|\.?$)|!(?:\$|\\\)))"
    r"|\d|(?![mgs])[a-z]\b"
)
_PRECEDED = re.compile(
    r"(?:[-\d^]|\\(?:sqrt|frac)\{|[\d}] ?[+/] ?|(?<![<\w/])[a-z] ?[<>] ?|(?:\\neq?|≠) ?"
    r"|^[\d, ]+, )\Z"
)
_NOT_ASSERTED = "the words before its box do not assert it"


class _Box(NamedTuple):
    start: int
    end: int
    content: str


def find_answer(text: str) -> Found:
    """Raises UnreadableError if the response is empty or mangled, or states no answer."""
    if text.isdecimal():
        return Found(text, bare=True)
    if "<think>" in text.rpartition("</think>")[2] and not _is_complete(text):
        return Found("")
    calculated = "<<" in text and _CALCULATOR_NOTE.search(text)
    text = _visible(text)
    if not text.strip():
        raise UnreadableError("it is empty")
    if "\boxed" in text or (len(text) < 40 and MANGLED.search(text) and "\n" not in text):
        raise UnreadableError("it holds a control character; was a backslash read as an escape?")
    if '"' in text and text.rstrip("` \n").endswith("}") and (fields := _JSON_ANSWER.findall(text)):
        answers = ["".join(field).replace('"', "") for field in fields]
        return _statement(answers[-1], ["answer", "is"])._replace(restated=answers[:-1])
    if boxes := _boxes(text):
        return _boxed(text, boxes)
    if found := _stated(text):
        return found
    # A solution in GSM8K's format ends on a marked answer, so this one ran out of tokens.
    if (calculated and not re.search(r"[a-z]\.$", text[-2:])) or re.search(r"<<\S*$", text[-99:]):
        return Found("")
    return _unmarked(text)


def last_box(text: str) -> str:
    """Its content, whatever the words around it say. Empty if there is no box."""
    boxes = _boxes(text)
    return boxes[-1].content if boxes else ""


def _is_complete(text: str) -> bool:
    return text.rstrip().endswith(tuple(".!?$*)]}。"))


def _visible(text: str) -> str:
    """Without thinking, chat tokens, ticks, struck-out text and GSM8K's calculator notes."""
    thinking, _, after = text.rpartition("</think>")
    text = after if after.strip() else thinking
    if "<" in text:
        text = _CALCULATOR_NOTE.sub("", _TOKEN.sub("\n", text))
    if "```" in text and "\\boxed" in text.partition("```")[0]:
        text = re.sub(r"(?s)```(?:(?!\\boxed).)*?```", "", text)
    text = _LAYOUT_ONLY.sub(" ", text).strip(" \n\r")
    text = text[:-40] + re.sub(r"(?:\s*\\\\)+$", "", text[-40:])
    if "~~" in text or "```" in text or "square$" in text or not text.isascii():
        text = _DECORATION.sub("", text)
    return text.replace("\r\n", "\n").strip(" \n\r")


def _boxes(text: str) -> list[_Box]:
    boxes: list[_Box] = []
    position = 0
    while box := _BOX.search(text, position):
        start = box.end()
        if text.startswith("{", start):
            position = _closing_brace(text, start)
            content = text[start + 1 : position - 1]
        else:
            content = re.split(r"[\s$]", text[start : start + 200])[0]
            position = start + len(content)
        boxes.append(_Box(box.start(), position, re.sub(r"(?<!\\)\$", " ", content).strip()))
    return boxes


def _closing_brace(text: str, start: int) -> int:
    depth = 0
    for brace in re.compile(r"\\.|[{}]").finditer(text, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    raise UnreadableError("its last box is never closed")


def _prose(text: str) -> str:
    """Text beside a box, without the delimiters that the box may have split."""
    text = re.sub(r"\\(?:text\w*|math(?:rm|bf)|operatorname|mbox) ?\{([^{}]*)\}", r" \1 ", text)
    text = _LAYOUT.sub(" ", re.sub(r"(?<![\w}^_])\{~?([A-Za-z]+)\}", r" \1", text))
    return w.in_english(re.sub(" / ?", "/", re.sub(" +", " ", text)))


def _boxed(text: str, boxes: list[_Box]) -> Found:
    """The last box, with those that are listed beside it."""
    last = first = boxes.pop()
    if not last.content:
        raise UnreadableError("its last box is empty")
    listed, contents, gap = {_labelled(text, last): ""}, {last.content}, ""
    while boxes:
        gap = _prose(text[boxes[-1].end : first.start][-WINDOW:])
        if not re.fullmatch(_LISTING, gap[:200]):
            break
        first = boxes.pop()
        if first.content not in contents or "=" in gap:
            listed.setdefault(_labelled(text, first), " or " if "or" in gap else ", ")
        contents.add(first.content)
    answer = "".join(item + joint for item, joint in reversed(listed.items()))
    answer = answer if len(listed) > 1 else last.content
    before, after = text[max(0, first.start - 300) : first.start], text[last.end :]
    if _CONTINUED.match(after) or _PRECEDED.search(before[-40:]):
        return Found("", "its box is only a part of a formula")
    found = _around_box(answer, before, after)
    earlier = [box.content for box in boxes[-20:] if box.content not in (*contents, "")]
    if earlier and found.answer:
        found = _with_earlier_boxes(found, [*dict.fromkeys(earlier), answer], gap)
    again = _stated(after)
    if again and again.answer and found.doubt == _NOT_ASSERTED:
        return again._replace(restated=[*again.restated, answer])
    if again and again.answer.rstrip(".!").lower() not in w.CONFIRMATIONS - {"yes", "true"}:
        doubt = found.doubt or (again.doubt and "it states another answer after its box")
        return found._replace(doubt=doubt, restated=[*found.restated, *filter(None, again[:1])])
    return found


def _labelled(text: str, box: _Box) -> str:
    label = re.search(r"\b[a-z] ?= ?$", text[max(0, box.start - 6) : box.start])
    return label[0] + box.content if label else box.content


def _around_box(content: str, before: str, after: str) -> Found:
    """The content of a box with its unit, in the light of its sentence and of those after it."""
    lead = Sentence(re.split(r"[.?!]\s|\n(?=\s*\S)", _prose(before[-160:]).strip() + " ")[-1])
    restated = []
    if [word for word in lead.words if word not in w.ADVERBS][-1:] == ["or"]:
        restated = [value.split("=")[-1] for value in lead.values.values()][-1:]
    elif not asserts_box(lead.words):
        return Found("", _NOT_ASSERTED)
    after = " " + _prose(_NO_PROSE.sub("", after[:WINDOW])).lstrip(" ")
    unit = unit_after(after)
    rivals = [content] if "illion" in unit or "thousand" in unit else []
    answer = f"\\({content}\\)" + re.sub(r"\b[A-Za-z]\b", r"\\text{\g<0>}", unit)
    if not re.search(r"[\w?❌✗✘]", after := after[len(unit) :]):
        return Found(answer, rivals=rivals, restated=restated)
    # The dot stands for the box, so that the rest of its sentence comes first even if empty.
    rest, *later = sentences(
        "∙" + re.sub(r"^ *(?=(?:I|[A-Z][a-z]+)(?:[,.!:']| [a-z]))", "\n", after)
    )
    tail = Sentence(rest[1:])
    values = list(tail.values.values())
    # An equation beside the box, as in "and y = 4", offers no other value for it.
    words = ["so" if "=" in tail.values.get(n, "") else each for n, each in enumerate(tail.words)]
    if [word for word in tail.words if word not in {*",(", *w.ADVERBS}][:2] == ["or", "§"]:
        restated.append(values[0])
    elif word := unaccounted(words, boxed=True, counted=bool(unit)):
        doubt = f"the word {word!r} after its box is not understood"
        return Found("" if word in CHANGES else answer, doubt, values)
    return sequel(Found(answer, rivals=rivals, restated=restated), later, marked=True)


def _with_earlier_boxes(found: Found, contents: list[str], gap: str) -> Found:
    """Other boxes are other answers, tries that were given up, or other parts of the answer."""
    parts = f"\\({', '.join(contents)}\\)"
    near = set(split_words(re.split(r"[.?!]\s", gap)[-1][-80:]))
    if near & {"or", "also", "maybe", "perhaps", "possibly", "alternatively", "could", "might"}:
        return found._replace(doubt="it offers more than one boxed answer", rivals=contents)
    if w.SECOND_THOUGHTS.intersection(split_words(gap)):
        return found
    joined = "and" in near and len(gap) < 80 and "." not in gap and near.isdisjoint(w.ADVERBS)
    if joined or near & {"if", "otherwise"}:
        return found._replace(answer=parts, rivals=contents)
    return found._replace(also=[parts])


def _stated(text: str) -> Found | None:
    """What follows the last `####`, `A:` or "the answer is"."""
    for marker in reversed(list(_MARKER.finditer(text))[-3:]):
        tail = text[marker.end() :].lstrip(" \t\n:：*")
        if tail.isdecimal() and marker["own"]:
            return Found(tail)
        if not tail and marker[0].endswith("is"):
            return Found("")
        heading = marker["own"] == "####" and re.match(r"[A-Za-z]{2}.*\n|\d\. ", tail)
        if heading or not tail.strip(". \n"):
            continue
        statement, *later = sentences(w.in_english(tail[:WINDOW].replace("【", "\n【")))
        while later and (statement.endswith((":", ",")) or _are_items(statement, later[0])):
            statement += " " + later.pop(0)
        return sequel(_statement(statement, _lead(text, marker)), later, marked=True)
    return None


def _lead(text: str, marker: re.Match[str]) -> list[str]:
    """The words of a marker's sentence, up to its end."""
    if marker.lastgroup:
        return ["answer", "is"]
    before = sentences(w.in_english(text[max(0, marker.start() - 200) : marker.end()]))[-1]
    lead = Sentence(before.rstrip(":")).words
    if marker[0].isascii() and lead[-1] in ("is", "be"):
        return lead
    return [*w.DOUBTS.intersection(lead[-4:]), "answer", ":"]


def _are_items(*lines: str) -> bool:
    return all(re.match(r"[-*•] |\(?\w[.)](?: |$)", line) for line in lines)


def _without_emphasis(text: str) -> str:
    text = re.sub(r"^(\*{1,2}|__)([^*_].{0,999}?)\1(?=[.,]|$)", r"\2", text.strip())
    return re.sub(r"\*\*\.?$", "", text) if text.count("**") == 1 else text


def _statement(text: str, lead: list[str]) -> Found:
    """The answer in a text that the words `lead` introduce."""
    bare = _without_emphasis(text)
    sentence = Sentence(text)
    if not sentence.values or is_readable(bare):
        doubt = "" if asserts(lead) else "the words before its answer do not assert it"
        return Found(bare, "it asks a question" if bare.endswith("?") else doubt)
    # After a colon, a whole sentence may follow.
    if lead[-1:] == [":"] or "is" in sentence.words[: min(sentence.values)]:
        lead = lead if w.DOUBTS.intersection(lead) else []
    sentence.words = lead + sentence.words
    sentence.values = {at + len(lead): value for at, value in sentence.values.items()}
    return conclusion(sentence)._replace(whole=bare)


def _unmarked(text: str) -> Found:
    """The whole text if it is nothing but an answer, or else its last sentence with a value."""
    lines = "\n" in text and not re.match(r"\$\$|\\[\[(]|.*\\begin", text[:200])
    whole = _without_emphasis(text) if len(text) <= WINDOW else ""
    if whole and not lines and is_readable(whole):
        return Found(whole, bare=True)
    parts = sentences(w.in_english(_ITEM_NUMBER.sub("", text[-WINDOW:]))) or [text]
    if not any(map(w.is_word, Sentence(w.in_english(text[:WINDOW])).words)):
        if len(parts) == 1 or not lines:
            return Found(text, bare=True)
        if "=" not in text:
            return Found(parts[-1], restated=parts[:-1], whole=whole)
    found, values = Found("", "it states no answer"), {}
    for n in reversed(range(len(parts))):
        if values := (sentence := Sentence(parts[n])).values:
            found = sequel(conclusion(sentence), parts[n + 1 :], marked=False)
            break
    if not values and len(parts) == 1 and (said := _IN_WORDS.search(text[-200:])):
        found = _statement(said[2], split_words(said[1]))
    broken = not _is_complete(text) and (len(parts) > 1 or text.endswith(_MID_SENTENCE))
    if broken and (found.doubt or not found.answer):
        last = (
            sentence.values
            if values and n == len(parts) - 1 and not text.endswith(_MID_SENTENCE)
            else {}
        )
        found = Found("", rivals=[value.split("=")[-1] for value in last.values()])
    return found._replace(whole=whole)
