"""The panels of the susceptibility page."""

from functools import partial

import numpy as np
import plotly.graph_objects as go

from firemap.analyses.susceptibility.results import tables, validation
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.models import MODELS, Maps
from firemap.ui import charts, downloads, layout, text
from firemap.ui.markup import Column

NAMES = {"ebf": "Evidential belief", "logistic": "Logistic", "ensemble": "Ensemble", "boosted": "Boosted"}
COLOURS = {"ebf": "#0072b2", "logistic": "#009e73", "ensemble": "#e69f00", "boosted": "#9d1f45"}
MODEL = Column("model", "Model", NAMES.__getitem__, words=True)
THREE = text.fixed(3)


def held_out(maps: Maps) -> str:
    period, split = maps.stored.results.study["period"], maps.stored.summary.get("split", "years")
    if split == "years":
        return (
            "Learned from the fires of {} to {}".format(*period["train"])
            + ", and validated on {} to {}.".format(*period["test"]) * maps.stored.validated
        )
    if split == "blocks":
        return "Learned from 70% of the land, in blocks, and validated on the rest."
    return "Learned from 70% of the fires, drawn at random, and validated on the rest. That flatters every model."


def auc_figures(maps: Maps) -> None:
    rows = validation.scores(maps).query("split == 'validation'")
    layout.figures(
        [
            (f"{NAMES[row.model]}: AUC", THREE(row.auc), _interval(row.auc_low, row.auc_high))
            for row in rows.itertuples()
        ]
    )
    layout.note("No pixel has a validation fire, so there is no AUC." * rows.empty)


def _interval(low: float, high: float) -> str:
    return "too few fires for an interval" if np.isnan(low) else f"95%: {low:.3f} to {high:.3f}"


def _rate_chart(maps: Maps, split: str) -> None:
    curves = validation.curves(maps)
    traces = [
        go.Scatter(
            x=rows["land"], y=rows["fires"], name=NAMES[model], line={"color": COLOURS[model]}, hovertemplate="%{y:.0%}"
        )
        for model, rows in curves[curves["split"] == split].groupby("model", sort=False)
    ]
    traces.append(
        go.Scatter(
            x=[0, 1],
            y=[0, 1],
            name="Chance",
            mode="lines",
            line={"color": charts.OBSERVED, "dash": "dot"},
            hoverinfo="skip",
        )
    )
    axes = {
        "xaxis": {"title": "Share of the land, from the highest down", "tickformat": ".0%"},
        "yaxis": {"title": "Share of fires", "tickformat": ".0%"},
    }
    charts.draw(traces, f"rate_{split}", 300, axes)


def validation_tables(maps: Maps) -> None:
    scores, shares, pairs, panel = (
        validation.scores(maps),
        validation.class_shares(maps),
        validation.pairs(maps),
        layout.panels(),
    )
    for split, title, words in (
        ("validation", "Prediction rate", "On fires that no model saw. This is the one to trust."),
        ("train", "Success rate", "On the training fires, which the boosted map’s density has seen."),
    ):
        with panel(title, words):
            _rate_chart(maps, split)
            rows = scores[scores["split"] == split]
            rows = rows.assign(interval=list(map(_interval, rows["auc_low"], rows["auc_high"])))
            rates = [Column(name, name.capitalize(), text.whole_percent) for name in ("sensitivity", "specificity")]
            layout.table(rows, [MODEL, Column("auc", "AUC", THREE, best="max", beside="interval"), *rates])
    with panel("Validation fires by class", "Each class is a fifth of the land, unless many pixels tie."):
        wide = shares[shares["model"] == MODELS[0]][["class"]][::-1]
        for model, rows in shares[::-1].groupby("model"):
            wide[model], wide[f"{model} land"] = (
                rows["validation_fires"].to_numpy(),
                [f"{share:.0%} of land" for share in rows["land"]],
            )
        layout.table(
            wide,
            [
                Column("class", "Class", words=True),
                *(Column(m, NAMES[m], text.whole_percent, beside=f"{m} land") for m in MODELS),
            ],
        )
    with panel(
        "Do the maps differ?",
        "Wilcoxon’s test takes fire pixels as independent, so it is too sure. The interval is not.",
    ):
        layout.table(
            pairs.assign(interval=list(map(_interval, pairs["gain_low"], pairs["gain_high"]))),
            [
                MODEL,
                Column("other", "Against", NAMES.__getitem__, words=True),
                Column("auc_gain", "Gain in AUC", "{:+.3f}".format, beside="interval"),
                Column("z", "z", text.fixed(1)),
                Column("p_value", "p", text.p_value),
            ],
        )
    with layout.controls():
        for label, table in (
            ("Scores", scores),
            ("Curves", validation.curves(maps)),
            ("Shares", shares),
            ("Pairs", pairs),
        ):
            downloads.table(label, f"susceptibility_{label.lower()}", table.copy)


