"""The study file's `[susceptibility]`."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from firemap.errors import choose
from firemap.names import VARIANT
from firemap.study import Study
from firemap.study.base import AnalysisSettings, rising

Terrain = Literal["slope", "aspect", "wetness", "wind exposure"]
Weighting = Literal["likelihood_ratio", "paper"]  # the second is that of Jaafari et al. (2019)
Combination = Literal["dempster", "sum"]
Holdout = Literal["years", "blocks", "random"]
Breaks = Annotated[list[float], Field(min_length=1, max_length=50), AfterValidator(rising)]


class Susceptibility(AnalysisSettings):
    key = "susceptibility"
    uses_weather = False

    pixel_m: float | None = Field(None, ge=1)
    layers: Annotated[list[str], Field(min_length=1)] | None = None
    classes: int = Field(5, ge=2, le=20)
    method: Literal["quantile", "natural"] = "quantile"
    breaks: dict[str, Breaks] = {}
    dem: str | None = None  # the layer of heights
    terrain: list[Terrain] | None = None
    wind_from: float | None = Field(None, ge=0, le=360)  # degrees from true north
    discount: float = Field(5, ge=0, le=1e6)  # fires
    weighting: Weighting = "likelihood_ratio"
    combination: Combination = "dempster"
    split: Holdout = "years"
    block_km: float | None = Field(None, gt=0)

    @property
    def from_dem(self) -> list[str]:
        """The factors that are made from the heights."""
        if not self.dem:
            return []
        if self.terrain is not None:
            return list(dict.fromkeys(self.terrain))
        factors = ["slope", "aspect", "wetness"]
        if self.wind_from is not None:
            factors.append("wind exposure")
        return factors

    @model_validator(mode="after")
    def _terrain_can_be_made(self) -> Self:
        if not self.dem and (self.terrain or self.wind_from is not None):
            raise ValueError('terrain and wind_from need heights. Name their layer, as in dem = "elevation".')
        if "wind exposure" in self.from_dem and self.wind_from is None:
            raise ValueError("wind exposure needs wind_from, the bearing that the wind blows from, such as 270.")
        return self

    @property
    def heights_layer(self) -> str | None:
        return self.dem

    def check(self, study: Study) -> None:
        factors = study.layers_among(self.layers)
        if not factors:
            raise ValueError("[susceptibility] weighs map layers, but there are none. Add a [[layers]] table.")
        if self.dem:
            choose("susceptibility layer", self.dem, factors)
        for name in factors:
            if name in self.from_dem:
                raise ValueError(
                    f"the DEM gives {name!r}, and a layer has that name too. Rename the layer, "
                    "or leave it out of susceptibility.terrain."
                )
            if name.startswith(VARIANT):
                raise ValueError(f"a layer's name cannot start with {VARIANT}. Rename {name!r}.")
        for name in self.breaks:
            choose("factor", name, factors + self.from_dem)
