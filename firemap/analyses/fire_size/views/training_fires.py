"""The burned-area page's description of the training fires."""

import streamlit as st

from firemap.analyses.fire_size.results import exploration
from firemap.analyses.fire_size.views.wording import variable_name
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, plots

PLACE_GRIDS = {"fires": ("Fires", ",.0f"), "mean_log_area": ("Mean ln(1 + ha)", ".1f")}  # by column: title and format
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
        plots.histogram(histograms[histograms["variable"] == variable], "histogram", options[variable])
    with panel("After the log transform", "The linear models, the tree and the forest predict this."):
        plots.histogram(histograms[histograms["variable"] == exploration.LOG_SIZE], "logged", "ln(1 + ha)")
    if len(places) > 1:
        for column, (title, number_format) in PLACE_GRIDS.items():
            with panel(f"{title} by place", "X runs from west to east, and Y from north to south."):
                grid = places.pivot(index="Y", columns="X", values=column)
                plots.grid(grid, f"place_{column}", number_format, titles=("X", "Y"))
    for grouping, lead in CALENDAR_LEADS.items():
        rows = groups[groups["by"] == grouping]
        if not rows.empty:
            with panel(f"By {grouping}", lead):
                plots.by_group(rows, grouping)

    st.subheader("Correlations", anchor=False)
    plots.grid(correlations.set_index("(variable)"), "correlations", ".2f", diverging=True)
    tables = {"histograms": histograms, "places": places, "groups": groups, "correlations": correlations}
    with layout.controls():
        for name, table in tables.items():
            downloads.table(name.capitalize(), f"burned_area_{name}", table.copy)
