"""The burned-area page's description of the training fires."""

import streamlit as st

from firemap.analyses.fire_size import figures
from firemap.analyses.fire_size.results import exploration
from firemap.analyses.fire_size.views.wording import variable_name
from firemap.store.results import Results
from firemap.ui import address, downloads, layout

CALENDAR_LEADS = {"month": "", "weekday": "The models’ weekend is Friday to Sunday."}


def show(results: Results) -> None:
    layout.note("Training fires only.")
    histograms = exploration.histograms(results)
    places = exploration.by_place(results)
    groups = exploration.by_group(results)
    correlations = exploration.correlations(results)

    panel = layout.panels()
    with panel("Sizes and weather", "Sizes are very skewed."):
        options = {name: variable_name(name) for name in histograms["variable"].unique()}
        variable = address.select("Variable", "variable", options, "size", width=280, label_visibility="collapsed")
        layout.chart(figures.histogram(results, variable), "histogram")
    with panel("After the log transform", "The linear models, the tree and the forest predict this."):
        layout.chart(figures.histogram(results, exploration.LOG_SIZE), "logged")
    if len(places) > 1:
        for column, (title, _) in figures.PLACE_GRIDS.items():
            with panel(f"{title} by place", "X runs from west to east, and Y from north to south."):
                layout.chart(figures.by_place(results, column), f"place_{column}")
    for grouping, lead in CALENDAR_LEADS.items():
        if (groups["by"] == grouping).any():
            with panel(f"By {grouping}", lead):
                layout.chart(figures.by_calendar(results, grouping), grouping)

    st.subheader("Correlations", anchor=False)
    layout.chart(figures.correlations(results), "correlations")
    tables = {"histograms": histograms, "places": places, "groups": groups, "correlations": correlations}
    with layout.controls():
        for name, table in tables.items():
            downloads.table(name.capitalize(), f"burned_area_{name}", table.copy)
