"""The fires that the size models learn from, with what was known of each, from a study or a bare table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firemap.analyses.fire_size.fitting.details import as_variable
from firemap.analyses.fire_size.fitting.fire_table import read_fire_table
from firemap.analyses.fire_size.results.distribution import INITIAL
from firemap.analyses.fire_size.settings import FireSize
from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.names import DAY_OF_SEASON, MONTHS, WEEKDAYS
from firemap.sources.reading import Sources
from firemap.sources.season_weather import Fields
from firemap.weather.variables import WEATHER

FEWEST_TRAINING, FEWEST_TEST, MOST_FIRES = 50, 10, 500_000
BANDS = 9  # a study's region is cut into as many each way as Montesinho's park
FOLDS = 4
CLASSIC = ("X", "Y", "month", "weekend", "ffmc", "dmc", "dc", "isi", "temp", "rh", "wind")
RESERVED = (
    *CLASSIC,
    *WEATHER,
    INITIAL,
    DAY_OF_SEASON,
    "weekday",
    "cause",
    "zone",
    "lat",
    "lon",
    "part",
    "size",
    "split",
)


@dataclass(frozen=True)
class SizedFires:
    records: pd.DataFrame  # size, train, and whatever identifies a fire
    assessed: pd.DataFrame  # what was known once the fire had been seen
    before: pd.DataFrame = field(default_factory=pd.DataFrame)  # what was known without it
    places: pd.DataFrame = field(default_factory=pd.DataFrame)  # by cell: the part of `before` that never changes
    own: tuple[str, ...] = ()  # the variables that came from the fires' own file

    @property
    def train(self) -> np.ndarray:
        return self.records["train"].to_numpy(bool)

    @property
    def hectares(self) -> np.ndarray:
        return self.records["size"].to_numpy()


def _own_name(name: str, kind: str) -> str:
    return f"{name} ({kind})" if name in RESERVED else name


def _calendar(records: pd.DataFrame) -> pd.DataFrame:
    """Month and weekday; and the groups that are held out together (`fold`) and resampled together (`block`)."""
    if "date" not in records:
        return records.assign(fold=np.arange(len(records)) % FOLDS, block=np.arange(len(records)) % 200)
    dates, week = records["date"].dt, records["date"].to_numpy("datetime64[W]").astype(int)
    season = records.get("season", dates.year)
    return records.assign(
        month=pd.Categorical.from_codes(dates.month - 1, MONTHS),
        weekday=pd.Categorical.from_codes(dates.day_of_week, WEEKDAYS),
        fold=(season if season[records["train"]].nunique() >= FOLDS else week) % FOLDS,
        block=week,
    )


def _variables(records: pd.DataFrame, written: pd.DataFrame, source: str, audit: Audit) -> pd.DataFrame:
    train, found = records["train"].to_numpy(bool), {}
    if train.sum() < FEWEST_TRAINING or (~train).sum() < FEWEST_TEST or len(train) > MOST_FIRES:
        raise InputError(
            f"{source}: {train.sum():,} training fires and {(~train).sum():,} test fires have a size. [burned_area] "
            f"takes at least {FEWEST_TRAINING} and {FEWEST_TEST}, and at most {MOST_FIRES:,} in all. Check the "
            "size column and the split."
        )
    for role, column in written.items():
        if role in ("x", "y"):
            found[role.upper()] = _place(column, train, source)
        elif role in (*CLASSIC[4:], INITIAL):
            found[role] = _reading(column, source, audit)
        elif role.startswith("+"):
            found[_own_name(role[1:], "column")] = as_variable(column.rename(role[1:]), train, source)
    if "month" in records:
        found["month"] = records["month"]
    if "weekday" in records:
        found["weekend"] = pd.Categorical.from_codes(1 * (records["weekday"].cat.codes >= 4), ["no", "yes"])
    return pd.DataFrame(found, records.index)


def _reading(column: pd.Series, source: str, audit: Audit) -> np.ndarray:
    numbers, filled = values.numbers(column, source), ~values.is_blank(column)
    numbers[numbers < (-90 if column.name == "temp" else 0)] = np.nan  # codes for missing, such as -999
    if (lost := int((np.isnan(numbers) & filled).sum())) > filled.sum() / 2:
        raise InputError(f"{source}: the {column.name} column holds no plain numbers. Correct burned_area.columns.")
    if lost:
        audit.notes.append(f"{lost:,} values of {column.name} are unreadable or impossible, and count as missing.")
    return numbers


def _place(column: pd.Series, train: np.ndarray, source: str) -> pd.Categorical:
    """A few distinct values are the squares of a grid. Many are coordinates, and are cut into bands."""
    written, numbers = values.text(column), values.numbers(column, source)
    if np.isnan(numbers).all():
        return pd.Categorical(as_variable(column, train, source))
    if written.nunique() > 3 * BANDS:
        return _bands(numbers, numbers[train])
    return pd.Categorical(written, list(dict.fromkeys(written.iloc[np.argsort(numbers)])))


def _bands(position: np.ndarray, among: np.ndarray) -> pd.Categorical:
    edges = np.linspace(np.nanmin(among), np.nanmax(among), BANDS + 1)[1:-1]
    codes = np.where(np.isnan(position), BANDS, np.searchsorted(edges, position))
    return pd.Categorical.from_codes(codes, [*map(str, range(1, BANDS + 1)), "unknown"]).remove_unused_categories()


def _varying(variables: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    return variables.loc[:, (variables[train].nunique() > 1).to_numpy()]


def of_table(spec: FireSize, files: Files, audit: Audit, seed: int) -> SizedFires:
    records, written = read_fire_table(spec, files, audit, seed)
    source, records = str(files.folder / str(spec.path)), _calendar(records)
    variables = _varying(_variables(records, written, source, audit), records["train"].to_numpy(bool))
    if variables.columns.empty:
        raise InputError(
            f"{source}: no column can predict a size. Name some under [burned_area], as in "
            'predictors = ["fuel"] or columns = { temp = "temperature" }.'
        )
    return SizedFires(records, variables, own=tuple(variables.columns))


def of_study(sources: Sources, spec: FireSize, fields: Fields) -> SizedFires:
    calendar, land, source = sources.calendar, sources.land, str(sources.files.folder / sources.study.fires.path)
    fires = sources.fires[sources.fires["size_ha"].notna() & sources.known_fires]
    day, cell = fires["day"].to_numpy(), fires["cell"].to_numpy()
    records = fires[["date", "cell"]].assign(
        size=fires["size_ha"], train=calendar.is_train[day], season=calendar.season[day]
    )
    records = _calendar(records.reset_index(drop=True))
    written = pd.DataFrame({role: sources.details[name][fires.index].array for role, name in spec.roles.items()})
    own = _variables(records, written, source, sources.audit)

    x, y = _bands(land.grid.x, land.grid.x), _bands(-land.grid.y, -land.grid.y)
    places = pd.DataFrame(
        {
            "lon": land.grid.lon_lat[0],
            "lat": land.grid.lon_lat[1],
            "zone": pd.Categorical.from_codes(land.zone, land.zone_names),
            "part": pd.Categorical(np.char.add(np.char.add(x.astype(str), ", "), y.astype(str))),
            **{
                _own_name(name, "layer"): own
                for name, own in sources.measures(sources.study.layers_among(spec.layers)).items()
            },
        }
    )
    before = places.iloc[cell].reset_index(drop=True)
    before = before.assign(**{DAY_OF_SEASON: 1.0 * calendar.day_of_season[day]}, **fields.at(day, cell))
    assessed = before.assign(X=x[cell], Y=y[cell], **own)
    before["cause"], train = pd.Categorical(fires["cause"]), records["train"].to_numpy()
    read = tuple(name for name in own if name not in ("month", "weekend"))
    return SizedFires(records, _varying(assessed, train), _varying(before, train), places, read)
