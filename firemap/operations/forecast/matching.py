"""Finding the stored fire that each new report is about. Each is matched once, so two fires at one place stay two."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs.fire_ids import KM_A_DEGREE, IdPairs, days_apart, km_between
from firemap.inputs.reports import CLOCK, differing_columns

NO_MATCH = -1
EARTH_RADIUS_KM = np.degrees(KM_A_DEGREE)
HALF_A_YEAR_DAYS = 365 / 2

# How far apart two reports of one fire may be
ROUNDING_KM = 0.08  # a position saved to three decimals
ADJUSTED_KM = 0.15
MOVED_KM = 2
REDATED_DAYS = 3

# When a file repeats stored fires, and does not merely have new ones at their places
FEWEST_PLAIN_REPEATS = 3
FEWEST_LIKELY_REPEATS = 2
LIKELY_REPEATED_SHARE = 0.2  # of the fires on shared dates

# When a file is a listing of all the stored fires on its dates
FEWEST_LISTED = 5
LISTED_SHARE = 0.8


class Pairs(NamedTuple):
    """Stored fires and new reports that may be one fire, by their positions."""

    stored: np.ndarray
    new: np.ndarray

    def where(self, wanted: np.ndarray) -> "Pairs":
        return Pairs(self.stored[wanted], self.new[wanted])


class Matching:
    """The surest signs are used first, and each later step looks only at what is still unmatched."""

    def __init__(self, stored: pd.DataFrame, new: pd.DataFrame) -> None:
        self.stored = stored.reset_index(drop=True)
        self.new = new.reset_index(drop=True)
        self.found = np.full(len(new), NO_MATCH)  # for each new report, the position of its stored fire
        self.is_listed = np.zeros(len(stored), bool)  # for each stored fire, whether a new report is about it
        self._ids_identify = True

    def exactly(self) -> np.ndarray:
        """Match by id, and by rows that agree in every column that both have. Returns `found`."""
        same_id = self._pairs_with_same("id")
        id_pairs = IdPairs.of(*self._rows(same_id))
        self._ids_identify = id_pairs.ids_identify
        self._match(same_id.where(id_pairs.unmoved))

        same_place = self._pairs_within(ROUNDING_KM)
        if self._are_numbered_anew(same_place):
            self._ids_identify = False
        identical = same_place.where(self._count_differences(same_place) == 0)
        self._match(self._without_other_ids(identical))

        if self._ids_identify:
            # Where several stored fires of one season have the id, only one close by can be meant.
            is_id_shared = self.stored["id"].duplicated(keep=False).to_numpy()[same_id.stored]
            is_namesake = is_id_shared & (id_pairs.days < HALF_A_YEAR_DAYS) & (id_pairs.km > MOVED_KM)
            self._match(same_id.where(id_pairs.corrections & ~is_namesake))
        return self.found

    def with_revisions(self) -> np.ndarray:
        """Match also where no id helps, and a later export has other sizes, positions or columns. Returns `found`."""
        self.exactly()
        self._match_revised()
        self._match_unplaced()
        if self.is_listing:
            self._match_moved()
        return self.found

    @property
    def is_listing(self) -> bool:
        """Whether the file lists the fires of its dates in full, and not a few new or corrected ones."""
        is_due = self._is_due()
        return bool((self.is_listed & is_due).sum() >= max(FEWEST_LISTED, LISTED_SHARE * is_due.sum()))

    def _is_due(self) -> np.ndarray:
        """For each stored fire: whether a full listing of the file's dates would have it."""
        is_in_span = self.stored["date"].between(self.new["date"].min(), self.new["date"].max())
        return (is_in_span & (self.stored["withdrawn"] != 1)).to_numpy()

    def _are_numbered_anew(self, same_place: Pairs) -> bool:
        """Whether half of the reports on stored dates lie just where a fire with another id does."""
        stored, new = self._unmatched()
        on_stored_dates = new["date"].isin(stored["date"]).sum()
        with_other_id = int(np.count_nonzero(self._ids_differ(same_place)))
        return with_other_id >= max(FEWEST_PLAIN_REPEATS, on_stored_dates / 2)

    def _match_revised(self) -> None:
        """The same date and place. In a file of new fires that is chance, so other fires must repeat too."""
        close = self._without_other_ids(self._pairs_within(ADJUSTED_KM))
        could_be_matched = min(len(set(close.stored)), len(set(close.new)))
        repeats = np.count_nonzero(self.found != NO_MATCH) + could_be_matched
        new_on_stored_dates = self.new["date"].isin(self.stored["date"]).sum()
        stored_on_new_dates = self.stored["date"].isin(self.new["date"]).sum()
        possible_repeats = min(new_on_stored_dates, stored_on_new_dates)
        needed_repeats = max(FEWEST_LIKELY_REPEATS, LIKELY_REPEATED_SHARE * possible_repeats)
        likely_repeats = repeats >= min(needed_repeats, possible_repeats)
        if likely_repeats and repeats >= FEWEST_PLAIN_REPEATS:
            self._match(close)
            return
        is_at_other_time = np.array([CLOCK in columns for columns in self._differing_columns(close)], bool)
        self._match(close.where((likely_repeats | self._are_alike(close)) & ~is_at_other_time))

    def _match_unplaced(self) -> None:
        """The same date, where either report has no position."""
        same_date = self._without_other_ids(self._pairs_with_same("date"))
        was_unplaced = self.stored["lat"].isna().to_numpy()
        is_unplaced = self.new["lat"].isna().to_numpy()
        pairs = same_date.where(was_unplaced[same_date.stored] | is_unplaced[same_date.new])
        self._match(pairs.where(self._count_differences(pairs) == 0))
        self._match(pairs.where(was_unplaced[pairs.stored]))

    def _match_moved(self) -> None:
        """In a full listing, a stored fire that has gone is the one that has turned up close by."""
        is_due = self._is_due()
        moved = self._pairs_within(MOVED_KM)
        redated = self._pairs_within(ADJUSTED_KM, REDATED_DAYS)
        for pairs in (moved, redated):
            self._match(self._without_other_ids(pairs.where(is_due[pairs.stored])))
        same_date = self._without_other_ids(self._pairs_with_same("date"))
        self._match(same_date.where(self._are_alike(same_date) & is_due[same_date.stored]))

    def _match(self, pairs: Pairs) -> None:
        """Where a report could be of several fires, it is of the one most like it."""
        stored, new = self._rows(pairs)
        km = km_between(stored, new)
        by_importance = [
            days_apart(stored, new),
            km // ADJUSTED_KM,
            self._count_differences(pairs),
            km,
            pairs.new,
            pairs.stored,
        ]
        order = np.lexsort(by_importance[::-1])
        for fire, report in zip(pairs.stored[order].tolist(), pairs.new[order].tolist(), strict=True):
            if self.found[report] == NO_MATCH and not self.is_listed[fire]:
                self.found[report] = fire
                self.is_listed[fire] = True

    # Finding pairs

    def _unmatched(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The stored fires, and the new reports."""
        return self.stored[~self.is_listed], self.new[self.found == NO_MATCH]

    def _pairs_with_same(self, column: str) -> Pairs:
        def with_value(reports: pd.DataFrame, position: str) -> pd.DataFrame:
            has_value = reports[column].notna() & (reports[column] != "")
            return reports.loc[has_value, [column]].reset_index(names=position)

        stored, new = self._unmatched()
        pairs = with_value(stored, "stored").merge(with_value(new, "new"), on=column)
        return Pairs(pairs["stored"].to_numpy(), pairs["new"].to_numpy())

    def _pairs_within(self, km: float, days: int = 0) -> Pairs:
        stored, new = (reports.dropna(subset=["date", "lat", "lon"]) for reports in self._unmatched())
        stored_tree = KDTree(_in_space_and_time(stored, km, days))
        new_tree = KDTree(_in_space_and_time(new, km, days))
        close = stored_tree.sparse_distance_matrix(new_tree, max_distance=1, p=np.inf, output_type="ndarray")
        return Pairs(stored.index.to_numpy()[close["i"]], new.index.to_numpy()[close["j"]])

    # Comparing pairs

    def _rows(self, pairs: Pairs) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The stored fire of each pair, and its new report."""
        return self.stored.take(pairs.stored).reset_index(drop=True), self.new.take(pairs.new).reset_index(drop=True)

    def _are_alike(self, pairs: Pairs) -> np.ndarray:
        stored, new = self._rows(pairs)
        return ((stored["size_ha"] == new["size_ha"]) & (stored["cause"] == new["cause"])).to_numpy(bool)

    def _ids_differ(self, pairs: Pairs) -> np.ndarray:
        """Ids that the other side gives to another fire are row numbers, and tell nothing."""
        stored, new = self._rows(pairs)
        differ = (stored["id"] != new["id"]) & (stored["id"] != "") & (new["id"] != "")
        is_reused = stored["id"].isin(self.new["id"]) | new["id"].isin(self.stored["id"])
        return (differ & ~is_reused).to_numpy(bool) & self._ids_identify

    def _without_other_ids(self, pairs: Pairs) -> Pairs:
        return pairs.where(~self._ids_differ(pairs))

    def _differing_columns(self, pairs: Pairs) -> list[set[int]]:
        stored_rows = self.stored["row"].to_numpy()[pairs.stored]
        new_rows = self.new["row"].to_numpy()[pairs.new]
        return list(map(differing_columns, stored_rows, new_rows))

    def _count_differences(self, pairs: Pairs) -> np.ndarray:
        return np.array([len(columns) for columns in self._differing_columns(pairs)], int)


def _in_space_and_time(reports: pd.DataFrame, km: float, days: int) -> np.ndarray:
    """Points on the globe and in time, scaled so that `km`, and half a day more than `days`, are each one unit."""
    lat, lon = np.radians(reports["lat"]), np.radians(reports["lon"])
    on_unit_sphere = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    day_numbers = reports["date"].to_numpy("M8[D]").astype(float)
    return np.column_stack([on_unit_sphere * EARTH_RADIUS_KM / km, day_numbers / (days + 0.5)])
