"""When two rows with one id are one fire. Row numbers, and numbers that each district counts for itself, repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from firemap.inputs import values
from firemap.inputs.records import Records
from firemap.inputs.tables import parts

QUESTION_MARKS = ["?" * count for count in range(1, 9)]
PLACEHOLDERS = [*QUESTION_MARKS, "unk", "unknown", "tba", "tbc", "tbd", "pending", "unassigned"]
DOUBTFUL = r"0+|9{4,}|-1"  # an id only as long as it stays in one place
MOST_PLACES = 3  # that corrections may give one fire; an id with more is a placeholder
SAME_ID_DAYS = 180  # farther apart, the numbering has started again
SAME_PLACE_KM = 1
NEARBY_KM = 5  # a position is often corrected by this much
# Ids are taken not to identify fires once this many pairs, and this share of them, differ in both place and date.
FEWEST_CLASHES = 2
CLASHING_SHARE = 0.1
FEWEST_MOVED_AND_RESIZED = 3  # the same for pairs that differ in both place and size, of which half must
KM_A_DEGREE = 111.2  # of latitude
DAYS_A_YEAR = 365.25


def km_between(one: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Row by row, for short distances. NaN where either has no position."""
    lat = one["lat"].to_numpy()
    degrees_north = lat - other["lat"].to_numpy()
    degrees_east = (one["lon"].to_numpy() - other["lon"].to_numpy() + 180) % 360 - 180
    return KM_A_DEGREE * np.hypot(degrees_north, degrees_east * np.cos(np.radians(lat)))


