"""Telling from a grid's values whether its rain is each step's own, or a total."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from firemap.inputs.weather import totals
from firemap.inputs.weather.grid_times import hours_covered, starts_utc_day
from firemap.inputs.weather.rain import DRIZZLE_MM, NOISE_MM

# A total that loses less than these does so by the noise of packing.
NOISE_SHARE_OF_GAINS = 0.02
NOISE_SHARE_OF_VALUES = 0.001
NOISE_SHARE_AT_MIDNIGHT = 0.05


class RainKind(Enum):
    AMOUNTS = "the rain since the time before"
    SINCE_UTC_MIDNIGHT = "a total that runs from 00 UTC"
    RUNNING = "a running total"


@dataclass(frozen=True)
class RainSample:
    values: pd.DataFrame  # times x a few points, in mm
    before: np.ndarray  # the values at the time before, where they are of the same file
    is_ecmwfs: bool
    is_on_era5_lands_grid: bool

    def evident_kind(self) -> RainKind | None:
        """None if the values never fall, and hold no rain at 00 UTC, so that they could be of any kind."""
        times = pd.DatetimeIndex(self.values.index)
        change = self.values.to_numpy() - self.before
        starts_day = starts_utc_day(times, hours_covered(times))
        within_day = change[~starts_day]
        gained = within_day[within_day > NOISE_MM].sum()
        lost = -within_day[within_day < -NOISE_MM].sum()
        if lost > NOISE_SHARE_OF_GAINS * gained and lost > NOISE_SHARE_OF_VALUES * np.nansum(self.before):
            return RainKind.AMOUNTS

        at_midnight = self.before[starts_day]
        lost_at_midnight = -change[starts_day[:, None] & (change < -NOISE_MM)].sum()
        if lost_at_midnight > NOISE_SHARE_AT_MIDNIGHT * np.nansum(at_midnight):
            return RainKind.SINCE_UTC_MIDNIGHT if gained > 0 or self.is_on_era5_lands_grid else None
        return RainKind.RUNNING if (at_midnight > DRIZZLE_MM).any() else None

    def likeliest_kind(self) -> RainKind:
        evident = self.evident_kind()
        if evident is RainKind.SINCE_UTC_MIDNIGHT and (self.is_ecmwfs or self.values.diff().gt(0).any(axis=None)):
            return evident
        after = self.values.to_numpy()
        if not self.is_ecmwfs:
            times = np.broadcast_to(self.values.index.to_numpy()[:, None], after.shape)
            is_total = totals.is_running_total(self.before.ravel(), after.ravel(), times.ravel(), midnights=set())
            return RainKind.RUNNING if is_total else RainKind.AMOUNTS
        if self.is_on_era5_lands_grid:
            return evident or RainKind.SINCE_UTC_MIDNIGHT

        change = after - self.before
        ever_rises = (change > NOISE_MM).any()
        ever_falls = (change < -NOISE_MM).any()
        if evident is RainKind.RUNNING and not ever_rises and np.nanmax(after) < totals.HEAVY_MM:
            return RainKind.AMOUNTS  # a steady drizzle
        if evident:
            return evident
        return RainKind.RUNNING if ever_rises and not ever_falls else RainKind.AMOUNTS
