"""What an analysis offers. The pipeline, the command line and the menu know analyses only through this.

An analysis is a folder with a subclass of `Analysis`, and a line in `registry`. That subclass is imported whenever the
dashboard opens, so its methods import the heavy work only when they are called.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from firemap.language import mark

if TYPE_CHECKING:
    import numpy as np

    from firemap.analyses.contexts import BuildContext, ForecastContext, PlanContext, TableContext
    from firemap.analyses.outlook import Outlook
    from firemap.exports.tables import Table
    from firemap.store.results import Results
    from firemap.store.summaries import Summary
    from firemap.study.base import AnalysisSettings

    Issuer = Callable[[Outlook], dict[str, np.ndarray]]
    LandMap = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from x and y in the study's CRS; NaN where unknown


# The groups of the menu. The main views stand out, and each of the others is folded until it is wanted.
MAIN_VIEWS = mark("Main views")
FORECAST_CHECKS = mark("Forecast checks")
MODEL_CHECKS = mark("Model checks")
SIZE_AND_AIRCRAFT = mark("Size and aircraft")


@dataclass(frozen=True)
class Page:
    section: Literal["Plan", "Evaluate", "Set up"]  # those of "Plan" are in the viewer's language and units
    address: str
    title: str
    icon: str  # the name of a Material Symbol
    script: str | Path  # from the folder of `app.py`
    group: str = ""  # in the menu; with none, it is listed under its section


@dataclass(frozen=True)
class Cost:
    """About what a first build takes on two cores, beyond reading the inputs."""

    seconds: float
    gigabytes: float = 0


class Planned(ABC):
    """One study's analysis, once all that could stop it has been checked. Nothing is written until `build`."""

    @abstractmethod
    def cost(self) -> Cost: ...

    @abstractmethod
    def build(self, context: BuildContext) -> Summary:
        """Write the analysis into the context's draft."""

    def cell_columns(self) -> Mapping[str, np.ndarray]:
        """What it adds to the table of cells."""
        return {}

    def land_maps(self, results: Results) -> Mapping[str, LandMap]:
        """By cause: its map of where fires start, once it is built, if that has seen the training seasons alone."""
        return {}

    def keep_from(self, replaced: Results, context: BuildContext) -> None:  # noqa: B027
        """Before anything is built: take what no build can make again from the results being replaced, or stop."""

    def finish(self, context: BuildContext) -> Summary | None:
        """A last step, once every analysis is built and any forecasts have been carried over."""
        return None


class PlannedAlone(ABC):
    """The same for a study that has no region, and nothing but this analysis's own table of fires."""

    description: str  # of what was read, in a sentence

    @abstractmethod
    def cost(self) -> Cost: ...

    @abstractmethod
    def build(self, contents: Path) -> Summary: ...


class Analysis(ABC):
    settings: type[AnalysisSettings]
    pages: tuple[Page, ...] = ()
    builds_first = False  # because its build may still find fault with a column or a layer

    @property
    def key(self) -> str:
        """Its table in a study file, and its part of a manifest."""
        return self.settings.key

    @abstractmethod
    def plan(self, context: PlanContext) -> Planned | None:
        """None if it is turned off, or is on by default and the study lacks what it needs."""

    @abstractmethod
    def tables(self) -> Mapping[str, Table]:
        """By the name that `firemap export` takes."""

    def plan_alone(self, context: TableContext) -> PlannedAlone:
        raise NotImplementedError(f"[{self.key}] needs a region.")

    def issuer(self, results: Results, held_out: bool) -> Issuer | None:
        """What makes its part of each morning's issued forecast, if it has one.

        With `held_out`, as in a replay, it must rest on fits that have seen the training seasons alone.
        """
        return None

    def forecast(self, context: ForecastContext) -> None:  # noqa: B027
        """Add to the maps of the days after the study."""

    def describe(self, results: Results) -> Iterator[str]:
        """What `firemap build` prints of it."""
        yield from ()

    def forecast_columns(self, results: Results) -> Mapping[str, list[str]]:
        """What `firemap forecast` prints of it, beside each day's expected fires."""
        return {}
