"""The charts of the Aircraft targets page, as plotly figures. `aircraft` is one of the study's types."""

import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.aircraft.results import scores, stored
from firemap.analyses.occurrence.naming import model_name
from firemap.errors import choose
from firemap.store.results import Results
from firemap.ui import plots
from firemap.ui.charts import OBSERVED

EQUALITY_LINE = (0, 1)  # its intercept and slope


def ranking(results: Results, aircraft: str, conditional: str | None = None) -> go.Figure:
    """How often each model ranks a target above another test fire, with its 95% interval. A line marks chance."""
    table = scores.of_type(results, aircraft)
    on_fires = table[table["rows"] == "fires"].sort_values("auc", ascending=False)
    marked = conditional or stored.type_summary(results, aircraft).default
    names = [model_name(model) for model in on_fires["model"]]
    colours = [plots.MODEL if model == marked else OBSERVED for model in on_fires["model"]]
    axis = {"title": "Ranks a target above another fire (AUC)", "tickformat": ".0%"}
    figure = plots.estimates(on_fires, "auc", names, colours, axis, no_skill=scores.AUC_OF_CHANCE)
    return figure.update_layout(height=plots.HEIGHT)


def day_by_day(
    results: Results, aircraft: str, season: int | None = None, model: str | None = None, conditional: str | None = None
) -> go.Figure:
    """Observed and expected targets through one test season: by default, the first."""
    by_day = _by_day(results, aircraft, model, conditional)
    seasons = by_day["season"].unique()
    season = season or seasons[0]
    choose("test season", str(season), map(str, seasons))
    return plots.band(by_day[by_day["season"] == season], ("expected", "low", "high"), "Targets", observed=True)


def observed_against_expected(
    results: Results, aircraft: str, model: str | None = None, conditional: str | None = None
) -> go.Figure:
    """A dot for each test day's targets."""
    known = _by_day(results, aircraft, model, conditional).dropna(subset=["observed", "expected"])
    return plots.points(known["expected"], known["observed"], ("Expected in a day", "Observed"), EQUALITY_LINE)


def _by_day(results: Results, aircraft: str, model: str | None, conditional: str | None) -> pd.DataFrame:
    return scores.against_observed(results, aircraft, model or results.occurrence.default_model, conditional).by_day
