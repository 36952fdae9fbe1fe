"""The susceptibility page's account of how well each map ranks fires."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.susceptibility.results import validation
from firemap.analyses.susceptibility.results.maps import FIFTH_NAMES, MODELS, Maps
from firemap.analyses.susceptibility.results.stored import Split, StoredSusceptibility
from firemap.ui import charts, downloads, layout, text
from firemap.ui.markup import Column

MODEL_NAMES = {"ebf": "Evidential belief", "logistic": "Logistic", "ensemble": "Ensemble", "boosted": "Boosted"}
COLOURS = {"ebf": "#0072b2", "logistic": "#009e73", "ensemble": "#e69f00", "boosted": "#9d1f45"}
MODEL_COLUMN = Column("model", "Model", MODEL_NAMES.__getitem__, words=True)
THREE_DECIMALS = text.fixed(3)
CHART_HEIGHT = 300


def held_out(stored: StoredSusceptibility) -> str:
    """A sentence on which fires were learned from, and which were held out."""
    if stored.summary.split == "years":
        training = "{} to {}".format(*stored.period.train)
        testing = "{} to {}".format(*stored.period.test)
        return f"Learned from the fires of {training}, and validated on {testing}."
    if stored.summary.split == "blocks":
        return "Learned from 70% of the land, in blocks, and validated on the rest."
    return "Learned from 70% of the fires, drawn at random, and validated on the rest. That flatters every model."


def auc_figures(maps: Maps) -> None:
    scores = validation.scores(maps).query("split == 'validation'")
    figures = [
        (f"{MODEL_NAMES[row.model]}: AUC", THREE_DECIMALS(row.auc), _interval(row.auc_low, row.auc_high))
        for row in scores.itertuples()
    ]
    layout.figures(figures)
    if scores.empty:
        layout.note("No pixel has a validation fire, so there is no AUC.")


def _interval(low: float, high: float) -> str:
    return "too few fires for an interval" if np.isnan(low) else f"95%: {low:.3f} to {high:.3f}"


def validation_tables(maps: Maps) -> None:
    scores = validation.scores(maps)
    curves = validation.curves(maps)
    shares = validation.class_shares(maps)
    pairs = validation.pairs(maps)
    panel = layout.panels()
    with panel("Prediction rate", "On fires that no model saw. This is the one to trust."):
        _rate_chart(curves, "validation")
        _score_table(scores, "validation")
    with panel("Success rate", "On the training fires, which the boosted map’s density has seen."):
        _rate_chart(curves, "train")
        _score_table(scores, "train")
    with panel("Validation fires by class", "Each class is a fifth of the land, unless many pixels tie."):
        _share_table(shares)
    caveat = "Wilcoxon’s test takes fire pixels as independent, so it is too sure. The interval is not."
    with panel("Do the maps differ?", caveat):
        _pair_table(pairs)
    with layout.controls():
        downloads.table("Scores", "susceptibility_scores", scores.copy)
        downloads.table("Curves", "susceptibility_curves", curves.copy)
        downloads.table("Shares", "susceptibility_shares", shares.copy)
        downloads.table("Pairs", "susceptibility_pairs", pairs.copy)


def _rate_chart(curves: pd.DataFrame, split: Split) -> None:
    traces = []
    for model, curve in curves[curves["split"] == split].groupby("model", sort=False):
        line = {"color": COLOURS[model]}
        traces.append(
            go.Scatter(x=curve["land"], y=curve["fires"], name=MODEL_NAMES[model], line=line, hovertemplate="%{y:.0%}")
        )
    dotted = {"color": charts.OBSERVED, "dash": "dot"}
    traces.append(go.Scatter(x=[0, 1], y=[0, 1], name="Chance", mode="lines", line=dotted, hoverinfo="skip"))
    axes = {
        "xaxis": {"title": "Share of the land, from the highest down", "tickformat": ".0%"},
        "yaxis": {"title": "Share of fires", "tickformat": ".0%"},
    }
    charts.draw(traces, f"rate_{split}", CHART_HEIGHT, axes)


def _score_table(scores: pd.DataFrame, split: Split) -> None:
    rows = scores[scores["split"] == split]
    intervals = list(map(_interval, rows["auc_low"], rows["auc_high"]))
    columns = [
        MODEL_COLUMN,
        Column("auc", "AUC", THREE_DECIMALS, best="max", beside="interval"),
        Column("sensitivity", "Sensitivity", text.whole_percent),
        Column("specificity", "Specificity", text.whole_percent),
    ]
    layout.table(rows.assign(interval=intervals), columns)


def _share_table(shares: pd.DataFrame) -> None:
    """A row per class from the highest down, and a column per model."""
    table = pd.DataFrame({"class": FIFTH_NAMES})
    columns = [Column("class", "Class", words=True)]
    for model in MODELS:
        rows = shares[shares["model"] == model]
        table[model] = rows["validation_fires"].to_numpy()
        table[f"{model} land"] = [f"{share:.0%} of land" for share in rows["land"]]
        columns.append(Column(model, MODEL_NAMES[model], text.whole_percent, beside=f"{model} land"))
    layout.table(table[::-1], columns)


def _pair_table(pairs: pd.DataFrame) -> None:
    intervals = list(map(_interval, pairs["gain_low"], pairs["gain_high"]))
    columns = [
        MODEL_COLUMN,
        Column("other", "Against", MODEL_NAMES.__getitem__, words=True),
        Column("auc_gain", "Gain in AUC", "{:+.3f}".format, beside="interval"),
        Column("z", "z", text.fixed(1)),
        Column("p_value", "p", text.p_value),
    ]
    layout.table(pairs.assign(interval=intervals), columns)
