"""The susceptibility page's account of how well each map ranks fires."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.susceptibility.results import validation
from firemap.analyses.susceptibility.results.maps import FIFTH_NAMES, MODELS, Maps
from firemap.analyses.susceptibility.results.stored import Split, StoredSusceptibility
from firemap.language import mark, tr
from firemap.ui import charts, downloads, layout, text
from firemap.ui.markup import Column

MODEL_NAMES = {
    "ebf": mark("Evidential belief"),
    "logistic": mark("Logistic"),
    "ensemble": mark("Ensemble"),
    "boosted": mark("Boosted"),
}
COLOURS = {"ebf": "#0072b2", "logistic": "#009e73", "ensemble": "#e69f00", "boosted": "#9d1f45"}
THREE_DECIMALS = text.fixed(3)
CHART_HEIGHT = 300


def _model_name(model: str) -> str:
    return tr(MODEL_NAMES[model])


def _seasons(first: int, last: int) -> str:
    return tr("{low} to {high}", low=first, high=last)


def held_out(stored: StoredSusceptibility) -> str:
    """A sentence on which fires were learned from, and which were held out."""
    if stored.summary.split == "years":
        training = _seasons(*stored.period.train)
        testing = _seasons(*stored.period.test)
        return tr(
            "Learned from the fires of {training}, and validated on {testing}.", training=training, testing=testing
        )
    if stored.summary.split == "blocks":
        return tr("Learned from 70% of the land, in blocks, and validated on the rest.")
    return tr("Learned from 70% of the fires, drawn at random, and validated on the rest. That flatters every model.")


def auc_figures(maps: Maps) -> None:
    scores = validation.scores(maps).query("split == 'validation'")
    figures = [
        (text.named(_model_name(row.model), "AUC"), THREE_DECIMALS(row.auc), _interval(row.auc_low, row.auc_high))
        for row in scores.itertuples()
    ]
    layout.figures(figures)
    if scores.empty:
        layout.note(tr("No pixel has a validation fire, so there is no AUC."))


def _interval(low: float, high: float) -> str:
    if np.isnan(low):
        return tr("too few fires for an interval")
    return tr("95%: {low} to {high}", low=THREE_DECIMALS(low), high=THREE_DECIMALS(high))


def validation_tables(maps: Maps) -> None:
    scores = validation.scores(maps)
    curves = validation.curves(maps)
    shares = validation.class_shares(maps)
    pairs = validation.pairs(maps)
    panel = layout.panels()
    with panel(tr("Prediction rate"), tr("On fires that no model saw. This is the one to trust.")):
        _rate_chart(curves, "validation")
        _score_table(scores, "validation")
    with panel(tr("Success rate"), tr("On the training fires, which the boosted map’s density has seen.")):
        _rate_chart(curves, "train")
        _score_table(scores, "train")
    with panel(tr("Validation fires by class"), tr("Each class is a fifth of the land, unless many pixels tie.")):
        _share_table(shares)
    caveat = tr("Wilcoxon’s test takes fire pixels as independent, so it is too sure. The interval is not.")
    with panel(tr("Do the maps differ?"), caveat):
        _pair_table(pairs)
    with layout.controls():
        downloads.table(tr("Scores"), "susceptibility_scores", scores.copy)
        downloads.table(tr("Curves"), "susceptibility_curves", curves.copy)
        downloads.table(tr("Shares"), "susceptibility_shares", shares.copy)
        downloads.table(tr("Pairs"), "susceptibility_pairs", pairs.copy)


def _rate_chart(curves: pd.DataFrame, split: Split) -> None:
    traces = []
    for model, curve in curves[curves["split"] == split].groupby("model", sort=False):
        line = {"color": COLOURS[model]}
        traces.append(
            go.Scatter(
                x=curve["land"],
                y=curve["fires"],
                name=text.escape(_model_name(model)),
                line=line,
                hovertemplate="%{y:.0%}",
            )
        )
    dotted = {"color": charts.OBSERVED, "dash": "dot"}
    traces.append(
        go.Scatter(x=[0, 1], y=[0, 1], name=text.escape(tr("By chance")), mode="lines", line=dotted, hoverinfo="skip")
    )
    axes = {
        "xaxis": {"title": text.escape(tr("Share of the land, from the highest down")), "tickformat": ".0%"},
        "yaxis": {"title": text.escape(tr("Share of fires")), "tickformat": ".0%"},
    }
    layout.chart(charts.figure(traces, CHART_HEIGHT, axes), f"rate_{split}")


def _score_table(scores: pd.DataFrame, split: Split) -> None:
    rows = scores[scores["split"] == split]
    intervals = list(map(_interval, rows["auc_low"], rows["auc_high"]))
    columns = [
        Column("model", tr("Model"), _model_name, words=True),
        Column("auc", "AUC", THREE_DECIMALS, best="max", beside="interval"),
        Column("sensitivity", tr("Sensitivity"), text.whole_percent),
        Column("specificity", tr("Specificity"), text.whole_percent),
    ]
    layout.table(rows.assign(interval=intervals), columns)


def _share_table(shares: pd.DataFrame) -> None:
    """A row per class from the highest down, and a column per model."""
    table = pd.DataFrame({"class": FIFTH_NAMES})
    columns = [Column("class", tr("Class"), tr, words=True)]
    for model in MODELS:
        rows = shares[shares["model"] == model]
        table[model] = rows["validation_fires"].to_numpy()
        table[f"{model} land"] = [tr("{share} of land", share=text.percent(share)) for share in rows["land"]]
        columns.append(Column(model, _model_name(model), text.whole_percent, beside=f"{model} land"))
    layout.table(table[::-1], columns)


def _pair_table(pairs: pd.DataFrame) -> None:
    intervals = list(map(_interval, pairs["gain_low"], pairs["gain_high"]))
    columns = [
        Column("model", tr("Model"), _model_name, words=True),
        Column("other", tr("Against"), _model_name, words=True),
        Column("auc_gain", tr("Gain in AUC"), lambda gain: text.formatted(gain, "+.3f"), beside="interval"),
        Column("z", "z", text.fixed(1)),
        Column("p_value", "p", text.p_value),
    ]
    layout.table(pairs.assign(interval=intervals), columns)
