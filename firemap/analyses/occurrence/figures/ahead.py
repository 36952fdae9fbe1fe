"""Skill by days ahead, and the forecasts that were issued."""

import pandas as pd
import plotly.graph_objects as go

from firemap.analyses.occurrence.figures.lines import dates_of, model_line
from firemap.analyses.occurrence.results import leads
from firemap.names import ALL, REGION
from firemap.seasons import DAY
from firemap.store.results import Results
from firemap.ui import plots, text
from firemap.ui.charts import DAY_AND_MONTH, OBSERVED, figure

DAYS_AROUND_MORNING = 45  # within which other mornings' forecasts are drawn
CAUSE_COLOURS = (plots.MODEL, "#7f5fd1", "#009e73", "#e69f00", "#1b9aaa", "#8c6d31")


def skill_by_lead(results: Results, cause: str = ALL) -> go.Figure:
    """Log skill against days ahead, for each cause: on the test seasons, and dotted as the forecasts were issued."""
    on_test_seasons, as_issued = leads.skill_tables(results, cause)
    traces = []
    for table, source, dash in ((on_test_seasons, "test seasons", "solid"), (as_issued, "as issued", "dot")):
        if table.empty:
            continue
        for part, rows in table.groupby("cause", sort=False):
            colour = CAUSE_COLOURS[results.parts.index(str(part)) % len(CAUSE_COLOURS)]
            name = text.escape(text.capitalised(source if part == ALL else f"{part}, {source}"))
            line = {"color": colour, "dash": dash}
            traces.append(go.Scatter(x=rows["lead"], y=rows["log_skill"], name=name, mode="lines+markers", line=line))
    layout = {
        "xaxis": {"title": "Days ahead", "dtick": 1, "showgrid": False, "zeroline": False},
        "yaxis": {
            "title": "Log skill (0 is climatology)",
            "tickformat": ".1~%",
            "rangemode": "tozero",
            "zerolinecolor": OBSERVED,
        },
    }
    return figure(traces, 340, layout)


def issued(
    results: Results, cause: str = ALL, zone: str = REGION, morning: str | pd.Timestamp | None = None
) -> go.Figure:
    """Forecasts as lines, over the fires reported. One morning's stands out: by default, the latest."""
    totals = leads.issued_totals(results, cause, zone)
    chosen_morning = totals["issued"].max() if morning is None else pd.Timestamp(morning)
    totals = totals[(totals["issued"] - chosen_morning).abs() < DAYS_AROUND_MORNING * DAY]
    reported = totals.drop_duplicates("date")
    traces = [go.Bar(x=dates_of(reported), y=reported["observed"], name="Reported", marker={"color": OBSERVED})]
    for issued_on, revisions in totals.groupby("issued"):
        is_chosen = bool(issued_on == chosen_morning)
        last_revision = revisions["revision"].max()
        for revision, rows in revisions.groupby("revision"):
            name = f"Issued {issued_on.day} {issued_on:%b}"
            if last_revision > 1:
                name += f", revision {revision}"
            dot_on_first_day = [8] + [0] * (len(rows) - 1)
            line = model_line(results, rows["model"].iloc[0], dates_of(rows), rows["expected"], mode="lines+markers")
            line.update(
                name=name,
                hovertemplate="%{y:.1f}",
                opacity=1 if is_chosen else 0.25,
                showlegend=is_chosen,
                marker={"size": dot_on_first_day},
                line={"dash": "solid" if revision == last_revision else "dot"},
            )
            traces.append(line)
    layout = {"yaxis": {"title": "Fires a day"}, "xaxis": {"tickformat": DAY_AND_MONTH}, "hovermode": "closest"}
    return figure(traces, 320, layout)
