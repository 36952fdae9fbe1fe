"""When two rows with one id are one fire. Row numbers, and numbers that each district counts for itself, repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from firemap.inputs import values
from firemap.inputs.records import Records
from firemap.inputs.tables import parts

PLACEHOLDERS = [*("?" * count for count in range(1, 9)), "unk", "unknown", "tba", "tbc", "tbd", "pending", "unassigned"]
DOUBTFUL = r"0+|9{4,}|-1"  # an id only as long as it stays in one place
MOST_PLACES = 3  # that corrections may give one fire; an id with more is a placeholder
SAME_ID_DAYS = 180  # farther apart, the numbering has started again
SAME_PLACE_KM = 1
NEARBY_KM = 5  # a position is often corrected by this much
CLASHING_SHARE = 0.1
KM_A_DEGREE = 111.2


def km_between(one: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Row by row, for short distances. NaN where either has no position."""
    lat, other_lat = one["lat"].to_numpy(), other["lat"].to_numpy()
    east = ((one["lon"].to_numpy() - other["lon"].to_numpy() + 180) % 360 - 180) * np.cos(np.radians(lat))
    return KM_A_DEGREE * np.hypot(lat - other_lat, east)


def days_between(one: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """NaN where either has no date."""
    return np.abs(one["date"].to_numpy("M8[D]") - other["date"].to_numpy("M8[D]")) / np.timedelta64(1, "D")


@dataclass(frozen=True)
class IdPairs:
    """Pairs of rows that have the same id. A blank date, position or size agrees with any."""

    ids: pd.Series
    km: np.ndarray
    days: np.ndarray
    same_size: np.ndarray
    other_size: np.ndarray

    @classmethod
    def of(cls, one: pd.DataFrame, other: pd.DataFrame) -> Self:
        size_change = np.abs(one["size_ha"].to_numpy() - other["size_ha"].to_numpy())
        return cls(one["id"], km_between(one, other), days_between(one, other), size_change == 0, size_change > 0)

    @property
    def unmoved(self) -> np.ndarray:
        """The same date and place, which is one fire whatever the ids are worth."""
        return ~(self.km > SAME_PLACE_KM) & ~(self.days > 0) & ~np.isnan(self.km) & ~np.isnan(self.days)

    @property
    def ids_identify(self) -> bool:
        """Whether the pairs look like corrections, and not like different fires."""
        this_season = ~(self.days > SAME_ID_DAYS)
        elsewhere = this_season & (self.km > NEARBY_KM)
        clashes = np.count_nonzero(elsewhere & (self.days > 0))
        if clashes >= max(2, CLASHING_SHARE * this_season.sum()):
            return False
        return bool(np.count_nonzero(elsewhere & self.other_size) < max(3, this_season.sum() / 2))

    @property
    def corrections(self) -> np.ndarray:
        """The pairs that are one fire."""
        if not self.ids_identify:
            return self.unmoved
        moved, redated = self.km > NEARBY_KM, self.days > 0
        # A file of a row or two gives no sign of whether its ids are row numbers.
        may_be_row_number = self.ids.str.fullmatch(r"\d").to_numpy(bool)
        is_alike = np.where(redated, self.same_size, ~(may_be_row_number & self.other_size))
        is_doubtful = self.ids.str.fullmatch(rf"(?:.*/)?(?:{DOUBTFUL})").to_numpy(bool)
        in_same_season = ~(self.days > SAME_ID_DAYS)
        year_mistyped = (self.km < SAME_PLACE_KM) & (np.abs((self.days + 1) % 365.25 - 1) <= 1)
        return in_same_season & (~moved | (is_alike & ~is_doubtful)) | year_mistyped


def drop_repeated_ids(records: Records, rows_in_play: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the rows of one fire, keep the last, with its blanks filled from the others.

    Returns which rows have an id, and which of those in play a later row has replaced.
    """
    columns = parts(records.rows, "id")
    superseded = np.zeros(len(columns), bool)
    if columns.empty:
        return superseded, superseded
    texts = pd.DataFrame({name: values.text(columns[name]).array for name in columns})
    has_id = rows_in_play.copy()
    for _, text in texts.items():
        has_id &= ~text.str.lower().isin(values.BLANKS + PLACEHOLDERS).to_numpy()
    texts = texts[has_id & texts.duplicated(keep=False)]
    if texts.empty:
        return has_id, superseded

    at = texts.index.to_numpy()
    rows = pd.DataFrame({"date": records.date[at], "lat": records.lat[at], "lon": records.lon[at]}, at)
    rows["id"] = texts.agg("/".join, axis=1) if texts.shape[1] > 1 else texts.iloc[:, 0]
    written_size = values.text(records.rows["size"].iloc[at]) if "size" in records.rows else pd.Series([""] * len(at))
    rows["size_ha"] = pd.to_numeric(written_size.str.replace(",", "."), errors="coerce").to_numpy(float)

    fire = _fires_of_rows(rows)
    shared = np.zeros(len(columns), bool)
    shared[at] = fire.groupby(rows["id"]).transform("nunique") > 1
    records.ledger.note(shared, "its id is another fire's too, so both count", outcome="kept")
    is_duplicate = records.marked_duplicate[at]
    superseded[at[is_duplicate]] = fire.duplicated(keep=False)[is_duplicate]
    fire = fire[~is_duplicate]
    superseded[fire.index] = fire.duplicated(keep="last")
    _fill_blanks(records, fire[fire.duplicated(keep=False)])
    records.ledger.drop(superseded, "a later row is of the same fire")
    return has_id, superseded


def _fires_of_rows(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, which the rows of one fire share."""
    place = (rows["lat"] * 10).round() * 10_000 + (rows["lon"] * 10).round()
    is_placeholder = place.groupby([rows["id"], rows["date"].dt.year]).transform("nunique") > MOST_PLACES
    ordered = rows.sort_values(["id", "date", "lat", "lon"], kind="stable")
    earlier, later = ordered[:-1], ordered[1:]
    same_id = earlier["id"].to_numpy() == later["id"].to_numpy()
    in_doubt = is_placeholder[later.index].to_numpy()
    continues = np.zeros(len(later), bool)
    continues[same_id] = IdPairs.of(earlier[same_id], later[same_id]).unmoved
    judged = same_id & ~in_doubt
    continues[judged] = IdPairs.of(earlier[judged], later[judged]).corrections
    return pd.Series(np.r_[0, np.cumsum(~continues)], ordered.index).sort_index()


def _fill_blanks(records: Records, fire: pd.Series) -> None:
    at = fire.index.to_numpy()

    def latest_filled(is_blank: np.ndarray) -> np.ndarray:
        """For each row, the last row of its fire, up to itself, that has a value."""
        source = pd.Series(at, at).mask(is_blank).groupby(fire).ffill()
        return source.fillna(pd.Series(at, at)).to_numpy(int)

    source = latest_filled(records.unplaced[at])
    for column in (records.lat, records.lon, records.unplaced):
        column[at] = column[source]
    records.unwanted[at] = records.unwanted[latest_filled(np.isnan(records.unwanted[at]))]
    for role in {"size", "cause", "reported"} & set(records.rows) if len(at) else ():
        order = np.arange(len(records.rows))
        order[at] = latest_filled(values.is_blank(records.rows[role].iloc[at]))
        records.rows[role] = records.rows[role].array.take(order)
