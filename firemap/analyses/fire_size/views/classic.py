"""The burned-area page's parts on the classic models: regressions, the tree and the forests."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.fire_size import figures
from firemap.analyses.fire_size.results import exploration, scores, stored
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.fire_size.views.wording import MODEL_COLUMN, add_skill_column, model_name, variable_name
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

LETTERS = "S is place, T month and weekend, FWI the four codes, and M temperature, humidity and wind."
INDENT = "\u2003\u2003"  # em spaces, which HTML keeps


def show_area(results: Results) -> None:
    exported = scores.of_area(results)
    table = exported.copy()
    hectares = "{:,.3f}".format
    columns = [
        MODEL_COLUMN,
        Column("mae", "Test MAE (ha)", hectares, best="min"),
        add_skill_column(table, "mae_skill", "Skill on the median"),
        Column("rmse", "Test RMSE (ha)", hectares, best="min"),
        Column("train_mae", "Training MAE", hectares),
        Column("train_rmse", "Training RMSE", hectares),
        Column("aic", "AIC", text.fixed(3), best="min"),
        Column("adjusted_r2", "Adjusted R²", text.fixed(4)),
    ]
    layout.table(table, columns, tight=True)
    layout.note(f"All predict ln(1 + ha). {LETTERS} The forest’s training errors are out of bag.")
    downloads.table("Scores", "burned_area_scores", exported.copy)

    options = {name: model_name(name) for name in table["model"] if name != "median"}
    model = address.select("Look at", "fit", options, exploration.best_linear(results), width=260)
    _show_diagnostics(results, model)
    _show_coefficients(results, model)


def _show_diagnostics(results: Results, model: str) -> None:
    fires = exploration.residuals(results, model)
    panel = layout.panels()
    with panel("Residuals", "Training fires. A sound model leaves a shapeless cloud."):
        layout.chart(figures.residuals(results, model), "residuals")
    with panel("Normal quantiles", "Off the line, the errors are not normal, and the p-values are rough."):
        layout.chart(figures.normal_quantiles(results, model), "qq")
    with panel("Predicted against true", "Test fires."):
        layout.chart(figures.predicted_against_true(results, model), "predicted")
        downloads.table("Predictions", "burned_area_residuals", fires.copy)
    with panel("Nested F-tests", "A small p says that the larger model fits the training fires better."):
        tests = stored.table(results, "tests")
        columns = [
            Column("smaller", "Smaller", model_name, words=True),
            Column("larger", "Larger", model_name, words=True),
            Column("df", "df"),
            Column("f", "F", text.fixed(4)),
            Column("p_value", "p", text.p_value),
        ]
        layout.table(tests, columns, height=330, tight=True)
        downloads.table("F-tests", "burned_area_tests", tests.copy)


def _show_coefficients(results: Results, model: str) -> None:
    of_all_models = stored.table(results, "coefficients")
    coefficients = of_all_models[of_all_models["model"] == model]
    if coefficients.empty:
        return
    st.subheader(f"Coefficients: {model_name(model)}", anchor=False)
    columns = [
        Column("term", "Term", words=True),
        Column("estimate", "Estimate", text.fixed(6)),
        Column("standard_error", "Standard error", text.fixed(6)),
        Column("low", "2.5%", text.fixed(6)),
        Column("high", "97.5%", text.fixed(6)),
        Column("statistic", "t or z", text.fixed(3)),
        Column("p_value", "p", text.p_value),
    ]
    layout.table(coefficients, columns, height=420, tight=True)
    downloads.table("Coefficients", "burned_area_coefficients", of_all_models.copy)


def show_classes(results: Results) -> None:
    exported = scores.of_classes(results)
    found = exported["large_called_large"]
    large_fires = found + exported["large_called_small"]
    table = exported.assign(found=list(map("{:,} of {:,}".format, found, large_fires)))
    percent = "{:.1%}".format
    columns = [
        MODEL_COLUMN,
        Column("aic", "AIC", text.fixed(4), best="min"),
        Column("held_out_accuracy", "Accuracy, held out in training", percent, best="max"),
        Column("accuracy", "Test accuracy", percent),
        Column("found", "Large fires found"),
        add_skill_column(table, "error_skill", "Errors saved on no predictors"),
    ]
    layout.table(table, columns, tight=True)
    layout.note(
        f"A large fire is over {results.summary(FireSizeSummary).large:g} ha, and is called at a chance of one "
        "half. Always giving the commoner answer is often right, so compare each accuracy with that of no predictors. "
        f"Held out means ten-fold cross-validation, or for the forest out of bag. {LETTERS}"
    )
    downloads.table("Large against small", "burned_area_classes", exported.copy)

    by_model = exported.set_index("model")
    options = {name: model_name(name) for name in by_model.index}
    model = address.select("Look at", "classifier", options, by_model["held_out_accuracy"].idxmax(), width=300)
    _show_confusion_matrix(by_model.loc[model])
    _show_coefficients(results, model)


def _show_confusion_matrix(counts: pd.Series) -> None:
    rows = [(was, counts[f"{was}_called_small"], counts[f"{was}_called_large"]) for was in ("small", "large")]
    columns = [
        Column("was", "Test fires", "Was {}".format, words=True),
        Column("small", "Called small", text.count),
        Column("large", "Called large", text.count),
    ]
    with st.container(width=420):
        layout.table(pd.DataFrame(rows, columns=["was", "small", "large"]), columns)


def show_trees(results: Results) -> None:
    st.subheader("The regression tree", anchor=False)
    _show_tree(stored.table(results, "tree"))
    tuning = stored.table(results, "tuning")
    panel = layout.panels()
    for task, (predicted, error_name) in figures.FORESTS.items():
        candidates = tuning[tuning["task"] == task]
        chosen = candidates[candidates["chosen"]].iloc[0]
        lead = f"{error_name}, out of bag. Chosen: depth {chosen['depth']}, {chosen['tries']} predictors."
        with panel(f"Forest of {predicted}", lead):
            layout.chart(figures.forest_tuning(results, task), f"tuning_{task}")
            layout.chart(figures.forest_growth(results, task), f"growth_{task}")
    with layout.controls():
        for name, label in {"tree": "Tree", "tuning": "Tuning", "growth": "Error by trees"}.items():
            downloads.table(label, f"burned_area_{name}", stored.table(results, name).copy)


def _show_tree(nodes: pd.DataFrame) -> None:
    lines = [INDENT * node.depth + f"{variable_name(node.variable)} {node.rule}".strip() for node in nodes.itertuples()]
    table = nodes.assign(rule=lines, size=np.expm1(nodes["mean_log_area"]), look=np.where(nodes["leaf"], "strong", ""))
    columns = [
        Column("rule", "Each line narrows the one it is under; leaves are bold", words=True, look="look"),
        Column("fires", "Training fires", text.count),
        Column("size", "Predicted (ha)", text.fixed(2), bar=True),
    ]
    layout.table(table, columns, tight=True)
