"""Finding the stored fire that each new report is about. Each is matched once, so two fires at one place stay two."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs.fire_ids import KM_A_DEGREE, IdPairs, days_between, km_between
from firemap.inputs.reports import CLOCK, differing_columns

ROUNDING_KM = 0.08  # a position saved to three decimals
ADJUSTED_KM = 0.15
MOVED_KM = 2
REDATED_DAYS = 3
FEWEST_REPEATS = 3  # from which a file plainly repeats stored fires
REPEATED_SHARE = 0.2  # of the fires on shared dates; fewer may be at one place by chance
FEWEST_LISTED, LISTED_SHARE = 5, 0.8  # of the stored fires on its dates, for a file to be a listing of them all
Pairs = tuple[np.ndarray, np.ndarray]  # positions among the stored fires, and among the new reports


class Matching:
    """`found` has, for each new report, the position of its stored fire or -1. The surest signs are used first."""

    def __init__(self, stored: pd.DataFrame, new: pd.DataFrame) -> None:
        self.stored, self.new = stored.reset_index(drop=True), new.reset_index(drop=True)
        self.found = np.full(len(new), -1)
        self.is_listed = np.zeros(len(stored), bool)
        self._ids_identify = True

    def exactly(self) -> np.ndarray:
        """By id, and by rows that agree in every column that both have."""
        same_id = self._pairs_on("id")
        id_pairs = IdPairs.of(*self._rows(same_id))
        self._ids_identify = id_pairs.ids_identify
        self._take(same_id, id_pairs.unmoved)

        near = self._near(ROUNDING_KM)
        stored, new = self._left()
        on_stored_dates = new["date"].isin(stored["date"]).sum()
        if np.count_nonzero(self._ids_differ(near)) >= max(FEWEST_REPEATS, on_stored_dates / 2):
            self._ids_identify = False  # the rows have been numbered anew
        identical = self._chosen(near, self._differences(near) == 0)
        self._take(identical, ~self._ids_differ(identical))
        if self._ids_identify:
            is_shared = self.stored["id"].duplicated(keep=False).to_numpy()[same_id[0]] & (id_pairs.days < 365 / 2)
            self._take(same_id, id_pairs.corrections & ~(is_shared & (id_pairs.km > MOVED_KM)))
        return self.found

    def with_revisions(self) -> np.ndarray:
        """Also where no id helps, and a later export has other sizes, positions or columns."""
        self.exactly()
        self._take_revised()
        self._take_newly_placed()
        if self.is_listing:
            self._take_moved()
        return self.found

    @property
    def is_listing(self) -> bool:
        """Whether the file lists the fires of its dates in full, and not a few new or corrected ones."""
        due = self._due()
        return bool((self.is_listed & due).sum() >= max(FEWEST_LISTED, LISTED_SHARE * due.sum()))

    def _due(self) -> np.ndarray:
        in_span = self.stored["date"].between(self.new["date"].min(), self.new["date"].max())
        return (in_span & (self.stored["withdrawn"] != 1)).to_numpy()

    def _take_revised(self) -> None:
        """The same date and place. In a file of new fires that is chance, so other fires must repeat too."""
        near = self._near(ADJUSTED_KM)
        near = self._chosen(near, ~self._ids_differ(near))
        repeats = np.count_nonzero(self.found >= 0) + min(len(set(near[0])), len(set(near[1])))
        new_on_stored_dates = self.new["date"].isin(self.stored["date"]).sum()
        stored_on_new_dates = self.stored["date"].isin(self.new["date"]).sum()
        could_repeat = min(new_on_stored_dates, stored_on_new_dates)
        does_repeat = repeats >= min(max(2, REPEATED_SHARE * could_repeat), could_repeat)
        at_other_time = np.array([CLOCK in columns for columns in self._differing(near)], bool)
        is_revised = (does_repeat | self._are_alike(near)) & ~at_other_time
        self._take(near, is_revised | (does_repeat and repeats >= FEWEST_REPEATS))

    def _are_alike(self, pairs: Pairs) -> np.ndarray:
        stored, new = self._rows(pairs)
        return ((stored["size_ha"] == new["size_ha"]) & (stored["cause"] == new["cause"])).to_numpy(bool)

    def _take_newly_placed(self) -> None:
        pairs = self._pairs_on("date")
        stored, new = self._rows(pairs)
        was_unplaced, is_unplaced = stored["lat"].isna().to_numpy(), new["lat"].isna().to_numpy()
        pairs = self._chosen(pairs, (was_unplaced | is_unplaced) & ~self._ids_differ(pairs))
        self._take(pairs, self._differences(pairs) == 0)
        self._take(pairs, self.stored["lat"].isna().to_numpy()[pairs[0]])

    def _take_moved(self) -> None:
        """In a full listing, a stored fire that has gone is the one that has turned up close by."""
        due = self._due()
        for pairs in (self._near(MOVED_KM), self._near(ADJUSTED_KM, REDATED_DAYS)):
            self._take(pairs, due[pairs[0]] & ~self._ids_differ(pairs))
        pairs = self._pairs_on("date")
        self._take(pairs, self._are_alike(pairs) & due[pairs[0]] & ~self._ids_differ(pairs))

    def _ids_differ(self, pairs: Pairs) -> np.ndarray:
        """Ids that the other side gives to another fire are row numbers, and tell nothing."""
        stored_ids, new_ids = (rows["id"] for rows in self._rows(pairs))
        differ = (stored_ids != new_ids) & (stored_ids != "") & (new_ids != "")
        is_reused = stored_ids.isin(self.new["id"]) | new_ids.isin(self.stored["id"])
        return (differ & ~is_reused).to_numpy(bool) & self._ids_identify

    def _left(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.stored[~self.is_listed], self.new[self.found < 0]

    def _pairs_on(self, column: str) -> Pairs:
        stored, new = (rows.loc[rows[column].notna() & (rows[column] != ""), [column]] for rows in self._left())
        pairs = stored.reset_index().merge(new.reset_index(), on=column)
        return pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy()

    def _near(self, km: float, days: int = 0) -> Pairs:
        def points(rows: pd.DataFrame) -> np.ndarray:
            lat, lon = np.radians(rows["lat"]), np.radians(rows["lon"])
            on_globe = [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
            when = rows["date"].to_numpy("M8[D]").astype(float) / (days + 0.5)
            return np.column_stack([np.transpose(on_globe) * np.degrees(KM_A_DEGREE) / km, when])

        stored, new = (rows.dropna(subset=["date", "lat", "lon"]) for rows in self._left())
        close = KDTree(points(stored)).sparse_distance_matrix(KDTree(points(new)), 1, np.inf, output_type="ndarray")
        return stored.index.to_numpy()[close["i"]], new.index.to_numpy()[close["j"]]

    def _rows(self, pairs: Pairs) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.stored.take(pairs[0]).reset_index(drop=True), self.new.take(pairs[1]).reset_index(drop=True)

    def _differing(self, pairs: Pairs) -> list[set[int]]:
        stored_rows, new_rows = self.stored["row"].to_numpy()[pairs[0]], self.new["row"].to_numpy()[pairs[1]]
        return list(map(differing_columns, stored_rows, new_rows))

    def _differences(self, pairs: Pairs) -> np.ndarray:
        return np.array([len(columns) for columns in self._differing(pairs)], int)

    @staticmethod
    def _chosen(pairs: Pairs, wanted: np.ndarray) -> Pairs:
        return pairs[0][wanted], pairs[1][wanted]

    def _take(self, pairs: Pairs, allowed: np.ndarray) -> None:
        """Where a report could be of several fires, it is of the one most like it."""
        pairs = self._chosen(pairs, allowed)
        stored, new = self._rows(pairs)
        km = km_between(stored, new)
        order = np.lexsort((*pairs, km, self._differences(pairs), km // ADJUSTED_KM, days_between(stored, new)))
        for stored_at, new_at in zip(pairs[0][order].tolist(), pairs[1][order].tolist(), strict=True):
            if self.found[new_at] < 0 and not self.is_listed[stored_at]:
                self.found[new_at], self.is_listed[stored_at] = stored_at, True
