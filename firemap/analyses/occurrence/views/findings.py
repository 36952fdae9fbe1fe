"""The parts of the page on what a model learned."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.occurrence.views.model_charts import colour_of
from firemap.names import DAY_OF_SEASON, STRIKES
from firemap.store.results import Results
from firemap.ui import layout, text
from firemap.ui.charts import DAY_AND_MONTH, figure, translucent
from firemap.ui.markup import Column

CHARTS_ABREAST = 4
ODDS_TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
# In log odds. The axis of effects stops just beyond the outermost ticks.
LOWEST_EFFECT_SHOWN = -4.7
HIGHEST_EFFECT_SHOWN = 3.5
EFFECT_MARGIN = 0.3
LARGEST_COEFFICIENT = 20  # whose odds ratio is written out

TERM_COLUMN = Column("term", "Predictor", text.term_name, words=True)


def settings(results: Results, model: str, cause: str) -> None:
    chosen = results.occurrence.settings.get(model, {}).get(cause)
    if chosen:
        entries = [f"{name} = {str(value).lower()}" for name, value in chosen.items() if value is not None]
        layout.note(f"Settings: {', '.join(entries)}.")


def nothing_to_show(results: Results, model: str) -> None:
    if model == STRIKES:
        reason = "It is the default model, corrected by boosted trees of the strikes"
    elif model in results.occurrence.added:
        reason = "It was fitted elsewhere"
    else:
        reason = "It weighs no predictors"
    st.info(f"{reason}, so there is nothing to show. Choose another model.")


def effects(results: Results, model: str, table: pd.DataFrame) -> None:
    """A chart for each term, all on one scale so that their sizes compare."""
    st.subheader("Effects on the odds of fire", anchor=False)
    layout.note("Each predictor’s effect with the others held still, with a 95% band. ×1 is the average cell-day.")
    lowest = max(table["effect"].min() - EFFECT_MARGIN, LOWEST_EFFECT_SHOWN)
    highest = min(table["effect"].max() + EFFECT_MARGIN, HIGHEST_EFFECT_SHOWN)
    odds_axis = {
        "type": "log",
        "range": np.array([lowest, highest]) / np.log(10),  # in powers of ten
        "tickvals": ODDS_TICKS,
        "ticktext": [f"×{tick:g}" for tick in ODDS_TICKS],
    }
    for number, (_, curve) in enumerate(table.groupby("term", sort=False)):
        if number % CHARTS_ABREAST == 0:
            columns = st.container(key=f"narrow_columns_{number}").columns(CHARTS_ABREAST)
        with columns[number % CHARTS_ABREAST]:
            _effect_chart(results, model, curve, odds_axis, key=f"effect_{number}")


def _effect_chart(results: Results, model: str, curve: pd.DataFrame, odds_axis: dict[str, Any], key: str) -> None:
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
    traces = [
        go.Scatter(y=odds["low"], **edge),
        go.Scatter(y=odds["high"], fill="tonexty", fillcolor=translucent(colour), **edge),
        go.Scatter(x=values, y=odds["effect"], mode="lines", line={"color": colour}, hovertemplate=hover),
    ]
    layout.chart(figure(traces, 230, {"xaxis": term_axis, "yaxis": odds_axis, "showlegend": False}), key)


def coefficients(table: pd.DataFrame) -> None:
    st.subheader("Coefficients", anchor=False)
    odds_ratio = np.exp(table["coefficient"].clip(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT))
    columns = [
        TERM_COLUMN,
        Column("coefficient", "Log odds per unit", partial(text.significant, digits=3)),
        Column("standard_error", "Standard error", text.significant),
        Column("odds_ratio", "Odds ratio per unit", partial(text.significant, digits=4)),
    ]
    layout.table(table.assign(odds_ratio=odds_ratio), columns)


def term_tests(table: pd.DataFrame) -> None:
    st.subheader("Likelihood-ratio tests", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("chi_squared", "χ²", "{:,.1f}".format, bar=True),
        Column("df", "Degrees of freedom", text.fixed(1)),
        Column("p_value", "p", text.p_value),
    ]
    layout.table(table.sort_values("chi_squared", ascending=False), columns)
    layout.note(
        "The fit against one without that predictor. The tests take cell-days as independent, so they are too sure."
    )


def importance(table: pd.DataFrame) -> None:
    st.subheader("Importance", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("importance", "Rise in the log score when it is shuffled", text.signed_percent, bar=True),
    ]
    layout.table(table.sort_values("importance", ascending=False), columns)
    layout.note("Measured on held-out training seasons. Predictors that say the same thing share their importance.")
