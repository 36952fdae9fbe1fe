"""A study's weather: read, checked, and planned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2

from firemap.errors import InputError
from firemap.geography.cells import Cells
from firemap.geography.layers import measure_cells
from firemap.inputs import open_meteo
from firemap.inputs.audit import EXAMPLES, Audit
from firemap.inputs.files import Files
from firemap.inputs.maps import MapLayer
from firemap.inputs.weather import WeatherRequest, read_files
from firemap.inputs.weather.rows import STATION_REACH_KM, WeatherFiles, by_place_and_day
from firemap.inputs.weather.typical import note_typical, refuse_absurd
from firemap.seasons import Calendar
from firemap.study import Study
from firemap.weather.checks.readings import SET_ASIDE, check_readings
from firemap.weather.checks.record import StationRecord
from firemap.weather.checks.units import WrongUnit, wrong_units
from firemap.weather.checks.verdicts import Verdict, resolve
from firemap.weather.fields import StationWeather
from firemap.weather.heights import layer_of_heights, with_elevations
from firemap.weather.planning import Terrain, days_before, every_day, plan_weather, training_days
from firemap.weather.sites import nearest
from firemap.weather.start_up import note_start_up
from firemap.weather.variables import weather_variable

FEWEST_STATIONS_TO_JUDGE = 3  # of a larger network; fewer are checked reading by reading


Fault = tuple[str, str, WrongUnit]  # the file, the part of it ("" for the whole), and what is wrong there


@dataclass(frozen=True)
class StudyWeather:
    """With what forecasts need to go on from it."""

    stations: StationWeather
    unchecked: pd.DataFrame
    record: StationRecord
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
    settings = study.weather
    assert settings
    in_season = np.concatenate([calendar.days_of(season) for season in calendar.seasons])
    spin_up_days = None
    if not settings.start_codes:
        # The days after the last season spin up the first that is forecast.
        spin_up_days = np.r_[every_day(calendar, settings), days_before(calendar, calendar.seasons[-1] + 1)]
    if settings.source:
        points = spread_points(land, settings.points)
        rows = open_meteo.study_weather(points, in_season, spin_up_days, study, audit)
        record = StationRecord.fit(_in_training(rows, calendar, "Open-Meteo"))
    else:
        request = WeatherRequest(
            settings, files, land.km_outside, study.timezone, in_season, spin_up_days, land.square_centres
        )
        rows, record = _read_in_true_units(request, calendar, audit)

    terrain = Terrain(land.grid, heights=None)
    name = layer_of_heights(study, layers)
    if name:
        terrain = Terrain(land.grid, _cell_heights(layers[name], land), is_coarse=bool(layers[name].settings.builtin))
        rows = with_elevations(rows, layers[name])
        if not terrain.is_coarse:
            audit.notes.append(f"Temperature and humidity are interpolated with the heights of layer {name!r}.")

    verdicts = resolve(settings.accept, accepted=True, rows=rows, source="weather.accept")
    verdicts += resolve(settings.reject, accepted=False, rows=rows, source="weather.reject")
    checked = check_readings(rows, record, earlier_verdicts + verdicts)
    _note_suspects(checked.suspects, audit)
    note_typical(checked.rows[checked.rows["date"].isin(calendar.dates[calendar.is_train])], audit)

    stations = plan_weather(checked, terrain, settings, calendar, audit)
    if terrain.is_coarse:
        _note_builtin_heights(stations, audit)
    if stations.has_codes:
        note_start_up(stations, settings, calendar, audit)
    return StudyWeather(stations, rows, record, verdicts, terrain)


def spread_points(land: Cells, count: int) -> np.ndarray:
    """Rows of (lon, lat): the centres of cells that each stand for about as much of the land."""
    xy = np.column_stack([land.grid.x, land.grid.y])
    least_inside = min(0.5, land.inside[land.covered].max())
    inland = np.flatnonzero(land.covered & (land.inside >= least_inside))
    cluster_centres, _ = kmeans2(xy[inland], min(count, len(inland)), iter=30, minit="++", rng=0)
    cells = np.unique(inland[nearest(xy[inland], cluster_centres)])
    return np.column_stack(land.grid.lon_lat)[cells].round(3)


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


def _read_in_true_units(
    request: WeatherRequest, calendar: Calendar, audit: Audit
) -> tuple[pd.DataFrame, StationRecord]:
    source = str(request.files.folder / str(request.settings.path))
    record = None  # of the files as they were last read

    def faults(found: WeatherFiles) -> list[Fault]:
        nonlocal record
        record = StationRecord.fit(by_place_and_day(_in_training(found.rows, calendar, source)))
        return list(_unit_faults(found, record))

    found = read_until_right(lambda account: read_files(request, account), faults, request.files, audit)
    refuse_absurd(found, source, audit)
    assert record
    return by_place_and_day(found.rows), record


def _unit_faults(found: WeatherFiles, record: StationRecord) -> Iterator[Fault]:
    """Each file is judged as a whole, and then year by year."""
    fewest_stations = min(len(record.lon), FEWEST_STATIONS_TO_JUDGE)
    for file, rows in found.rows.groupby("file"):
        read_as = found.units[file]
        if not read_as or len(rows.drop_duplicates(["lon", "lat"])) < fewest_stations:
            continue
        for wrong in wrong_units(rows, read_as, record):
            yield file, "", wrong
        for year, in_year in rows.groupby(rows["date"].dt.year):
            for wrong in wrong_units(in_year, read_as, record):
                yield file, f" in {year}", wrong


def read_until_right(
    read: Callable[[Audit], WeatherFiles], faults: Callable[[WeatherFiles], list[Fault]], files: Files, audit: Audit
) -> WeatherFiles:
    """Read again any file that is certainly all in another unit, and refuse one that is otherwise wrong."""
    account = Audit()  # only that of the last reading is kept
    found = read(account)
    remaining = faults(found)
    curable = [(file, wrong) for file, part, wrong in remaining if not part and wrong.is_certain]
    if curable:
        files.true_units |= {(file, wrong.reading): wrong.likely[0] for file, wrong in curable}
        account = Audit()
        found = read(account)
        account.notes += [wrong.note(Path(file).name) for file, wrong in curable]
        found = replace(found, assumed=found.assumed - {wrong.reading for _, wrong in curable})
        remaining = faults(found)
    if remaining:
        file, part, wrong = remaining[0]
        raise wrong.refusal(file + part)
    audit.lines += account.lines
    audit.notes += account.notes
    return found


def _cell_heights(layer: MapLayer, land: Cells) -> np.ndarray:
    if layer.measure != "mean":
        raise InputError(
            f"The layer {layer.settings.name!r} holds no heights.",
            setting="weather.heights",
            action="Check",
            remedy="Name a raster.",
            wording=f"weather.heights names the layer {layer.settings.name!r}, which holds no heights. Name a raster.",
        )
    (heights,) = measure_cells(layer, land.grid).values()
    return np.nan_to_num(heights, nan=np.nanmean(heights)).clip(min=0)  # a coastal cell's mean takes in the sea bed


def _note_builtin_heights(stations: StationWeather, audit: Audit) -> None:
    for name, series in stations.series.items():
        if series.method.lapse:
            audit.notes.append(f"{weather_variable(name).label} is interpolated with the built-in heights.")


def _note_suspects(suspects: pd.DataFrame, audit: Audit) -> None:
    for (reading, reason), rows in suspects[suspects["outcome"] == SET_ASIDE].groupby(["reading", "reason"]):
        variable = weather_variable(str(reading))
        examples = (
            f"{row.station}, {row.date:%Y-%m-%d}: {row.value:g} {variable.unit}" for row in rows[:EXAMPLES].itertuples()
        )
        audit.add("weather", "value set aside", f"{variable.label.lower()} {reason}", len(rows), "; ".join(examples))
