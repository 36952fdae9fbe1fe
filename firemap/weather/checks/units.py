"""Checking a whole file for a wrong unit, by how its values would fit the stations' record in each possible one."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.weather.rows import share_in_tenths
from firemap.weather.checks.network import Network
from firemap.weather.checks.record import StationRecord, daily_level
from firemap.weather.checks.stored_units import (
    FEWEST_SHARED,
    in_other_unit,
    is_multiple_of_stored,
    matching_unit,
    possible_units,
    share_of_stored,
)
from firemap.weather.variables import weather_variable


@dataclass(frozen=True)
class Habits:
    """Of a reading's daily level."""

    least_spread: float
    bias: float  # by which a file from the study's own stations may be out throughout
    bias_elsewhere: float  # and one from a model, or from other places
    days_alike: float  # how many days in a row tell as much as one by itself


HABITS = {
    "temp": Habits(least_spread=3.5, bias=2, bias_elsewhere=3, days_alike=4),
    "wind": Habits(least_spread=0.2, bias=0.09, bias_elsewhere=0.2, days_alike=3),
    "rain": Habits(least_spread=1, bias=0.35, bias_elsewhere=0.9, days_alike=1.5),
}
UNLIKELY_SPREADS = 4
LIKELY_SPREADS = 3
CERTAIN_LOG_ODDS = 3  # of the best unit over the next best
PRIOR_LOG_ODDS = {"cm": -2.5, "m": -2.5}  # hardly any gauge is read in these
WILDEST_ANOMALY_C = 25  # more than any heat wave on record
FEWEST_DAYS_ON_RECORD = 10  # in a half-month, for its normals to count
FEWEST_NETWORK_STATIONS = 3
KMH_IN_A_METRE_A_SECOND = 3.6
LONGEST_SPELL_DAYS = 7  # of calm or gale over a whole network
CALMEST_SPELL = 0.38  # of the normal wind: below this, a spell looks just like m/s
CALMEST_BESIDE_STORED = 0.32  # of the wind that was forecast or read for the same days
WILDEST_FACTOR = {"wind": 2.5, "rain": 6}  # by which a longer file's level may differ from the record's


@dataclass(frozen=True)
class WrongUnit:
    reading: str
    read_as: str
    likely: list[str]  # the units that would fit, the best first
    may_be_real: bool = False  # a few days' weather could look the same

    @property
    def is_certain(self) -> bool:
        return len(self.likely) == 1 and not self.may_be_real

    def refusal(self, source: str) -> InputError:
        label = weather_variable(self.reading).label.lower()
        if self.may_be_real:
            problem = f"its {label} is either in {self.likely[0]}, or far below what is usual and what was forecast."
            remedy = (
                f"End the column's name with its unit: {self._column_in(self.likely[0])} or "
                f"{self._column_in(self.read_as)}."
            )
        elif self.likely:
            problem = (
                f"its {label} is read as {self.read_as}, but beside the stations' record it looks like "
                f"{' or '.join(self.likely)}."
            )
            remedy = (
                f"Save it in {self.read_as}, or end the column's name with its true unit, as in "
                f"{self._column_in(self.likely[0])}."
            )
        else:
            problem = f"its {label} is far from anything on record for these dates."
            remedy = f"Check its column, and that it is in {self.read_as}."
        return InputError(problem, file=source, remedy=remedy)

    def _column_in(self, unit: str) -> str:
        return f'"{self.reading} ({unit})"'

    def note(self, source: str) -> str:
        label = weather_variable(self.reading).label.lower()
        return f"By its values, the {label} in {source} is in {self.likely[0]} and not {self.read_as}, and is read so."


def wrong_units(
    rows: pd.DataFrame,
    read_as: dict[str, str],
    record: StationRecord,
    stored: pd.DataFrame | None = None,
    named: Collection[str] = (),
) -> list[WrongUnit]:
    """`rows` are of one file. `stored` has what is known already of the same places and days, row for row.

    `named` are the readings whose unit the file itself states.
    """
    faults = []
    for reading in HABITS:
        if reading not in read_as or reading not in record.climate or np.isnan(record.climate[reading].mean):
            continue
        is_judged = rows[reading].notna().to_numpy()
        if reading == "rain" and "is_forecast" in rows:  # a model's drizzle looks much like inches
            is_judged = is_judged & ~rows["is_forecast"].to_numpy()
        if not is_judged.any():
            continue
        stored_values = None
        if stored is not None and reading in stored:
            stored_values = stored[reading].to_numpy()[is_judged]
        column = _Column(rows.loc[is_judged, ["date", "lon", "lat", reading]], reading, read_as[reading], record)
        wrong = column.judge(stored_values)
        if wrong and not (wrong.may_be_real and reading in named):
            faults.append(wrong)
    return faults


