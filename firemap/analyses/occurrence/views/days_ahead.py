"""The parts of the page on the days ahead."""

import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.answers import FEWEST_TELLING_FIRES
from firemap.analyses.occurrence.figures import ahead
from firemap.analyses.occurrence.results import late_reports, leads
from firemap.analyses.occurrence.views import pickers
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

BRIEFING = "pages/plan/briefing.py"
SKILL_COLUMNS = [
    Column("lead", "Days ahead"),
    Column("log_skill", "Log skill", text.signed_percent, bar=True),
    Column("ratio", "Predicted ÷ observed", text.fixed(2)),
    Column("in_range", "Days in the 90% range", text.whole_percent),
]


def skill_chart(results: Results, cause: str) -> None:
    figure = ahead.skill_by_lead(results, cause)
    if figure.data:
        layout.chart(figure, "skill_by_lead")


def issued_forecasts(results: Results, cause: str) -> None:
    st.subheader("Each forecast, and the fires that followed", anchor=False)
    if results.replay:
        layout.banner(f"These forecasts were never live: they replay the season {results.replay.season}.", "past")
    with layout.controls():
        zone = pickers.zone(results)
        totals = leads.issued_totals(results, cause, zone)
        morning = _choose_morning(totals)
    layout.chart(ahead.issued(results, cause, zone, morning), "issued")
    _revisions(totals[totals["issued"] == morning])
    layout.note("Expected fires as the briefing gave them, with their 90% ranges. Each line starts on its morning.")
    if incomplete := late_reports.incomplete_in_words(results, totals["date"].to_numpy(), cause):
        layout.note(incomplete)
    with layout.controls():
        downloads.table("Issued forecasts", "issued", lambda: totals)
        choices = address.carried(issued=morning.date(), revision=None, date=None)
        st.page_link(BRIEFING, label="That morning’s briefing", icon=":material/today:", query_params=choices)


def _choose_morning(totals: pd.DataFrame) -> pd.Timestamp:
    latest_first = totals["issued"].drop_duplicates().to_numpy("datetime64[D]")[::-1]
    options = {str(date): text.day(date) for date in latest_first}
    return pd.Timestamp(address.select("Issued on", "issued", options, width=170))


def _revisions(forecasts: pd.DataFrame) -> None:
    """A row for each revision of one morning's forecast, a last for the fires reported, and a column for each day."""
    revisions = sorted(forecasts["revision"].unique())
    revision_names = [f"Revision {number}" for number in revisions]
    table = pd.DataFrame({"row": [*revision_names, "Reported"]})
    columns = [Column("row", "", words=True)]
    for date, of_day in forecasts.groupby("date"):
        by_revision = of_day.set_index("revision").reindex(revisions)
        name = f"{date:%a} {date.day}"
        reported = of_day["observed"].iloc[0]
        table[name] = [*map(text.fixed(1), by_revision["expected"]), text.fixed(0)(reported)]
        table[f"{name} range"] = [*map(text.between, by_revision["low"], by_revision["high"]), ""]
        columns.append(Column(name, name, beside=f"{name} range"))
    layout.table(table, columns, tight=True)


def _skill_table(skill: pd.DataFrame, further_columns: list[Column]) -> None:
    """Models are scored one cause at a time."""
    columns = [*SKILL_COLUMNS, *further_columns]
    if skill["cause"].nunique() > 1:
        columns.insert(0, Column("cause", "Cause", text.cause_name, words=True))
    ratio = skill["predicted"] / skill["observed"].where(skill["observed"] > 0)
    layout.table(skill.assign(ratio=ratio), columns, height=640, tight=True)


def skill_on_test_seasons(results: Results, cause: str) -> None:
    skill = leads.on_test_seasons(results, cause) if results.occurrence.explained else pd.DataFrame()
    if skill.empty:
        st.info("This needs the adaptive model, and test seasons with fire records.")
        return
    _skill_table(skill, [Column("auc_pr", "AUC-PR", text.fixed(4))])
    downloads.table("Skill by lead", "leads", lambda: skill)


def skill_as_issued(results: Results, cause: str) -> None:
    if not results.has_issues:
        st.info("None yet: `firemap forecast` issues them, and `firemap replay` does so for a test season.")
        return
    skill = leads.issued_skill(results, cause)
    if skill.empty:
        st.info("No issued day has its fire reports yet.")
        return
    _skill_table(skill, [Column("days", "Days scored"), Column("observed", "Cells with fire", text.count)])
    if skill["observed"].max() < FEWEST_TELLING_FIRES:
        layout.note("With under a few hundred fires, these figures are mostly luck.")
    downloads.table("Issued skill", "issued_skill", lambda: skill)
