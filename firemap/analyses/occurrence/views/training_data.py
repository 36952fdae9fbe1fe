"""The parts of the Data page on what the occurrence models were given."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.views import notices, pickers, pictures
from firemap.analyses.occurrence.views.model_charts import FIRE_COLOUR
from firemap.names import ALL, DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, draw
from firemap.ui.map import view
from firemap.ui.markup import Column

ANY_YEAR = 2001  # for an axis of months and days. Neither it nor the next has a leap day


def fires(results: Results) -> None:
    st.subheader("The fires", anchor=False)
    cause = pickers.cause(results)
    by_day = fits.fires_by_day(results, cause)
    by_cell = fits.fires_by_cell(results, cause)
    left, right = st.columns(2, gap="large")
    with left:
        _chart_by_day(by_day)
    with right:
        picture = pictures.of_fire_counts(results, by_cell["training"], "Fires in the training seasons")
        view.show("data", results, view.CELLS, [picture], height=380)
    with layout.controls():
        downloads.table("By day of the year", "fires_by_day", lambda: by_day)
        downloads.table("By cell", "fires_by_cell", lambda: by_cell)


def _chart_by_day(table: pd.DataFrame) -> None:
    opening_day = table["day"].iloc[0]
    dates = []
    for month_day in table["day"]:
        year = ANY_YEAR if month_day >= opening_day else ANY_YEAR + 1  # a season may run over New Year
        dates.append(f"{year}-{month_day}")
    traces = [
        go.Bar(x=dates, y=table["training"], name="Training seasons", marker={"color": OBSERVED, "line": {"width": 0}}),
        go.Scatter(x=dates, y=table["test"], name="Test seasons", line={"color": FIRE_COLOUR, "width": 1}),
    ]
    chart_layout = {
        "xaxis": {"tickformat": DAY_AND_MONTH, "hoverformat": DAY_AND_MONTH},
        "yaxis": {"title": "Mean fires a day", "hoverformat": ".1f"},
        "bargap": 0,
    }
    draw(traces, "fires_by_day", 420, chart_layout)


def fitted_models(results: Results) -> None:
    st.subheader("The fits", anchor=False)
    notices.fit_warnings(results, results.models, ALL)
    if fits.warnings(results).empty:
        layout.note("No fit gave a warning.")
    _predictors(results)
    _added_models(results)
    _candidates(results)


def _predictors(results: Results) -> None:
    def listed(names: Sequence[str]) -> str:
        return "; ".join(map(_label, names))

    predictors = results.occurrence.predictors
    of_gam = [DAY_OF_SEASON, "position", *predictors.weather, *predictors.static]
    layout.note(f"The GAM’s predictors: {listed(of_gam)}.")
    if predictors.more:
        layout.note(f"Learners that take all predictors also get: {listed(predictors.more)}.")


def _added_models(results: Results) -> None:
    for name, origin in results.occurrence.added.items():
        if origin.classifier:
            layout.note(f"{name} is a Python classifier. Its test-season predictions are kept from an earlier build.")
        else:
            files = ", ".join(origin.inputs)
            layout.note(f"{name} was fitted elsewhere, and added from {files}. What it has seen is not known.")


def _candidates(results: Results) -> None:
    candidates = fits.candidates(results).sort_values(["cause", "training_log_score"])
    columns = [
        Column("cause", "Cause", text.cause_name, words=True),
        Column("candidate", "Model", model_name, words=True),
        Column("training_log_score", "Log score on held-out training seasons", "{:.5f}".format),
    ]
    if not candidates["kept"].all():
        columns.append(Column("kept", "Chosen", lambda is_kept: "Yes" if is_kept else ""))
    layout.table(candidates, columns)
    downloads.table("Training scores", "candidates", lambda: candidates)


def weather(results: Results) -> None:
    summary = results.occurrence.weather
    if not summary:
        return
    st.subheader(f"Weather, from {text.counted(summary.sites, 'site')}", anchor=False)
    methods = fits.interpolation(results)
    columns = [
        Column("reading", "Reading", _label, words=True),
        Column("method", "Interpolated by", words=True),
        Column("rmse", "RMSE at a site left out", text.fixed(1)),
    ]
    layout.table(methods, columns)
    downloads.table("Interpolation", "interpolation", lambda: methods)


def _label(predictor: str) -> str:
    return text.term_name(predictor, logged=False)
