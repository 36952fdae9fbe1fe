"""A study's results with the days of its forecasts joined on."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from firemap.names import REASONS, TOTALS
from firemap.store.results import Results
from firemap.store.summaries import ForecastSummary

FORECAST = "forecast"


class Current(Results):
    """The study's days up to the first that a forecast has changed, and the forecasts' days from there.

    Only maps and totals are joined. Whatever compares models on the test seasons reads `built`.
    """

    def __init__(self, built: Results) -> None:
        forecast = built.summary(ForecastSummary)
        summary = built.occurrence
        super().__init__(built.folder, built.manifest, built.is_listed)
        self.built = built
        self._later = later = Results(built.folder, built.manifest, built.is_listed)
        later.contents = built.contents / FORECAST
        first = np.datetime64(forecast.first)
        self._own = int(np.searchsorted(built.dates, first))
        self._added = np.flatnonzero((later.dates >= first) & np.isin(later.season, forecast.seasons))
        dates, days = np.r_[built.dates[: self._own], later.dates[self._added]], min(summary.days, self._own)
        changes = {
            "days": int(np.searchsorted(dates, np.datetime64(forecast.last))) + 1 if forecast.last else days,
            "mapped_seasons": sorted(
                {*forecast.mapped_seasons, *set(summary.mapped_seasons) & set(built.season[:days].tolist())}
            ),
            "default_model": forecast.model if forecast.last else summary.default_model,
        }
        self.manifest = built.manifest | {summary.key: summary.as_json() | changes}

    @cached_property
    def current(self) -> Results:
        return self

    def is_later(self, day: int) -> bool:
        return day >= self._own

    def array(self, name: str) -> np.ndarray:
        group, variable = name.split("/")
        if group != "totals" or variable in ("date", "observed"):
            return super().array(name)
        if variable not in TOTALS:
            return self.built.array(name)
        if name not in self._whole:
            models = pd.Index(self._later.array("totals/model").tolist()).get_indexer(self.models)
            later = self._later.array(name)[models][:, :, self._added]
            later[models < 0] = np.nan
            self._whole[name] = np.concatenate([self.built.array(name)[:, :, : self._own], later], axis=2)
        return self._whole[name]

    def part(self, name: str, selection: Any) -> np.ndarray:
        if "date" not in (dims := self.built.dimensions(name)):
            return self.built.part(name, selection)
        chosen = [] if selection is ... else list(selection) if isinstance(selection, tuple) else [selection]
        chosen, at = chosen + [slice(None)] * (len(dims) - len(chosen)), dims.index("date")
        days = np.arange(self._own + len(self._added))[chosen[at]]
        axis = sum(isinstance(own, slice) for own in chosen[:at])

        def read(source: Results, wanted: np.ndarray) -> np.ndarray:
            span = slice(int(wanted[0]), int(wanted[-1]) + 1) if len(wanted) else slice(0, 0)
            values = source.part(name, (*chosen[:at], span, *chosen[at + 1 :]))
            return values if values.shape[axis] == len(wanted) else values.take(wanted - span.start, axis)

        every = np.atleast_1d(days)
        values, added = read(self.built, every[every < self._own]), self._added[every[every >= self._own] - self._own]
        if len(added) and self._later.has_array(name):
            values = np.concatenate([values, read(self._later, added)], axis)
        elif len(added):  # a model that makes no forecasts
            shape = (*values.shape[:axis], len(added), *values.shape[axis + 1 :])
            values = np.concatenate([values, np.full(shape, 0 if REASONS in name else np.nan, values.dtype)], axis)
        return values if np.ndim(days) else values.take(0, axis)

    def table(self, name: str) -> pd.DataFrame:
        if name != "fires":
            return self.built.table(name)
        if name not in self._tables:
            own, later = self.built.table(name), self._later.table(name)
            later = later.assign(day=pd.Index(self.dates).get_indexer(later["date"].to_numpy("datetime64[D]")))
            both = [own[own["day"] < self._own], later.loc[later["day"] >= self._own, own.columns]]
            self._tables[name] = pd.concat(both, ignore_index=True).astype(own.dtypes)
        return self._tables[name].copy(deep=False)
