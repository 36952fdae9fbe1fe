"""The parts of the page of findings."""

import pandas as pd
import streamlit as st

from firemap.names import REGION
from firemap.operations.findings import alarms, charts, forecasts, ranges, tables, wording
from firemap.operations.findings.forecasts import ALL_ZONES
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column
from firemap.ui.templating import render

LEAD = Column("lead", "Days ahead")
RANGE_COLUMNS = [
    Column("in_range", "Range held", text.whole_percent),
    Column("above_range", "Fires above it", text.whole_percent),
    Column("interval_score", "Interval score", text.fixed(1)),
    Column("climatology_interval_score", "Climatology’s", text.fixed(1)),
    Column("ratio", "Expected ÷ reported", text.fixed(2)),
]


def in_words(results: Results) -> None:
    st.html(render("operations/findings/templates/findings.html", findings=wording.findings(results)))


def choose_area(results: Results) -> str:
    areas = forecasts.areas(results)
    if len(areas) == 1:
        return areas[0]
    return address.select("Zone", "zone", {name: name for name in areas}, width=210)


def season(results: Results) -> str:
    """The picture, under the choices of the whole page. Returns the chosen area."""
    calls = alarms.busy_day_calls(results)
    with layout.controls():
        area = choose_area(results)
        leads = {str(lead): text.capitalised(wording.when(lead)) for lead in sorted(calls["lead"].unique())}
        lead = int(address.select("As forecast", "lead", leads, width=210))
        downloads.table("Findings", "findings", lambda: tables.findings(results))
    drawn = REGION if area == ALL_ZONES else area
    calls = calls[(calls["zone"] == drawn) & (calls["lead"] == lead)]
    if calls.empty:
        st.info(charts.NOT_REPORTED)
        return area
    layout.chart(charts.season(results, drawn, lead), "season")
    place = "the whole region" if drawn == REGION else drawn
    layout.note(f"Fires in {place}, and what was said {wording.when(lead)}. Days above the grey line are busy.")
    return area


def _with_ratio(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(ratio=table["predicted"] / table["observed"].where(table["observed"] > 0))


def ranges_by_lead(results: Results, area: str, cause: str) -> None:
    table = ranges.by_lead(results, cause)
    table = table[table["zone"] == area]
    if table.empty:
        st.info("No forecast of this zone has its fire reports.")
        return
    held, scores = st.columns(2, gap="large")
    with held:
        layout.chart(charts.ranges_held(results, area, cause), "ranges_held")
    with scores:
        layout.chart(charts.interval_scores(results, area, cause), "interval_scores")
    if not forecasts.has_climatology(results):
        layout.note("To compare with climatology, add it to occurrence.models and build again.")

    by_lead, by_zone = st.columns(2, gap="large")
    with by_lead:
        layout.table(_with_ratio(table), [LEAD, *RANGE_COLUMNS], tight=True)
        downloads.table("Ranges by lead", "issued_ranges", lambda: table)
    with by_zone:
        overall = ranges.over_all_leads(results, cause)
        columns = [Column("zone", "Over all leads", words=True), *RANGE_COLUMNS]
        layout.table(_with_ratio(overall), columns, height=520, tight=True)
        downloads.table("Ranges by zone", "issued_ranges_by_zone", lambda: overall)


def alarms_by_lead(results: Results, event: str, area: str) -> None:
    table = alarms.by_lead(results)
    table = table[(table["event"] == event) & (table["zone"] == area)]
    if table.empty:
        st.info(charts.NOT_REPORTED)
        return
    shown = table.assign(
        hits=list(map(_out_of, table["called"], table["events"])),
        false=list(map(_out_of, table["false_alarms"], table["alarms"])),
        usual_hits=list(map(_out_of, table["climatology_called"], table["events"])),
        usual_false=list(map(_out_of, table["climatology_false_alarms"], table["climatology_alarms"])),
    )
    columns = [
        LEAD,
        Column("hits", "Called"),
        Column("false", "False alarms"),
        Column("usual_hits", "Climatology: called"),
        Column("usual_false", "Its false alarms"),
    ]
    layout.table(shown, columns, tight=True)
    downloads.table(f"Alarms of a {event}", "issued_alarms", lambda: table)


def _out_of(part: float, whole: float) -> str:
    return text.UNKNOWN if pd.isna(part) else f"{part:,.0f} of {whole:,.0f}"
