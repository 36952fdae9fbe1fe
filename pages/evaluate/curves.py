"""Do a model's probabilities come true, and does it rank fires above other cell-days?"""

import streamlit as st

from firemap.analyses.occurrence.results import curves, extremes
from firemap.analyses.occurrence.views import calibration, extreme_days, filters, notices, pickers
from firemap.analyses.occurrence.views import comparison_charts as charts
from firemap.ui import downloads, layout, studies

results = studies.current()
layout.heading(
    results,
    "Calibration and ranking",
    "Do the probabilities come true, and are fires ranked first? With observed weather.",
)
with layout.controls():
    selection = filters.selection(results)
models = filters.models(results)
notices.fit_warnings(results, models, selection.cause)

reliability = curves.reliability(selection, models)
by_season = curves.by_season(selection, models)
ranking = curves.ranking(selection, models)
murphy = curves.murphy(selection, models)
if ranking.empty:
    st.info("These cell-days had no fire, so there is nothing to rank or calibrate against. Choose more of them.")
    st.stop()

extreme = extremes.extreme_days(selection, models)
model = pickers.chosen_model(results)
if model not in set(extreme["model"]):
    model = extreme["model"].iloc[-1]
layout.finding(extreme_days.answer(extreme, model))

panel = layout.panels()
with panel(
    "Reliability", "On the grey line, a chance of 1% burns one time in a hundred. Below it, a model cries wolf."
):
    charts.reliability(results, reliability, "reliability")
with panel("On extreme days", "Below the grey line, more fires came than a model expected. Bars are 95% intervals."):
    extreme_days.chart(results, extreme)
extreme_days.figures(results, extreme, model)

with panel("Predicted over observed, by season", "Cell-days with fire. Above 1, a model expected too many."):
    charts.by_season(results, by_season)
with panel(
    "Fires caught in the top cell-days", "Watching this share of cell-days would have caught this share of fires."
):
    charts.capture(results, ranking)
with panel("Murphy diagram", "The cost of acting on each threshold. The lowest line is the best model for it."):
    charts.murphy(results, murphy)
with panel("Precision and recall", "Higher is better. Precision is on a log scale."):
    charts.precision_recall(results, ranking)
with panel("ROC", "Nearer the top left is better. With fires this rare, it flatters every model."):
    charts.roc(results, ranking)
with layout.controls():
    downloads.table("Reliability", "reliability", lambda: reliability)
    downloads.table("Extreme days", "extreme_days", lambda: extreme)
    downloads.table("By season", "by_season", lambda: by_season)
    downloads.table("Ranking curves", "ranking", lambda: ranking)
    downloads.table("Murphy diagram", "murphy", lambda: murphy)

if results.occurrence.calibration_lesson:
    st.divider()
    calibration.before_and_after(selection)
