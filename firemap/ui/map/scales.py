"""Colour scales. A value goes to the browser as one byte; Python says what each byte means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from firemap.names import CLASS_NAMES
from firemap.ui import text
from firemap.weather.variables import WEATHER

NO_DATA = 255
STEPS = 240
# Each ramp darkens steadily, so it reads the same to colour-blind eyes and in greyscale.
FIRE = ("#fff6c9", "#fdd276", "#f9923f", "#d23a22", "#74092b")
BLUE = ("#f4f9fc", "#bfdcec", "#6fb0d6", "#2f74b0", "#123a72")
PURPLE = ("#f8f5fb", "#d8cbe8", "#a98fcb", "#7750a5", "#40196b")
GREEN = ("#f6fbf1", "#c9e7c0", "#7cc49a", "#2d8f78", "#0b4a4a")
BLUE_TO_RED = ("#123a72", "#4a8fc3", "#b5d5e8", "#fbfaf7", "#f9c79a", "#e0633a", "#74092b")
LOG_STOPS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1)
NARROWEST_RATIO, WIDEST_RATIO = 1.5, 1000  # of a fitted scale's ends, so that it makes much of no trifle

RAIN_STOPS = (0, 0.5, 2, 5, 10, 25)
WEATHER_STOPS: dict[str, tuple[Sequence[float], Sequence[str]]] = {
    "temp": ((-10, 5, 15, 22, 28, 34, 42), FIRE),
    "rh": ((0, 20, 30, 45, 65, 100), BLUE),
    "wind": ((0, 10, 20, 30, 50, 80), PURPLE),
    "rain": ((0, 1, 5, 10, 25, 50, 100), BLUE),
    "recent_rain": (RAIN_STOPS, BLUE),
    "long_rain": (RAIN_STOPS, BLUE),
    "ffmc": ((0, 70, 80, 85, 89, 92, 100), FIRE),
    "dmc": ((0, 20, 40, 60, 100, 200, 400), FIRE),
    "dc": ((0, 100, 200, 300, 500, 800, 1400), FIRE),
    "isi": ((0, 2, 5, 10, 15, 30, 60), FIRE),
    "bui": ((0, 25, 40, 60, 100, 200, 400), FIRE),
    "fwi": ((0, 5, 10, 20, 30, 50, 100), FIRE),
    "k_index": ((-10, 15, 20, 25, 30, 35, 45), PURPLE),
    "total_totals": ((20, 40, 44, 48, 52, 56, 65), PURPLE),
    "c_haines": ((-2, 2, 4, 6, 8, 10, 14), FIRE),
}


@dataclass(frozen=True, eq=False)
class Scale:
    edges: np.ndarray  # a value's byte is the number of edges at or below it
    colours: list[str]  # by byte
    labels: list[str]  # by byte
    keys: str  # the legend's HTML

    def encode(self, values: np.ndarray) -> bytes:
        codes = np.searchsorted(self.edges.astype(values.dtype), values, side="right").astype(np.uint8)
        codes[np.isnan(values)] = NO_DATA
        return codes.tobytes()

    def legend(self, title: str, mark: str = "") -> str:
        extra = '<div class="aside"><i class="none"></i>No data</div>'
        extra += f'<div class="aside"><i class="fire"></i>{mark}</div>' * bool(mark)
        return f'<div class="legend"><b>{text.escape(title)}</b><div class="keys">{self.keys}{extra}</div></div>'


def _blend(ramp: Sequence[str], positions: np.ndarray) -> list[str]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]).T
    mixed = [np.interp(positions, np.linspace(0, 1, len(ramp)), channel) for channel in channels]
    return ["#" + bytes(colour).hex() for colour in np.array(mixed).round().astype(int).T.tolist()]


def _labels(edges: np.ndarray, write: Callable[[float], str]) -> list[str]:
    middle = [f"about {write((low + high) / 2)}" for low, high in pairwise(edges)]
    return [f"under {write(edges[0])}", *middle, f"{write(edges[-1])} or more"]


def _continuous(edges: np.ndarray, ramp: Sequence[str], ticks: Sequence[str], write: Callable[[float], str]) -> Scale:
    marks = "".join(f'<span style="left:{at / (len(ticks) - 1):.1%}">{tick}</span>' for at, tick in enumerate(ticks))
    bar = f'<i style="background:linear-gradient(to right,{",".join(ramp)}) border-box"></i>'
    keys = f'<div class="ramp">{bar}<div class="ticks">{marks}</div></div>'
    return Scale(edges, _blend(ramp, np.linspace(0, 1, len(edges) + 1)), _labels(edges, write), keys)


def _through(stops: Sequence[float]) -> np.ndarray:
    return np.interp(np.linspace(0, 1, STEPS + 1), np.linspace(0, 1, len(stops)), stops)


@cache
def classes(breaks: tuple[float, ...], fire_shares: tuple[float, ...]) -> Scale:
    """The study's five classes. The breaks are edges too, so no byte straddles two classes."""
    edges = np.union1d(np.geomspace(1e-6, 1, STEPS), breaks)
    number = np.r_[0, np.searchsorted(breaks, edges, side="right")]
    labels = [f"{CLASS_NAMES[n]}: {label}" for n, label in zip(number, _labels(edges, text.chance), strict=True)]
    limits = [text.chance(value, 4) for value in breaks]
    ranges = [f"&lt; {limits[0]}", *(f"{low[:-1]}–{high}" for low, high in pairwise(limits)), f"≥ {limits[-1]}"]
    shares = [f"<small>{share:.0%} of fires</small>" for share in fire_shares] or [""] * len(FIRE)
    keys = "".join(
        f'<div><i style="background:{colour}"></i>{name}<small>{span}</small>{share}</div>'
        for colour, name, span, share in zip(FIRE, CLASS_NAMES, ranges, shares, strict=True)
    )
    return Scale(edges, [FIRE[n] for n in number], labels, keys)


