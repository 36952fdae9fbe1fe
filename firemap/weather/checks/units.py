"""Checking a whole file for a wrong unit, by how its values would fit the stations' record in each possible one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import units
from firemap.inputs.weather.rows import share_in_tenths
from firemap.weather.checks.network import Network
from firemap.weather.checks.record import Record, daily_level
from firemap.weather.variables import weather_variable


@dataclass(frozen=True)
class Habits:
    """Of a reading's daily level."""

    least_spread: float
    bias: float  # by which a file from the study's own stations may be out throughout
    bias_elsewhere: float  # and one from a model, or from other places
    days_alike: float  # how many days in a row tell as much as one by itself


HABITS = {"temp": Habits(3.5, 2, 3, 4), "wind": Habits(0.2, 0.09, 0.2, 3), "rain": Habits(1, 0.35, 0.9, 1.5)}
RIVALS = {"temp": ("degC", "degF"), "wind": tuple(units.UNITS["wind"]), "rain": ("mm", "cm", "in", "m")}
UNLIKELY_SPREADS, LIKELY_SPREADS = 4, 3
CERTAIN_LOG_ODDS = 3  # of the best unit over the next best
PRIOR_LOG_ODDS = {"cm": -2.5, "m": -2.5}  # hardly any gauge is read in these
WILDEST_ANOMALY_C = 25  # more than any heat wave on record
FEWEST_DAYS_ON_RECORD = 10  # in a half-month, for its normals to count
FEWEST_SHARED = 6  # readings that are stored already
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
            return InputError(
                f"its {label} is either in {self.likely[0]}, or far below what is usual and what was "
                f'forecast. End the column\'s name with its unit: "{self.reading} ({self.likely[0]})" or '
                f'"{self.reading} ({self.read_as})".',
                file=source,
            )
        if not self.likely:
            return InputError(
                f"its {label} is far from anything on record for these dates. Check its column, and that it "
                f"is in {self.read_as}.",
                file=source,
            )
        return InputError(
            f"its {label} is read as {self.read_as}, but beside the stations' record it looks like "
            f"{' or '.join(self.likely)}. Save it in {self.read_as}, or end the column's name with its true unit, as "
            "in "
            f'"{self.reading} ({self.likely[0]})".',
            file=source,
        )

    def note(self, source: str) -> str:
        label = weather_variable(self.reading).label.lower()
        return f"By its values, the {label} in {source} is in {self.likely[0]} and not {self.read_as}, and is read so."


def in_other_unit(values: np.ndarray, reading: str, read_as: str, unit: str) -> np.ndarray:
    """Values that were read in one unit, had they been read in another."""
    shift, scale, _ = units.UNITS[reading][read_as]
    return units.converted(values / scale - shift, reading, unit)


def wrong_units(
    rows: pd.DataFrame,
    read_as: dict[str, str],
    record: Record,
    stored: pd.DataFrame | None = None,
    named: Collection[str] = (),
) -> list[WrongUnit]:
    """`rows` are of one file. `stored` has what is known already of the same places and days, row for row.

    `named` are the readings whose unit the file itself states.
    """
    found = []
    for reading in HABITS:
        if reading not in read_as or reading not in record.climate or np.isnan(record.climate[reading].mean):
            continue
        known = rows[reading].notna().to_numpy()
        if reading == "rain" and "is_forecast" in rows:  # a model's drizzle looks much like inches
            known = known & ~rows["is_forecast"].to_numpy()
        if not known.any():
            continue
        earlier = stored[reading].to_numpy()[known] if stored is not None and reading in stored else None
        if wrong := _judge(
            rows.loc[known, ["date", "lon", "lat", reading]], reading, read_as[reading], record, earlier
        ):
            found += [] if wrong.may_be_real and reading in named else [wrong]
    return found


