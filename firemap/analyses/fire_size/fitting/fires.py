"""The fires that the size models learn from, with what was known of each, from a study or a bare table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.fitting import columns
from firemap.analyses.fire_size.fitting.fire_table import read_fire_table
from firemap.analyses.fire_size.settings import PREDICTOR_MARK, FireSize
from firemap.analyses.fire_size.variables import (
    COLUMN_SUFFIX,
    FRIDAY,
    FWI_CODES,
    INITIAL_SIZE,
    LAYER_SUFFIX,
    MONTESINHO_VARIABLES,
    WEATHER_READINGS,
)
from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.names import DAY_OF_SEASON, MONTHS, WEEKDAYS
from firemap.sources.reading import Sources
from firemap.sources.season_weather import SeasonWeather
from firemap.weather.variables import WEATHER

FEWEST_TRAINING_FIRES = 50
FEWEST_TEST_FIRES = 10
MOST_FIRES = 500_000
FOLDS = 4
BLOCKS_WITHOUT_DATES = 200
MEASURED_ROLES = (*FWI_CODES, *WEATHER_READINGS, INITIAL_SIZE)
PLACE_COLUMNS = ("lon", "lat", "zone", "part")
RESERVED_NAMES = (
    *MONTESINHO_VARIABLES,
    *WEATHER,
    *PLACE_COLUMNS,
    INITIAL_SIZE,
    DAY_OF_SEASON,
    "weekday",
    "cause",
    "size",
    "split",
)


@dataclass(frozen=True)
class SizedFires:
    records: pd.DataFrame  # size, train, fold, block, and whatever identifies a fire
    at_assessment: pd.DataFrame  # the variables known once the fire had been seen
    read_at_fire: tuple[str, ...]  # those of them that came from the fires' file
    before_fire: pd.DataFrame = field(default_factory=pd.DataFrame)  # the variables known without it
    places: pd.DataFrame = field(default_factory=pd.DataFrame)  # by cell: those of them that never change

    @property
    def is_training(self) -> np.ndarray:
        return self.records["train"].to_numpy(bool)

    @property
    def hectares(self) -> np.ndarray:
        return self.records["size"].to_numpy()

    @property
    def dates(self) -> np.ndarray | None:
        """A bare table may have none."""
        return self.records["date"].to_numpy("datetime64[D]") if "date" in self.records else None


def fires_of_table(settings: FireSize, files: Files, audit: Audit, seed: int) -> SizedFires:
    table = read_fire_table(settings, files, audit, seed)
    source = str(files.folder / str(settings.path))
    records = _with_calendar(table.records)
    _check_counts(records, source)
    variables = _varying(_recorded_variables(records, table.written, source, audit), records)
    if variables.columns.empty:
        raise InputError(
            "no column can predict a size.",
            file=source,
            setting="burned_area.predictors",
            remedy='Name some under [burned_area], as in predictors = ["fuel"] or columns = { temp = "temperature" }.',
        )
    return SizedFires(records, variables, read_at_fire=tuple(variables.columns))


def fires_of_study(sources: Sources, settings: FireSize, weather: SeasonWeather) -> SizedFires:
    calendar = sources.calendar
    source = str(sources.files.folder / sources.study.fires.path)
    fires = sources.fires[sources.fires["size_ha"].notna() & sources.known_fires]
    day = fires["day"].to_numpy()
    cell = fires["cell"].to_numpy()
    records = fires[["date", "cell"]].assign(
        size=fires["size_ha"], train=calendar.is_train[day], season=calendar.season[day]
    )
    records = _with_calendar(records.reset_index(drop=True))
    _check_counts(records, source)
    written = {role: sources.details[name][fires.index].array for role, name in settings.column_by_role.items()}
    recorded = _recorded_variables(records, pd.DataFrame(written), source, sources.audit)

    grid = sources.land.grid
    band_from_west = columns.bands(grid.x, grid.x)
    band_from_north = columns.bands(-grid.y, -grid.y)
    places = _places(sources, settings, band_from_west, band_from_north)
    place_and_day = places.iloc[cell].reset_index(drop=True)
    place_and_day[DAY_OF_SEASON] = calendar.day_of_season[day].astype(float)
    place_and_day = place_and_day.assign(**weather.at(day, cell))
    at_assessment = place_and_day.assign(X=band_from_west[cell], Y=band_from_north[cell], **recorded)
    before_fire = place_and_day.assign(cause=pd.Categorical(fires["cause"]))
    return SizedFires(
        records=records,
        at_assessment=_varying(at_assessment, records),
        read_at_fire=tuple(name for name in recorded.columns if name not in ("month", "weekend")),
        before_fire=_varying(before_fire, records),
        places=places,
    )


def _places(
    sources: Sources, settings: FireSize, band_from_west: pd.Categorical, band_from_north: pd.Categorical
) -> pd.DataFrame:
    land = sources.land
    lon, lat = land.grid.lon_lat
    part = [f"{west}, {north}" for west, north in zip(band_from_west, band_from_north, strict=True)]
    zone = pd.Categorical.from_codes(land.zone, land.zone_names)
    layers = sources.measures(sources.study.layers_among(settings.layers))
    by_layer = {_unreserved(name, LAYER_SUFFIX): by_cell for name, by_cell in layers.items()}
    return pd.DataFrame({"lon": lon, "lat": lat, "zone": zone, "part": pd.Categorical(part), **by_layer})


def _unreserved(name: str, suffix: str) -> str:
    return name + suffix if name in RESERVED_NAMES else name


def _with_calendar(records: pd.DataFrame) -> pd.DataFrame:
    """Month and weekday; and the groups that are held out together (`fold`) and resampled together (`block`)."""
    if "date" not in records:
        position = np.arange(len(records))
        return records.assign(fold=position % FOLDS, block=position % BLOCKS_WITHOUT_DATES)
    dates = records["date"].dt
    week = records["date"].to_numpy("datetime64[W]").astype(int)
    season = records.get("season", dates.year)
    has_season_for_each_fold = season[records["train"]].nunique() >= FOLDS
    held_out_by = season if has_season_for_each_fold else week
    return records.assign(
        month=pd.Categorical.from_codes(dates.month - 1, MONTHS),
        weekday=pd.Categorical.from_codes(dates.day_of_week, WEEKDAYS),
        fold=held_out_by % FOLDS,
        block=week,
    )


def _check_counts(records: pd.DataFrame, source: str) -> None:
    training_fires = int(records["train"].sum())
    test_fires = len(records) - training_fires
    if training_fires < FEWEST_TRAINING_FIRES or test_fires < FEWEST_TEST_FIRES or len(records) > MOST_FIRES:
        raise InputError(
            f"{training_fires:,} training fires and {test_fires:,} test fires have a size. [burned_area] takes at "
            f"least {FEWEST_TRAINING_FIRES} and {FEWEST_TEST_FIRES}, and at most {MOST_FIRES:,} in all.",
            file=source,
            remedy="Check the size column and the split.",
        )


def _recorded_variables(records: pd.DataFrame, written: pd.DataFrame, source: str, audit: Audit) -> pd.DataFrame:
    """From the columns that `written` has by role, and from the calendar."""
    is_training = records["train"].to_numpy(bool)
    variables = {}
    for role, column in written.items():
        if role in ("x", "y"):
            variables[role.upper()] = columns.as_place(column, is_training, source)
        elif role in MEASURED_ROLES:
            variables[role] = columns.as_measurement(column, source, audit)
        elif role.startswith(PREDICTOR_MARK):
            name = role.removeprefix(PREDICTOR_MARK)
            variables[_unreserved(name, COLUMN_SUFFIX)] = columns.as_variable(column.rename(name), is_training, source)
    if "month" in records:
        variables["month"] = records["month"]
    if "weekday" in records:
        is_weekend = records["weekday"].cat.codes >= FRIDAY
        variables["weekend"] = pd.Categorical.from_codes(is_weekend.astype(int), ["no", "yes"])
    return pd.DataFrame(variables, records.index)


def _varying(variables: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    """Without those that are the same for every training fire."""
    distinct_values = variables[records["train"].to_numpy(bool)].nunique()
    return variables.loc[:, (distinct_values > 1).to_numpy()]
