"""What a model learned: its effects, and the gain from each predictor."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import colour_of
from firemap.analyses.occurrence.results import strongest
from firemap.names import DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.charts import DAY_AND_MONTH, figure, translucent

BAR_HEIGHT = 22  # pixels
BARS_MARGIN = 70
PALE = 0.3
IMPORTANCE_TITLE = "Rise in the log score when it is shuffled"
ODDS_TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
# In log odds. The axis of effects stops just beyond the outermost ticks.
LOWEST_EFFECT_SHOWN = -4.7
HIGHEST_EFFECT_SHOWN = 3.5
EFFECT_MARGIN = 0.3


def gain_in_fit(results: Results, model: str, tests: pd.DataFrame) -> go.Figure:
    """A pale bar's predictor could have no effect."""
    is_clear = tests["p_value"] < strongest.SIGNIFICANT
    return _bars(results, model, tests["term"], tests["chi_squared"], {"title": "Gain in fit (χ²)"}, is_clear)


def importance(results: Results, model: str, table: pd.DataFrame) -> go.Figure:
    axis = {"title": IMPORTANCE_TITLE, "tickformat": ".1~%"}
    return _bars(results, model, table["term"], table["importance"], axis, table["importance"] > 0)


def _bars(
    results: Results, model: str, terms: pd.Series, sizes: pd.Series, axis: dict[str, Any], is_clear: pd.Series
) -> go.Figure:
    marker = {"color": colour_of(results, model), "opacity": np.where(is_clear, 1, PALE)}
    names = [text.escape(text.term_name(term)) for term in terms]
    bars = go.Bar(x=sizes, y=names, orientation="h", marker=marker, name="")
    term_axis = {"type": "category", "categoryorder": "total ascending"}
    height = BARS_MARGIN + BAR_HEIGHT * len(terms)
    chart_layout = {"xaxis": axis, "yaxis": term_axis, "showlegend": False, "hovermode": "closest"}
    return figure([bars], height, chart_layout)


def effects(results: Results, model: str, table: pd.DataFrame) -> dict[str, go.Figure]:
    """By term, strongest first, and all on one scale so that their sizes compare."""
    lowest = max(table["effect"].min() - EFFECT_MARGIN, LOWEST_EFFECT_SHOWN)
    highest = min(table["effect"].max() + EFFECT_MARGIN, HIGHEST_EFFECT_SHOWN)
    odds_axis = {
        "type": "log",
        "range": np.array([lowest, highest]) / np.log(10),  # in powers of ten
        "tickvals": ODDS_TICKS,
        "ticktext": [f"×{tick:g}" for tick in ODDS_TICKS],
    }
    terms = strongest.spans(table)["term"]
    return {term: _effect(results, model, table[table["term"] == term], odds_axis) for term in terms}


def _effect(results: Results, model: str, curve: pd.DataFrame, odds_axis: dict[str, Any]) -> go.Figure:
    term = curve["term"].iloc[0]
    values = curve["value"]
    term_axis = {"title": text.escape(text.term_name(term, logged=False))}
    if term == DAY_OF_SEASON:
        values = pd.Timestamp(results.dates[0]) + pd.to_timedelta(values, "D")
        term_axis |= {"tickformat": DAY_AND_MONTH, "hoverformat": DAY_AND_MONTH}

    odds = np.exp(curve[["effect", "low", "high"]].astype(float))
    colour = colour_of(results, model)
    edge = {"x": values, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    hover = "×%{y:.2f}<extra></extra>"
    traces = []
    if odds["low"].notna().any():
        traces.append(go.Scatter(y=odds["low"], **edge))
        traces.append(go.Scatter(y=odds["high"], fill="tonexty", fillcolor=translucent(colour), **edge))
    line = {"color": colour, "dash": "dot" if strongest.is_entangled(curve) else "solid"}
    traces.append(go.Scatter(x=values, y=odds["effect"], mode="lines", line=line, hovertemplate=hover))
    return figure(traces, 230, {"xaxis": term_axis, "yaxis": odds_axis, "showlegend": False})
