"""The study file's `[count_and_size]`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from firemap.study.base import AnalysisSettings, Several, Sizes, Some, WeatherNames, Year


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

    @model_validator(mode="after")
    def _heaps_are_records(self) -> Self:
        if self.heaps[-1] < (self.spot or 0) + self.step:
            raise ValueError("the heaps must reach at least one step above spot. Give larger heaps, or a smaller step.")
        return self
