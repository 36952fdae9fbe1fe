"""The date and time of each row of a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from firemap.inputs import headers, values, zones
from firemap.inputs.date_spellings import day_comes_first
from firemap.inputs.files import Files
from firemap.inputs.headers import Preset
from firemap.inputs.layout import Sheet
from firemap.inputs.presets import says_utc_above, site_above
from firemap.inputs.tables import Table, parts
from firemap.inputs.times import Moments, Reader
from firemap.study.inputs import Source

ROWS_TO_JUDGE_BY = 20_000


def moments_of_rows(
    settings: Source, preset: Preset, read: Table, table: str, files: Files, timezone: str | None
) -> Moments:
    """Each file settles for itself whether the day or the month comes first. `files` remembers it for later ones."""
    usually_day_first = files.day_first.get(table, preset.get("day_first"))
    by_sheet = []
    for sheet, columns, span in read.by_sheet():
        reader = Reader(sheet.name, table, settings.date_format, timezone, usually_day_first, settings.times_in)
        reader = _adapted(reader, preset, sheet, columns)
        by_sheet.append(_moments_of_sheet(reader, sheet, read.rows.iloc[span]))

    if "date" in read.rows:
        day_first = day_comes_first(read.rows["date"].iloc[:ROWS_TO_JUDGE_BY])
        if day_first is not None:
            files.day_first[table] = day_first
    date = np.concatenate([moments.date for moments in by_sheet])
    standard = np.concatenate([moments.standard for moments in by_sheet])
    return Moments(date, standard)


def _adapted(reader: Reader, preset: Preset, sheet: Sheet, columns: dict[str, str]) -> Reader:
    """To what the sheet says of its times, in its header or above it."""
    site = site_above(preset, sheet)
    time_column = columns.get("time", "")
    if site and site.offset is not None:
        reader = replace(reader, times_in=site.offset / 60)
    elif says_utc_above(preset, sheet):
        reader = replace(reader, times_in="UTC")
    elif not reader.times_in:
        reader = reader.with_zone_in(f"{columns.get('date', '')} {time_column}")
    return replace(reader, always_minutes=headers.fold(time_column) == "acq_time")


def _moments_of_sheet(reader: Reader, sheet: Sheet, rows: pd.DataFrame) -> Moments:
    dates = parts(rows, "date")
    if "reported" in rows and "date" in rows:
        dates = dates.assign(date=_start_or_report(rows["date"], rows["reported"]))
    time = rows.get("time")
    moments = reader.moments(dates, time)

    if reader.table == "weather" and reader.times_in is None and not np.isnat(moments.standard).all():
        for in_zone, zone in zones.by_row(sheet.frame, reader.timezone, sheet.name):
            zoned = replace(reader, times_in=zone).moments(dates, time)
            moments.date[in_zone] = zoned.date[in_zone]
            moments.standard[in_zone] = zoned.standard[in_zone]
    return moments


def _start_or_report(start: pd.Series, reported: pd.Series) -> pd.Series:
    """A fire whose start is not known dates from its report."""
    is_unknown = values.is_blank(start)
    if not is_unknown.any():
        return start
    if start.dtype != reported.dtype:  # or pandas would read one as the other, by rules that are not ours
        start = start.astype("str")
        reported = reported.astype("str")
    return start.mask(is_unknown, reported)
