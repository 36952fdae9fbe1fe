"""The `[aircraft]` table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from firemap.analyses.occurrence.settings import Occurrence
from firemap.study import Study
from firemap.study.base import AnalysisSettings, Name, Several, Some, Table

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

Values = Annotated[list[str], Several, Some]
MOST_AIRCRAFT = 200  # in one fleet


class FlightColumns(Table):
    id: str | Annotated[list[str], Some] | None = None
    date: str | Annotated[list[str], Field(min_length=3, max_length=3)] | None = None


class FlightLog(Table):
    path: str
    columns: FlightColumns = FlightColumns()
    date_format: str | None = None
    any: dict[str, Values] = {}  # by column: the values that mark a flight of this type
    days: int = Field(0, ge=0, le=30)  # after a fire's date, on which a flight still counts as initial attack


class AircraftType(Table):
    any: dict[str, Values] = {}  # by column of the fire records: the values that mark a target
    log: FlightLog | None = None
    fleet: dict[str, Annotated[int, Field(ge=0)]] | None = None  # by base
    speed_kmh: float = Field(250, ge=10, le=1200)
    response_minutes: float = Field(45, ge=1, le=600)
    ferry_cost: float = Field(0.2, ge=0, le=100)  # the targets that 1,000 km of ferrying must gain
    targets_a_day: int = Field(2, ge=1, le=20)  # that one aircraft can take

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if bool(self.any) == bool(self.log):
            raise ValueError('give either a rule, as in any = { airtanker = ["Y"] }, or a flight log.')
        if sum((self.fleet or {}).values()) > MOST_AIRCRAFT:
            raise ValueError(f"a fleet may have up to {MOST_AIRCRAFT} aircraft.")
        return self


class Bases(Table):
    path: str
    name: str = "name"  # the column of names


class Aircraft(AnalysisSettings):
    key = "aircraft"

    types: Annotated[dict[Name, AircraftType], Field(min_length=1, max_length=6)]
    bases: Bases | None = None
    fits: int = Field(500, ge=1, le=5000)  # in the lasso ensemble
    leads: bool = False  # whether to use the weather of the next two days
    layers: list[str] | None = None

    @model_validator(mode="after")
    def _fleets_have_bases(self) -> Self:
        if not self.bases and any(aircraft.fleet for aircraft in self.types.values()):
            raise ValueError('a fleet needs bases. Add them, as in bases = { path = "bases.csv" }.')
        return self

    @classmethod
    def implied_tables(cls, tables: dict[str, Any], analyses_named: list[str]) -> dict[str, Any]:
        return Occurrence.as_foundation() if tables.get(cls.key) else {}

    def check(self, study: Study) -> None:
        study.layers_among(self.layers)

    def detail_columns(self, study: Study) -> dict[str, str]:
        columns: dict[str, str] = {}
        for name, aircraft in self.types.items():
            columns |= dict.fromkeys(aircraft.any, f"aircraft.types.{name}.any")
            if aircraft.log:
                columns |= dict.fromkeys(study.id_columns, "fires.columns.id (for the flight log)")
        return columns

    def fire_marks(self, detail: Callable[[str, str], "pd.Series"]) -> dict[str, "np.ndarray"]:
        from firemap.analyses.aircraft.fitting.reported import mark_targets

        return mark_targets(self, detail)
