"""The one way that a note, or anything else that a user wrote, is shown to a model."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from fourdmem.language.tokens import count_tokens
from fourdmem.notes import evidence_oid
from fourdmem.render.forgery import defused, imitates_mark, inside_mark, one_line
from fourdmem.render.secrets import masked
from fourdmem.results import Note
from fourdmem.storage.objects import SHORT_OID
from fourdmem.storage.ties import Standing

CUT = "…"
_LABELLED = ("rule", "todo", "dead-end")
"""Without its label, a note of these types could be taken for a finding."""
_LEMMA_WIDTH = 60
_CHECKED_WIDTH = 200
_REASON_WIDTH = 120
_WIDEST_TOKEN = 12
"""Characters a token, more than real text reaches. It bounds the work on a huge note."""


class Line(NamedTuple):
    text: str
    tokens: int
    """With its line break. Lines that start with no white space add up exactly."""
    note: Note | None = None
    """Its text is what the line shows of it, masked."""
    whole: bool = True
    """False if the text was cut to fit."""
    counted: bool = True
    """False for a note from outside those that the page's last line counts."""


def plain_line(text: str) -> Line:
    """Our own words. Pass anything that a user wrote through `quoted` first."""
    return Line(text, count_tokens(f"{text}\n"))


def quoted(text: str, width: int = 200) -> str:
    """A goal, a name or a fact: masked, on one line, of at most `width` characters and a cut."""
    return one_line(masked(text, 0, width)) + (CUT if len(text) > width else "")


def labelled_line(label: str, text: str, most: int) -> Line:
    """`label: text`, cut to `most` tokens if it can be. The label is one of `forgery.LABELS`."""
    return _longest(lambda width: plain_line(f"{label}: {quoted(text, width)}"), len(text), most)


def note_line(
    note: Note,
    most: int,
    *,
    dated: bool = False,
    tag: str = "",
    span: tuple[int, int] | None = None,
) -> Line:
    """`id date tag type: [mark] text`. The text, or that span of it, is cut to fit `most` tokens.

    The id and the mark are never cut, so the line may still be longer than that.
    """
    start, stop = span or (0, len(note.text))
    date = note.time.date().isoformat() if dated else ""
    label = f"{note.type}:" if note.type in _LABELLED and (note.typed or note.source) else ""
    before = (note.short_oid, date, tag, label, _state(note))
    mark = mark_of(note)

    def line(width: int) -> Line:
        end = start + width
        shown = CUT * (start > 0) + masked(note.text, start, end) + CUT * (end < len(note.text))
        warning = "[unchecked]" if imitates_mark(shown) else ""
        text = " ".join(filter(None, (*before, mark or warning, defused(shown))))
        return plain_line(text)._replace(note=replace(note, text=shown), whole=end == stop)

    return _longest(line, stop - start, most)


def listed_line(note: Note, width: int, *, with_plan: bool) -> str:
    """One line for a person, with all that is known of the note."""
    fields = [
        note.short_oid,
        f"{note.time:%Y-%m-%d}",
        f"plan {note.plan}" if with_plan else "",
        note.type or note.source or "",
        f"by {quoted(note.author)}" if note.author else "",
        _state(note),
        mark_of(note),
    ]
    return f"{' '.join(filter(None, fields))}: {quoted(note.text, width)}"


def _state(note: Note) -> str:
    return "[done]" if note.done else "[imported]" if note.imported else ""


def mark_of(note: Note) -> str:
    """Whether the code that the note cites has changed, and what its evidence showed."""
    changed = [str(each) for each in note.cites if each.changed]
    names = f"{changed[0]}{', …' * (len(changed) > 1)}" if changed else ""
    marks = [names and f"[changed: {inside_mark(quoted(names, _REASON_WIDTH))}]", _verdict_of(note)]
    return " ".join(filter(None, marks))


def _verdict_of(note: Note) -> str:
    """What the note's evidence showed. Only the tie's standing can make it verified."""
    evidence = note.evidence
    if evidence is None:
        return ""
    if note.standing == Standing.FAILED:
        reason = quoted(evidence.reason or evidence.verdict, _REASON_WIDTH)
        return f"[failed attempt: {inside_mark(reason)}]"
    if note.standing != Standing.VERIFIED:
        return "[unchecked]"
    checked = " ".join(evidence.checked.split())
    # Apart from the statement, since a name can promise anything.
    lemma = evidence.lemma and f"[lemma {inside_mark(quoted(evidence.lemma, _LEMMA_WIDTH))}] "
    if len(checked) <= _CHECKED_WIDTH:
        return f"{lemma}[verified: {inside_mark(masked(checked))}]"
    # What is cut may be a hypothesis or an "or True", so the mark says so and names the whole.
    half = _CHECKED_WIDTH // 2
    ends = f"{masked(checked, 0, half)} {CUT} {masked(checked, len(checked) - half)}"
    whole = evidence_oid(evidence)[:SHORT_OID]
    return f"{lemma}[verified, statement cut (whole: cas {whole}): {inside_mark(ends)}]"


def _longest(line: Callable[[int], Line], length: int, most: int) -> Line:
    """The line that shows as many of `length` characters as `most` tokens allow."""
    most = max(most, 0)
    width = min(length, most * _WIDEST_TOKEN)
    best = line(width)
    while best.tokens > most and width:
        width = min(width * most // best.tokens, width * 15 // 16)
        best = line(width)
    return best