@cache
def logarithmic(stops: tuple[float, ...] = LOG_STOPS) -> Scale:
    edges = np.geomspace(stops[0], stops[-1], STEPS + 1)
    return _continuous(edges, FIRE, [text.chance(stop) for stop in stops], text.chance)


@cache
def weather(name: str) -> Scale:
    (stops, ramp), unit = WEATHER_STOPS[name], WEATHER[name].unit
    return linear(stops, ramp, lambda value: f"{value:.{int(abs(value) < 10)}f} {unit}".strip())


def linear(stops: Sequence[float], ramp: Sequence[str], write: Callable[[float], str]) -> Scale:
    """Colours change evenly from each stop to the next."""
    return _continuous(_through(stops), ramp, [f"{stop:g}" for stop in stops], write)


def fitted(values: np.ndarray, ramp: Sequence[str]) -> Scale:
    """A scale of its own for one map, between round limits."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 1)
    needed = max(high - low, abs(high) / 100, 1e-12) / 5
    unit = 10 ** np.floor(np.log10(needed))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= needed)
    first = np.floor(low / step)
    stops = np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step
    return linear(stops.tolist(), ramp, lambda value: text.significant(value, 3))


def fitted_chances(chances: np.ndarray) -> Scale:
    """A scale of its own for one map of chances, in equal ratios from the lowest to the highest."""
    known = chances[chances > 0]
    high = float(known.max()) if known.size else 1.0
    low = float(np.clip(known.min(initial=high), high / WIDEST_RATIO, high / NARROWEST_RATIO))
    ticks = [text.chance(stop) for stop in np.geomspace(low, high, 4)]
    return _continuous(np.geomspace(low, high, STEPS + 1), FIRE, ticks, text.chance)


def fifths(breaks: np.ndarray, names: Sequence[str], ramp: Sequence[str]) -> Scale:
    """Five classes, each ended by its break."""
    limits = [text.significant(value, 3) for value in breaks]
    spans = [*(f"≤ {limit}" for limit in limits), f"> {limits[-1]}"]
    keys = "".join(
        f'<div><i style="background:{colour}"></i>{name}<small>{text.escape(span)}</small></div>'
        for colour, name, span in zip(ramp, names, spans, strict=True)
    )
    return Scale(
        np.nextafter(breaks, np.inf), list(ramp), [f"{n}: {s}" for n, s in zip(names, spans, strict=True)], keys
    )


def diverging(steps: Sequence[float]) -> Scale:
    return linear([*(-step for step in steps[::-1]), 0, *steps], BLUE_TO_RED, "{:+.1f}".format)


@cache
def ratios() -> Scale:
    """For the base-2 logarithm of a chance over the normal one."""
    ticks = ["÷8", "÷4", "÷2", "normal", "×2", "×4", "×8"]
    return _continuous(
        _through([-3, -2, -1, 0, 1, 2, 3]), BLUE_TO_RED, ticks, lambda power: text.times_normal(2**power)
    )


@cache
def changes(breaks: tuple[float, ...]) -> Scale:
    """In percentage points, on the scale of the study's classes."""
    steps = [float(f"{100 * limit:.3g}") for limit in breaks[:3]]
    stops = [*(-step for step in steps[::-1]), 0, *steps]
    return linear(stops, BLUE_TO_RED, lambda value: "+" * bool(value > 0) + f"{text.significant(value)} points")


def counts(most: int) -> Scale:
    """Exact for small counts, and by steps of about 5% for large ones."""
    stops = [stop for stop in (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000) if stop < max(4 * most, 4)]
    edges = np.unique(np.ceil(_through(stops)))[1:]
    ranges = [f"{low:,.0f}" + f" to {high - 1:,.0f}" * bool(high - low > 1) for low, high in pairwise([0, *edges])]
    colours = _blend(FIRE, np.interp([0, *edges], stops, np.linspace(0, 1, len(stops))))
    return replace(
        linear(stops, FIRE, str), edges=edges, colours=colours, labels=[*ranges, f"{edges[-1]:,.0f} or more"]
    )
