"""Every table that a page shows, by the name that `firemap export` takes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored as aircraft
from firemap.analyses.aircraft.tables import TABLES as AIRCRAFT_TABLES
from firemap.analyses.count_and_size.results import fits
from firemap.analyses.fire_size.results import exploration, large, what_if
from firemap.analyses.fire_size.results import scores as size_scores
from firemap.analyses.fire_size.results import stored as sizes
from firemap.analyses.occurrence.results import (
    comparison,
    coverage,
    curves,
    days,
    fits,
    leads,
    misses,
    outlook,
    scores,
    series,
    why,
)
from firemap.analyses.occurrence.results.paired_test import paired_tests
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.analyses.occurrence.results.summaries import Selection, selections
from firemap.analyses.susceptibility.results import models, validation
from firemap.analyses.susceptibility.results import tables as susceptibility
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.errors import InputError, choose
from firemap.exports.choices import Choices, Table
from firemap.names import ALL
from firemap.operations import stations
from firemap.store.results import Results

MAP_CHOICES = "cause factors discount weighting combination"


def _predictions(choices: Choices) -> Iterator[pd.DataFrame]:
    """The test seasons' cell-days with a known outcome, one season and cause at a time."""
    results = choices.results
    cells = results.table("cells")[["cell", "lat", "lon", "zone"]].astype({"zone": "category"})
    for season in choices.seasons:
        choose("test season", str(season), map(str, results.test_seasons))
        span = results.whole_span(season)
        for cause in results.causes if choices.cause == ALL else [choose("cause", choices.cause, results.causes)]:
            fires = results.part("daily/fires", (results.causes.index(cause), span))
            known = ~np.isnan(fires)
            day, cell = np.nonzero(known)
            table = cells.iloc[cell].reset_index(drop=True)
            table.insert(0, "date", results.dates[span].astype("datetime64[s]")[day])
            table["cause"] = pd.Categorical.from_codes(np.full(len(cell), results.causes.index(cause)), results.causes)
            table["fire"] = (fires[known] > 0).astype(np.int8)
            for model in results.models:
                table[model] = results.probability(model, cause, span)[known]
            yield table


def _compared(takes: str, make: Callable[[Selection, Choices], pd.DataFrame]) -> Table:
    """A table of the chosen test rows, for the chosen cause or for each."""

    def table(choices: Choices) -> pd.DataFrame:
        results, cause = choices.results, choices.cause
        if choices.aircraft:
            if cause != ALL:
                raise InputError("Targets are scored over all causes. Leave out the cause or the aircraft.")
            results, cause = (
                aircraft.as_targets(results),
                choose("aircraft type", choices.aircraft, aircraft.types(results)),
            )
        chosen = selections(results, cause, choices.season, choices.zone)
        return pd.concat([make(selection, choices) for selection in chosen], ignore_index=True)

    return Table(f"cause season zone {takes}", table)


def _pairs(selection: Selection, choices: Choices) -> pd.DataFrame:
    shape = choices.alpha, choices.beta
    return comparison.pairs(selection, *shape).merge(paired_tests(selection, *shape))


def _verdict(selection: Selection, choices: Choices) -> pd.DataFrame:
    return pd.DataFrame(
        {"cause": [selection.cause], "verdict": comparison.verdict(selection, choices.alpha, choices.beta)}
    )


def _findings(name: str) -> Table:
    return Table("cause model", lambda c: fits.findings(c.results, name, c.cause, c.model))


def _cell_season(choices: Choices) -> pd.DataFrame:
    results = choices.results
    season = choices.season or int(results.season[choices.day])
    choose("season with maps", str(season), map(str, results.analysis("occurrence")["mapped_seasons"]))
    return days.cell_season(results, choices.one_cell, season, choices.cause)


def _daily_totals(choices: Choices) -> pd.DataFrame:
    return series.daily_totals(
        series.source(choices.results, choices.season), choices.seasons, choices.zone, choices.cause
    )


def _fires(choices: Choices) -> pd.DataFrame:
    results = choices.results
    span = slice(0, np.iinfo(np.int32).max) if choices.season is None else results.whole_span(choices.season)
    fires = days.fires_of(results, span, choices.cause)
    return (fires[fires["day"] == choices.day] if choices.date else fires).drop(columns="day")


