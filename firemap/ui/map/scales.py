"""Colour scales. A value goes to the browser as one byte; Python says what each byte means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from firemap.language import cache_by_reader, tr
from firemap.language.units import shown_unit
from firemap.names import CLASS_NAMES
from firemap.ui import text
from firemap.ui.templating import render
from firemap.weather.variables import WEATHER

NO_DATA = 255  # the byte of NaN
SCALES_KEPT = 128
STEPS = 240  # of a continuous scale
# Each ramp darkens steadily, so it reads the same to colour-blind eyes and in greyscale.
FIRE = ("#fff6c9", "#fdd276", "#f9923f", "#d23a22", "#74092b")
BLUE = ("#f4f9fc", "#bfdcec", "#6fb0d6", "#2f74b0", "#123a72")
PURPLE = ("#f8f5fb", "#d8cbe8", "#a98fcb", "#7750a5", "#40196b")
GREEN = ("#f6fbf1", "#c9e7c0", "#7cc49a", "#2d8f78", "#0b4a4a")
BLUE_TO_RED = ("#123a72", "#4a8fc3", "#b5d5e8", "#fbfaf7", "#f9c79a", "#e0633a", "#74092b")

SMALLEST_CHANCE = 1e-6  # that the scale of classes tells from 0
LOG_STOPS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1)
COUNT_STOPS = (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000)
FITTED_INTERVALS = 5  # at most, between a map's lowest and highest values
# Of a fitted scale's ends, so that it makes much of no trifle.
NARROWEST_RATIO = 1.5
WIDEST_RATIO = 1000

RAMPS = {"fire": FIRE, "blue": BLUE, "purple": PURPLE}  # by the names that weather variables give them


@dataclass(frozen=True, eq=False)
class Scale:
    edges: np.ndarray  # a value's byte is the number of edges at or below it
    colours: list[str]  # by byte
    labels: list[str]  # by byte
    keys: Markup  # of the legend

    def encode(self, values: np.ndarray) -> bytes:
        codes = np.searchsorted(self.edges.astype(values.dtype), values, side="right").astype(np.uint8)
        codes[np.isnan(values)] = NO_DATA
        return codes.tobytes()

    def legend(self, title: str, mark: str = "") -> Markup:
        """`mark` says what the map's dots are, if it has any."""
        return render("ui/map/templates/legend.html", title=title, keys=self.keys, mark=mark)


class _ClassKey(NamedTuple):
    """One class in a legend."""

    colour: str
    name: str
    span: str
    remark: str = ""


def _blend(ramp: Sequence[str], positions: np.ndarray) -> list[str]:
    """The colours at `positions` from 0 to 1 along a ramp."""
    ramp_rgb = np.array([list(bytes.fromhex(colour.removeprefix("#"))) for colour in ramp])
    ramp_positions = np.linspace(0, 1, len(ramp))
    blended_rgb = np.column_stack([np.interp(positions, ramp_positions, channel) for channel in ramp_rgb.T])
    return ["#" + bytes(rgb).hex() for rgb in blended_rgb.round().astype(int).tolist()]


def _labels(edges: np.ndarray, write: Callable[[float], str]) -> list[str]:
    between_edges = [tr("about {number}", number=write((low + high) / 2)) for low, high in pairwise(edges)]
    return [
        tr("under {number}", number=write(edges[0])),
        *between_edges,
        tr("{number} or more", number=write(edges[-1])),
    ]


def _continuous(edges: np.ndarray, ramp: Sequence[str], ticks: Sequence[str], write: Callable[[float], str]) -> Scale:
    colours = _blend(ramp, np.linspace(0, 1, len(edges) + 1))
    keys = render("ui/map/templates/ramp_keys.html", ramp=ramp, ticks=ticks)
    return Scale(edges, colours, _labels(edges, write), keys)


def _edges_through(stops: Sequence[float]) -> np.ndarray:
    """As many between each pair of stops."""
    return np.interp(np.linspace(0, 1, STEPS + 1), np.linspace(0, 1, len(stops)), stops)


def _either_side_of_zero(steps: Sequence[float]) -> list[float]:
    below_zero = [-step for step in reversed(steps)]
    return [*below_zero, 0, *steps]


@cache_by_reader(maxsize=SCALES_KEPT)
def classes(breaks: tuple[float, ...], fire_shares: tuple[float, ...]) -> Scale:
    """The study's five classes. The breaks are edges too, so no byte straddles two classes."""
    edges = np.union1d(np.geomspace(SMALLEST_CHANCE, 1, STEPS), breaks)
    class_of_byte = np.r_[0, np.searchsorted(breaks, edges, side="right")]
    colours = [FIRE[number] for number in class_of_byte]
    chances = _labels(edges, text.chance)
    names = [tr(name) for name in CLASS_NAMES]
    labels = [text.named(names[number], chance) for number, chance in zip(class_of_byte, chances, strict=True)]

    limits = [text.chance(limit, digits=4) for limit in breaks]
    middle_spans = [f"{low.removesuffix('%').strip()}–{high}" for low, high in pairwise(limits)]
    spans = [f"< {limits[0]}", *middle_spans, f"≥ {limits[-1]}"]
    remarks = [tr("{share} of fires", share=text.percent(share)) for share in fire_shares] or [""] * len(FIRE)
    keys = [_ClassKey(*fields) for fields in zip(FIRE, names, spans, remarks, strict=True)]
    return Scale(edges, colours, labels, render("ui/map/templates/class_keys.html", keys=keys))


