"""The steps that tables of fires, weather and strikes share: every row needs a date and a place."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs import presets, repeats, units, unwanted, values
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.delimited import TOO_LONG, TOO_SHORT
from firemap.inputs.files import Files, short_name
from firemap.inputs.headers import Preset
from firemap.inputs.layout import Sheet
from firemap.inputs.place_names import not_listed
from firemap.inputs.presets import with_preset
from firemap.inputs.record_places import places_of_rows
from firemap.inputs.record_times import moments_of_rows
from firemap.inputs.roles import columns_by_role
from firemap.inputs.sheets import read_sheets
from firemap.inputs.tables import Table, joined, parts, usable_sheets
from firemap.study.inputs import Source

# More unreadable values than this share are a misread column rather than slips.
MOST_UNREADABLE = 0.2
MOST_FOOTNOTES = 5
EARLIEST_DATE = np.datetime64("1800-01-01")
LATEST_DATE = np.datetime64("2100-12-31")

Within = Callable[[np.ndarray, np.ndarray], np.ndarray]  # whether each lon and lat is wanted
Locate = Callable[[np.ndarray, np.ndarray], np.ndarray]  # the cell of each lon and lat, or -1


class NoRows(InputError):
    """A table with a header and nothing else."""


class Quantity(NamedTuple):
    standard: np.ndarray  # in the standard unit
    written: np.ndarray
    unit: str  # that it was read in


@dataclass
class Records:
    source: str  # the table's name in messages
    table: str  # its key in the study file
    settings: Any  # its settings, with what its preset adds
    preset: Preset
    files: Files
    read: Table
    ledger: Ledger
    date: np.ndarray
    time: np.ndarray  # local standard time, or NaT
    lat: np.ndarray
    lon: np.ndarray
    elevation: np.ndarray  # in m, where a table of places or the lines above the header give it
    unplaced: np.ndarray  # the rows that give no position
    unwanted: np.ndarray = field(init=False)  # 1 for a row to skip, 0 for one that is said not to be, or else NaN
    marked_duplicate: np.ndarray = field(init=False)
    only_correct: np.ndarray = field(init=False)  # dropped as unwanted or undated, but they may still correct a fire

    @property
    def rows(self) -> pd.DataFrame:
        return self.read.rows

    @property
    def others(self) -> list[pd.DataFrame]:
        return self.read.others

    def refuse_if_common(self, bad: np.ndarray, among: np.ndarray, fault: InputError) -> None:
        """The problem of `fault` is what each bad row has, such as "an impossible size"."""
        bad = bad & self.ledger.kept
        among = among & self.ledger.kept
        if bad.sum() > MOST_UNREADABLE * among.sum():
            culprit = self.read.at_fault(bad, among)
            bad = bad & culprit.rows
            counted = f"{bad.sum():,} of {(among & culprit.rows).sum():,} rows"
            problem = f"{counted} have {fault.problem} ({self.ledger.examples(bad)})."
            raise replace(fault, problem=problem, file=culprit.name)

    def quantity(self, role: str, kind: str) -> Quantity:
        """The numbers of a role's column. `kind` is a key of `units.UNITS`, or anything else for a bare number."""
        standard_by_sheet = []
        written_by_sheet = []
        for sheet, columns, span in self.read.by_sheet():
            column = self.rows[role].iloc[span]
            has_commas = "lat" in columns and values.has_decimal_commas(sheet.frame[columns["lat"]])
            unit = self.unit(sheet, columns[role], role, kind)
            written = values.numbers(column, sheet.name, has_commas)
            standard = units.converted(written.copy(), kind, unit)
            is_unread = np.isnan(written)
            if is_unread.any():
                is_unread &= ~values.is_blank(column, is_unread)
                standard[is_unread] = units.with_written_units(column[is_unread], kind, sheet.name, has_commas)
            standard_by_sheet.append(standard)
            written_by_sheet.append(written)
        return Quantity(np.concatenate(standard_by_sheet), np.concatenate(written_by_sheet), unit)

    def unit_above(self, sheet: Sheet, column: str) -> str:
        """A column's unit as it is written in the lines above the header, in an export that has it there."""
        return presets.unit_above(self.preset, sheet, column)

    def unit(self, sheet: Sheet, column: str, role: str, kind: str) -> str:
        """A stated unit is that of the column which the study names. A file that names another is believed."""
        in_file = units.in_header(kind, column) or units.named(kind, self.unit_above(sheet, column))
        in_study = units.in_header(kind, getattr(self.settings.columns, role, None) or role)
        stated = getattr(self.settings.units, kind, None) or in_study
        if in_file and in_file == in_study and in_file != stated:
            raise units.contradicted(column, self.table, kind, str(stated), in_file).within(sheet.name)
        unit = in_file if in_file and in_file != in_study else stated
        unit = self.files.true_units.get((sheet.name, kind), unit)
        if not unit and kind in units.UNITS and units.UNKNOWN.search(column):
            raise units.unknown(column, self.table, role, kind).within(sheet.name)
        return unit or units.standard(kind)

    def keep_places(self, within: Within, reason: str) -> None:
        """Drop rows with no position or one for which `within(lon, lat)` is false."""
        self.ledger.drop(self.unplaced, "no position", faulty=True)
        self.ledger.drop((self.lat == 0) & (self.lon == 0), "impossible position: 0, 0", faulty=True)
        inside = within(self.lon, self.lat)

        impossible = ~((np.abs(self.lat) <= 90) & (np.abs(self.lon) <= 360))
        in_degrees = "Give decimal degrees (WGS84), with any letter N, S, E or W"
        fault = InputError(
            "a position that is not a latitude and longitude",
            setting=f"{self.table}.crs",
            example="EPSG:3005",
            remedy=f'{in_degrees}; or name their projection under [{self.table}], as in crs = "EPSG:3005".',
            file_remedy=f"{in_degrees}.",
        )
        self.refuse_if_common(impossible, self.ledger.kept, fault)
        self.ledger.drop(impossible, "unreadable or impossible position", faulty=True)
        self.ledger.drop(~inside, reason)

    @property
    def unlisted_places(self) -> str:
        """A sentence on those that the table of places lacks, or else ""."""
        if not self.settings.places:
            return ""
        return not_listed(self.rows["place" if "place" in self.rows else "station"][self.unplaced], self.table)

    def refuse_if_mostly_faulty(self) -> None:
        row_count = len(self.date)
        faulty_count = sum(self.ledger.faults.values())
        if faulty_count <= self.settings.most_dropped * (row_count - self.ledger.padding):
            return
        reasons = "; ".join(f"{rows:,}: {reason}" for reason, rows in self.ledger.faults.items() if rows)
        culprit = self.read.at_fault(self.ledger.is_faulty, np.ones(row_count, bool)).name
        whose = "its" if culprit == self.source else "all the files'"
        raise InputError(
            f"{faulty_count:,} of {whose} {row_count:,} rows would be dropped ({reasons}). "
            f"{self.unlisted_places}".rstrip(),
            file=culprit,
            setting=f"{self.table}.most_dropped",
            action="Raise",
            example="1",
            remedy=f"Check {self.table}.columns. If the rest are all that can be had, set "
            f"{self.table}.most_dropped = 1.",
        )


