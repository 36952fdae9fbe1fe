"""The study file's `[weather]`."""

import datetime as dt
import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from firemap.errors import InputError, choose
from firemap.study.base import Several, Slug, Table
from firemap.study.inputs import Columns, Source
from firemap.weather.variables import AGENCY_INDICES, MOISTURE_CODES, READINGS, WEATHER, column_roles

_DATE = r"\d{4}-\d\d-\d\d"
_NAMED_READINGS = re.compile(
    rf"(?P<station>.+?)[\s,]+(?P<first>{_DATE})(?:\s*(?:\.\.|to)\s*(?P<last>{_DATE}))?(?:[\s,]+(?P<reading>\S+))?"
)


class NamedReadings(NamedTuple):
    """Some of a station's readings, as a user names them to accept or reject them."""

    station: str
    first: dt.date
    last: dt.date
    readings: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        """From the station, a date or two, and perhaps one kind of reading.

        >>> NamedReadings.parse("Cap Cepet 2021-06-02..2021-06-09 wind").readings
        ('wind',)
        """
        problem = InputError(
            f'{text!r} names no reading. Write it like "Nice 2021-06-02 rain" or "Nice 2021-06-02..2021-06-09 wind".'
        )
        found = _NAMED_READINGS.fullmatch(text.strip())
        if not found:
            raise problem
        try:
            first = dt.date.fromisoformat(found["first"])
            last = dt.date.fromisoformat(found["last"] or found["first"])
        except ValueError:
            raise problem from None
        if found["reading"]:
            reading = choose("reading", found["reading"].lower(), (*READINGS, *MOISTURE_CODES))
            return cls(found["station"], first, last, (reading,))
        return cls(found["station"], first, last, READINGS)


def _names_readings(text: str) -> str:
    NamedReadings.parse(text)
    return text


Verdicts = Annotated[list[Annotated[str, AfterValidator(_names_readings)]], Several]


_COLUMN_FIELDS: dict[str, Any] = dict.fromkeys(("station", "name", "elevation", *column_roles()), (str | None, None))


class WeatherColumns(create_model("WeatherRoles", __base__=Columns, **_COLUMN_FIELDS)):  # type: ignore[misc]
    """The station's id, name and elevation, and all that the table of weather variables lets a column hold."""


class WeatherUnits(Table):
    temp: Literal["degC", "degF", "K"] | None = None
    rh: Literal["%", "fraction"] | None = None
    wind: Literal["km/h", "m/s", "mph", "knots"] | None = None
    rain: Literal["mm", "cm", "m", "in"] | None = None
    upper_air: Literal["degC", "degF", "K"] | None = None


class DailyStatistics(Table):
    """What a file with one row a day holds."""

    temp: Literal["noon", "max", "mean"] | None = None
    rh: Literal["noon", "min", "mean"] | None = None
    wind: Literal["noon", "max", "mean"] | None = None


class StartCodes(Table):
    """The defaults are those of Van Wagner and Pickett (1985)."""

    ffmc: float = Field(default=85.0, ge=0, le=101)
    dmc: float = Field(default=6.0, ge=0, le=1000)
    dc: float = Field(default=15.0, ge=0, le=2000)


class Weather(Source):
    path: str | None = None
    source: Literal["open-meteo"] | None = None
    points: int = Field(16, ge=1, le=200)
    columns: WeatherColumns = WeatherColumns()
    extra: Annotated[dict[Slug, str], Field(max_length=10)] = {}
    index: Annotated[str, AfterValidator(str.casefold)] | None = None
    units: WeatherUnits = WeatherUnits()
    trace: Annotated[list[str], Several] = ["T", "Tr", "trace"]
    rain_hours: int | None = Field(None, ge=1, le=24)
    running_total: bool | None = None
    daily: DailyStatistics = DailyStatistics()
    wind_height_m: float | None = Field(None, ge=1, le=200)
    to_noon: bool = True
    max_gap_days: int = Field(3, ge=0, le=10)
    accept: Verdicts = []
    reject: Verdicts = []
    interpolation: Literal["best", "plain"] = "best"
    heights: str | Literal[False] | None = None
    start_codes: StartCodes | None = None
    winter_rain_mm: float | None = Field(None, ge=0, le=10_000)
    official_codes: bool = True

    @model_validator(mode="before")
    @classmethod
    def _with_column_of_index(cls, table: Any) -> Any:
        """An agency's index is read from the column of its name, unless `extra` gives it another."""
        if not isinstance(table, dict) or not isinstance(table.get("extra", {}), dict):
            return table
        index = str(table.get("index")).casefold()
        if index not in AGENCY_INDICES or index in WEATHER:
            return table
        return table | {"extra": {index: index} | table.get("extra", {})}

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.source is None):
            raise ValueError('give either a path, or source = "open-meteo".')
        return self
