"""The units that a reader sees. Everything that is stored, or read by a program, is metric."""

from typing import NamedTuple, TypeVar

import numpy as np

from firemap.language.reader import reader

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

    def of(self, metric: Amount) -> Amount:
        return metric * self.scale + self.offset


US_UNITS = {
    "°C": Unit("°F", 9 / 5, 32),
    "km/h": Unit("mph", 1 / KM_A_MILE),
    "mm": Unit("in", 1 / MM_AN_INCH, more_decimals=1),
    "ha": Unit("acres", 1 / HECTARES_AN_ACRE),
    "km": Unit("mi", 1 / KM_A_MILE),
    "m": Unit("ft", 1 / METRES_A_FOOT),
}


def shown_unit(metric_symbol: str) -> Unit:
    if reader().units == "us" and metric_symbol in US_UNITS:
        return US_UNITS[metric_symbol]
    return Unit(metric_symbol)
