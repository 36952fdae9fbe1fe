"""The charts of the Count and size page, as plotly figures. `cause` is one of those that the analysis fitted."""

import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.count_and_size.results import fits
from firemap.store.results import Results
from firemap.ui import plots, text

AXIS_MARGIN = 1.05
DAILY_EFFECT_PARAMETERS = {"effect_spread": "Daily effect’s spread, σ", "persistence": "Its persistence, φ"}


def link(results: Results, cause: str) -> go.Figure:
    """The whole region's γ in each season, with its 90% interval. Above 0, busy days have larger fires."""
    by_season = fits.table(results, "fits", cause)
    return plots.intervals(by_season.assign(kind=fits.link_kind(by_season)), "season", {"title": "γ"}, 300)


def link_by_zone(results: Results, cause: str) -> dict[str, go.Figure]:
    """The same for each zone, all on one scale."""
    links = fits.table(results, "linking", cause)
    with_fires = links.assign(kind=fits.link_kind(links))[links["fires"] > 0]
    return _on_one_scale({str(zone): rows for zone, rows in with_fires.groupby("zone")})


def link_so_far(results: Results, cause: str) -> go.Figure:
    """Each zone's γ in the season that is going on."""
    links = fits.so_far_table(results, "linking", cause)
    return plots.intervals(links.assign(kind=fits.link_kind(links)), "zone", {"title": "γ"}, 280)


def zone_correlations(results: Results, cause: str) -> go.Figure:
    """Of γ between zones, over the seasons."""
    pairs = fits.zone_correlations(results, cause)
    labelled = pairs.assign(other=pairs["other"].mask(pairs["seasons_later"] > 0, "Itself, a season later"))
    matrix = labelled.pivot_table("correlation", "zone", "other", sort=False, dropna=False)
    return plots.grid(matrix, ".2f", diverging=True)


def daily_effect(results: Results, cause: str, season: int) -> go.Figure:
    """The daily effect b through a season, with its 90% interval."""
    return plots.band(fits.table(results, "daily", cause, season), ("mean", "lower", "upper"), "b")


def daily_fires(results: Results, cause: str, season: int) -> go.Figure:
    """Each day's fires against the fit's."""
    return plots.band(fits.table(results, "daily", cause, season), ("expected", "low", "high"), "Fires", observed=True)


def heaping(results: Results, cause: str, season: int) -> go.Figure:
    """The fires recorded at each size, against the fit with and without rounding."""
    return plots.heaping(fits.table(results, "heaping", cause, season))


def daily_effect_parameters(results: Results, cause: str) -> dict[str, go.Figure]:
    """The daily effect's spread and persistence by season, by title."""
    return _on_one_scale({title: _parameter(results, cause, name) for name, title in DAILY_EFFECT_PARAMETERS.items()})


def parameter(results: Results, cause: str, name: str) -> dict[str, go.Figure]:
    """One parameter by season, for each zone or variable that it has."""
    by_subject = _parameter(results, cause, name).groupby("of", sort=False)
    return _on_one_scale({text.term_name(str(subject)): rows for subject, rows in by_subject})


def inclusion(results: Results, cause: str, name: str) -> go.Figure:
    """The chance that each variable of a parameter is in the model, by season."""
    return plots.grid(_parameter(results, cause, name).pivot(index="of", columns="season", values="inclusion"), ".0%")


def candidates(results: Results, cause: str) -> go.Figure:
    """Each candidate model's WAIC above the best of each training season."""
    table = fits.table(results, "candidates", cause)
    table["model"] = table["rounding"] + ", " + table["effect"] + ", " + table["hurdle"]
    waic = table.pivot(index="model", columns="season", values="waic")
    return plots.grid(waic - waic.min(), ",.0f")


def _parameter(results: Results, cause: str, name: str) -> pd.DataFrame:
    table = fits.table(results, "parameters", cause)
    return table[table["parameter"] == name]


def _on_one_scale(estimates_by_title: dict[str, pd.DataFrame]) -> dict[str, go.Figure]:
    every_estimate = pd.concat(estimates_by_title.values())
    low = min(every_estimate["lower"].min(), 0)
    high = max(every_estimate["upper"].max(), 0)
    y_axis = {"range": [AXIS_MARGIN * low, AXIS_MARGIN * high]}
    return {title: plots.intervals(estimates, "season", y_axis) for title, estimates in estimates_by_title.items()}
