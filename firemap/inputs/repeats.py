"""What joining files repeats: headers, rows, and whole tables in another form."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.layout import BLOCK_TITLE, Sheet
from firemap.inputs.tables import Table

MOST_SUSPECTS = 20_000  # of a sheet's rows, that are checked for being a header
FEWEST_COPIED_FIRES = 5
SAME_POSITION_DECIMALS = 4  # about 10 m
# Any large odd numbers serve to scatter a hash.
DATE_MULTIPLIER = 1_000_003
HASH_MULTIPLIER = 6364136223846793005


def repeated_headers(read: Table, table: str, suspects: np.ndarray) -> np.ndarray:
    """Files that were joined end to end repeat their header, and must repeat it exactly."""
    is_header = np.zeros(len(suspects), bool)
    for sheet, columns, span in read.by_sheet():
        if suspects[span].any():
            names = [name for name in columns.values() if name != BLOCK_TITLE]
            is_header[span] = sheet.frame.index.isin(_header_rows(sheet, suspects[span], names, table))
    return is_header


def _header_rows(sheet: Sheet, suspects: np.ndarray, names: list[str], table: str) -> pd.Index:
    """The numbers of the rows that hold at least half of `names`."""
    written = sheet.frame[suspects].iloc[:MOST_SUSPECTS].map(headers.fold)
    names_held = written.map(headers.key).isin(list(map(headers.key, names))).sum(axis=1)
    is_header = names_held >= max(2, len(names) / 2)
    in_their_columns = written[names].map(lambda name: str(name).strip('"\ufeff'))
    differs = is_header & (in_their_columns != list(map(headers.fold, names))).any(axis=1)
    if differs.any():
        raise InputError(
            f"row {differs.idxmax()} is another header, with other columns, units or order.",
            file=sheet.name,
            setting=f"{table}.path",
            action="Check",
            remedy="Save each table as a file of its own, and name them all with a pattern such as *.csv.",
            file_remedy="Save each table as a file of its own.",
        )
    return written.index[is_header]


def may_share_time_and_place(date: np.ndarray, time: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """By a hash, which spares nearly all rows a comparison of every column."""
    hashes = date.view(np.int64) * DATE_MULTIPLIER + time.view(np.int64)
    for degrees in (lat, lon):
        scattered = (hashes ^ (hashes >> 29)) * HASH_MULTIPLIER
        hashes = scattered + np.where(np.isnan(degrees), 0, degrees).view(np.int64)
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return pd.Index(hashes).isin(repeated)


def refuse_copied_fires(read: Table, date: np.ndarray, lat: np.ndarray, lon: np.ndarray, kept: np.ndarray) -> None:
    """The same fires in two forms are not identical rows, and would count twice."""
    fires = pd.DataFrame(
        {
            "date": date,
            "lat": lat.round(SAME_POSITION_DECIMALS),
            "lon": lon.round(SAME_POSITION_DECIMALS),
            "sheet": read.rows.index.codes[0],
        }
    )
    fires = fires[kept].dropna()
    first_sheet = fires.groupby(["date", "lat", "lon"])["sheet"].transform("min")
    in_earlier_sheet = (fires["sheet"] > first_sheet).groupby(fires["sheet"])
    is_copy = (in_earlier_sheet.mean() > 0.5) & (in_earlier_sheet.sum() >= FEWEST_COPIED_FIRES)
    if is_copy.any():
        raise InputError(
            "most of its fires are in another file or sheet too, written differently.",
            file=read.sheets[is_copy.idxmax()].name,
            setting="fires.columns.id",
            remedy="Keep one of them, or name their id in fires.columns.id.",
            file_remedy="Keep one of them.",
        )
