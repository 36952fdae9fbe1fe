"""The study file's `[count_and_size]`."""

from itertools import product
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from firemap.study.base import AnalysisSettings, Several, Sizes, Some, WeatherNames, Year


class Variant(NamedTuple):
    """One form of the joint model."""

    rounding: str = "M3"
    effect: str = "ar1"  # the daily effect
    hurdle: str = "zone"

    @property
    def name(self) -> str:
        return ", ".join(self)


class CountAndSize(AnalysisSettings):
    """A list of values asks for a candidate with each."""

    key = "count_and_size"

    seasons: tuple[Year, Year] | None = None
    causes: Annotated[list[str], Some] | None = None
    rounding: Annotated[list[Literal["M1", "M2", "M3"]], Several, Some] = ["M3"]
    effect: Annotated[list[Literal["independent", "ar1"]], Several, Some] = ["ar1"]
    hurdle: Annotated[list[Literal["zone", "shared"]], Several, Some] = ["zone"]
    weather: WeatherNames | None = None
    select: bool = False
    step: float = Field(0.1, ge=0.001, le=100)
    heaps: Sizes = [0.1, 0.5, 1, 1.5, 2]
    spot: float | None = Field(None, ge=0)
    acres_before: Year | None = None

    @property
    def variants(self) -> list[Variant]:
        combinations = dict.fromkeys(product(self.rounding, self.effect, self.hurdle))
        return [Variant(*combination) for combination in combinations]

    @model_validator(mode="after")
    def _heaps_are_records(self) -> Self:
        if self.heaps[-1] < (self.spot or 0) + self.step:
            raise ValueError("the heaps must reach at least one step above spot. Give larger heaps, or a smaller step.")
        return self
