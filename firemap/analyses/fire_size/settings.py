"""The study file's `[burned_area]`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from firemap.study import Study
from firemap.study.base import AnalysisSettings, Sizes, Table

PREDICTOR_MARK = "+"  # before its name, it makes a further predictor's role
BARE_TABLE_ROLES = ("size", "x", "y", "date", "month", "weekday")
BARE_TABLE_KEYS = ("split", "date_format")


class SizeColumns(Table):
    size: str | None = None
    initial_size: str | None = None
    x: str | None = None
    y: str | None = None
    date: str | None = None
    month: str | None = None
    weekday: str | None = None
    ffmc: str | None = None
    dmc: str | None = None
    dc: str | None = None
    isi: str | None = None
    temp: str | None = None
    rh: str | None = None
    wind: str | None = None


class FireSize(AnalysisSettings):
    key = "burned_area"
    can_stand_alone = True

    path: str | None = None
    split: str | None = None
    columns: SizeColumns = SizeColumns()
    date_format: str | None = None
    predictors: Annotated[list[str], Field(max_length=30)] = []
    layers: list[str] | None = None
    large: float | None = Field(None, ge=0)
    thresholds: Sizes = [4, 40, 200]

    @property
    def column_by_role(self) -> dict[str, str]:
        """Those that the study file names."""
        named = {role: name for role, name in self.columns if name}
        return named | {PREDICTOR_MARK + name: name for name in self.predictors}

    @model_validator(mode="after")
    def _bare_table_has_a_path(self) -> Self:
        given = [f"columns.{role}" for role in BARE_TABLE_ROLES if getattr(self.columns, role)]
        given += [key for key in BARE_TABLE_KEYS if getattr(self, key)]
        if given and not self.path:
            raise ValueError(
                f"{given[0]} is for a table of its own, so give its path too. A study's fires have their columns "
                "named under [fires], and are split by [period]."
            )
        return self

    def check(self, study: Study) -> None:
        study.layers_among(self.layers)

    def detail_columns(self, study: Study) -> dict[str, str]:
        if self.path:
            return {}
        with_roles = {name: f"burned_area.columns.{role}" for role, name in self.columns if name}
        return with_roles | dict.fromkeys(self.predictors, "burned_area.predictors")