class _Column:
    """One reading of one file, beside the stations' record."""

    def __init__(self, rows: pd.DataFrame, reading: str, read_as: str, record: StationRecord) -> None:
        self.reading = reading
        self.read_as = read_as
        self.values = rows[reading].to_numpy()
        self.climate = record.climate[reading]
        network = Network.of(rows)
        record_here, self.borrowed = record.at(network)
        self.is_network = len(network.lon) >= min(FEWEST_NETWORK_STATIONS, len(record.lon))

        normal = _normal_on_record(reading, record_here, network)
        self.levels = {}  # by the unit that it may be in: each day's
        for unit in possible_units(reading, read_as):
            table = in_other_unit(network.tables[reading], reading, read_as, unit)
            self.levels[unit] = daily_level(reading, table, normal)
        self.days = len(self.levels[read_as])

    @cached_property
    def misfit(self) -> dict[str, float]:
        """By unit: how many spreads the file's median level would be from the record's."""
        habits = HABITS[self.reading]
        is_studys_network = self.is_network and self.borrowed.mean() < 0.5
        bias = habits.bias if is_studys_network else habits.bias_elsewhere
        independent_days = 1 + (self.days - 1) / habits.days_alike
        daily_spread = max(float(self.climate.spread), habits.least_spread)
        spread = np.sqrt(daily_spread**2 / independent_days + bias**2)
        return {unit: abs(np.median(levels) - self.climate.mean) / spread for unit, levels in self.levels.items()}

    @property
    def excess(self) -> float:
        """Of its level as read over the record's. For wind and rain it is a logarithm."""
        return float(np.median(self.levels[self.read_as]) - self.climate.mean)

    @property
    def is_unlikely(self) -> bool:
        return self.misfit[self.read_as] > UNLIKELY_SPREADS

    @property
    def is_spell(self) -> bool:
        return self.days <= LONGEST_SPELL_DAYS

    def judge(self, stored: np.ndarray | None) -> WrongUnit | None:
        """The surest evidence comes first."""
        if not self.days:
            return None
        matching = None if stored is None else matching_unit(self.values, stored, self.reading, self.read_as)
        if matching == self.read_as and self.reading == "temp":  # a cold snap that was forecast
            return None
        if matching and self.misfit[matching] < self.misfit[self.read_as]:
            return WrongUnit(self.reading, self.read_as, [matching])
        if self._is_broken(stored):
            return WrongUnit(self.reading, self.read_as, likely=[])
        if self.reading == "wind" and self.is_spell and self.excess < 0:
            return self._judge_calm(stored)
        better_units = self._better_units()
        if better_units or self._is_wild():
            return WrongUnit(self.reading, self.read_as, better_units)
        return None

    def _is_broken(self, stored: np.ndarray | None) -> bool:
        """A network with no wind at all, or stored values that have been multiplied."""
        if self.reading == "wind" and self.is_network and len(self.values) >= FEWEST_SHARED and not self.values.any():
            return True
        if self.reading == "temp" or stored is None:
            return False
        return is_multiple_of_stored(self.values, stored, self.excess)

    def _judge_calm(self, stored: np.ndarray | None) -> WrongUnit | None:
        """A few days of light wind may be real, or may be in m/s."""
        share = share_of_stored(self.values, stored)
        is_too_calm = self.excess < np.log(CALMEST_SPELL) or share < CALMEST_BESIDE_STORED
        was_foreseen = share > 1 / np.sqrt(KMH_IN_A_METRE_A_SECOND)  # nearer to what is stored as read than as m/s
        if self.read_as != "m/s" and is_too_calm and self.is_unlikely and not was_foreseen:
            return WrongUnit(self.reading, self.read_as, ["m/s"], may_be_real=True)
        return None

    def _better_units(self) -> list[str]:
        """Those that fit where the stated one does not, the best first."""
        rivals = sorted(self.misfit.keys() - {self.read_as}, key=self.misfit.__getitem__)
        best_misfit = self.misfit[rivals[0]]
        is_doubted = best_misfit < self.misfit[self.read_as] if self._has_other_decimals() else self.is_unlikely
        if not (is_doubted and best_misfit < LIKELY_SPREADS):
            return []
        log_odds = {unit: PRIOR_LOG_ODDS.get(unit, 0) - self.misfit[unit] ** 2 / 2 for unit in rivals}
        best_log_odds = max(log_odds.values())
        return [unit for unit in rivals if best_log_odds - log_odds[unit] < CERTAIN_LOG_ODDS]

    def _has_other_decimals(self) -> bool:
        """Gauges are read to a tenth of a millimetre, or to a hundredth of an inch."""
        if self.reading != "rain" or self.borrowed.all():
            return False
        written = np.unique(in_other_unit(self.values[self.values > 0], "rain", self.read_as, "mm"))
        if self.read_as == "mm":
            is_record_in_tenths = float(self.climate.in_tenths) > 0.95
            return is_record_in_tenths and len(written) >= 3 and share_in_tenths(written) < 0.4
        return self.read_as == "in" and len(written) >= 6 and share_in_tenths(written) == 1

    def _is_wild(self) -> bool:
        """Beyond any weather, whatever its unit."""
        if self.reading == "temp":
            anomaly = np.median(self.levels[self.read_as])
            return abs(anomaly) > WILDEST_ANOMALY_C and len(self.values) >= FEWEST_SHARED
        is_far = abs(self.excess) > np.log(WILDEST_FACTOR[self.reading])
        return is_far and self.is_unlikely and self.is_network and not self.is_spell


def _normal_on_record(reading: str, record: StationRecord, network: Network) -> np.ndarray | None:
    """Days x places, with NaN at a time of year that the record hardly has. Rain has no normal."""
    if reading not in record.normals:
        return None
    normals = record.normals[reading]
    is_on_record = normals.days[network.half_month] >= FEWEST_DAYS_ON_RECORD
    return np.where(is_on_record[:, None], normals.median[network.half_month], np.nan)
