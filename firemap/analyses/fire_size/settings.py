"""The study file's `[burned_area]`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from firemap.study import Study
from firemap.study.base import AnalysisSettings, Sizes, Table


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
    def roles(self) -> dict[str, str]:
        """The columns that are named. A further predictor's role is its name after a plus."""
        return {role: name for role, name in self.columns if name} | {f"+{name}": name for name in self.predictors}

    @model_validator(mode="after")
    def _fits_its_fires(self) -> Self:
        own = [
            f"columns.{role}" for role in ("size", "x", "y", "date", "month", "weekday") if getattr(self.columns, role)
        ]
        own += [key for key in ("split", "date_format") if getattr(self, key)]
        if own and not self.path:
            raise ValueError(
                f"{own[0]} is for a table of its own, so give its path too. A study's fires have their columns "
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
