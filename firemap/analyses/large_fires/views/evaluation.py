"""What an analyst sees: the scores beside the baselines', calibration, and the issued forecasts by lead."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.large_fires.results import scores, stored
from firemap.analyses.large_fires.summary import DAYS_TO_FINAL_SIZE
from firemap.analyses.large_fires.views import wording
from firemap.language import tr
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.store.results import Results
from firemap.ui import address, charts, downloads, layout, plots, text
from firemap.ui.markup import Column

EVERY_ZONE = "every zone"
COLOURS = {BASELINE: charts.OBSERVED, INDEX: plots.COOL, ADAPTIVE: plots.MODEL}
FEWEST_ROWS_IN_BAND = 20
FEWEST_TELLING_DAYS = 30  # with a large fire


def show(results: Results) -> None:
    summary = stored.summary(results)
    names = wording.model_names(summary)
    zone = _pick_zone(results)
    table = scores.on_test_seasons(results, zone)
    layout.finding(wording.verdict(table))
    _score_table(table, Column("model", tr("Model"), names.__getitem__, words=True))
    layout.note(
        tr(
            "{rows} rows, one for each test day and zone, with observed weather. All three learned from the "
            "training seasons alone, which had {fires} large fires. Skill is against climatology, with a 95% interval "
            "from resampling whole weeks.",
            rows=text.number(table["rows"].iloc[0]),
            fires=text.number(summary.training_fires),
        )
    )
    with layout.controls():
        downloads.table(tr("Scores"), "large_fire_scores", lambda: table)
        downloads.table(tr("Every test day"), "large_fire_days", lambda: scores.test_days(results, zone))

    panel = layout.panels()
    with panel(
        tr("Calibration"),
        tr(
            "A chance that means what it says lies on the line. Bands of {rows} rows or more.", rows=FEWEST_ROWS_IN_BAND
        ),
    ):
        _calibration(scores.calibration(results, zone), names)
    when = tr("Scored {days} days after the day, once its fires’ sizes are known.", days=DAYS_TO_FINAL_SIZE)
    with panel(tr("Issued forecasts"), when):
        _issued(scores.by_lead(results, zone))


def _pick_zone(results: Results) -> str | None:
    zones = stored.test_days(results)["zone"].tolist()
    if len(zones) == 1:
        return None
    options = {EVERY_ZONE: tr("Each zone, together")} | {zone: text.zone_name(zone) for zone in zones}
    chosen = address.select(tr("Zone"), "zone", options, width=240)
    return None if chosen == EVERY_ZONE else chosen


def _score_table(table: pd.DataFrame, first_column: Column, tight: bool = False) -> None:
    has_skill = table["log_skill"] != 0
    intervals = pd.Series(map(wording.interval, table["skill_low"], table["skill_high"]), table.index)
    ratio = table["predicted"] / table["observed"].where(table["observed"] > 0)
    rows = table.assign(interval=intervals.where(has_skill, ""), ratio=ratio)
    columns = [
        first_column,
        Column("log_skill", tr("Log skill"), text.signed_percent, beside="interval"),
        Column("observed", tr("With a large fire"), text.count),
        Column("ratio", tr("Predicted ÷ observed"), text.fixed(2)),
        Column("auc_pr", "AUC-PR", text.fixed(3)),
    ]
    layout.table(rows, columns, tight=tight)


def _calibration(bands: pd.DataFrame, names: dict[str, str]) -> None:
    shown = bands[bands["rows"] >= FEWEST_ROWS_IN_BAND]
    highest = shown[["mean_chance", "share_observed"]].max(axis=None)
    traces = [charts.guide([0, highest], [0, highest])]
    for model, colour in COLOURS.items():
        of_model = shown[shown["model"] == model]
        traces.append(
            go.Scatter(
                x=of_model["mean_chance"],
                y=of_model["share_observed"],
                name=text.escape(names[model]),
                mode="lines+markers",
                line={"color": colour},
            )
        )
    x_axis = {"title": text.escape(tr("Chance given")), "tickformat": ".0%"}
    y_axis = {"title": text.escape(tr("Share with a large fire")), "tickformat": ".0%"}
    layout.chart(plots.plot(traces, x_axis, y_axis, height=380), "large_fire_calibration")
    downloads.table(tr("Calibration"), "large_fire_calibration", lambda: bands)


def _issued(by_lead: pd.DataFrame) -> None:
    if by_lead.empty:
        st.info(text.label(tr("No issued day can be scored yet.")))
        return
    _score_table(by_lead, Column("lead", tr("Days ahead")), tight=True)
    if by_lead["observed"].max() < FEWEST_TELLING_DAYS:
        layout.note(tr("With so few large fires, these figures are mostly luck."))
    downloads.table(tr("Issued skill"), "large_fire_issued_skill", lambda: by_lead)
