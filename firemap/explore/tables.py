"""Every table that a page shows, by the name that `firemap export` takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.errors import InputError, choose
from firemap.explore import days, evidence, scores, series
from firemap.names import ALL, REGION
from firemap.store.results import Results


@dataclass(frozen=True)
class Choices:
    """What a page's controls would choose. A table ignores those that do not concern it."""

    date: str | None = None
    season: int | None = None
    model: str | None = None
    cause: str = ALL
    zone: str = REGION
    cell: int | None = None
    alpha: float = scores.ALPHA
    beta: float = scores.BETA
    discount: float | None = None


def predictions(results: Results) -> Iterator[pd.DataFrame]:
    """The test seasons' cell-days with a known outcome, one season and cause at a time."""
    cells = results.table("cells")[["cell", "lat", "lon", "zone"]].astype({"zone": "category"})
    for season in series.held_out_seasons(results):
        span = slice(*np.searchsorted(results.season, [season, season + 1]).tolist())
        for number, cause in enumerate(results.causes):
            fires = results.part("daily/fires", (number, span))
            known = ~np.isnan(fires)
            day, cell = np.nonzero(known)
            table = cells.iloc[cell].reset_index(drop=True)
            table.insert(0, "date", results.dates[span].astype("datetime64[s]")[day])
            table["cause"] = pd.Categorical.from_codes(np.full(len(cell), number), results.causes)
            table["fire"] = (fires[known] > 0).astype(np.int8)
            for model in results.models:
                table[model] = results.probability(model, cause, span)[known]
            yield table


def _zones(results: Results, choices: Choices) -> pd.DataFrame:
    model = choices.model or results.analysis("occurrence")["default_model"]
    return days.zone_table(results, days.find_day(results, choices.date), model, choices.cause)


def _cell_season(results: Results, choices: Choices) -> pd.DataFrame:
    if choices.cell is None:
        raise InputError("The table cell_season needs a cell. Give its number with --cell.")
    season = choices.season or int(results.season[days.find_day(results, choices.date)])
    choose("season with maps", str(season), map(str, results.analysis("occurrence")["mapped_seasons"]))
    return days.cell_season(results, choices.cell, season, choices.cause)


def _daily_totals(results: Results, choices: Choices) -> pd.DataFrame:
    seasons = [choices.season] if choices.season else series.held_out_seasons(results)
    return series.daily_totals(results, seasons, choices.zone, choices.cause)


def _fires(results: Results, choices: Choices) -> pd.DataFrame:
    fires = results.table("fires")
    fires = fires[fires["cause"].isin(results.parts_of(choices.cause))]
    if choices.date:
        fires = fires[fires["day"] == days.find_day(results, choices.date)]
    return fires.drop(columns="day")


TABLES: dict[str, Callable[[Results, Choices], pd.DataFrame | Iterator[pd.DataFrame]]] = {
    "predictions": lambda results, _: predictions(results),
    "zones": _zones,
    "map": lambda results, c: days.cell_table(results, days.find_day(results, c.date), c.cause),
    "cell_season": _cell_season,
    "daily_totals": _daily_totals,
    "daily_errors": lambda results, c: series.daily_errors(_daily_totals(results, c), results.models),
    "scores": lambda results, c: scores.score_table(results, c.alpha, c.beta),
    "skill_by_cost": lambda results, c: scores.skill_by_cost(results, c.alpha),
    "evidence_classes": lambda results, c: evidence.class_table(results, c.cause, c.discount),
    "evidence_map": lambda results, c: evidence.pixel_table(results, c.cause, c.discount),
    "fires": _fires,
    "cells": lambda results, _: results.table("cells"),
    "audit": lambda results, _: results.table("audit"),
}


def table_parts(results: Results, name: str, choices: Choices) -> Iterator[pd.DataFrame]:
    table = TABLES[choose("table", name, TABLES)](results, choices)
    return iter([table]) if isinstance(table, pd.DataFrame) else table
