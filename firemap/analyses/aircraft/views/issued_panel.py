"""The part of the Aircraft targets page that scores the issued forecasts."""

import pandas as pd
import streamlit as st

from firemap.analyses.aircraft.results import issued
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

COLUMNS = [
    Column("lead", "Days ahead", words=True),
    Column("days", "Days scored", text.count),
    Column("expected", "Expected", text.fires),
    Column("observed", "Reported", text.count),
    Column("in_range", "The range held", text.whole_percent),
    Column("interval_score", "Interval score", text.fixed(1)),
    Column("usual_interval_score", "Climatology’s", text.fixed(1)),
]


def by_lead(results: Results, aircraft: str) -> None:
    if not results.has_issues:
        return
    st.subheader("How the issued targets have done", anchor=False)
    if not issued.has_any(results, aircraft):
        layout.note("No forecast so far has kept its targets of this aircraft. The next one will.")
        return
    table = issued.skill_by_lead(results, aircraft)
    if table.empty:
        layout.note("No forecast day’s targets are known yet. They are once its fire reports say which had aircraft.")
        return
    layout.finding(_finding(table))
    layout.table(table, COLUMNS, tight=True)
    layout.note(
        "Each morning’s last forecast for the whole region, with the weather as it was forecast. The interval score "
        "is the 90% range’s width in targets, plus 20 for each target by which it missed. Lower is better."
    )
    with layout.controls():
        downloads.table("By days ahead", "issued_target_skill", lambda: table)
        downloads.table("Every forecast", "issued_targets", lambda: issued.against_observed(results, aircraft))


def _finding(table: pd.DataFrame) -> str:
    forecasts = int(table["days"].sum())
    share_held = (table["in_range"] * table["days"]).sum() / forecasts
    return f"The 90% range held in {share_held:.0%} of {text.counted(forecasts, 'forecast')} of a day’s targets."
