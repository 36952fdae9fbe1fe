"""The parts of the Data page on what the occurrence models were given."""

from collections.abc import Sequence

import streamlit as st

from firemap.analyses.occurrence.figures.data import fires_by_day
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.views import notices, pickers, pictures
from firemap.names import ALL, DAY_OF_SEASON
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.map import view
from firemap.ui.markup import Column


def fires(results: Results) -> None:
    st.subheader("The fires", anchor=False)
    cause = pickers.cause(results)
    by_day = fits.fires_by_day(results, cause)
    by_cell = fits.fires_by_cell(results, cause)
    left, right = st.columns(2, gap="large")
    with left:
        layout.chart(fires_by_day(results, cause), "fires_by_day")
    with right:
        picture = pictures.of_fire_counts(results, by_cell["training"], "Fires in the training seasons")
        view.show("data", results, view.CELLS, [picture], height=380)
    with layout.controls():
        downloads.table("By day of the year", "fires_by_day", lambda: by_day)
        downloads.table("By cell", "fires_by_cell", lambda: by_cell)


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
