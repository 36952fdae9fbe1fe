"""A study's weather: read, checked, and planned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

from firemap.errors import InputError
from firemap.geography.cells import Cells
from firemap.geography.layers import measure_cells
from firemap.inputs import open_meteo
from firemap.inputs.audit import EXAMPLES, Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import MapLayer
from firemap.inputs.weather import Request, read_files
from firemap.inputs.weather.rows import STATION_REACH_KM, WeatherFiles, by_place_and_day
from firemap.inputs.weather.typical import note_typical, refuse_absurd
from firemap.seasons import Calendar
from firemap.study import Study
from firemap.weather.checks.readings import SET_ASIDE, check_readings
from firemap.weather.checks.record import Record
from firemap.weather.checks.units import WrongUnit, wrong_units
from firemap.weather.checks.verdicts import Verdict, resolve
from firemap.weather.fields import StationWeather
from firemap.weather.heights import layer_of_heights, with_elevations
from firemap.weather.planning import Terrain, days_before, every_day, plan_weather, training_days
from firemap.weather.start_up import note_start_up
from firemap.weather.variables import weather_variable

FEWEST_STATIONS_TO_JUDGE = 3  # of a larger network; fewer are checked reading by reading


@dataclass(frozen=True)
class StudyWeather:
    """With what forecasts need to go on from it."""

    stations: StationWeather
    unchecked: pd.DataFrame
    record: Record
    verdicts: list[Verdict]  # the study file's
    terrain: Terrain


def study_weather(
    study: Study,
    calendar: Calendar,
    land: Cells,
    layers: dict[str, MapLayer],
    files: Files,
    audit: Audit,
    earlier_verdicts: list[Verdict],
) -> StudyWeather:
    """`earlier_verdicts` are those that were given to the forecasts of the results being replaced."""
    spec = study.weather
    assert spec
    in_season = np.concatenate([calendar.days_of(season) for season in calendar.seasons])
    # The days after the last season spin up the first that is forecast.
    between = (
        None if spec.start_codes else np.r_[every_day(calendar, spec), days_before(calendar, calendar.seasons[-1] + 1)]
    )
    if spec.source:
        rows = open_meteo.study_weather(spread_points(land, spec.points), in_season, between, study, audit)
        record = Record.fit(_in_training(rows, calendar, "Open-Meteo"))
    else:
        request = Request(spec, files, land.km_outside, study.timezone, in_season, between, land.squares)
        rows, record = _read_in_true_units(request, calendar, audit)

    heights = None
    if name := layer_of_heights(study, layers):
        heights = _cell_heights(layers[name], land)
        rows = with_elevations(rows, layers[name])
        audit.notes.append(f"Temperature and humidity are interpolated with the heights of layer {name!r}.")
    verdicts = resolve(spec.accept, True, rows, "weather.accept") + resolve(spec.reject, False, rows, "weather.reject")
    checked = check_readings(rows, record, earlier_verdicts + verdicts)
    _note_suspects(checked.suspects, audit)
    note_typical(checked.rows[checked.rows["date"].isin(calendar.dates[calendar.is_train])], audit)

    terrain = Terrain(land.grid, heights)
    stations = plan_weather(checked, terrain, spec, calendar, audit)
    if stations.has_codes:
        note_start_up(stations, spec, calendar, audit)
    return StudyWeather(stations, rows, record, verdicts, terrain)


def spread_points(land: Cells, count: int) -> np.ndarray:
    """Rows of (lon, lat): the centres of cells that each stand for about as much of the land."""
    xy = np.column_stack([land.grid.x, land.grid.y])
    inland = np.flatnonzero(land.covered & (land.inside >= min(0.5, land.inside[land.covered].max())))
    centres = kmeans2(xy[inland], min(count, len(inland)), 30, minit="++", rng=0)[0]
    return np.column_stack(land.grid.lon_lat)[np.unique(inland[KDTree(xy[inland]).query(centres)[1]])].round(3)


def _in_training(rows: pd.DataFrame, calendar: Calendar, source: str) -> pd.DataFrame:
    if not rows["date"].isin(calendar.dates[calendar.is_train]).any():
        raise InputError(
            f"no station within {STATION_REACH_KM} km of the region has a reading in the training seasons, "
            f"{calendar.train[0]} to {calendar.train[-1]}.",
            file=source,
            setting="period.train",
            action="Check",
            remedy="Give weather for them, or remove [weather] to fit without it.",
            file_remedy="Give weather for them, or none at all.",
        )
    return rows[rows["date"].isin(training_days(calendar))]


def _read_in_true_units(request: Request, calendar: Calendar, audit: Audit) -> tuple[pd.DataFrame, Record]:
    source = str(request.files.folder / str(request.spec.path))
    records = []

    def faults(found: WeatherFiles) -> list[tuple[str, str, WrongUnit]]:
        records.append(Record.fit(by_place_and_day(_in_training(found.rows, calendar, source))))
        network = min(len(records[-1].lon), FEWEST_STATIONS_TO_JUDGE)
        listed = []
        for file, rows in found.rows.groupby("file"):
            if not found.units[file] or len(rows.drop_duplicates(["lon", "lat"])) < network:
                continue
            years = [(f" in {year}", part) for year, part in rows.groupby(rows["date"].dt.year)]
            for when, part in [("", rows), *years]:
                listed += [(file, when, wrong) for wrong in wrong_units(part, found.units[file], records[-1])]
        return listed

    found = read_until_right(lambda account: read_files(request, account), faults, request.files, audit)
    refuse_absurd(found, source, audit)
    return by_place_and_day(found.rows), records[-1]


def read_until_right(
    read: Callable[[Audit], WeatherFiles],
    faults: Callable[[WeatherFiles], list[tuple[str, str, WrongUnit]]],
    files: Files,
    audit: Audit,
) -> WeatherFiles:
    """Read again any file that is certainly all in another unit, and refuse one that is otherwise wrong.

    `faults` gives each file, the part of it ("" for the whole), and what is wrong there.
    """
    found = read(account := Audit())
    listed = faults(found)
    whole_files = [(file, wrong) for file, part, wrong in listed if not part and wrong.is_certain]
    if whole_files:
        files.true_units |= {(file, wrong.reading): wrong.likely[0] for file, wrong in whole_files}
        found = read(account := Audit())
        account.notes += [wrong.note(Path(file).name) for file, wrong in whole_files]
        found = replace(found, assumed=found.assumed - {wrong.reading for _, wrong in whole_files})
        listed = faults(found)
    for file, part, wrong in listed:
        raise wrong.refusal(file + part)
    audit.lines += account.lines
    audit.notes += account.notes
    return found


def _cell_heights(layer: MapLayer, land: Cells) -> np.ndarray:
    if layer.measure != "mean":
        raise InputError(f"weather.heights names the layer {layer.spec.name!r}, which holds no heights. Name a raster.")
    (heights,) = measure_cells(layer, land.grid).values()
    return np.nan_to_num(heights, nan=np.nanmean(heights)).clip(min=0)  # a coastal cell's mean takes in the sea bed


def _note_suspects(suspects: pd.DataFrame, audit: Audit) -> None:
    for (reading, reason), rows in suspects[suspects["outcome"] == SET_ASIDE].groupby(["reading", "reason"]):
        variable = weather_variable(str(reading))
        examples = (
            f"{row.station}, {row.date:%Y-%m-%d}: {row.value:g} {variable.unit}" for row in rows[:EXAMPLES].itertuples()
        )
        audit.add("weather", "value set aside", f"{variable.label.lower()} {reason}", len(rows), "; ".join(examples))
