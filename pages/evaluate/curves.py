"""Do a model's probabilities come true, and does it rank fires above other cell-days?"""

import streamlit as st

from firemap.analyses.occurrence.figures import curves as charts
from firemap.analyses.occurrence.figures import extreme_days
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import curves, extremes
from firemap.analyses.occurrence.views import calibration, filters, notices, pickers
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
    layout.chart(charts.reliability(results, reliability), "reliability")
with panel("On extreme days", "Below the grey line, more fires came than a model expected. Bars are 95% intervals."):
    layout.chart(extreme_days.chart(results, extreme), "extreme_days")
layout.subheading(f"{model_name(model)} on extreme days")
st.html(extreme_days.in_numbers(results, extreme, model))

with panel("Predicted over observed, by season", "Cell-days with fire. Above 1, a model expected too many."):
    layout.chart(charts.by_season(results, by_season), "by_season")
with panel(
    "Fires caught in the top cell-days", "Watching this share of cell-days would have caught this share of fires."
):
    layout.chart(charts.capture(results, ranking), "capture")
with panel("Murphy diagram", "The cost of acting on each threshold. The lowest line is the best model for it."):
    layout.chart(charts.murphy(results, murphy), "murphy")
with panel("Precision and recall", "Higher is better. Precision is on a log scale."):
    layout.chart(charts.precision_recall(results, ranking), "precision_recall")
with panel("ROC", "Nearer the top left is better. With fires this rare, it flatters every model."):
    layout.chart(charts.roc(results, ranking), "roc")
with layout.controls():
    downloads.table("Reliability", "reliability", lambda: reliability)
    downloads.table("Extreme days", "extreme_days", lambda: extreme)
    downloads.table("By season", "by_season", lambda: by_season)
    downloads.table("Ranking curves", "ranking", lambda: ranking)
    downloads.table("Murphy diagram", "murphy", lambda: murphy)

if results.occurrence.calibration_lesson:
    st.divider()
    calibration.before_and_after(selection)
