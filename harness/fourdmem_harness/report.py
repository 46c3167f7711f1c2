"""The parts of a report page: one file that loads nothing, runs no script and shows text as text.

The eval, grade and mutation reports are all made of these. Every `str` that goes in is escaped;
only `Html`, which these functions return, is taken as markup.
"""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Literal, NamedTuple

from fourdmem_harness.files import write_file

Better = Literal["higher", "lower"] | None

# Okabe and Ito's colours, which stay apart for colour-blind readers, then some of Paul Tol's.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#888888", "#999933", "#aa4499", "#44aa99", "#cc6677", "#8c6d31"),
)
_DIRECTIONS = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    None: "Shown only: neither way counts as better.",
}
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --quiet: light-dark(#59636e, #a3adb8); --line: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 58rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: break-word; }
h1 { font-size: 1rem; color: var(--quiet); margin: 0; }
h2 { font-size: 1.2rem; margin: 2.5rem 0 .5rem; padding-top: 1rem;
  border-top: 1px solid var(--line); }
h3 { font-size: 1rem; margin: 1.4rem 0 0; }
h3 + p { margin: 0 0 .3rem; }
.finding { font-size: 1.35rem; line-height: 1.35; margin: .3rem 0 1rem; }
.quiet, th { color: var(--quiet); font-weight: normal; }
.failed { color: light-dark(#b00020, #ff8a80); }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .5rem; text-align: right; vertical-align: top; }
th { font-size: .85rem; border-bottom: 1px solid var(--line); }
tr > :first-child { text-align: left; padding-left: 0; }
ul { padding-left: 1.2rem; }
.measure tr > :first-child { width: 30%; }
.measure tr > :nth-child(2) { width: 26%; vertical-align: middle; }
.measure td:nth-child(n+3) { white-space: nowrap; }
.measure tr > :nth-child(4) { width: 20%; }
.key { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50%; }
.track { position: relative; height: .8rem; background: #8882; }
.track > * { position: absolute; height: 100%; }
.track > .range { top: 40%; height: 20%; background: CanvasText; }
details { border-top: 1px solid var(--line); padding: .35rem 0; }
summary { cursor: pointer; overflow-wrap: anywhere; }
pre { background: #8881; padding: .6rem; margin: .3rem 0; max-height: 30rem; overflow: auto;
  white-space: pre-wrap; overflow-wrap: anywhere; font-size: .85rem; unicode-bidi: plaintext; }
svg { width: 100%; min-width: 34rem; margin-top: 1rem; font-size: 12px; fill: currentColor; }
.grid { stroke: var(--line); }
.curve { fill: none; stroke-width: 2; stroke-linejoin: round; }
@media (max-width: 40rem) {
  .finding { font-size: 1.15rem; }
  .measure { font-size: .85rem; }
  .measure tr > :nth-child(2) { display: none; }
  th, td { padding-inline: .25rem; }
}
</style>"""


class Html(str):
    """Markup, as against text."""


class Figure(NamedTuple):
    """What one method scored on one measure."""

    method: str
    value: float
    shown: str
    """The value as it is printed. Figures that print alike are equally good."""
    interval: tuple[float, float] | None = None
    cells: Sequence[str] = ()
    """Its further columns."""


def tag(name: str, *children: object, **attributes: str) -> Html:
    """An element. An attribute whose name Python reserves ends in `_`, as `class_` does."""
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{listed}>{join(children)}</{name}>")


def join(parts: Iterable[object], separator: str = "") -> Html:
    """Text and markup, one after the other."""
    return Html(separator.join(p if isinstance(p, Html) else escape(str(p)) for p in parts))


def page(title: str, finding: str, *parts: object) -> Html:
    """A whole page, which opens with its finding in a sentence."""
    opening = (tag("title", title), tag("h1", title), tag("p", finding, class_="finding"))
    return join((Html(_HEAD), *opening, *parts, Html("</html>\n")), "\n")


def write_page(path: Path, content: Html) -> None:
    """Half a surrogate pair, which a model may write, is shown as its escape."""
    write_file(path, content.encode(errors="backslashreplace"))


def section(heading: str, *parts: object, id_: str = "") -> Html:
    """A titled part of the page, which a link can name by `id_`."""
    return tag("section", join((tag("h2", heading), *parts), "\n"), **({"id": id_} if id_ else {}))


def note(*parts: object) -> Html:
    """A paragraph in a quieter colour."""
    return tag("p", *parts, class_="quiet")


def failure(text: str) -> Html:
    """Words that say that something went wrong."""
    return tag("span", text, class_="failed")


def code(text: str) -> Html:
    """Text with its line breaks, such as a response or a diff."""
    return tag("pre", text)


def folded(summary: object, *parts: object) -> Html:
    """A line that opens to show more."""
    return tag("details", tag("summary", summary), *parts)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], style: str = "") -> Html:
    """Columns of figures after a first of names. `style` is a class of the style sheet."""
    head = tag("tr", *(tag("th", cell, scope="col") for cell in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", join((head, *body), "\n"), class_=style), class_="wide")


def palette(groups: Iterable[Iterable[str]]) -> dict[str, str]:
    """One colour for each method of a page, unlike that of any method that shares a group."""
    listed = [list(group) for group in groups]
    colours: dict[str, str] = {}
    for method in dict.fromkeys(method for group in listed for method in group):
        beside = [colours.get(other) for group in listed if method in group for other in group]
        used = list(colours.values())
        colours[method] = min(COLOURS, key=lambda each: (beside.count(each), used.count(each)))
    return colours


def measure(
    name: str,
    meaning: str,
    better: Better,
    figures: Sequence[Figure],
    colours: Mapping[str, str],
    columns: Sequence[str] = (),
) -> Html:
    """What a measure means, which way is better, and a bar for each method, the best in bold."""
    ranked = sorted(figures, key=lambda figure: figure.value, reverse=better == "higher")
    best = ranked[0].shown if better and len(figures) > 1 else None
    top = max(1, *(figure.value for figure in figures))
    rows = (
        (
            join((_patch("span", "key", colours[figure.method]), figure.method)),
            _bar(figure, top, colours[figure.method]),
            tag("strong", figure.shown) if figure.shown == best else figure.shown,
            *figure.cells,
        )
        for figure in figures
    )
    explained = note(f"{meaning} {_DIRECTIONS[better]}".strip())
    return join((tag("h3", name), explained, table(("", "", "score", *columns), rows, "measure")))


def _bar(figure: Figure, top: float, colour: str) -> Html:
    def span(start: float, end: float) -> str:
        left, right = (min(1, max(0, each / top)) for each in (start, end))
        return f"left:{left:.1%};width:{right - left:.1%}"

    parts = [_patch("div", "bar", colour, span(0, figure.value))]
    if figure.interval:
        parts.append(tag("div", class_="range", style=span(*figure.interval)))
    return tag("div", *parts, class_="track")


def _patch(element: str, kind: str, colour: str, style: str = "") -> Html:
    return tag(element, class_=kind, style=f"background:{colour};{style}")
