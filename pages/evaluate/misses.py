"""Where and when did a model go wrong, and where do two models disagree?"""

import streamlit as st

from firemap.analyses.occurrence.results import misses
from firemap.analyses.occurrence.views import filters, notices, pickers, pictures
from firemap.names import BASELINE
from firemap.ui import address, downloads, layout, studies, text
from firemap.ui.map import view

results = studies.current()
layout.heading(
    results, "Misses", "Where and when a model went wrong in the test seasons, and where two models disagree."
)
with layout.controls():
    selection = filters.selection(results)
    model = pickers.model(results)
    others = {name: label for name, label in pickers.model_names(results).items() if name != model}
    default = BASELINE if BASELINE in others else None
    other = address.select("Compared with", "other", others, default, width=pickers.WIDTH) if others else None
notices.fit_warnings(results, [model], selection.cause)

sums = misses.cell_sums(selection)
maps = [
    pictures.of_residuals(results, sums, model),
    *([pictures.of_difference(results, sums, model, other)] if other else []),
]
view.show("misses", results, view.CELLS, maps, 460)
layout.note("Days with fire in each cell, summed over the chosen seasons. Cells outside the chosen zone are hatched.")

st.subheader("The worst-missed days", anchor=False)
worst = misses.worst_days(selection, model)
with st.container(gap="xxsmall"):
    layout.note("The days whose fires most exceeded the expected number. Each opens its map.")
    st.space("xsmall")
    for date, day in zip(worst["date"].to_numpy("datetime64[D]"), worst.itertuples(), strict=True):
        st.page_link(
            "pages/plan/daily_map.py",
            label=f"**{text.day(date)}:** {text.counted(int(day.observed), 'fire')}, where {text.fires(day.expected)} "
            f"were expected (90% range {text.between(day.low, day.high)})",
            icon=":material/map:",
            query_params=address.carried(date=date, cause=selection.cause, model=model),
        )
with layout.controls():
    downloads.table("Cells", "cell_sums", lambda: sums)
    downloads.table("Days", "worst_days", lambda: worst)
