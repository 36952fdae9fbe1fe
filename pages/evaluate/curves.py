"""Do a model's probabilities come true, and does it rank fires above other cell-days?"""

import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import curves
from firemap.analyses.occurrence.views import comparison_charts as charts
from firemap.analyses.occurrence.views import filters, notices
from firemap.ui import downloads, layout, studies, text
from firemap.ui.markup import Column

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
reliability, seasons = curves.reliability(selection, models), curves.by_season(selection, models)
ranking, murphy = curves.ranking(selection, models), curves.murphy(selection, models)
if ranking.empty:
    st.info("These cell-days had no fire, so there is nothing to rank or calibrate against. Choose more of them.")
    st.stop()

panels = layout.panels()
with panels(
    "Reliability", "On the grey line, a chance of 1% burns one time in a hundred. Below it, a model cries wolf."
):
    charts.reliability(results, reliability, "reliability")
with panels("Predicted over observed, by season", "Cell-days with fire. Above 1, a model expected too many."):
    charts.by_season(results, seasons)
with panels(
    "Fires caught in the top cell-days", "Watching this share of cell-days would have caught this share of fires."
):
    charts.capture(results, ranking)
with panels("Murphy diagram", "The cost of acting on each threshold. The lowest line is the best model for it."):
    charts.murphy(results, murphy)
with panels("Precision and recall", "Higher is better. Precision is on a log scale."):
    charts.precision_recall(results, ranking)
with panels("ROC", "Nearer the top left is better. With fires this rare, it flatters every model."):
    charts.roc(results, ranking)
with layout.controls():
    downloads.table("Reliability", "reliability", lambda: reliability)
    downloads.table("By season", "by_season", lambda: seasons)
    downloads.table("Ranking curves", "ranking", lambda: ranking)
    downloads.table("Murphy diagram", "murphy", lambda: murphy)

if results.occurrence.calibration_lesson:
    st.divider()
    lesson, lesson_curves = curves.lesson(selection), curves.reliability(selection, curves.lesson_models(selection))
    before = lesson.iloc[0]
    with panels(
        "Why calibration matters", "The same model, before and after it was calibrated on the training seasons."
    ):
        charts.reliability(results, lesson_curves, "lesson")
    with panels("What changes", "It learned from samples in which half the rows had fire."):
        layout.finding(
            f"Uncalibrated, it predicts {before['predicted'] / before['observed']:,.0f} times the fires that happened."
        )
        columns = [
            Column("model", "Model", model_name, words=True),
            Column("observed", "Observed", text.count),
            Column("predicted", "Predicted", text.count),
            Column("log_score", "Log score", "{:.5f}".format),
            Column("auc_pr", "AUC-PR", text.fixed(4)),
        ]
        layout.table(lesson, columns)
        layout.note("Calibration keeps the order of cell-days, so a ranking score such as AUC-PR cannot see the fault.")
        with layout.controls():
            downloads.table("Scores", "calibration", lambda: lesson)
            downloads.table("Curves", "calibration_curves", lambda: lesson_curves)