def _of_maps(make: Callable[[models.Maps], pd.DataFrame | Iterator[pd.DataFrame]]) -> Table:
    return Table(MAP_CHOICES, lambda choices: make(choices.maps))


def _susceptibility_map(choices: Choices) -> Iterator[pd.DataFrame]:
    if choices.model:
        return susceptibility.pixel_parts(choices.maps, [choose("map", choices.model, models.EXPORTED)])
    return susceptibility.pixel_parts(choices.maps, [*choices.maps.on_offer, *models.SUPPORT])


def _of_sizes(name: str) -> Table:
    return Table("", lambda c: sizes.table(c.results, name))


def _of_one_fire(make: Callable[[what_if.Fire], pd.DataFrame]) -> Table:
    return Table(
        "model cell date given", lambda c: make(what_if.one_fire(c.results, c.model, c.cell, c.date, c.given)), True
    )


def _joint(name: str) -> Table:
    return Table("cause season", lambda c: fits.table(c.results, name, c.cause, c.season))


def _so_far(name: str) -> Table:
    return Table("cause", lambda c: fits.so_far(c.results, name, c.cause))


TABLES = {
    "predictions": Table("cause season", _predictions),
    "zones": Table(
        "date model cause more_than",
        lambda c: outlook.zone_table(c.results, c.day, c.one_model, c.cause, c.more_than),
        True,
    ),
    "outlook": Table(
        "model cause more_than",
        lambda c: outlook.ahead(c.results, forecast_status(c.results).span, c.one_model, c.cause, c.more_than),
        True,
    ),
    "yesterday": Table("date model cause", lambda c: outlook.yesterday(c.results, c.day, c.one_model, c.cause), True),
    "levels": Table("", lambda c: outlook.level_table(c.results)),
    "day": Table("date model cause", lambda c: why.day_table(c.results, c.day, c.one_model, c.cause), True),
    "map": Table("date cause", lambda c: days.cell_table(c.results, c.day, c.cause), True),
    "reasons": Table("date cell cause", lambda c: why.reasons(c.results, c.day, c.one_cell, c.cause), True),
    "cell_season": Table("cell season cause", _cell_season, True),
    "daily_totals": Table("season zone cause", _daily_totals),
    "cumulative_totals": Table(
        "season zone cause", lambda c: series.cumulative_totals(_daily_totals(c), c.results.models)
    ),
    "ranges": Table(
        "season zone cause",
        lambda c: coverage.range_table(series.source(c.results, c.season), c.seasons, c.zone, c.cause),
    ),
    "leads": Table("cause", lambda c: leads.on_test_seasons(c.results, c.cause)),
    "issued": Table("cause zone", lambda c: leads.issued_totals(c.results, c.cause, c.zone)),
    "issued_skill": Table("cause", lambda c: leads.issued_skill(c.results, c.cause)),
    "fed_weather": Table("", lambda c: leads.fed(c.results, "weather")),
    "stations": Table("", lambda c: stations.stations(c.results)),
    "station_days": Table("", lambda c: stations.station_days(c.results)),
    "suspect_readings": Table("", lambda c: stations.suspect_readings(c.results)),
    "fed_fires": Table("", lambda c: leads.fed(c.results, "fires")),
    "daily_errors": Table("season zone cause", lambda c: series.daily_errors(_daily_totals(c), c.results.models)),
    "scores": _compared("alpha beta aircraft", lambda rows, c: scores.score_table(rows, c.alpha, c.beta)),
    "leaderboard": _compared("alpha beta aircraft", lambda rows, c: comparison.leaderboard(rows, c.alpha, c.beta)),
    "verdict": _compared("alpha beta aircraft", _verdict),
    "pairs": _compared("alpha beta aircraft", _pairs),
    "skill_by_cost": _compared("alpha aircraft", lambda rows, c: scores.skill_by_cost(rows, c.alpha)),
    "ranking": _compared("", lambda rows, _: curves.ranking(rows)),
    "reliability": _compared("", lambda rows, _: curves.reliability(rows)),
    "murphy": _compared("", lambda rows, _: curves.murphy(rows)),
    "by_season": Table("cause zone", _compared("", lambda rows, _: curves.by_season(rows)).make),
    "calibration": _compared("alpha beta", lambda rows, c: curves.lesson(rows, c.alpha, c.beta)),
    "calibration_curves": _compared("", lambda rows, _: curves.reliability(rows, curves.lesson_models(rows))),
    "cell_sums": _compared("", lambda rows, _: misses.cell_sums(rows)),
    "worst_days": _compared("model", lambda rows, c: misses.worst_days(rows, c.one_model)),
    **{name: _findings(name) for name in ("effects", "coefficients", "term_tests", "importance")},
    "candidates": Table("", lambda c: fits.candidates(c.results)),
    "warnings": Table("", lambda c: fits.warnings(c.results)),
    "interpolation": Table("", lambda c: fits.interpolation(c.results)),
    "fires_by_day": Table("cause", lambda c: fits.fires_by_day(c.results, c.cause)),
    "fires_by_cell": Table("cause", lambda c: fits.fires_by_cell(c.results, c.cause)),
    "evidence_classes": Table(MAP_CHOICES, lambda c: susceptibility.classes(c.maps, c.factors and c.maps.names)),
    "evidence_map": _of_maps(lambda maps: susceptibility.pixel_parts(maps, MASSES)),
    "susceptibility_map": Table(f"{MAP_CHOICES} model", _susceptibility_map),
    "susceptibility_scores": _of_maps(validation.scores),
    "susceptibility_curves": _of_maps(validation.curves),
    "susceptibility_shares": _of_maps(validation.class_shares),
    "susceptibility_pairs": _of_maps(validation.pairs),
    "logistic_steps": _of_maps(lambda maps: maps.logistic.steps),
    "logistic_coefficients": _of_maps(susceptibility.coefficients),
    "logistic_sample": _of_maps(susceptibility.logistic_sample),
    "collinearity": Table("", lambda c: susceptibility.collinearity(c.maps)),
    "burned_area_scores": Table("", lambda c: size_scores.of_area(c.results)),
    "burned_area_classes": Table("", lambda c: size_scores.of_classes(c.results)),
    "burned_area_groups": Table("", lambda c: exploration.by_group(c.results)),
    "burned_area_places": Table("", lambda c: exploration.by_place(c.results)),
    "burned_area_correlations": Table("", lambda c: exploration.correlations(c.results)),
    "burned_area_histograms": Table("", lambda c: exploration.histograms(c.results)),
    "burned_area_residuals": Table("model", lambda c: exploration.residuals(c.results, c.model)),
    **{f"burned_area_{name}": _of_sizes(name) for name in ("coefficients", "tests", "tree", "tuning", "growth")},
    "size_chances": Table("alpha beta", lambda c: size_scores.of_chances(c.results, c.alpha, c.beta)),
    "size_quantiles": Table("", lambda c: size_scores.of_quantiles(c.results)),
    "size_what_if": _of_one_fire(what_if.Fire.chances),
    "size_conditions": _of_one_fire(what_if.Fire.conditions),
    "large_fires": Table("date model cause", lambda c: large.day_table(c.results, c.day, c.one_model, c.cause), True),
    "linking": _joint("linking"),
    **{f"joint_{n}": _joint(n) for n in ("fits", "candidates", "tests", "parameters", "daily", "heaping", "checks")},
    "joint_correlations": Table("cause", lambda c: fits.zone_correlations(c.results, c.cause)),
    **{f"season_{name}": _so_far(name) for name in ("kind", "linking", "ahead")},
    **AIRCRAFT_TABLES,
    "fires": Table("date season cause", _fires, True),
    "cells": Table("", lambda c: c.results.table("cells")),
    "audit": Table("", lambda c: c.results.table("audit")),
}


def choices_for(results: Results, name: str, choices: dict[str, Any]) -> Choices:
    """A choice of None is the default."""
    table = TABLES[choose("table", name, TABLES)]
    given, takes = {key: value for key, value in choices.items() if value is not None}, table.takes.split()
    if wrong := [key for key in given if key not in takes]:
        raise InputError(
            f"The table {name} has no choice of {wrong[0]}. Its choices are: {', '.join(takes) or 'none'}."
        )
    return Choices(results.current if table.with_forecasts else results.built, **given)


def table_parts(results: Results, name: str, choices: dict[str, Any]) -> Iterator[pd.DataFrame]:
    chosen = choices_for(results, name, choices)
    made = TABLES[name].make(chosen)
    return iter([made]) if isinstance(made, pd.DataFrame) else made
