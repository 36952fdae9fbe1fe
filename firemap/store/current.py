"""A study's stored days with the days of its forecasts joined on."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.names import REASONS, TOTALS
from firemap.store.files import StoredFiles
from firemap.store.summaries import ForecastSummary, OccurrenceSummary

FORECAST = ForecastSummary.key  # also the name of the forecasts' subfolder
TOTALS_DATE_AXIS = 2  # of models x causes x days x zones


class JoinedFiles(StoredFiles):
    """The study's days up to the first that a forecast has changed, and the forecast period's from there.

    Only maps, totals and fires are joined. Everything else is the study's.
    """

    def __init__(self, study: StoredFiles, occurrence: OccurrenceSummary, forecast: ForecastSummary) -> None:
        super().__init__(study.folder, study.manifest, study.is_listed)
        self._study = study
        self._period = StoredFiles(study.folder, study.manifest, study.is_listed, subfolder=FORECAST)
        self._occurrence = occurrence
        self._forecast = forecast

        study_dates = _dates_in(study)
        period_dates = _dates_in(self._period)
        first_changed = np.datetime64(forecast.first)
        in_shown_season = np.isin(self._period.array("daily/season"), forecast.seasons)
        self.study_days = int(np.searchsorted(study_dates, first_changed))  # how many of them are kept
        self._period_days = np.flatnonzero((period_dates >= first_changed) & in_shown_season)
        self._dates = np.concatenate([study_dates[: self.study_days], period_dates[self._period_days]])

    @property
    def stored_days(self) -> np.ndarray:
        """Each joined day's place in the arrays that hold it: the study's, or the forecast period's."""
        return np.concatenate([np.arange(self.study_days), self._period_days])

    def joined_summary(self) -> OccurrenceSummary:
        """How far the joined maps reach, and by which model."""
        days = min(self._occurrence.days, self.study_days)
        seasons_kept = self._study.array("daily/season")[:days].tolist()
        mapped_in_study = set(self._occurrence.mapped_seasons).intersection(seasons_kept)
        mapped_seasons = sorted(mapped_in_study.union(self._forecast.mapped_seasons))
        model = self._occurrence.default_model
        if self._forecast.last:
            days = int(np.searchsorted(self._dates, np.datetime64(self._forecast.last))) + 1
            model = self._forecast.model
        changes = {"days": days, "mapped_seasons": mapped_seasons, "default_model": model}
        return self._occurrence.model_copy(update=changes)

    def _read_array(self, name: str) -> np.ndarray:
        group, variable = name.split("/")
        if group != "totals" or variable in ("date", "observed"):
            return self.part(name, ...)
        if variable in TOTALS:
            return self._joined_totals(name)
        return self._study.array(name)

    def _joined_totals(self, name: str) -> np.ndarray:
        """A model that makes no forecasts has NaN on their days."""
        period_models = pd.Index(self._period.array("totals/model").tolist())
        positions = period_models.get_indexer(self._occurrence.models)
        of_period = self._period.array(name)[positions][:, :, self._period_days]
        of_period[positions < 0] = np.nan
        of_study = self._study.array(name)[:, :, : self.study_days]
        return np.concatenate([of_study, of_period], axis=TOTALS_DATE_AXIS)

    def part(self, name: str, selection: Any) -> np.ndarray:
        dimensions = self._study.dimensions(name)
        if "date" not in dimensions:
            return self._study.part(name, selection)
        by_dimension = _for_each_dimension(selection, len(dimensions))
        date_position = dimensions.index("date")
        before_date = by_dimension[:date_position]
        after_date = by_dimension[date_position + 1 :]
        date_axis = sum(isinstance(index, slice) for index in before_date)  # a single index drops its axis

        def read(source: StoredFiles, days: np.ndarray) -> np.ndarray:
            span = slice(int(days[0]), int(days[-1]) + 1) if len(days) else slice(0, 0)
            values = source.part(name, (*before_date, span, *after_date))
            if values.shape[date_axis] == len(days):
                return values
            return values.take(days - span.start, date_axis)

        selected = np.arange(len(self._dates))[by_dimension[date_position]]
        joined_days = np.atleast_1d(selected)
        is_of_study = joined_days < self.study_days
        period_days = self._period_days[joined_days[~is_of_study] - self.study_days]
        values = read(self._study, joined_days[is_of_study])
        if len(period_days):
            if self._period.has_array(name):
                of_period = read(self._period, period_days)
            else:
                of_period = _blank_days(name, values, date_axis, len(period_days))
            values = np.concatenate([values, of_period], date_axis)
        return values if np.ndim(selected) else values.take(0, date_axis)

    def _read_table(self, name: str) -> pd.DataFrame:
        of_study = self._study.table(name)
        if name != "fires":
            return of_study
        of_period = self._period.table(name)
        of_period["day"] = pd.Index(self._dates).get_indexer(of_period["date"].to_numpy("datetime64[D]"))
        earlier = of_study[of_study["day"] < self.study_days]
        later = of_period.loc[of_period["day"] >= self.study_days, of_study.columns]
        return pd.concat([earlier, later], ignore_index=True).astype(of_study.dtypes)


def _dates_in(files: StoredFiles) -> np.ndarray:
    return files.array("daily/date").astype("datetime64[D]")


def _for_each_dimension(selection: Any, dimensions: int) -> list[Any]:
    """
    >>> _for_each_dimension(1, 2)
    [1, slice(None, None, None)]
    """
    if selection is ...:
        indices = []
    elif isinstance(selection, tuple):
        indices = list(selection)
    else:
        indices = [selection]
    return indices + [slice(None)] * (dimensions - len(indices))


def _blank_days(name: str, like: np.ndarray, date_axis: int, days: int) -> np.ndarray:
    """For a model that makes no forecasts. Reasons are whole numbers, which have no NaN."""
    shape = list(like.shape)
    shape[date_axis] = days
    return np.full(shape, 0 if REASONS in name else np.nan, like.dtype)
