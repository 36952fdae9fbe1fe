"""The slow half of working out a study: reading its files, before any season or cell is settled."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files, short_name
from firemap.inputs.fires import detail, group_hot_spots, sizes
from firemap.inputs.headers import Preset
from firemap.inputs.place_names import NOT_LISTED
from firemap.inputs.questions import Candidate, Question, undecided
from firemap.inputs.records import Records, Within, read_records
from firemap.inputs.setup import columns, region, zoning
from firemap.inputs.setup.days_off import main_country
from firemap.inputs.setup.no_wildfires import values_to_skip
from firemap.inputs.setup.placing import place_fires
from firemap.inputs.setup.settings import Settings, merged, validated, without_withdrawn
from firemap.inputs.setup.whereabouts import name_of
from firemap.inputs.weather import WeatherRequest, is_gridded, read_files
from firemap.inputs.weather.rows import by_place_and_day
from firemap.inputs.weather.typical import refuse_absurd
from firemap.study import Fires, Weather
from firemap.study.base import LONGEST_NAME
from firemap.weather.variables import READINGS

AREA = "area: "  # starts the name of a column of `Survey.fires` that may name zones
COUNTS_IN_ACRES = ("US",)


@dataclass(frozen=True)
class Survey:
    files: Files
    source: str  # the fires' name in messages
    settings: Settings  # the name, the time zone, and how the tables are read
    remarks: dict[str, str]  # by dotted key: how it was chosen, where that needs checking
    preset: Preset  # the fires'
    boundary: gpd.GeoDataFrame | None  # in WGS84, if one was given
    fires: pd.DataFrame  # date, lat, lon, size_ha; and as they are written, any cause and any columns that name areas
    stations: pd.DataFrame  # a row for each place and day; empty without files of weather
    notes: tuple[str, ...] = ()  # what the user should know before a build


def survey(stated: Settings, folder: Path) -> Survey:
    """`stated` is a study with at least `fires.path`. Its paths start at `folder`."""
    files = Files(folder)
    remarks = {"timezone": "the time zone that most fires lie in; any with the same clocks will do"}
    fire_settings, fire_table = _table_settings("fires", stated["fires"], files, remarks)
    # The time zone follows from the places, and until it is known a date may be a day out.
    provisional_timezone = stated.get("timezone") or "Etc/GMT"
    records = read_records(validated(Fires, fire_settings, "fires"), "fires", [], files, Audit(), provisional_timezone)
    placing = place_fires(records, stated, lambda: _table_settings("weather", stated["weather"], files, {})[0], remarks)
    fire_settings |= placing.settings
    boundary = placing.boundary
    group_hot_spots(records)
    wants_causes = stated["fires"].get("columns", {}).get("cause") != ""
    fires = _fires_within(placing.within, records, wants_causes)

    timezone = stated.get("timezone") or region.time_zone(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    place = None if stated.get("simulated") else name_of(fires["lon"].to_numpy(), fires["lat"].to_numpy())
    name = place[:LONGEST_NAME] if place else _name_after(fire_table.sheet.name)
    settings = {"name": name, "timezone": timezone, "fires": fire_settings}
    _require_size_unit(fire_table, fire_settings, stated["fires"], fires)
    stations = pd.DataFrame()
    weather_audit = Audit()
    if "path" in stated.get("weather", {}):
        settings["weather"], stations = _weather(stated["weather"], fires, timezone, files, remarks, weather_audit)
    notes = tuple(note for note in (records.unlisted_places, *weather_audit.notes) if note.startswith(NOT_LISTED))
    return Survey(files, records.source, settings, remarks, fire_table.preset, boundary, fires, stations, notes)


def _require_size_unit(table: columns.TablePreview, settings: Settings, stated: Settings, fires: pd.DataFrame) -> None:
    """Sizes that name no unit are in hectares, but in a country that counts in acres they could be in either."""
    title = settings["columns"].get("size")
    if not title or "size" in stated.get("units", {}) or columns.unit_of(table, "size", title).doubt != columns.ASSUMED:
        return
    largest = fires["size_ha"].max()
    if largest > 0 and main_country(fires["lon"].to_numpy(), fires["lat"].to_numpy()) in COUNTS_IN_ACRES:
        candidates = (
            Candidate(unit, unit, (f"the largest fire is {largest:,.10g} {unit}",)) for unit in ("acres", "ha")
        )
        wording = f"In what unit are the sizes in the column {title!r}?"
        raise undecided(Question("fires.units.size", wording, tuple(candidates)), table.sheet.name)


def _name_after(file: str) -> str:
    stem, _, _ = short_name(file).partition(".")
    return stem.replace("_", " ")[:LONGEST_NAME].strip() or "Study"


def _fires_within(within: Within, records: Records, wants_causes: bool) -> pd.DataFrame:
    records.keep_places(within, "outside the boundary")
    records.refuse_if_mostly_faulty()
    if not records.ledger.kept.any():
        raise InputError(
            "no fire with a date lies in the boundary.", file=records.source, setting="region.boundary", action="Check"
        )
    fires = pd.DataFrame({"date": records.date.astype("M8[s]"), "lat": records.lat, "lon": records.lon})
    fires["size_ha"] = sizes(records)  # sizes in the wrong unit are refused here, before a build
    for title in filter(zoning.may_name_zones, headers.unrepeated(records.read.sheets[0].header)):
        with suppress(InputError):  # not all the files have it
            fires[AREA + title] = detail(records, title, "region.zones.column").array
    if wants_causes and "cause" in records.rows:
        fires["cause"] = values.text(records.rows["cause"]).array
    return fires[records.ledger.kept].reset_index(drop=True)


def _table_settings(
    table: str, stated: Settings, files: Files, remarks: dict[str, str]
) -> tuple[Settings, columns.TablePreview]:
    """What is stated, filled in from the files; and the first of those. It adds to `remarks`."""
    previews = columns.previews(files.find(stated["path"], f"{table}.path"), table, stated)
    first = previews[0]
    for preview in previews:
        if preview.questions:
            raise undecided(preview.questions[0], preview.sheet.name)
    inferred: Settings = {"path": stated["path"]}
    for preview in reversed(previews):
        inferred = merged(inferred, preview.settings)
    if table == "fires" and "skip" not in stated and (skip := values_to_skip(first.sheet)):
        inferred["skip"] = skip
        remarks["fires.skip"] = "false alarms and prescribed burns, which are no wildfires"
    settings = merged(inferred, stated)
    if first.preset:
        remarks[f"{table}.preset"] = first.preset.get("title", "")

    guesses = _unit_guesses(previews, settings["columns"])
    doubts = []
    units = {}
    for role, guess in guesses.items():
        if guess.doubt and role not in stated.get("units", {}):
            doubts.append(f"{role} {guess.doubt}")
        # A reading's unit that is merely assumed stays unwritten, so that its values are still checked against it.
        if guess.doubt != columns.ASSUMED or role == "size":
            units[role] = guess.unit
    if doubts:
        remarks[f"{table}.units.*"] = ", ".join(doubts)
    if units or doubts:
        settings["units"] = without_withdrawn(units)
    return merged(settings, stated), first


def _unit_guesses(previews: list[columns.TablePreview], column_by_role: Settings) -> dict[str, columns.UnitGuess]:
    guesses = {}
    for role in ("size", *READINGS):
        if role in column_by_role:
            holder = next((preview for preview in previews if role in preview.columns), previews[0])
            guesses[role] = columns.unit_of(holder, role, column_by_role[role])
    return guesses


def _weather(
    stated: Settings, fires: pd.DataFrame, timezone: str, files: Files, remarks: dict[str, str], audit: Audit
) -> tuple[Settings, pd.DataFrame]:
    """The study's `[weather]`, and a row for each place and day. It adds to `remarks`."""
    source = str(files.folder / stated["path"])
    lon, lat = fires["lon"].to_numpy(), fires["lat"].to_numpy()
    if is_gridded(files.find(stated["path"], "weather.path")[0]):
        settings = without_withdrawn(stated)
        is_placed = True
    else:
        settings, first = _table_settings("weather", stated, files, remarks)
        position_is_stated = "places" in settings or "position" in settings
        is_placed = position_is_stated or "lat" in settings["columns"] or "above" in first.preset
    if not is_placed:
        centre_lon, centre_lat = region.centre(lon, lat)
        settings["position"] = [centre_lat, centre_lon]
        remarks["weather.position"] = "the file gives none, and one station serves the whole region anyway"

    request = WeatherRequest(validated(Weather, settings, "weather"), files, region.distance_from(lon, lat), timezone)
    weather = read_files(request, audit)
    if "weather" in files.degrees:
        settings["degrees"] = files.degrees["weather"]
        remarks["weather.degrees"] = "only so do the stations lie near the fires"
    if weather.rows.empty:
        raise InputError("no station with readings is near the fires.", file=source)
    if not is_placed:
        _require_one_station(weather.rows, source)
    refuse_absurd(weather, source, Audit())
    return settings, by_place_and_day(weather.rows)


def _require_one_station(rows: pd.DataFrame, source: str) -> None:
    station_count = _stations_among(rows)
    if station_count > 1:
        raise InputError(
            f"it has {station_count} stations, and no column of their positions.",
            file=source,
            setting="weather.places",
            remedy="If positions are in another table, name it in weather.places.",
        )


def _stations_among(rows: pd.DataFrame) -> int:
    """By their ids or names, or else by the files that report one reading on the same days."""
    counts = [rows[column].nunique() for column in ("station", "name")]
    for name in READINGS:
        if name in rows and rows[name].notna().any():
            files_a_day = rows[rows[name].notna()].groupby("date")["file"].nunique()
            counts.append(int(files_a_day.median()))
    return max(counts)
