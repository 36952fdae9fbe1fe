"""What a file's values say of its unit, beside those that are stored already for the same places and days."""

import numpy as np

from firemap.inputs import units

RIVALS = {"temp": ("degC", "degF"), "wind": tuple(units.UNITS["wind"]), "rain": ("mm", "cm", "in", "m")}
FEWEST_SHARED = 6  # readings
# A stored temperature may have been a forecast. Wind and rain must be repeated but for their rounding.
SAME_TEMP_C = 4
LEAST_SHARE_OF_SAME_TEMPS = 0.6
ROUNDING_SHARE = 0.04
ROUNDING = 0.15  # km/h or mm
LEAST_SHARE_REPEATED = 0.9
SAME_LOG_FACTOR = 0.05
LEAST_FACTOR = 3


def possible_units(reading: str, read_as: str) -> list[str]:
    return list(dict.fromkeys((read_as, *RIVALS[reading])))


def in_other_unit(values: np.ndarray, reading: str, read_as: str, unit: str) -> np.ndarray:
    """Values that were read in one unit, had they been read in another."""
    shift, scale, _ = units.UNITS[reading][read_as]
    as_written = values / scale - shift
    return units.converted(as_written, reading, unit)


def matching_unit(values: np.ndarray, stored: np.ndarray, reading: str, read_as: str) -> str | None:
    """The unit in which the file repeats what is stored."""
    is_shared = ~np.isnan(stored) if reading == "temp" else stored > 0
    if is_shared.sum() < FEWEST_SHARED:
        return None
    for unit in possible_units(reading, read_as):
        if _repeats(in_other_unit(values[is_shared], reading, read_as, unit), stored[is_shared], reading):
            return unit
    return None


def _repeats(values: np.ndarray, stored: np.ndarray, reading: str) -> bool:
    difference = np.abs(values - stored)
    if reading == "temp":
        return (difference <= SAME_TEMP_C).mean() >= LEAST_SHARE_OF_SAME_TEMPS
    return (difference <= ROUNDING_SHARE * stored + ROUNDING).mean() >= LEAST_SHARE_REPEATED


def is_multiple_of_stored(values: np.ndarray, stored: np.ndarray, excess: float) -> bool:
    """Whether the file repeats what is stored times some factor, and is the farther from the record for it.

    `excess` is the logarithm of the file's level over the record's.
    """
    is_shared = (stored > 0) & (values > 0)
    if len(np.unique(stored[is_shared])) < FEWEST_SHARED:
        return False
    log_ratios = np.log(values[is_shared] / stored[is_shared])
    log_factor = np.median(log_ratios)
    is_one_factor = (np.abs(log_ratios - log_factor) < SAME_LOG_FACTOR).mean() >= LEAST_SHARE_REPEATED
    is_large = abs(log_factor) > np.log(LEAST_FACTOR)
    return bool(is_one_factor and is_large and abs(excess - log_factor) < abs(excess))


def share_of_stored(wind: np.ndarray, stored: np.ndarray | None) -> float:
    """NaN if too little is stored."""
    if stored is None or (stored > 0).sum() < FEWEST_SHARED:
        return np.nan
    return float(np.median(wind[stored > 0] / stored[stored > 0]))
