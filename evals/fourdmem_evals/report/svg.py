"""A plot as inline SVG."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from html import escape

from fourdmem_evals.results import Curve, Plot
from fourdmem_harness.report import Html

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 484, 36, 316
_WIDTH, _HEIGHT = 760, 364


class Axis:
    """Round ticks that cover the values, and where a value falls between two pixels."""

    def __init__(self, values: Sequence[float], pixels: tuple[int, int], log: bool = False) -> None:
        self._pixels = pixels
        self._log = log and min(values) > 0
        self.ticks = _doublings(values) if self._log else _round_ticks(values)

    def at(self, value: float) -> float:
        points = (self.ticks[0], value, self.ticks[-1])
        low, middle, high = map(math.log2, points) if self._log else points
        start, stop = self._pixels
        return round(start + (stop - start) * (middle - low) / (high - low), 1)


def _doublings(values: Sequence[float]) -> list[float]:
    first = math.floor(math.log2(min(values)))
    last = max(first + 1, math.ceil(math.log2(max(values))))
    return [2.0**power for power in range(first, last + 1)]


def _round_ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = (high - low or 1) / 6
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
    first = math.floor(round(low / step, 6))
    last = max(first + 1, math.ceil(round(high / step, 6)))
    return [round(count * step, 10) for count in range(first, last + 1)]


def method_of(curve: Curve, methods: Collection[str]) -> str:
    """Whose colour a curve has: "fourdmem, as it is set" has that of "fourdmem"."""
    return curve.system if curve.system in methods else curve.system.partition(",")[0]


def svg(plot: Plot, colours: Mapping[str, str]) -> Html:
    """The curves in their methods' colours, with a legend."""
    curves = [curve for curve in plot.curves if curve.points]
    if not curves:
        return Html()
    xs, ys = zip(*(point for curve in curves for point in curve.points), strict=True)
    x_axis, y_axis = Axis(xs, (_LEFT, _RIGHT), plot.log_x), Axis(ys, (_BOTTOM, _TOP))
    height = max(_HEIGHT, _legend_y(len(curves)))
    parts = [
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(plot.title)}">',
        _text(_LEFT, _TOP - 16, plot.title, 'font-weight="bold"'),
        *_frame(plot, x_axis, y_axis),
        # Backwards, so that the first curve lies on top.
        *reversed([_curve(c, n, colours, x_axis, y_axis) for n, c in enumerate(curves)]),
        "</svg>",
    ]
    return Html("\n".join(parts))


def _frame(plot: Plot, x_axis: Axis, y_axis: Axis) -> Iterator[str]:
    for tick in x_axis.ticks:
        yield f'<path class="grid" d="M{x_axis.at(tick)} {_TOP}V{_BOTTOM}"/>'
        yield _text(x_axis.at(tick), _BOTTOM + 18, f"{tick:g}", 'text-anchor="middle"')
    for tick in y_axis.ticks:
        yield f'<path class="grid" d="M{_LEFT} {y_axis.at(tick)}H{_RIGHT}"/>'
        yield _text(_LEFT - 8, y_axis.at(tick) + 4, f"{tick:g}", 'text-anchor="end"')
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, plot.x_label, 'text-anchor="middle"')
    upright = 'text-anchor="middle" transform="rotate(-90)"'
    yield _text(-(_TOP + _BOTTOM) / 2, 16, plot.y_label, upright)


def _curve(
    curve: Curve, number: int, colours: Mapping[str, str], x_axis: Axis, y_axis: Axis
) -> str:
    colour = colours[method_of(curve, colours)]
    points = [(x_axis.at(x), y_axis.at(y)) for x, y in curve.points]
    y = _legend_y(number)
    if len(points) == 1:
        dots = (*points, (_RIGHT + 29, y))
        marks = "".join(f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>' for x, y in dots)
    else:
        line = "L".join(f"{x} {y}" for x, y in points)
        path = f"M{line}M{_RIGHT + 20} {y}h18"
        marks = f'<path class="curve" d="{path}" stroke="{colour}"/>'
    return marks + _text(_RIGHT + 46, y + 4, curve.system)


def _legend_y(number: int) -> int:
    return _TOP + 8 + 22 * number


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(text)}</text>'
