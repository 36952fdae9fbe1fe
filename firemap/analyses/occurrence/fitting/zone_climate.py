"""Storing what weather each zone had in the training seasons, which the briefing's percentiles rest on."""

from pathlib import Path

import numpy as np

from firemap.analyses.occurrence.fitting.predictors import Predictors
from firemap.analyses.occurrence.results.zone_weather import FILE, FOLDER, ZoneClimate, membership, shown_variables
from firemap.store.summaries import OccurrenceSummary


def write_zone_climate(predictors: Predictors, summary: OccurrenceSummary, contents: Path) -> None:
    sources = predictors.sources
    calendar = sources.calendar
    names = shown_variables(summary, sources.study.model_dump())
    seasons = [season for season in calendar.train if predictors.plan.has_weather[calendar.span(season)].any()]
    if not (names and seasons):
        return
    land = sources.land
    by_season = (predictors.weather.fields(season, names) for season in seasons)
    climate = ZoneClimate.gather(seasons, by_season, membership(land.zone, land.covered, land.zone_names))
    (contents / FOLDER).mkdir()
    np.savez_compressed(contents / f"{FILE}.npz", allow_pickle=False, **climate.as_arrays())
