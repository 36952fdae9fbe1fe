"""The study file's `[briefing]`."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from firemap.study.base import Name, Table, rising

USUAL_LEVEL_COUNT = 5
STORED_LOGO = "logo.png"  # in the results
Limits = Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1, max_length=7), AfterValidator(rising)]


def web_address(address: str) -> str:
    """Without its last slash. It may name one of a dashboard's studies.

    >>> web_address("https://fire.example.org/map/")
    'https://fire.example.org/map'
    """
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?(\?study=[^\s&#]+)?", address, re.IGNORECASE):
        raise ValueError(
            "it must be a web address such as https://fire.example.org, with no password and no choice but ?study=."
        )
    return address.rstrip("/")


class Briefing(Table):
    levels: Annotated[list[Name], Field(min_length=2, max_length=8)] | None = None
    limits: Limits | None = None
    zone_limits: dict[str, Limits] = {}
    more_than: int | None = Field(default=None, ge=0)
    language: str = "en"
    units: Literal["metric", "us"] = "metric"
    agency: Name | None = None
    logo: str | None = None  # a path
    site: Annotated[str, AfterValidator(web_address)] | None = None  # the dashboard's public address, for links
    records: Name | None = None  # what they count, such as "fires of 1 ha or more"

    @model_validator(mode="after")
    def _one_limit_between_levels(self) -> Self:
        level_count = USUAL_LEVEL_COUNT
        if self.levels:
            level_count = len(self.levels)
        elif self.limits:
            level_count = len(self.limits) + 1
        for limits in (self.limits, *self.zone_limits.values()):
            if limits and len(limits) != level_count - 1:
                raise ValueError(
                    f"{level_count} levels need {level_count - 1} limits, for the study and for each zone."
                )
        return self
