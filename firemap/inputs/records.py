"""The steps that tables of fires, weather and strikes share: every row needs a date and a place."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose, listing
from firemap.inputs import headers, positions, times, units, unwanted, values, zones
from firemap.inputs.audit import Audit, Ledger
from firemap.inputs.delimited import BLOCK_TITLE, TOO_LONG, TOO_SHORT, Sheet
from firemap.inputs.files import Files, short_name
from firemap.inputs.sheets import read_sheets
from firemap.inputs.tables import Table, joined, parts, usable_sheets
from firemap.inputs.unwanted import listed
from firemap.names import OUTLINE
from firemap.study.inputs import Source
from firemap.weather.variables import EXTRA

# More unreadable values than this share are a misread column rather than slips.
MOST_UNREADABLE = 0.2
REPORTED = "reported_date|date_reported"
POSSIBLE_YEARS = np.array(["1800", "2101"], "M8[D]")

Within = Callable[[np.ndarray, np.ndarray], np.ndarray]
Locate = Within
Spec = TypeVar("Spec", bound=Source)


@dataclass
class Records:
    source: str
    table: str
    spec: Any  # with what its preset adds
    preset: dict[str, Any]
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
        bad, among = bad & self.ledger.kept, among & self.ledger.kept
        if bad.sum() > MOST_UNREADABLE * among.sum():
            culprit = self.read.at_fault(bad, among)
            bad = bad & culprit.rows
            counted = f"{bad.sum():,} of {(among & culprit.rows).sum():,} rows"
            problem = f"{counted} have {fault.problem} ({self.ledger.examples(bad)})."
            raise replace(fault, problem=problem, file=culprit.name)

    def quantity(self, role: str, kind: str) -> tuple[np.ndarray, np.ndarray, str]:
        """In the standard unit; as written; and the unit that it was read in."""
        column, found, written = self.rows[role], [], []
        for sheet, names, span in zip(self.read.sheets, self.read.found, self.read.spans, strict=True):
            comma = "lat" in names and values.has_decimal_commas(sheet.frame[names["lat"]])
            unit = self.unit(sheet, names[role], role, kind)
            written.append(values.numbers(column.iloc[span], sheet.name, comma))
            found.append(units.converted(written[-1].copy(), kind, unit))
            if (left := np.isnan(written[-1])).any():
                left &= ~values.is_blank(column.iloc[span], left)
                found[-1][left] = units.with_own_units(column.iloc[span][left], kind, sheet.name, comma)
        return np.concatenate(found), np.concatenate(written), unit

    def unit_above(self, sheet: Sheet, column: str) -> str:
        """A column's unit as it is written in the lines above the header, in an export that has it there."""
        pattern = self.preset.get("unit_above")
        found = pattern and re.search(pattern.replace("COLUMN", re.escape(column)), sheet.above)
        return found["unit"] if found else ""

    def unit(self, sheet: Sheet, column: str, role: str, kind: str) -> str:
        """A stated unit is that of the column which the study names. A file whose own names another is believed."""
        in_file = units.in_header(kind, column) or units.named(kind, self.unit_above(sheet, column))
        in_study = units.in_header(kind, getattr(self.spec.columns, role, None) or role)
        unit = in_file if in_file and in_file != in_study else getattr(self.spec.units, kind, None) or in_study
        unit = self.files.true_units.get((sheet.name, kind), unit)
        if not unit and kind in units.UNITS and units.UNKNOWN.search(column):
            choices = ", ".join(units.UNITS[kind])
            raise InputError(
                f"the column {column!r} is not in a unit of {role} that firemap knows.",
                file=sheet.name,
                setting=f"{self.table}.columns.{role}",
                action="Check",
                remedy=f"Convert it to one of {choices}, or name another column in {self.table}.columns.{role}.",
                file_remedy=f"Convert it to one of {choices}.",
            )
        return unit or units.standard(kind)

    def keep_places(self, within: Within, reason: str) -> None:
        """Drop rows with no position or one for which `within(lon, lat)` is false."""
        self.ledger.drop(self.unplaced, "no position", faulty=True)
        self.ledger.drop((self.lat == 0) & (self.lon == 0), "impossible position: 0, 0", faulty=True)
        inside, kept = within(self.lon, self.lat), self.ledger.kept
        if (inside & kept).sum() < kept.sum() / 2:
            for guess, problem, remedy in (
                (within(self.lat, self.lon), "latitude and longitude look swapped", "Swap lat and lon"),
                (within(-self.lon, self.lat), "longitudes seem to lack their sign", "Write west as negative"),
                (within(self.lon, -self.lat), "latitudes seem to lack their sign", "Write south as negative"),
            ):
                if (guess & kept).sum() > max(kept.sum() / 2, 2 * (inside & kept).sum()):
                    raise InputError(
                        f"{problem}: only {(inside & kept).sum():,} of {kept.sum():,} rows lie in the region as they "
                        f"are ({self.ledger.examples(guess & kept)}).",
                        file=self.read.at_fault(guess & kept & ~inside, kept).name,
                        setting=f"{self.table}.columns",
                        action="Check",
                        remedy=f"{remedy} in the file, or correct {self.table}.columns.",
                        file_remedy=f"{remedy} in the file.",
                    )
        impossible = ~((np.abs(self.lat) <= 90) & (np.abs(self.lon) <= 360))
        in_degrees = "Give decimal degrees (WGS84), with any letter N, S, E or W"
        fault = InputError(
            "a position that is not a latitude and longitude",
            setting=f"{self.table}.crs",
            example="EPSG:3005",
            remedy=f'{in_degrees}; or name their projection under [{self.table}], as in crs = "EPSG:3005".',
            file_remedy=f"{in_degrees}.",
        )
        self.refuse_if_common(impossible, kept, fault)
        self.ledger.drop(impossible, "unreadable or impossible position", faulty=True)
        self.ledger.drop(~inside, reason)

    def refuse_if_mostly_faulty(self) -> None:
        faults, count = self.ledger.faults, len(self.date)
        if sum(faults.values()) > (self.spec.most_dropped) * (count - self.ledger.padding):
            reasons = "; ".join(f"{rows:,}: {reason}" for reason, rows in faults.items() if rows)
            culprit = self.read.at_fault(self.ledger.is_faulty, np.ones(count, bool)).name
            whose = "its" if culprit == self.source else "all the files'"
            raise InputError(
                f"{sum(faults.values()):,} of {whose} {count:,} rows would be dropped ({reasons}).",
                file=culprit,
                setting=f"{self.table}.most_dropped",
                action="Raise",
                example="1",
                remedy=f"Check {self.table}.columns. If the rest are all that can be had, set "
                f"{self.table}.most_dropped = 1.",
            )


