"""The parts of the page on what a model learned."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.occurrence.naming import kind_of
from firemap.analyses.occurrence.results import strongest
from firemap.analyses.occurrence.views.model_charts import colour_of
from firemap.names import DAY_OF_SEASON, STRIKES
from firemap.store.results import Results
from firemap.ui import layout, text
from firemap.ui.charts import DAY_AND_MONTH, figure, translucent
from firemap.ui.markup import Column

CHARTS_ABREAST = 4
CHARTS_AT_FIRST = 8
BAR_HEIGHT = 22  # pixels
BARS_MARGIN = 70
PALE = 0.3
IMPORTANCE_TITLE = "Rise in the log score when it is shuffled"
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


def picture(results: Results, model: str, tables: dict[str, pd.DataFrame]) -> None:
    """The model's effects or, if it has none, how much it gains from each predictor."""
    tests = tables.get("term_tests")
    if "effects" in tables:
        _effects(results, model, tables["effects"], tests)
    elif tests is not None:
        is_clear = tests["p_value"] < strongest.SIGNIFICANT
        layout.note("A pale bar’s predictor could have no effect.")
        _bars(results, model, tests["term"], tests["chi_squared"], {"title": "Gain in fit (χ²)"}, is_clear)
    elif "importance" in tables:
        table = tables["importance"]
        axis = {"title": IMPORTANCE_TITLE, "tickformat": "+.1~%"}
        _bars(results, model, table["term"], table["importance"], axis, table["importance"] > 0)
    if kind_of(model) == "adaptive" and "effects" not in tables:
        layout.note("These results were built before this model showed its effects. Build the study again to see them.")


def _bars(
    results: Results, model: str, terms: pd.Series, sizes: pd.Series, axis: dict[str, Any], is_clear: pd.Series
) -> None:
    marker = {"color": colour_of(results, model), "opacity": np.where(is_clear, 1, PALE)}
    names = [text.escape(text.term_name(term)) for term in terms]
    bars = go.Bar(x=sizes, y=names, orientation="h", marker=marker, name="")
    term_axis = {"type": "category", "categoryorder": "total ascending"}
    height = BARS_MARGIN + BAR_HEIGHT * len(terms)
    chart_layout = {"xaxis": axis, "yaxis": term_axis, "showlegend": False, "hovermode": "closest"}
    layout.chart(figure([bars], height, chart_layout), "strengths")


def _about_effects(table: pd.DataFrame, tests: pd.DataFrame | None) -> str:
    if table["low"].isna().all():
        return (
            "How the odds change as each predictor moves a little at a time, with the others and the recent fires held "
            "still. There is no band, so take small bends as noise. A dotted line’s predictor all but follows from the "
            "others, whose effects may share or cancel its own."
        )
    words = "Each predictor’s effect with the others held still."
    if strongest.allows_for_clusters(tests):
        return f"{words} The 95% band allows for fires that cluster by day, spell and place."
    return f"{words} The 95% band takes fires as independent, so it is too narrow."


def _effects(results: Results, model: str, table: pd.DataFrame, tests: pd.DataFrame | None) -> None:
    """A chart for each term, strongest first, and all on one scale so that their sizes compare."""
    if table.empty:
        return
    st.subheader("Effects on the odds of fire", anchor=False)
    layout.note(f"{_about_effects(table, tests)} ×1 is the average cell-day.")
    lowest = max(table["effect"].min() - EFFECT_MARGIN, LOWEST_EFFECT_SHOWN)
    highest = min(table["effect"].max() + EFFECT_MARGIN, HIGHEST_EFFECT_SHOWN)
    odds_axis = {
        "type": "log",
        "range": np.array([lowest, highest]) / np.log(10),  # in powers of ten
        "tickvals": ODDS_TICKS,
        "ticktext": [f"×{tick:g}" for tick in ODDS_TICKS],
    }
    curves = [table[table["term"] == term] for term in strongest.spans(table)["term"]]

    def draw_charts(numbers: range) -> None:
        for number in numbers:
            if number % CHARTS_ABREAST == 0:
                columns = st.container(key=f"narrow_columns_{number}").columns(CHARTS_ABREAST)
            with columns[number % CHARTS_ABREAST]:
                _effect_chart(results, model, curves[number], odds_axis, key=f"effect_{number}")

    draw_charts(range(min(len(curves), CHARTS_AT_FIRST)))
    weaker = len(curves) - CHARTS_AT_FIRST
    if weaker > 0 and st.toggle(f"Show {text.counted(weaker, 'weaker predictor')}", key="weaker_effects"):
        draw_charts(range(CHARTS_AT_FIRST, len(curves)))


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
    traces = []
    if odds["low"].notna().any():
        traces.append(go.Scatter(y=odds["low"], **edge))
        traces.append(go.Scatter(y=odds["high"], fill="tonexty", fillcolor=translucent(colour), **edge))
    line = {"color": colour, "dash": "dot" if strongest.is_entangled(curve) else "solid"}
    traces.append(go.Scatter(x=values, y=odds["effect"], mode="lines", line=line, hovertemplate=hover))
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
    st.subheader("Tests", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("chi_squared", "Likelihood-ratio χ²", "{:,.1f}".format, bar=True),
        Column("df", "Degrees of freedom", text.fixed(1)),
        Column("p_value", "p", text.p_value),
    ]
    words = "χ² sets the fit against one without that predictor. "
    if strongest.allows_for_clusters(table):
        columns.insert(-1, Column("design_effect", "Design effect", "×{:.1f}".format))
        words += (
            "It takes cell-days as independent, so p comes from a test that does not. "
            "The design effect is how many times larger the variance is because fires cluster."
        )
    else:
        words += "These results’ tests take cell-days as independent, so they are too sure. A new build’s do not."
    layout.table(table.sort_values("chi_squared", ascending=False), columns)
    layout.note(words)


def importance(table: pd.DataFrame) -> None:
    st.subheader("Importance", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("importance", IMPORTANCE_TITLE, text.signed_percent, bar=True),
    ]
    layout.table(table.sort_values("importance", ascending=False), columns)
    layout.note("Measured on held-out training seasons. Predictors that say the same thing share their importance.")
