"""The steps that fire and weather tables share: every row needs a date and a place."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.files import Files
from firemap.inputs.tables import parts, read_columns
from firemap.names import EXTRA
from firemap.study import Fires, Lightning, Weather

# More unreadable values than this share are a misread column rather than slips.
MOST_UNREADABLE = 0.2

Within = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Records:
    source: str
    table: str
    rows: pd.DataFrame
    ledger: Ledger
    date: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    others: list[pd.DataFrame]  # each file's columns that have no role

    def refuse_if_common(self, bad: np.ndarray, among: np.ndarray, problem: str, remedy: str) -> None:
        bad, among = bad & self.ledger.kept, among & self.ledger.kept
        if bad.sum() > MOST_UNREADABLE * among.sum():
            raise InputError(
                f"{self.source}: {bad.sum():,} of {among.sum():,} rows have {problem} "
                f"({self.ledger.examples(bad)}). {remedy}"
            )

    def keep_places(self, within: Within, reason: str) -> None:
        """Drop rows with no position or one for which `within(lon, lat)` is false."""
        blank = values.is_blank(self.rows["lat"]) | values.is_blank(self.rows["lon"])
        self.ledger.drop(blank, "no position")
        inside = within(self.lon, self.lat)
        kept = self.ledger.kept
        if (inside & kept).sum() < kept.sum() / 2:
            for guess, problem, remedy in (
                (within(self.lat, self.lon), "latitude and longitude look swapped", "Swap lat and lon"),
                (within(-self.lon, self.lat), "longitudes seem to lack their sign", "Write west as negative"),
                (within(self.lon, -self.lat), "latitudes seem to lack their sign", "Write south as negative"),
            ):
                if (guess & kept).sum() > max(kept.sum() / 2, 2 * (inside & kept).sum()):
                    raise InputError(
                        f"{self.source}: {problem}: only {(inside & kept).sum():,} of {kept.sum():,} rows lie "
                        f"in the region as they are ({self.ledger.examples(guess & kept)}). {remedy} in the "
                        f"file, or correct {self.table}.columns."
                    )
        impossible = ~((np.abs(self.lat) <= 90) & (np.abs(self.lon) <= 360))
        self.refuse_if_common(
            impossible, ~blank, "a position that is not a latitude and longitude", "Give decimal degrees (WGS84)."
        )
        self.ledger.drop(impossible, "unreadable or impossible position")
        self.ledger.drop(~inside, reason)


class NoRows(InputError):
    """A table with a header and nothing else."""


def read_records(
    spec: Fires | Weather | Lightning, table: str, required: list[str], files: Files, audit: Audit, timezone: str | None
) -> Records:
    """Read a table and drop its blank, repeated and undated rows."""
    paths = files.find(str(spec.path), f"{table}.path")
    source = str(paths[0] if len(paths) == 1 else files.folder / str(spec.path))
    columns = spec.columns.model_dump()
    columns |= {EXTRA + name: column for name, column in spec.extra.items()} if isinstance(spec, Weather) else {}
    rows, repeated, others = read_columns(paths, columns, ["date", "lat", "lon", *required], table)
    if rows.empty:
        raise NoRows(f"{paths[0]}: the table has no rows. Point {table}.path at a file with records.")
    ledger = Ledger(audit, table, rows)
    # Each file settles for itself whether the day or the month comes first.
    by_file = parts(rows, "date").groupby(level=0, sort=False)
    habit = files.day_first.get(table)
    date = np.concatenate([values.dates(t, str(name), table, spec.date_format, timezone, habit) for name, t in by_file])
    if "date" in rows and (shown := values.day_comes_first(rows["date"])) is not None:
        files.day_first[table] = shown
    lat, lon = (values.numbers(rows[name], source) for name in ("lat", "lon"))
    records = Records(source, table, rows, ledger, date, lat, lon, others)

    blank = {name: values.is_blank(rows[name]) for name in rows}
    ledger.drop(np.all(list(blank.values()), axis=0), "blank row")
    ledger.drop(repeated, "identical to an earlier row")
    ledger.drop(np.any([blank[name] for name in parts(rows, "date")], axis=0), "no date")
    records.refuse_if_common(
        np.isnat(date),
        ledger.kept,
        "a date that cannot be read",
        f'Write dates as 2020-07-31, or give their form under [{table}], as in date_format = "%d %b %Y", '
        'or "%Y" for a year alone.',
    )
    ledger.drop(np.isnat(date), "unreadable or impossible date")
    return records
