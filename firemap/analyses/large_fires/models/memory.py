"""What earlier fires say of the coming ones: how many there have been, and how large they grew.

Each fact is entered on the first morning on which it could have been known, and fades from then on.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
from scipy import signal

from firemap.analyses.large_fires.summary import DAYS_TO_FINAL_SIZE
from firemap.numerics.parameters import Parameters, StoredAs
from firemap.seasons import DAY

ACTIVITY_HALF_LIFE_DAYS = 3
SIZE_HALF_LIVES_DAYS = (20, 150)  # a spell, and a trend from season to season
HALF_LIVES_KEPT = 12
# Added to both the large fires and those expected, so that a few say little.
PRIOR_IN_ZONE = 4
PRIOR_IN_REGION = 8


@dataclass(frozen=True)
class Ledger(Parameters):
    known_on: np.ndarray  # dates
    zone: np.ndarray
    amount: np.ndarray

    def joined(self, other: Self) -> Self:
        ours, theirs = self.as_arrays(), other.as_arrays()
        return self.from_arrays({name: np.concatenate([ours[name], theirs[name]]) for name in ours})

    def only(self, is_kept: np.ndarray) -> Self:
        return self.from_arrays({name: values[is_kept] for name, values in self.as_arrays().items()})

    def condensed(self, first_date: np.datetime64) -> "Ledger":
        """With one entry for each date and zone, from `first_date` on."""
        kept = self.only((self.known_on >= first_date) & (self.amount != 0))
        pairs, pair = np.unique(np.array([kept.known_on.astype(int), kept.zone]), axis=1, return_inverse=True)
        day, zone = pairs
        amount = np.bincount(pair, kept.amount, len(day))
        return Ledger(day.astype("datetime64[D]"), zone.astype(np.int32), amount.astype(np.float32))

    def fading_sum(self, dates: np.ndarray, zones: int, half_life_days: float) -> np.ndarray:
        """Dates x zones: the amounts known by each of some rising dates, halved for every half-life since.

        >>> ledger = Ledger(np.array(["2020-07-02"], "M8[D]"), zone=np.array([0]), amount=np.array([8.0]))
        >>> ledger.fading_sum(np.array(["2020-07-01", "2020-07-02", "2020-07-04"], "M8[D]"), 1, 1).ravel().tolist()
        [0.0, 8.0, 2.0]
        """
        start = dates[0] - round(HALF_LIVES_KEPT * half_life_days) * DAY
        days = (dates[-1] - start) // DAY + 1
        entries = self.only((self.known_on >= start) & (self.known_on <= dates[-1]))
        position = (entries.known_on - start) // DAY * zones + entries.zone
        entered = np.bincount(position, entries.amount, days * zones).reshape(days, zones)
        return faded(entered, half_life_days)[(dates - start) // DAY]


def faded(by_day: np.ndarray, half_life_days: float) -> np.ndarray:
    """The fading sum along the axis of days, which is the last but one."""
    kept_a_day = 0.5 ** (1 / half_life_days)
    return signal.lfilter([1], [1, -kept_a_day], by_day, axis=-2)


class ReportedFires(NamedTuple):
    reported: np.ndarray  # dates
    zone: np.ndarray
    is_large: np.ndarray  # 1 or 0, or NaN without a size
    chance: np.ndarray  # of growing large, by its weather, place and cause


@dataclass(frozen=True)
class Memory(Parameters):
    fires: Annotated[Ledger, StoredAs("fires_")]
    large: Annotated[Ledger, StoredAs("large_")]
    expected_large: Annotated[Ledger, StoredAs("expected_large_")]

    @classmethod
    def of(cls, fires: ReportedFires, dates: np.ndarray, unreported: np.ndarray) -> Self:
        """`unreported` is `dates` x zones: the fires expected where the records do not cover a day, and else 0."""
        reports = Ledger(fires.reported + DAY, fires.zone, np.ones(len(fires.zone)))
        day, zone = np.nonzero(unreported)
        stand_ins = Ledger(dates[day] + DAY, zone, unreported[day, zone])
        size_known_on = fires.reported + DAYS_TO_FINAL_SIZE * DAY
        has_size = ~np.isnan(fires.is_large)
        return cls(
            fires=reports.joined(stand_ins),
            large=Ledger(size_known_on, fires.zone, fires.is_large).only(has_size),
            expected_large=Ledger(size_known_on, fires.zone, fires.chance).only(has_size),
        )

    def joined(self, other: "Memory") -> "Memory":
        return Memory(
            self.fires.joined(other.fires),
            self.large.joined(other.large),
            self.expected_large.joined(other.expected_large),
        )

    def as_known_on(self, morning: np.datetime64) -> "Memory":
        ledgers = (self.fires, self.large, self.expected_large)
        return Memory(*(ledger.only(ledger.known_on <= morning) for ledger in ledgers))

    def lasting_after(self, date: np.datetime64) -> "Memory":
        """Without what will have faded away by then."""
        first_for_sizes = date - HALF_LIVES_KEPT * max(SIZE_HALF_LIVES_DAYS) * DAY
        return Memory(
            self.fires.condensed(date - HALF_LIVES_KEPT * ACTIVITY_HALF_LIFE_DAYS * DAY),
            self.large.condensed(first_for_sizes),
            self.expected_large.condensed(first_for_sizes),
        )

    def recent_fires(self, dates: np.ndarray, zones: int) -> np.ndarray:
        """Dates x zones."""
        return self.fires.fading_sum(dates, zones, ACTIVITY_HALF_LIFE_DAYS)

    def size_surprises(self, dates: np.ndarray, zones: int) -> tuple[np.ndarray, np.ndarray]:
        """ln(large fires / those expected): the region's, and each zone's beyond that.

        They are dates x 1 x half-lives, and dates x zones x half-lives.
        """
        half_lives = SIZE_HALF_LIVES_DAYS
        large = np.stack([self.large.fading_sum(dates, zones, days) for days in half_lives], axis=-1)
        expected = np.stack([self.expected_large.fading_sum(dates, zones, days) for days in half_lives], axis=-1)
        large_in_region = large.sum(axis=1, keepdims=True)
        expected_in_region = expected.sum(axis=1, keepdims=True)
        of_region = (large_in_region + PRIOR_IN_REGION) / (expected_in_region + PRIOR_IN_REGION)
        of_zones = (large + PRIOR_IN_ZONE) / (expected * of_region + PRIOR_IN_ZONE)
        return np.log(of_region), np.log(of_zones)