@cache_by_reader(maxsize=SCALES_KEPT)
def logarithmic(stops: tuple[float, ...] = LOG_STOPS) -> Scale:
    edges = np.geomspace(stops[0], stops[-1], STEPS + 1)
    return _continuous(edges, FIRE, [text.chance(stop) for stop in stops], text.chance)


@cache_by_reader(maxsize=SCALES_KEPT)
def weather(name: str) -> Scale:
    variable = WEATHER[name]

    def write(value: float) -> str:
        return text.amount(value, variable.unit, places=1 if abs(value) < 10 else 0)

    return linear(variable.stops, RAMPS[variable.ramp], write, variable.unit)


def linear(stops: Sequence[float], ramp: Sequence[str], write: Callable[[float], str], metric_unit: str = "") -> Scale:
    """Colours change evenly from each stop to the next. The stops are the same in any units."""
    return _continuous(_edges_through(stops), ramp, [_tick(stop, metric_unit) for stop in stops], write)


def _tick(stop: float, metric_unit: str) -> str:
    unit = shown_unit(metric_unit)
    if unit.scale == 1:
        return text.formatted(stop, "g")
    shown = unit.of(stop)
    return text.significant(shown) if abs(shown) < 10 else text.number(shown)


def fitted(values: np.ndarray, ramp: Sequence[str]) -> Scale:
    """A scale of its own for one map, between round limits."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    width = max(high - low, abs(high) / 100, 1e-12)  # above 0 even if all values are the same
    step = _round_step(at_least=width / FITTED_INTERVALS)
    first = np.floor(low / step)
    last = max(np.ceil(high / step), first + 1)
    stops = np.arange(first, last + 1) * step
    return linear(stops.tolist(), ramp, lambda value: text.significant(value, digits=3))


def _round_step(at_least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    power_of_ten = 10 ** np.floor(np.log10(at_least))
    return next(power_of_ten * size for size in (1, 2, 5, 10) if power_of_ten * size >= at_least)


def fitted_chances(chances: np.ndarray) -> Scale:
    """A scale of its own for one map of chances, in equal ratios from the lowest to the highest."""
    known = chances[chances > 0]
    high = float(known.max()) if known.size else 1.0
    low = float(np.clip(known.min(initial=high), high / WIDEST_RATIO, high / NARROWEST_RATIO))
    ticks = [text.chance(stop) for stop in np.geomspace(low, high, num=4)]
    return _continuous(np.geomspace(low, high, STEPS + 1), FIRE, ticks, text.chance)


def fifths(breaks: np.ndarray, names: Sequence[str], ramp: Sequence[str]) -> Scale:
    """Five classes, each ended by its break."""
    limits = [text.significant(limit, digits=3) for limit in breaks]
    spans = [*(f"≤ {limit}" for limit in limits), f"> {limits[-1]}"]
    keys = [_ClassKey(colour, name, span) for colour, name, span in zip(ramp, names, spans, strict=True)]
    labels = [text.named(key.name, key.span) for key in keys]
    edges = np.nextafter(breaks, np.inf)
    return Scale(edges, list(ramp), labels, render("ui/map/templates/class_keys.html", keys=keys))


def diverging(steps: Sequence[float]) -> Scale:
    return linear(_either_side_of_zero(steps), BLUE_TO_RED, "{:+.1f}".format)


@cache_by_reader(maxsize=SCALES_KEPT)
def ratios() -> Scale:
    """For the base-2 logarithm of a chance over the normal one."""
    edges = _edges_through([-3, -2, -1, 0, 1, 2, 3])
    ticks = ["÷8", "÷4", "÷2", tr("normal"), "×2", "×4", "×8"]
    return _continuous(edges, BLUE_TO_RED, ticks, lambda power: text.times_normal(2**power))


@cache_by_reader(maxsize=SCALES_KEPT)
def changes(breaks: tuple[float, ...]) -> Scale:
    """In percentage points, on the scale of the study's three lowest class breaks."""
    steps = [float(f"{100 * limit:.3g}") for limit in breaks[:3]]

    def write(change: float) -> str:
        sign = "+" if change > 0 else ""
        return tr("{number} points", number=sign + text.significant(change))

    return linear(_either_side_of_zero(steps), BLUE_TO_RED, write)


def counts(most: int) -> Scale:
    """Exact for small counts, and by steps of about 5% for large ones."""
    ceiling = 4 * max(most, 1)  # high enough to keep the first stop above `most`
    stops = [stop for stop in COUNT_STOPS if stop < ceiling]
    lowest_counts = np.unique(np.ceil(_edges_through(stops)))  # of each byte, from 0
    labels = [text.between(low, following - 1) for low, following in pairwise(lowest_counts)]
    labels.append(tr("{number} or more", number=text.number(lowest_counts[-1])))
    colours = _blend(FIRE, np.interp(lowest_counts, stops, np.linspace(0, 1, len(stops))))
    return replace(linear(stops, FIRE, str), edges=lowest_counts[1:], colours=colours, labels=labels)
