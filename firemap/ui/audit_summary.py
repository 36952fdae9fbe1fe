"""What a study read, and what became of its rows: as a sentence, a plotly figure and a table."""

from textwrap import shorten

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from firemap.store.results import Results
from firemap.ui import markup, plots, text
from firemap.ui.charts import OBSERVED
from firemap.ui.markup import Column, Figure

DROPPED = "dropped"
SET_ASIDE = "value set aside"
MOST_REASONS = 8
LONGEST_LABEL = 70  # characters


def _by_reason(results: Results, *outcomes: str) -> pd.DataFrame:
    """The largest first."""
    audit = results.table("audit")
    rows = audit[audit["outcome"].isin(outcomes) & (audit["rows"] > 0)]
    by_reason = rows.groupby(["input", "outcome", "reason"], as_index=False, sort=False)["rows"].sum()
    return by_reason.sort_values("rows", ascending=False, kind="stable")


def answer(results: Results) -> str:
    """How many rows of each input were used, and the chief reason that others were not."""
    audit = results.table("audit")
    counts = audit.pivot_table("rows", "input", "outcome", aggfunc="sum", fill_value=0, sort=False)
    counts = counts.reindex(columns=["read", "used"], fill_value=0)
    shares = [f"{used:,} of {read:,} rows of {name}" for name, read, used in counts.itertuples() if read]
    sentences = [f"The study used {text.listed(shares)}."] if shares else []

    dropped = _by_reason(results, DROPPED)
    if dropped.empty:
        sentences.append("No row was dropped.")
    else:
        chief = dropped.iloc[0]
        rows = text.counted(int(chief["rows"]), "row")
        sentences.append(f"The chief reason to drop one was “{chief['reason']}”, for {rows} of {chief['input']}.")
    if values := int(_by_reason(results, SET_ASIDE)["rows"].sum()):
        sentences.append(f"The checks set aside {text.counted(values, 'value')}.")
    return " ".join(sentences)


def left_aside(results: Results) -> go.Figure:
    """The chief reasons for dropping a row or setting a value aside. If there are none, the rows used."""
    reasons = _by_reason(results, DROPPED, SET_ASIDE).head(MOST_REASONS)
    if reasons.empty:
        reasons = _by_reason(results, "used")
    labels = (reasons["input"].str.capitalize() + ": " + reasons["reason"]).str.removesuffix(": ")
    reasons = reasons.assign(label=labels, place=range(len(reasons)))
    colours = {DROPPED: plots.WARM, SET_ASIDE: plots.COOL, "used": OBSERVED}
    traces = [
        go.Bar(
            x=rows["rows"],
            y=rows["place"],
            orientation="h",
            name=str(outcome).capitalize(),
            marker={"color": colours[str(outcome)]},
            width=0.7,
            textangle=0,
            texttemplate="%{x:,}",
            hovertext=[text.escape(label) for label in rows["label"]],
            hoverinfo="text",
        )
        for outcome, rows in reasons.groupby("outcome")
    ]
    ticks = [text.escape(shorten(label, LONGEST_LABEL, placeholder="…")) for label in labels]
    y_axis = {"tickvals": reasons["place"], "ticktext": ticks, "autorange": "reversed", "zeroline": False}
    height = plots.GRID_MARGIN + plots.GRID_ROW_HEIGHT * (len(reasons) + 1)
    return plots.plot(traces, {"title": "Rows"}, y_axis, height, showlegend=True, barmode="overlay")


def every_row(results: Results) -> Markup:
    audit = results.table("audit")
    input_named_once = audit["input"].str.capitalize().mask(audit["input"].duplicated(), "")
    outcome_with_reason = (audit["outcome"] + ": " + audit["reason"]).str.removesuffix(": ")
    columns = [
        Column("input", "Input", words=True),
        Column("rows", "Rows", text.count),
        Column("outcome", "Outcome", words=True),
        Column("examples", "First example", lambda examples: examples.split("; ")[0], words=True, small=True),
    ]
    return markup.table(audit.assign(input=input_named_once, outcome=outcome_with_reason), columns)


def seasons_and_cells(results: Results) -> list[Figure]:
    period = results.study["period"]
    cell_km = results.study["region"]["cell_km"]
    zones = text.counted(len(results.zones), "zone")
    return [
        Figure("Training seasons", "{} to {}".format(*period["train"]), "all fitting and tuning"),
        Figure("Test seasons", "{} to {}".format(*period["test"]), "scoring only"),
        Figure("Season", " to ".join(map(text.month_day, period["season"])), "named by its first year"),
        Figure("Cells", f"{len(results.table('cells')):,}", f"of {cell_km:g} km, in {zones}"),
    ]