class NoRows(InputError):
    """A table with a header and nothing else."""


def with_preset(spec: Spec, table: str, header: list[str]) -> tuple[Spec, dict[str, Any]]:
    """The settings, filled in by their preset. One is looked for only where the study has need of it."""
    presets, name = headers.known().get(table, {}), spec.preset
    stated = spec.model_dump(exclude_defaults=True)
    if not name and "columns" not in stated and not {"date", "lat", "lon"} <= set(map(headers.fold, header)):
        name = headers.recognise(table, header)
    if not name:
        return spec, {}
    preset = presets[choose(f"preset for {table} named", name, presets)]
    settings = {key: own for key, own in preset.items() if key in type(spec).model_fields and key != "causes"}
    settings["columns"] = headers.preset_columns(preset, header)
    settings["skip"] = {own: listed for own, listed in preset.get("skip", {}).items() if headers.matches(own, header)}
    # A preset's unit is that of its own column.
    own_columns = stated.get("columns", {})
    settings["units"] = {
        kind: unit
        for kind, unit in preset.get("units", {}).items()
        if headers.key(own_columns.get(kind, named := settings["columns"].get(kind))) == headers.key(named)
    }
    merged = {key: settings[key] | stated.get(key, {}) for key in ("columns", "units")}
    return type(spec).model_validate(settings | stated | merged | {"preset": name}), preset


def _roles(spec: Source, sheet: Sheet, table: str, required: list[str]) -> dict[str, str]:
    spec, preset = with_preset(spec, table, sheet.header)
    columns = spec.columns.model_dump() | {EXTRA + name: own for name, own in getattr(spec, "extra", {}).items()}
    columns = {role: own for role, own in columns.items() if own or role != "place"}
    times_of_day = [own for own in headers.usual("time", sheet.header) if sheet.header.count(own) == 1]
    zoned = spec.times_in or any(map(zones.in_header, (*times_of_day, *headers.usual("date", sheet.header))))
    if not (time := columns.pop("time")) and (table == "weather" or zoned):
        time = next(iter(times_of_day), None)
    columns |= {"time": time} if time else {}
    if table == "fires" and not columns["reported"] and not headers.matches("reported", sheet.header):
        columns["reported"] = headers.first_of(REPORTED, sheet.header)
    placed = spec.places or spec.position or _above(preset, sheet).get("lat")
    if spec.places:
        required = [*required, "place" if "place" in columns or table != "weather" else "station"]
        columns = {"place": None} | columns
    found = headers.find_columns(
        sheet.name, sheet.header, columns, ["date", *["lat", "lon"] * (not placed), *required], table
    )
    return {role: name for role, name in found.items() if role not in ("time", "reported") or name != found.get("date")}