def read_records(
    settings: Source,
    table: str,
    required: list[str],
    files: Files,
    audit: Audit,
    timezone: str | None,
    sheets: list[Sheet] | None = None,
) -> Records:
    """Read a table and drop its blank, repeated, unwanted and undated rows.

    It is made of `sheets`, or else of all that the settings name. `required` has roles beyond the date and position.
    """
    read = _read_table(settings, table, required, files, sheets)
    if read.rows.empty:
        raise _no_rows("the table has no rows.", read.source, table)
    records = _dated_and_placed(settings, table, read, files, audit, timezone)

    if records.unlisted_places:
        audit.note(records.unlisted_places)

    is_undated = np.isnat(records.date)
    # A row with a date is not blank, so only the others are looked at.
    is_blank = {role: values.is_blank(column, is_undated) for role, column in records.rows.items()}
    _drop_padding(records, is_undated, is_blank)
    _drop_flawed(records)
    _drop_identical(records)

    is_sound = records.ledger.kept.copy()
    _drop_unwanted(records, settings)
    has_no_date = np.any([is_blank[role] for role in parts(records.rows, "date")], axis=0)
    records.ledger.drop(has_no_date, "no date", faulty=True)
    records.only_correct = is_sound & ~records.ledger.kept & (has_no_date | ~is_undated)
    _drop_unreadable_dates(records, is_undated)
    return records


