"""The parts of the Data page that every study has: what was read, and what was left aside."""

import streamlit as st

from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column, Figure


def seasons_and_cells(results: Results) -> None:
    period = results.study.get("period")
    if not period:  # a bare table of fires
        return
    cell_km = results.study["region"]["cell_km"]
    zones = text.counted(len(results.zones), "zone")
    layout.figures(
        [
            Figure("Training seasons", "{} to {}".format(*period["train"]), "all fitting and tuning"),
            Figure("Test seasons", "{} to {}".format(*period["test"]), "scoring only"),
            Figure("Season", " to ".join(map(text.month_day, period["season"])), "named by its first year"),
            Figure("Cells", f"{len(results.table('cells')):,}", f"of {cell_km:g} km, in {zones}"),
        ]
    )


def rows_accounted_for(results: Results) -> None:
    st.subheader("Every row accounted for", anchor=False)
    audit = results.table("audit")
    input_named_once = audit["input"].str.capitalize().mask(audit["input"].duplicated(), "")
    outcome_with_reason = (audit["outcome"] + ": " + audit["reason"]).str.removesuffix(": ")
    columns = [
        Column("input", "Input", words=True),
        Column("rows", "Rows", text.count),
        Column("outcome", "Outcome", words=True),
        Column("examples", "First example", lambda examples: examples.split("; ")[0], words=True, small=True),
    ]
    layout.table(audit.assign(input=input_named_once, outcome=outcome_with_reason), columns)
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