def _above(preset: dict[str, Any], sheet: Sheet) -> dict[str, float]:
    found = re.search(preset["above"], sheet.above) if "above" in preset else None
    return {name: float(number) for name, number in found.groupdict().items() if number} if found else {}


def sheets_with_columns(sheets: list[Sheet], spec: Source, table: str, required: list[str]) -> list[Sheet]:
    """Of one file's sheets."""
    # Only NASA's archive says which hot spots are of volcanoes and factories. Its recent files lack that column.
    may_lack = [name for sheet in sheets for name in with_preset(spec, table, sheet.header)[1].get("skip", ())]
    return usable_sheets(sheets, lambda sheet: _roles(spec, sheet, table, required), table, may_lack)


def load(
    spec: Source, table: str, required: list[str], files: Files, sheets: list[Sheet] | None = None
) -> tuple[str, Table]:
    """The table's name for messages, and the table. It is made of `sheets`, or else of all that `spec` names."""
    if sheets is None:
        by_file = (read_sheets(path, spec.sheet, spec.encoding) for path in files.find(str(spec.path), f"{table}.path"))
        sheets = [sheet for found in by_file for sheet in sheets_with_columns(found, spec, table, required)]
    source = sheets[0].name if len(sheets) == 1 else str(files.folder / str(spec.path))
    return source, joined(source, sheets, [_roles(spec, sheet, table, required) for sheet in sheets])


def read_records(
    spec: Source,
    table: str,
    required: list[str],
    files: Files,
    audit: Audit,
    timezone: str | None,
    sheets: list[Sheet] | None = None,
) -> Records:
    """Read a table and drop its blank, repeated and undated rows."""
    source, read = load(spec, table, required, files, sheets)
    if (rows := read.rows).empty:
        raise NoRows(
            "the table has no rows.",
            file=source,
            setting=f"{table}.path",
            action="Check",
            remedy=f"Point {table}.path at a file with records.",
        )
    stated = spec
    spec, preset = with_preset(spec, table, read.sheets[0].header)
    if preset:
        audit.note(f"The {table} {'is' if table == 'weather' else 'are'} read as {preset['title']}.")
    if len(read.sheets) > 1 and any(sheet.title for sheet in read.sheets):
        audit.notes.append(f"These are read as one table: {listing(short_name(sheet.name) for sheet in read.sheets)}.")
    for sheet in read.sheets:
        if sheet.lacking:
            audit.note(f"{short_name(sheet.name)} lacks {listing(sheet.lacking)}, which is taken as blank there.")
    if skipped := [short_name(name) for sheet in read.sheets for name in sheet.passed_over]:
        audit.notes.append(f"These lack the columns of {table}, and are left out: {listing(skipped)}.")
    for role in rows if spec.missing else ():
        rows[role] = rows[role].mask(listed(rows[role], spec.missing))
    ledger = Ledger(audit, table, rows)
    with ThreadPoolExecutor(1) as beside:
        placing = beside.submit(_places, spec, preset, read, table, files)
        moments = _moments(spec, preset, read, table, files, timezone)
        lon, lat, elevation, unplaced = placing.result()
    dates = moments.date, moments.standard
    records = Records(source, table, spec, preset, files, read, ledger, *dates, lat, lon, elevation, unplaced)

    undated = np.isnat(records.date)
    blank = {name: values.is_blank(own, undated) for name, own in rows.items()}
    ledger.padding = ledger.drop(np.all(list(blank.values()), axis=0), "blank row")
    ledger.padding += ledger.drop(_headers(read, table, undated & ledger.kept), "the header again")
    for flaw in (TOO_LONG, TOO_SHORT):
        remedy = "Put quotes around values that hold the separator, or save it again from a spreadsheet."
        records.refuse_if_common(flawed := read.flawed(flaw), ledger.kept, InputError(flaw, remedy=remedy))
        ledger.drop(flawed, flaw, faulty=True)
    ledger.drop(read.identical(_alike(records) & ledger.kept), "identical to an earlier row")
    if table == "fires" and len(read.sheets) > 1 and parts(rows, "id").empty and not preset.get("hot_spots"):
        _refuse_copies(records)
    is_sound = ledger.kept.copy()
    _drop_unwanted(records, stated)
    has_no_date = undated & np.any([blank[name] for name in parts(rows, "date")], axis=0)
    ledger.drop(has_no_date, "no date", faulty=True)
    records.only_correct = is_sound & ~ledger.kept & (has_no_date | ~undated)
    # A line of text under a table, such as its source or a total, is no misread date.
    noted = undated & (unplaced | np.isnan(lat + lon)) & ("lat" in rows)
    if noted.all() and len(rows) <= 5 and not rows.iloc[:, 0].astype("str").str.contains(r"\d").any():
        raise NoRows(
            "the table has a remark, and no rows.",
            file=source,
            setting=f"{table}.path",
            action="Check",
            remedy=f"Point {table}.path at a file with records.",
        )
    records.refuse_if_common(
        undated & ~(noted & (noted.sum() <= 5) & (~undated).any()),
        ledger.kept,
        InputError(
            "a date that cannot be read",
            setting=f"{table}.date_format",
            example="%d %b %Y",
            remedy=f'Write dates as 2020-07-31, or give their form under [{table}], as in date_format = "%d %b %Y", '
            'or "%Y" for a year alone.',
            file_remedy="Write dates as 2020-07-31.",
        ),
    )
    impossible = undated | (records.date < POSSIBLE_YEARS[0]) | (records.date >= POSSIBLE_YEARS[1])
    ledger.drop(impossible, "unreadable or impossible date", faulty=True)
    return records