def _judge(
    rows: pd.DataFrame, reading: str, read_as: str, record: Record, stored: np.ndarray | None
) -> WrongUnit | None:
    network = Network.of(rows)
    here, borrowed = record.at(network)
    normal = None
    if reading in here.normals:
        normals = here.normals[reading]
        on_record = normals.days[network.half_month] >= FEWEST_DAYS_ON_RECORD
        normal = np.where(on_record[:, None], normals.median[network.half_month], np.nan)
    candidates = dict.fromkeys((read_as, *RIVALS[reading]))
    table = network.tables[reading]
    levels = {unit: daily_level(reading, in_other_unit(table, reading, read_as, unit), normal) for unit in candidates}
    if not len(levels[read_as]):
        return None

    habits, climate = HABITS[reading], record.climate[reading]
    is_studys_network = borrowed.mean() < 0.5 and len(borrowed) >= min(3, len(record.lon))
    bias = habits.bias if is_studys_network else habits.bias_elsewhere
    independent_days = 1 + (len(levels[read_as]) - 1) / habits.days_alike
    spread = np.sqrt(max(float(climate.spread), habits.least_spread) ** 2 / independent_days + bias**2)
    misfit = {unit: abs(np.median(level) - climate.mean) / spread for unit, level in levels.items()}

    values = rows[reading].to_numpy()
    if stored is not None and (matching := _matching_unit(values, stored, reading, read_as)):
        if matching == read_as and reading == "temp":  # a cold snap that was forecast
            return None
        if misfit[matching] < misfit[read_as]:
            return WrongUnit(reading, read_as, [matching])

    excess = float(np.median(levels[read_as]) - climate.mean)  # a logarithm, for wind and rain
    is_network = len(borrowed) >= min(3, len(record.lon))
    is_spell = len(levels[read_as]) <= LONGEST_SPELL_DAYS
    if reading == "wind" and is_network and len(values) >= FEWEST_SHARED and not values.any():
        return WrongUnit(reading, read_as, [])
    if reading in WILDEST_FACTOR and stored is not None and _is_multiple_of_stored(values, stored, excess):
        return WrongUnit(reading, read_as, [])
    if reading == "wind" and is_spell and excess < 0:
        share = _share_of_stored(values, stored)
        is_too_calm = (excess < np.log(CALMEST_SPELL) or share < CALMEST_BESIDE_STORED) and misfit[
            read_as
        ] > UNLIKELY_SPREADS
        was_foreseen = share > 1 / np.sqrt(3.6)  # nearer to what is stored as it is read than as m/s
        if read_as != "m/s" and is_too_calm and not was_foreseen:
            return WrongUnit(reading, read_as, ["m/s"], may_be_real=True)
        return None

    rivals = sorted(misfit.keys() - {read_as}, key=misfit.__getitem__)
    is_unlikely = misfit[read_as] > UNLIKELY_SPREADS and misfit[rivals[0]] < LIKELY_SPREADS
    if reading == "rain" and not borrowed.all() and _has_other_decimals(values, read_as, float(climate.in_tenths)):
        is_unlikely = misfit[rivals[0]] < min(misfit[read_as], LIKELY_SPREADS)
    if is_unlikely:
        log_odds = {unit: PRIOR_LOG_ODDS.get(unit, 0) - misfit[unit] ** 2 / 2 for unit in rivals}
        likely = [unit for unit in rivals if max(log_odds.values()) - log_odds[unit] < CERTAIN_LOG_ODDS]
        return WrongUnit(reading, read_as, likely)
    if reading == "temp" and abs(np.median(levels[read_as])) > WILDEST_ANOMALY_C and len(values) >= FEWEST_SHARED:
        return WrongUnit(reading, read_as, [])
    is_wild = abs(excess) > np.log(WILDEST_FACTOR.get(reading, np.inf)) and misfit[read_as] > UNLIKELY_SPREADS
    return WrongUnit(reading, read_as, []) if is_wild and is_network and not is_spell else None


def _is_multiple_of_stored(values: np.ndarray, stored: np.ndarray, excess: float) -> bool:
    """Whether the file repeats what is stored times some factor, and is the farther from the record for it."""
    shared = (stored > 0) & (values > 0)
    if len(np.unique(stored[shared])) < FEWEST_SHARED:
        return False
    log_ratios = np.log(values[shared] / stored[shared])
    log_factor = np.median(log_ratios)
    is_one_factor = (np.abs(log_ratios - log_factor) < 0.05).mean() >= 0.9
    return bool(is_one_factor and abs(log_factor) > np.log(3) and abs(excess - log_factor) < abs(excess))


def _share_of_stored(wind: np.ndarray, stored: np.ndarray | None) -> float:
    """NaN if too little is stored of the same places and days."""
    if stored is None or (stored > 0).sum() < FEWEST_SHARED:
        return np.nan
    return float(np.median(wind[stored > 0] / stored[stored > 0]))


def _matching_unit(values: np.ndarray, stored: np.ndarray, reading: str, read_as: str) -> str | None:
    """The unit in which the file repeats what is stored."""
    shared = ~np.isnan(stored) & ((stored > 0) | (reading == "temp"))
    if shared.sum() < FEWEST_SHARED:
        return None
    for unit in dict.fromkeys((read_as, *RIVALS[reading])):
        again = in_other_unit(values[shared], reading, read_as, unit)
        allowed = 4 if reading == "temp" else 0.04 * stored[shared] + 0.15
        if (np.abs(again - stored[shared]) <= allowed).mean() >= (0.6 if reading == "temp" else 0.9):
            return unit
    return None


def _has_other_decimals(rain: np.ndarray, read_as: str, in_tenths_on_record: float) -> bool:
    """Gauges are read to a tenth of a millimetre, or to a hundredth of an inch."""
    written = np.unique(in_other_unit(rain[rain > 0], "rain", read_as, "mm"))
    if read_as == "mm":
        return len(written) >= 3 and in_tenths_on_record > 0.95 and share_in_tenths(written) < 0.4
    return read_as == "in" and len(written) >= 6 and share_in_tenths(written) == 1
