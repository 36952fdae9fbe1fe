"""Where and when did a model go wrong, and where do two models disagree?"""

import streamlit as st

from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.figures.totals import observed_against_expected
from firemap.analyses.occurrence.results import misses
from firemap.analyses.occurrence.views import filters, map_links, notices, pickers, pictures
from firemap.names import BASELINE
from firemap.ui import downloads, layout, studies
from firemap.ui.map import view

results = studies.current()
layout.heading(
    results, "Misses", "Where and when a model went wrong in the test seasons, and where two models disagree."
)
with layout.controls():
    selection = filters.selection(results)
    model = pickers.model(results)
    other_model = pickers.other_model(results, model, default=BASELINE)
notices.fit_warnings(results, [model], selection.cause)
layout.finding(answers.worst_misses(selection, model))

sums = misses.cell_sums(selection)
maps = [pictures.of_residuals(results, sums, model)]
if other_model:
    maps.append(pictures.of_difference(results, sums, model, other_model))
view.show("misses", results, view.CELLS, maps, height=460)
layout.note("Days with fire in each cell, summed over the chosen seasons. Cells outside the chosen zone are hatched.")

worst_days = misses.worst_days(selection, model)
left, right = st.columns(2, gap="large")
with left:
    map_links.worst_missed_days(worst_days, model, selection.cause)
with right:
    layout.subheading("Every day")
    layout.note("Days above the line had more fires than expected.")
    layout.chart(observed_against_expected(selection, model), "days")
with layout.controls():
    downloads.table("Cells", "cell_sums", lambda: sums)
    downloads.table("Days", "worst_days", lambda: worst_days)
