"""How fast does skill fade with the days ahead, and how have the issued forecasts done?"""

import streamlit as st

from firemap.explore import leads
from firemap.names import ALL, REGION
from firemap.ui import charts, filters, layout, studies, text
from firemap.ui.markup import Column

COLUMNS = [
    Column("lead", "Days ahead"),
    Column("log_skill", "Log skill", text.signed_percent, bar=True),
    Column("ratio", "Predicted ÷ observed", text.fixed(2)),
    Column("in_range", "Days in the 90% range", text.whole_percent),
]

results = studies.current()
layout.heading(results, "Days ahead", "Skill is against climatology. Day 0 is the morning of issue.")
with layout.controls():
    cause = filters.cause(results)
panel = layout.panels()

with panel(
    "Test seasons, with observed weather",
    "The adaptive model, with the last days’ fire reports withheld. "
    "A real forecast also loses what its weather gets wrong.",
):
    if results.analysis("occurrence").get("explained") and len(tested := leads.on_test_seasons(results, cause)):
        ratio = tested["predicted"] / tested["observed"].where(tested["observed"] > 0)
        layout.table(tested.assign(ratio=ratio), [*COLUMNS, Column("auc_pr", "AUC-PR", text.fixed(4))])
        layout.download("Skill by lead", "leads", lambda: tested)
    else:
        st.info("This needs the adaptive model, and test seasons with fire records.")

issued = bool(results.manifest.get("forecast", {}).get("latest_issue"))
with panel("Issued forecasts", "Each morning’s last forecast as it was issued, scored once its fires are reported."):
    if issued and len(scored := leads.issued_skill(results, cause)):
        ratio = scored["predicted"] / scored["observed"].where(scored["observed"] > 0)
        counts = [Column("days", "Days scored"), Column("observed", "Cells with fire", text.count)]
        layout.table(scored.assign(ratio=ratio), [*COLUMNS, *counts])
        layout.note(
            "With under a few hundred fires, these figures are mostly luck." * int(scored["observed"].max() < 300)
        )
        layout.download("Issued skill", "issued_skill", lambda: scored)
    else:
        st.info("No issued day has its fire reports yet." if issued else "None yet: `firemap forecast` issues them.")

if issued:
    totals = leads.issued_totals(results, cause)
    st.subheader("Each forecast, and the fires that followed", anchor=False)
    layout.note(f"{REGION}" + f", {cause} fires" * (cause != ALL) + ". Each line starts on its morning of issue.")
    charts.issued(results, totals)
    layout.download("Issued forecasts", "issued", lambda: totals)