def _drop_unwanted(records: Records, stated: Source) -> None:
    count = len(records.date)
    records.unwanted, records.marked_duplicate = np.full(count, np.nan), np.zeros(count, bool)
    by_reason: dict[str, np.ndarray] = {}
    for sheet, span in zip(records.read.sheets, records.read.spans, strict=True):
        skip = with_preset(stated, records.table, sheet.header)[0].skip
        for name in skip:
            if not headers.matches(name, sheet.header):
                raise InputError(
                    f"there is no column {name!r}.",
                    file=sheet.name,
                    setting=f"{records.table}.skip",
                    wording=f"there is no column {name!r}, which {records.table}.skip names.",
                )
        marks = unwanted.skipped(sheet, skip)
        if records.table == "fires":
            marks += unwanted.prescribed_burns(sheet, getattr(stated, "causes", {}))
        for mark in marks:
            by_reason.setdefault(mark.reason, np.zeros(count, bool))[span] |= mark.is_unwanted
            said = np.where(mark.is_stated | mark.is_unwanted, mark.is_unwanted, np.nan)
            records.unwanted[span] = np.fmax(records.unwanted[span], said)
            records.marked_duplicate[span] |= mark.is_duplicate
    for reason, rows in by_reason.items():
        records.ledger.drop(rows, reason)


def _moments(
    spec: Source, preset: dict[str, Any], read: Table, table: str, files: Files, timezone: str | None
) -> times.Moments:
    """Each file settles for itself whether the day or the month comes first."""
    found, habit = [], files.day_first.get(table, preset.get("day_first"))
    for sheet, names, span in zip(read.sheets, read.found, read.spans, strict=True):
        reader = times.Reader(sheet.name, table, spec.date_format, timezone, habit, spec.times_in)
        if "offset" in (above := _above(preset, sheet)):
            reader = replace(reader, times_in=above["offset"] / 60)
        elif "utc_above" in preset and re.search(preset["utc_above"], sheet.above):
            reader = replace(reader, times_in="UTC")
        elif not spec.times_in:
            reader = reader.with_zone_in(names.get("date", "") + " " + names.get("time", ""))
        reader = replace(reader, always_minutes=headers.fold(names.get("time", "")) == "acq_time")
        rows = read.rows.iloc[span]
        dates = parts(rows, "date")
        if "reported" in rows and "date" in rows:  # a fire whose start is not known dates from its report
            dates = dates.assign(date=rows["date"].mask(values.is_blank(rows["date"]), rows["reported"]))
        found.append(reader.moments(dates, rows.get("time")))
        if table == "weather" and reader.times_in is None and not np.isnat(found[-1].standard).all():
            for chosen, zone in zones.by_row(sheet.frame, timezone, sheet.name):
                zoned = replace(reader, times_in=zone).moments(dates, rows.get("time"))
                found[-1].date[chosen], found[-1].standard[chosen] = zoned.date[chosen], zoned.standard[chosen]
    if "date" in read.rows and (shown := times.day_comes_first(read.rows["date"].iloc[:20_000])) is not None:
        files.day_first[table] = shown
    return times.Moments(*(np.concatenate([getattr(own, name) for own in found]) for name in ("date", "standard")))


