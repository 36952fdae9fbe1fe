"""What a table is made from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from firemap.analyses.occurrence.results import scores
from firemap.analyses.susceptibility.results import models
from firemap.errors import InputError
from firemap.names import ALL, REGION
from firemap.store import mapped_days
from firemap.store.results import Results


@dataclass(frozen=True)
class Choices:
    """What a page's controls would choose."""

    results: Results
    date: str | None = None
    season: int | None = None
    model: str | None = None
    cause: str = ALL
    zone: str = REGION
    cell: int | None = None
    alpha: float = scores.ALPHA
    beta: float = scores.BETA
    discount: float | None = None
    more_than: int | None = None
    factors: Sequence[str] | None = None
    weighting: str | None = None
    combination: str | None = None
    given: dict[str, Any] | None = None
    aircraft: str | None = None
    conditional: str | None = None
    fleet: dict[str, Any] | None = None

    @property
    def day(self) -> int:
        return mapped_days.find_day(self.results, self.date)

    @property
    def one_model(self) -> str:
        return self.model or self.results.analysis("occurrence")["default_model"]

    @property
    def one_cell(self) -> int:
        if self.cell is None:
            raise InputError("This table needs a cell. Give its number with --cell.")
        return self.cell

    @property
    def maps(self) -> models.Maps:
        return models.maps(self.results, self.cause, self.factors, self.discount, self.weighting, self.combination)

    @property
    def seasons(self) -> list[int]:
        return self.results.test_seasons if self.season is None else [self.season]


@dataclass(frozen=True)
class Table:
    takes: str  # the choices that apply
    make: Callable[[Choices], pd.DataFrame | Iterator[pd.DataFrame]]
    with_forecasts: bool = False
