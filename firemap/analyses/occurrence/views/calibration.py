"""The part of the page on calibration that shows one learner before it was calibrated, and after."""

from firemap.analyses.occurrence.figures import curves as charts
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import curves
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

COLUMNS = [
    Column("model", "Model", model_name, words=True),
    Column("observed", "Observed", text.count),
    Column("predicted", "Predicted", text.count),
    Column("log_score", "Log score", "{:.5f}".format),
    Column("auc_pr", "AUC-PR", text.fixed(4)),
]


def before_and_after(selection: Selection) -> None:
    scores = curves.lesson(selection)
    reliability = curves.reliability(selection, curves.lesson_models(selection))
    uncalibrated = scores.iloc[0]
    overstatement = uncalibrated["predicted"] / uncalibrated["observed"]

    panel = layout.panels()
    with panel(
        "Why calibration matters", "The same model, before and after it was calibrated on the training seasons."
    ):
        layout.chart(charts.reliability(selection.results, reliability), "lesson")
    with panel("What changes", "It learned from samples in which half the rows had fire."):
        layout.finding(f"Uncalibrated, it predicts {overstatement:,.0f} times the fires that happened.")
        layout.table(scores, COLUMNS)
        layout.note("Calibration keeps the order of cell-days, so a ranking score such as AUC-PR cannot see the fault.")
        with layout.controls():
            downloads.table("Scores", "calibration", lambda: scores)
            downloads.table("Curves", "calibration_curves", lambda: reliability)