def factor_tables(maps: Maps) -> None:
    classes = tables.classes(maps, maps.names)
    layout.table(
        classes.assign(
            layer=classes["layer"].mask(classes["layer"].duplicated(), ""),
            **{"class": classes["class"].mask(classes["rescaled"], classes["class"] + " *")},
        ),
        [
            Column("layer", "Factor", words=True),
            Column("class", "Class", words=True),
            Column("pixels", "Pixels", text.count),
            Column("with_fire", "With fire", text.count),
            *(Column(name, name.capitalize(), THREE, bar=name == "belief") for name in MASSES),
        ],
    )
    layout.note("A pixel counts once, however many fires it had. With fire counts the training fires alone.")
    layout.note("* Belief and disbelief summed to more than 1, and were rescaled." * bool(classes["rescaled"].any()))
    downloads.table("Classes", "evidence_classes", classes.copy)


def logistic_tables(maps: Maps) -> None:
    steps, terms, four = maps.logistic.steps, tables.coefficients(maps), partial(text.significant, digits=4)
    layout.note(
        f"Fitted on {maps.logistic.fire.sum():,} pixels with fire and "
        f"{(~maps.logistic.fire).sum():,} drawn at random from the rest, "
        "so its values rank pixels and are not chances. A factor enters at p under 0.05, and leaves at p over 0.1."
    )
    layout.table(
        steps.assign(factor=steps["factor"].astype(str) + " " + steps["change"].astype(str)),
        [
            Column("step", "Step"),
            Column("factor", "Change", words=True),
            Column("chi_squared", "χ²", text.fixed(2)),
            Column("df", "df"),
            Column("p_value", "p", text.p_value),
            Column("minus_2_log_likelihood", "−2 log likelihood", "{:,.2f}".format),
            Column("cox_snell", "Cox and Snell R²", THREE),
            Column("nagelkerke", "Nagelkerke R²", THREE),
        ],
    )
    shown = terms.assign(
        detail=[f"{row[1]}, against {row[2]}" if row[1] else "" for row in terms.itertuples(index=False)],
        interval=[
            "unbounded" if row.separated else f"{four(row.odds_low)} to {four(row.odds_high)}"
            for row in terms.itertuples()
        ],
    )
    layout.table(
        shown,
        [
            Column("factor", "Term", words=True, beside="detail"),
            Column("beta", "β", four),
            Column("standard_error", "Standard error", four),
            Column("wald", "Wald", text.fixed(2)),
            Column("p_value", "p", text.p_value),
            Column("odds_ratio", "Odds ratio", four),
            Column("interval", "95% interval"),
        ],
    )
    layout.note(
        "Unbounded: the sample has only fires, or none, on one side of that term, so β has no limit."
        * bool(terms["separated"].any())
    )
    with layout.controls():
        downloads.table("Steps", "logistic_steps", steps.copy)
        downloads.table("Coefficients", "logistic_coefficients", terms.copy)
        downloads.table("Sample", "logistic_sample", partial(tables.logistic_sample, maps))


def collinearity_table(maps: Maps) -> None:
    table = tables.collinearity(maps)
    outcome = table["reason"].mask(table["kept"], "kept").mask(~table["kept"], "left out: " + table["reason"])
    vif = Column("vif", "VIF", lambda value: "over 1,000" if value > 1000 else text.fixed(2)(value))
    layout.table(
        table.assign(outcome=outcome),
        [
            Column("factor", "Factor", words=True),
            vif,
            Column("tolerance", "Tolerance", THREE),
            Column("outcome", "Outcome", words=True),
        ],
    )
    layout.note("A factor with a VIF over 5 is off until you switch it on.")
    downloads.table("Collinearity", "collinearity", table.copy)