def sheets_with_columns(sheets: list[Sheet], settings: Source, table: str, required: list[str]) -> list[Sheet]:
    """Of one file's sheets."""
    # Only NASA's archive says which hot spots are of volcanoes and factories. Its recent files lack that column.
    may_lack: list[str] = []
    for sheet in sheets:
        _, preset = with_preset(settings, table, sheet.header)
        may_lack += preset.get("skip", {}).keys()
    return usable_sheets(sheets, lambda sheet: columns_by_role(settings, sheet, table, required), table, may_lack)


def _read_table(settings: Source, table: str, required: list[str], files: Files, sheets: list[Sheet] | None) -> Table:
    pattern = str(settings.path)
    if sheets is None:
        sheets = []
        for path in files.find(pattern, f"{table}.path"):
            in_file = read_sheets(path, settings.sheet, settings.encoding)
            sheets += sheets_with_columns(in_file, settings, table, required)
    source = sheets[0].name if len(sheets) == 1 else str(files.folder / pattern)
    return joined(source, sheets, [columns_by_role(settings, sheet, table, required) for sheet in sheets])


def _no_rows(problem: str, source: str, table: str) -> NoRows:
    setting = f"{table}.path"
    remedy = f"Point {setting} at a file with records."
    return NoRows(problem, file=source, setting=setting, action="Check", remedy=remedy)


def _dated_and_placed(
    stated: Source, table: str, read: Table, files: Files, audit: Audit, timezone: str | None
) -> Records:
    settings, preset = with_preset(stated, table, read.sheets[0].header)
    _note_how_read(audit, table, preset, read.sheets)
    if settings.missing:
        for role in read.rows:
            read.rows[role] = read.rows[role].mask(unwanted.listed(read.rows[role], settings.missing))
    ledger = Ledger(audit, table, read.rows)
    with ThreadPoolExecutor(1) as second_thread:
        placing = second_thread.submit(places_of_rows, settings, preset, read, table, files)
        moments = moments_of_rows(settings, preset, read, table, files, timezone)
        places = placing.result()
    return Records(
        source=read.source,
        table=table,
        settings=settings,
        preset=preset,
        files=files,
        read=read,
        ledger=ledger,
        date=moments.date,
        time=moments.standard,
        lat=places.lat,
        lon=places.lon,
        elevation=places.elevation,
        unplaced=places.unplaced,
    )


def _note_how_read(audit: Audit, table: str, preset: Preset, sheets: list[Sheet]) -> None:
    if preset:
        verb = "is" if table == "weather" else "are"
        audit.note(f"The {table} {verb} read as {preset['title']}.")
    if len(sheets) > 1 and any(sheet.title for sheet in sheets):
        audit.notes.append(f"These are read as one table: {listing(short_name(sheet.name) for sheet in sheets)}.")
    for sheet in sheets:
        if sheet.lacking:
            audit.note(f"{short_name(sheet.name)} lacks {listing(sheet.lacking)}, which is taken as blank there.")
    passed_over = [short_name(name) for sheet in sheets for name in sheet.passed_over]
    if passed_over:
        audit.notes.append(f"These lack the columns of {table}, and are left out: {listing(passed_over)}.")


