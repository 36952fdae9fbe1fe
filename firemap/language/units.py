"""The units that a reader sees. Everything that is stored, or read by a program, is metric."""

from typing import NamedTuple, TypeVar

import numpy as np

from firemap.language import forms
from firemap.language.reader import reader
from firemap.language.translating import mark, tr

Amount = TypeVar("Amount", float, np.ndarray)
KM_A_MILE = 1.609344
HECTARES_AN_ACRE = 0.40468564224
MM_AN_INCH = 25.4
METRES_A_FOOT = 0.3048


class Unit(NamedTuple):
    symbol: str
    scale: float = 1
    offset: float = 0
    more_decimals: int = 0  # than the metric unit needs
    least_decimals: int = 0
    digits: int = 3  # that a converted limit keeps, unless its whole part has more
    singular: str = ""  # of a symbol that is a word

    def of(self, metric: Amount) -> Amount:
        return metric * self.scale + self.offset

    def to_metric(self, shown: Amount) -> Amount:
        return (shown - self.offset) / self.scale

    def decimals(self, metric_decimals: int) -> int:
        return max(metric_decimals + self.more_decimals, self.least_decimals)


US_UNITS = {
    "°C": Unit("°F", 9 / 5, 32),
    "km/h": Unit("mph", 1 / KM_A_MILE),
    "mm": Unit("in", 1 / MM_AN_INCH, more_decimals=1, least_decimals=2),
    mark("mm a day"): Unit(mark("in/day"), 1 / MM_AN_INCH, more_decimals=1, least_decimals=2),
    "ha": Unit(mark("acres"), 1 / HECTARES_AN_ACRE, digits=2, singular=mark("acre")),
    "km": Unit("mi", 1 / KM_A_MILE),
    "km²": Unit("mi²", 1 / KM_A_MILE**2),
    "m": Unit("ft", 1 / METRES_A_FOOT),
}


def shown_unit(metric_symbol: str) -> Unit:
    is_converted = reader().units == "us" and metric_symbol in US_UNITS
    unit = US_UNITS[metric_symbol] if is_converted else Unit(metric_symbol)
    return unit._replace(symbol=tr(unit.symbol))


def rounded(metric: float, metric_symbol: str) -> float:
    """A stated quantity in the reader's unit. A converted one keeps a few digits, or its whole part."""
    unit = shown_unit(metric_symbol)
    shown = unit.of(float(metric))
    if unit.scale == 1:
        return shown
    is_whole = abs(shown) >= 10 ** (unit.digits - 1)
    return float(f"{shown:.0f}" if is_whole else f"{shown:.{unit.digits}g}")


def in_words(metric: float, metric_symbol: str) -> str:
    unit = shown_unit(metric_symbol)
    shown = rounded(metric, metric_symbol)
    number = forms.digits(f"{shown:,.10g}")
    symbol = tr(unit.singular) if shown == 1 and unit.singular else unit.symbol
    return f"{number} {symbol}".strip()
