"""The study file's `[briefing]`."""

from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    model_validator,
)

from firemap.study.base import Name, Table, rising

Limits = Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1, max_length=7), AfterValidator(rising)]


class Briefing(Table):
    levels: Annotated[list[Name], Field(min_length=2, max_length=8)] | None = None
    limits: Limits | None = None
    zone_limits: dict[str, Limits] = {}
    more_than: int | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _one_limit_between_levels(self) -> Self:
        lists = [*([self.limits] if self.limits else []), *self.zone_limits.values()]
        levels = len(self.levels) if self.levels else len(self.limits) + 1 if self.limits else 5
        if any(len(limits) != levels - 1 for limits in lists):
            raise ValueError(f"{levels} levels need {levels - 1} limits, for the study and for each zone.")
        return self
