"""The pictures of the findings."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import MODEL_COLOURS
from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, BASELINE, REGION
from firemap.operations.findings import alarms, ranges, rules
from firemap.store.results import Results
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, figure, guide, translucent
from firemap.ui.plots import MODEL

CALLED = "#1b7f5c"
MISSED = "#e69f00"
CLIMATOLOGY_LINE = {"color": MODEL_COLOURS[BASELINE], "width": 1.5, "dash": "dash"}
MILLISECONDS_A_DAY = 86_400_000  # plotly's unit of time
RANGE_LEVEL = 0.9
NOT_REPORTED = "No such forecast has its fire reports."
BY_LEAD_HEIGHT = 240
LEAD_AXIS = {"title": "Days ahead", "dtick": 1, "showgrid": False, "zeroline": False}


def season(results: Results, zone: str = REGION, lead: int = 0) -> go.Figure:
    """Each day's fires against the forecast of it that was issued `lead` days before, with the busy days."""
    calls = alarms.busy_day_calls(results)
    calls = calls[(calls["zone"] == zone) & (calls["lead"] == lead)]
    if calls.empty:
        raise InputError(NOT_REPORTED)
    busy_over = rules.busy_rule(results).more_than[days.zone_column(results, zone)]
    every_day = pd.date_range(calls["date"].min(), calls["date"].max())
    by_date = calls.set_index(calls["date"].astype(every_day.dtype)).reindex(every_day)  # no line crosses a gap
    dates = every_day.strftime("%Y-%m-%d")
    is_busy = by_date["happened"].eq(True)
    has_alarm = by_date["alarm"].eq(True)

    def bars(name: str, is_drawn: pd.Series, colour: str) -> go.Bar:
        fires = by_date["observed"][is_drawn]
        return go.Bar(x=dates[is_drawn], y=fires, name=name, marker={"color": colour}, width=MILLISECONDS_A_DAY)

    band = go.Bar(
        x=dates,
        base=by_date["low"],
        y=by_date["high"] - by_date["low"],
        customdata=by_date[["low", "high"]],
        name="90% range",
        marker={"color": translucent(MODEL), "line": {"width": 0}},
        hovertemplate="%{customdata[0]} to %{customdata[1]}",
    )
    false_alarms = dates[has_alarm & ~is_busy]
    traces = [
        band,
        bars("Fires", ~is_busy, OBSERVED),
        bars("Busy day, called", is_busy & has_alarm, CALLED),
        bars("Busy day, missed", is_busy & ~has_alarm, MISSED),
        go.Scatter(x=dates, y=by_date["expected"], name="Expected", line={"color": MODEL, "width": 2}),
        go.Scatter(x=dates, y=by_date["climatology_expected"], name="Climatology", line=CLIMATOLOGY_LINE),
        go.Scatter(
            x=false_alarms,
            y=np.zeros(len(false_alarms)),
            name="False alarm",
            mode="markers",
            cliponaxis=False,
            marker={"color": MODEL, "symbol": "x-thin", "size": 6, "line": {"color": MODEL, "width": 1.5}},
            hovertemplate="yes",
        ),
        guide([dates[0], dates[-1]], [busy_over, busy_over]),
    ]
    layout = {
        "barmode": "overlay",
        "bargap": 0,
        "xaxis": {"tickformat": DAY_AND_MONTH, "hoverformat": "%a %e %b %Y", "showgrid": False},
        "yaxis": {"title": "Fires a day", "rangemode": "tozero", "hoverformat": ".1~f"},
    }
    return figure(traces, 330, layout)


def _ranges_by_lead(results: Results, zone: str, cause: str) -> pd.DataFrame:
    table = ranges.by_lead(results, cause)
    table = table[table["zone"] == zone]
    if table.empty:
        raise InputError(NOT_REPORTED)
    return table


def ranges_held(results: Results, zone: str = REGION, cause: str = ALL) -> go.Figure:
    """The share of days on which the issued 90% ranges held, by days ahead, beside climatology's."""
    by_lead = _ranges_by_lead(results, zone, cause)
    leads = by_lead["lead"]
    traces = [
        guide([leads.min(), leads.max()], [RANGE_LEVEL, RANGE_LEVEL]),
        go.Scatter(x=leads, y=by_lead["in_range"], name="Forecasts", line={"color": MODEL}),
        go.Scatter(x=leads, y=by_lead["climatology_in_range"], name="Climatology", line=CLIMATOLOGY_LINE, mode="lines"),
    ]
    lowest = min(0.7, by_lead[["in_range", "climatology_in_range"]].min(axis=None) - 0.05)
    y_axis = {"title": "Days in the range", "tickformat": ".0%", "range": [lowest, 1.01]}
    return figure(traces, BY_LEAD_HEIGHT, {"xaxis": LEAD_AXIS, "yaxis": y_axis})


def interval_scores(results: Results, zone: str = REGION, cause: str = ALL) -> go.Figure:
    """The issued ranges' interval score by days ahead, beside climatology's. Less is better."""
    by_lead = _ranges_by_lead(results, zone, cause)
    leads = by_lead["lead"]
    usual = by_lead["climatology_interval_score"]
    traces = [
        go.Scatter(x=leads, y=by_lead["interval_score"], name="Forecasts", line={"color": MODEL}),
        go.Scatter(x=leads, y=usual, name="Climatology", line=CLIMATOLOGY_LINE, mode="lines"),
    ]
    y_axis = {"title": "Interval score (fires)", "rangemode": "tozero", "hoverformat": ".1f"}
    return figure(traces, BY_LEAD_HEIGHT, {"xaxis": LEAD_AXIS, "yaxis": y_axis})