def _places(spec: Source, preset: dict[str, Any], read: Table, table: str, files: Files) -> tuple[np.ndarray, ...]:
    """Lon, lat, elevation, and which rows give no position. A row's own position outranks any other."""
    rows = read.rows
    lon, lat, elevation = np.full((3, len(rows)), np.nan)
    unplaced = np.ones(len(rows), bool)
    if "lat" in rows and "lon" in rows:
        projected = spec.crs and OUTLINE not in read.sheets[0].header
        lon, lat = (
            read.numbers(rows[role].rename("coordinates")) if projected else positions.degrees(rows[role], read.source)
            for role in ("lon", "lat")
        )
        for names, span in zip(read.found, read.spans, strict=True):
            for own, role, side in ((lon[span], "lon", "w(est)?"), (lat[span], "lat", "s(outh)?")):
                own *= -1 if re.search(rf"(?i)[\W_]{side}\W*$", names[role]) and not (own < 0).any() else 1
        unplaced = values.is_blank(rows["lon"], np.isnan(lon)) | values.is_blank(rows["lat"], np.isnan(lat))
        lon, lat = positions.unproject(lon, lat, spec.crs, table) if spec.crs and projected else (lon, lat)
    if spec.places and unplaced.any():
        codes = rows["place" if "place" in rows else "station"][unplaced]
        lon[unplaced], lat[unplaced], elevation[unplaced] = positions.look_up(codes, spec.places, files, table)
        unplaced &= np.isnan(lon)
    for sheet, span in zip(read.sheets, read.spans, strict=True):
        above = _above(preset, sheet)
        if position := (above["lat"], above["lon"]) if above else spec.position:
            lat[span][unplaced[span]], lon[span][unplaced[span]] = position
            unplaced[span] = False
            elevation[span] = above.get("elevation", elevation[span])
    return lon, lat, elevation, unplaced


def _headers(read: Table, table: str, suspects: np.ndarray) -> np.ndarray:
    """Files that were joined end to end repeat their header, and must repeat it exactly."""
    again = np.zeros(len(suspects), bool)
    for sheet, names, span in zip(read.sheets, read.found, read.spans, strict=True):
        rows, own = sheet.frame[suspects[span]], [name for name in names.values() if name != BLOCK_TITLE]
        written = rows.iloc[:20_000].map(headers.fold)
        is_header = written.map(headers.key).isin(list(map(headers.key, own))).sum(axis=1) >= max(2, len(own) / 2)
        moved = is_header & (
            written[own].map(lambda name: str(name).strip('"\ufeff')) != list(map(headers.fold, own))
        ).any(axis=1)
        if moved.any():
            raise InputError(
                f"row {moved.idxmax()} is another header, with other columns, units or order.",
                file=sheet.name,
                setting=f"{table}.path",
                action="Check",
                remedy="Save each table as a file of its own, and name them all with a pattern such as *.csv.",
                file_remedy="Save each table as a file of its own.",
            )
        again[span] = sheet.frame.index.isin(is_header.index[is_header]) if len(written) else False
    return again


def _refuse_copies(records: Records) -> None:
    """The same fires in two forms are not identical rows, and would count twice."""
    table = pd.DataFrame({"date": records.date, "lat": records.lat.round(4), "lon": records.lon.round(4)})
    sheet = pd.Series(records.rows.index.codes[0])[records.ledger.kept & table.notna().all(axis=1)]
    seen = (sheet > sheet.groupby([own[sheet.index] for _, own in table.items()]).transform("min")).groupby(sheet)
    if (copies := (seen.mean() > 0.5) & (seen.sum() >= 5)).any():
        raise InputError(
            "most of its fires are in another file or sheet too, written differently.",
            file=records.read.sheets[copies.idxmax()].name,
            setting="fires.columns.id",
            remedy="Keep one of them, or name their id in fires.columns.id.",
            file_remedy="Keep one of them.",
        )


def _alike(records: Records) -> np.ndarray:
    """The rows that may share their time and place with another."""
    key = records.date.view(np.int64) * 1_000_003 + records.time.view(np.int64)
    for own in (records.lat, records.lon):
        key = (key ^ (key >> 29)) * 6364136223846793005 + np.where(np.isnan(own), 0, own).view(np.int64)
    ordered = np.sort(key)
    return pd.Index(key).isin(ordered[1:][ordered[1:] == ordered[:-1]])