def days_apart(one: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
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
        return cls(
            ids=one["id"],
            km=km_between(one, other),
            days=days_apart(one, other),
            same_size=size_change == 0,
            other_size=size_change > 0,
        )

    @property
    def in_same_season(self) -> np.ndarray:
        return ~(self.days > SAME_ID_DAYS)

    @property
    def unmoved(self) -> np.ndarray:
        """The same date and place, which is one fire whatever the ids are worth."""
        return (self.km <= SAME_PLACE_KM) & (self.days == 0)

    @property
    def ids_identify(self) -> bool:
        """Whether the pairs look like corrections, and not like different fires."""
        pair_count = self.in_same_season.sum()
        moved = self.in_same_season & (self.km > NEARBY_KM)
        moved_and_redated = np.count_nonzero(moved & (self.days > 0))
        if moved_and_redated >= max(FEWEST_CLASHES, CLASHING_SHARE * pair_count):
            return False
        moved_and_resized = np.count_nonzero(moved & self.other_size)
        return bool(moved_and_resized < max(FEWEST_MOVED_AND_RESIZED, pair_count / 2))

    @property
    def corrections(self) -> np.ndarray:
        """The pairs that are one fire."""
        if not self.ids_identify:
            return self.unmoved
        moved = self.km > NEARBY_KM
        redated = self.days > 0
        # A file of a row or two gives no sign of whether its ids are row numbers.
        may_be_row_number = self.ids.str.fullmatch(r"\d").to_numpy(bool)
        is_alike = np.where(redated, self.same_size, ~(may_be_row_number & self.other_size))
        is_doubtful = self.ids.str.fullmatch(rf"(?:.*/)?(?:{DOUBTFUL})").to_numpy(bool)
        is_corrected = self.in_same_season & (~moved | (is_alike & ~is_doubtful))
        whole_years_apart = np.abs((self.days + 1) % DAYS_A_YEAR - 1) <= 1  # to within a day
        year_mistyped = (self.km < SAME_PLACE_KM) & whole_years_apart
        return is_corrected | year_mistyped


def drop_repeated_ids(records: Records, rows_in_play: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the rows of one fire, keep the last, with its blanks filled from the others.

    Returns which rows have an id, and which of those in play a later row has replaced.
    """
    columns = parts(records.rows, "id")
    row_count = len(columns)
    superseded = np.zeros(row_count, bool)
    if columns.empty:
        return np.zeros(row_count, bool), superseded
    ids = pd.DataFrame({name: values.text(columns[name]).array for name in columns})
    has_id = rows_in_play.copy()
    for _, part in ids.items():
        has_id &= ~part.str.lower().isin(values.BLANKS + PLACEHOLDERS).to_numpy()
    repeated_ids = ids[has_id & ids.duplicated(keep=False)]
    if repeated_ids.empty:
        return has_id, superseded

    positions = repeated_ids.index.to_numpy()
    rows = _rows_to_compare(records, repeated_ids)
    fire = _fires_of_rows(rows)
    shares_its_id = np.zeros(row_count, bool)
    shares_its_id[positions] = fire.groupby(rows["id"]).transform("nunique") > 1
    records.ledger.note(shares_its_id, "its id is another fire's too, so both count", outcome="kept")

    # A row that is marked as a duplicate gives way to any other of its fire, wherever that stands.
    is_duplicate = records.marked_duplicate[positions]
    superseded[positions[is_duplicate]] = fire.duplicated(keep=False)[is_duplicate]
    fire = fire[~is_duplicate]
    superseded[fire.index] = fire.duplicated(keep="last")
    _fill_blanks(records, fire[fire.duplicated(keep=False)])
    records.ledger.drop(superseded, "a later row is of the same fire")
    return has_id, superseded


def _rows_to_compare(records: Records, ids: pd.DataFrame) -> pd.DataFrame:
    """What `IdPairs` needs of the rows in `ids`, indexed like it by their positions in the records."""
    positions = ids.index.to_numpy()
    rows = pd.DataFrame(
        {"date": records.date[positions], "lat": records.lat[positions], "lon": records.lon[positions]}, positions
    )
    rows["id"] = ids.agg("/".join, axis=1) if ids.shape[1] > 1 else ids.iloc[:, 0]
    rows["size_ha"] = np.nan
    if "size" in records.rows:  # only whether it changes matters, so its unit does not
        written = values.text(records.rows["size"].iloc[positions])
        rows["size_ha"] = values.loosely_as_numbers(written).to_numpy(float)
    return rows


def _fires_of_rows(rows: pd.DataFrame) -> pd.Series:
    """A number for each row, which the rows of one fire share."""
    # A number for each square of 0.1 degrees
    square = (rows["lat"] * 10).round() * 10_000 + (rows["lon"] * 10).round()
    is_placeholder = square.groupby([rows["id"], rows["date"].dt.year]).transform("nunique") > MOST_PLACES

    ordered = rows.sort_values(["id", "date", "lat", "lon"], kind="stable")
    earlier, later = ordered[:-1], ordered[1:]
    same_id = earlier["id"].to_numpy() == later["id"].to_numpy()
    same_true_id = same_id & ~is_placeholder[later.index].to_numpy()
    same_fire = np.zeros(len(later), bool)
    same_fire[same_id] = IdPairs.of(earlier[same_id], later[same_id]).unmoved
    same_fire[same_true_id] = IdPairs.of(earlier[same_true_id], later[same_true_id]).corrections
    return pd.Series(np.r_[0, np.cumsum(~same_fire)], ordered.index).sort_index()


def _fill_blanks(records: Records, fire: pd.Series) -> None:
    """`fire` has the number of each row's fire, by the row's position in the records."""
    if fire.empty:
        return
    positions = fire.index.to_numpy()
    itself = pd.Series(positions, index=positions)

    def latest_filled(is_blank: np.ndarray) -> np.ndarray:
        """For each row, the last row of its fire, up to itself, that has a value."""
        return itself.mask(is_blank).groupby(fire).ffill().fillna(itself).to_numpy(int)

    last_placed = latest_filled(records.unplaced[positions])
    for column in (records.lat, records.lon, records.unplaced):
        column[positions] = column[last_placed]
    last_marked = latest_filled(np.isnan(records.unwanted[positions]))
    records.unwanted[positions] = records.unwanted[last_marked]
    for role in {"size", "cause", "reported"} & set(records.rows):
        taken_from = np.arange(len(records.rows))
        taken_from[positions] = latest_filled(values.is_blank(records.rows[role].iloc[positions]))
        records.rows[role] = records.rows[role].array.take(taken_from)