def _drop_padding(records: Records, is_undated: np.ndarray, is_blank: dict[str, np.ndarray]) -> None:
    ledger = records.ledger
    ledger.padding = ledger.drop(np.all(list(is_blank.values()), axis=0), "blank row")
    is_header = repeats.repeated_headers(records.read, records.table, is_undated & ledger.kept)
    ledger.padding += ledger.drop(is_header, "the header again")


def _drop_flawed(records: Records) -> None:
    remedy = "Put quotes around values that hold the separator, or save it again from a spreadsheet."
    for flaw in (TOO_LONG, TOO_SHORT):
        is_flawed = records.read.flawed(flaw)
        records.refuse_if_common(is_flawed, records.ledger.kept, InputError(flaw, remedy=remedy))
        records.ledger.drop(is_flawed, flaw, faulty=True)


def _drop_identical(records: Records) -> None:
    read = records.read
    suspects = repeats.may_share_time_and_place(records.date, records.time, records.lat, records.lon)
    records.ledger.drop(read.identical(suspects & records.ledger.kept), "identical to an earlier row")
    copies_are_merged = not parts(records.rows, "id").empty or records.preset.get("hot_spots")
    if records.table == "fires" and len(read.sheets) > 1 and not copies_are_merged:
        repeats.refuse_copied_fires(read, records.date, records.lat, records.lon, records.ledger.kept)


def _drop_unwanted(records: Records, stated: Source) -> None:
    row_count = len(records.date)
    records.unwanted = np.full(row_count, np.nan)
    records.marked_duplicate = np.zeros(row_count, bool)
    rows_by_reason: dict[str, np.ndarray] = {}
    for sheet, _, span in records.read.by_sheet():
        settings, _ = with_preset(stated, records.table, sheet.header)
        marks = unwanted.skipped(sheet, settings.skip, records.table)
        if records.table == "fires":
            marks += unwanted.prescribed_burns(sheet, getattr(stated, "causes", {}))
        for mark in marks:
            rows = rows_by_reason.setdefault(mark.reason, np.zeros(row_count, bool))
            rows[span] |= mark.is_unwanted
            verdict = np.where(mark.is_stated | mark.is_unwanted, mark.is_unwanted, np.nan)
            records.unwanted[span] = np.fmax(records.unwanted[span], verdict)
            records.marked_duplicate[span] |= mark.is_duplicate
    for reason, rows in rows_by_reason.items():
        records.ledger.drop(rows, reason)


def _drop_unreadable_dates(records: Records, is_undated: np.ndarray) -> None:
    rows = records.rows
    # A line of text under a table, such as its source or a total, is no misread date.
    is_misread = is_undated
    if "lat" in rows:
        is_footnote = is_undated & (records.unplaced | np.isnan(records.lat + records.lon))
        are_few = is_footnote.sum() <= MOST_FOOTNOTES
        if are_few and is_footnote.all() and not rows.iloc[:, 0].astype("str").str.contains(r"\d").any():
            raise _no_rows("the table has a remark, and no rows.", records.source, records.table)
        if are_few and not is_undated.all():
            is_misread = is_undated & ~is_footnote
    fault = InputError(
        "a date that cannot be read",
        setting=f"{records.table}.date_format",
        example="%d %b %Y",
        remedy=f"Write dates as 2020-07-31, or give their form under [{records.table}], as in "
        'date_format = "%d %b %Y", or "%Y" for a year alone.',
        file_remedy="Write dates as 2020-07-31.",
    )
    records.refuse_if_common(is_misread, records.ledger.kept, fault)
    impossible = is_undated | (records.date < EARLIEST_DATE) | (records.date > LATEST_DATE)
    records.ledger.drop(impossible, "unreadable or impossible date", faulty=True)
