"""The tables that say what to read."""

import codecs
import datetime as dt
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from firemap.errors import InputError
from firemap.names import ALL, OTHER
from firemap.study.base import Name, Several, Table, TimeZone, Year, rising
from firemap.study.builtin import Builtin
from firemap.study.degrees import Degrees

MOST_SEASONS = 150
Measure = Literal["mean", "classes", "length", "share", "distance", "direction", "sum"]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=360)]
Where = dict[str, Annotated[list[str], Several, Field(min_length=1)]]  # by column: the values to pick


class Areas(Table):
    """A file of polygons, or those of them that have one of the listed values in each column of `where`."""

    path: str
    where: Where = {}


class Zones(Table):
    """From a map and its column of names, or from a column of the fires."""

    path: str | None = None
    name: str = "name"
    where: Where = {}
    column: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.path) == bool(self.column):
            raise ValueError("give either path, for a map of zones, or column, for a column of the fires.")
        return self


class Region(Table):
    boundary: str | Areas
    far_islands: bool = False  # whether the boundary keeps its small parts that lie far from the rest
    zones: Zones | None = None
    coverage: str | None = None
    crs: str | None = None
    cell_km: float = Field(10, ge=0.1, le=500)

    @field_validator("boundary", mode="before")
    @classmethod
    def _table_first(cls, boundary: object) -> object:
        """So that a fault in a table is reported, and not that it is no text."""
        return Areas.model_validate(boundary) if isinstance(boundary, dict) else boundary

    @property
    def boundary_file(self) -> Areas:
        return Areas(path=self.boundary) if isinstance(self.boundary, str) else self.boundary


class Period(Table):
    season: tuple[str, str] = ("01-01", "12-31")
    train: tuple[Year, Year]
    test: tuple[Year, Year]

    @field_validator("season")
    @classmethod
    def _month_and_day(cls, season: tuple[str, str]) -> tuple[str, str]:
        for text in season:
            try:
                dt.datetime.strptime(f"2000-{text}", "%Y-%m-%d")
            except ValueError:
                raise InputError(
                    f"{text!r} is not a month and day.", example="04-30", remedy='Write it like "04-30".'
                ) from None
        return season

    @model_validator(mode="after")
    def _separate(self) -> Self:
        for name, (first, last) in (("train", self.train), ("test", self.test)):
            if first > last:
                raise InputError(
                    f"the {name} seasons run backwards, from {first} to {last}.",
                    setting=f"period.{name}",
                    action="Check",
                    wording=f"{name} runs backwards. Write [{last}, {first}].",
                )
        first_train, last_train = self.train
        first_test, last_test = self.test
        season_count = max(last_train, last_test) - min(first_train, first_test) + 1
        if season_count > MOST_SEASONS:
            raise ValueError(f"the study spans {season_count} seasons; the limit is {MOST_SEASONS}.")
        if first_train <= last_test and first_test <= last_train:
            raise ValueError(
                f"the train seasons {list(self.train)} and the test seasons {list(self.test)} overlap, so "
                "models would be scored on fires they had seen. Start the test after training ends."
            )
        return self


class Columns(Table):
    date: str | Annotated[list[str], Field(min_length=2, max_length=3)] | None = None
    time: str | None = None
    lat: str | None = None
    lon: str | None = None
    place: str | None = None


class PlaceColumns(Table):
    place: str | None = None
    lat: str | None = None
    lon: str | None = None
    elevation: str | None = None


class Places(Table):
    path: str
    columns: PlaceColumns = PlaceColumns()


def _known_encoding(name: str | None) -> str | None:
    if not name:
        return name
    try:
        "".encode(name)  # this refuses the codecs that are not for text, such as "zip"
        return codecs.lookup(name).name.replace("-", "_")
    except LookupError:
        raise InputError(f"{name!r} is not an encoding.", example="cp1250", remedy='Write one like "cp1250".') from None


class Source(Table):
    """How to read a table whose rows each have a date and a place."""

    path: str | None
    preset: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    columns: Columns = Columns()
    date_format: str | None = None
    times_in: TimeZone | None = None
    crs: str | None = None
    degrees: Degrees | None = None
    places: Places | None = None
    position: tuple[Latitude, Longitude] | None = None
    missing: Annotated[list[str], Several] = []  # codes for no value
    skip: dict[str, Annotated[list[str], Several]] = {}  # by column: the values that make a row unwanted
    most_dropped: float = Field(0.5, ge=0, le=1)  # the share of the rows that may be unusable

    _encoding_is_known = field_validator("encoding")(_known_encoding)


class FireColumns(Columns):
    size: str | None = None
    cause: str | None = None
    id: str | Annotated[list[str], Field(min_length=1)] | None = None
    reported: str | None = None


class FireUnits(Table):
    size: Literal["ha", "acres", "m2", "km2"] | None = None


class HotSpots(Table):
    """A hot spot is of an earlier fire if one lay within so many km in so many days before."""

    km: float = Field(2, ge=0.1, le=50)
    days: int = Field(4, ge=1, le=30)


class Fires(Source):
    path: str
    columns: FireColumns = FireColumns()
    units: FireUnits = FireUnits()
    causes: dict[Name, Annotated[list[str], Several, Field(min_length=1)]] = {}
    hot_spots: HotSpots | None = None
    complete_from: dt.date | None = None
    complete_through: dt.date | None = None

    @field_validator("causes")
    @classmethod
    def _distinct(cls, causes: dict[str, list[str]]) -> dict[str, list[str]]:
        cause_of_value: dict[str, str] = {}
        for cause, values in causes.items():
            if cause.casefold() in (ALL, OTHER):
                raise ValueError(f"{cause!r} is reserved. Give that cause another name.")
            for value in values:
                if cause_of_value.setdefault(value.strip().casefold(), cause) != cause:
                    raise ValueError(f"{value!r} is listed under two causes. Keep it under one.")
        return causes


class Lightning(Source):
    path: str
    cause: str | None = None


class PointColumns(Table):
    lat: str | None = None
    lon: str | None = None


class Layer(Table):
    name: Name
    path: str = ""
    builtin: Builtin | None = None
    categorical: bool = False
    column: str | None = None
    labels: dict[str, str] = {}
    measure: Measure | None = None
    breaks: Annotated[list[float], Field(min_length=1, max_length=50)] | None = None
    draw: Literal["water", "road", "town", "none"] | None = None
    sum: str | None = None  # of points: the column to add up nearby
    radius_km: float = Field(10, ge=0.1, le=500)  # what "nearby" means for that sum
    # How a table of points is read
    columns: PointColumns = PointColumns()
    crs: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    _breaks_rise = field_validator("breaks")(rising)
    _encoding_is_known = field_validator("encoding")(_known_encoding)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.path) == bool(self.builtin):
            raise ValueError(f'give layer {self.name!r} either a path, or a built-in source like builtin = "towns".')
        for key in ("categorical", "column", "labels", "measure", "draw", "sum", "crs", "sheet", "encoding"):
            if self.builtin and getattr(self, key):
                raise ValueError(f"{key} is for a layer from a file, and {self.name!r} is built in. Remove it.")
        return self
