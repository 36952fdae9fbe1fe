"""The parts of the Data page that every study has: what was read, and what was left aside."""

import streamlit as st

from firemap.store.results import Results
from firemap.ui import audit_summary, downloads, layout, text


def seasons_and_cells(results: Results) -> None:
    if results.study.get("period"):  # a bare table of fires has none
        layout.figures(audit_summary.seasons_and_cells(results))


def rows_accounted_for(results: Results) -> None:
    st.subheader("Every row accounted for", anchor=False)
    audit = results.table("audit")
    st.html(audit_summary.every_row(results))
    with layout.controls():
        downloads.table("Audit", "audit", lambda: audit)
        if results.study.get("period"):
            downloads.table("Fires used", "fires", lambda: results.table("fires").drop(columns="day"))
            downloads.table("Cells and their layers", "cells", lambda: results.table("cells"))


def build_notes(results: Results) -> None:
    notes = results.manifest["notes"]
    if notes:
        st.subheader("Notes from the build", anchor=False)
        st.markdown("\n".join(f"- {text.plain(note)}" for note in notes))
