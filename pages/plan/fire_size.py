"""If a fire starts here, in this weather, how large may it grow?"""

import streamlit as st

from firemap.explore.size import large, scores, stored
from firemap.ui import address, burned_area, downloads, layout, plots, studies, text, what_if
from firemap.ui.map import pictures, view

results = studies.current()
layout.heading(results, "Fire size", "What if a fire starts here, in this weather?")
analysis = results.analysis(stored.FOLDER)
names = {
    name: burned_area.NAMES[name] for name in (stored.BEFORE, stored.ASSESSED) if name in analysis["distributions"]
}
name = address.tabs("What is known", "known", names) if len(names) > 1 else next(iter(names))
model = stored.distribution(results, name)
given = what_if.conditions(results, model)

answer = st.container()
curve, side = st.columns(2, gap="large") if large.usual_cell(results) is not None else (st.container(), None)
with side or curve:
    maps = st.container()
    cell = what_if.place(results)
table = large.what_if(results, name, cell, given)
with answer:
    rows = table[table["over_ha"].isin(analysis["thresholds"])].itertuples()
    layout.figures(
        [
            (f"Over {own.over_ha:g} ha", text.chance(own.chance), f"all training fires: {text.chance(own.historical)}")
            for own in rows
        ]
    )
with curve:
    plots.exceedance(table)
    downloads.table("Distribution", "size_what_if", lambda: table)
if cell is not None:
    size = analysis["thresholds"][len(analysis["thresholds"]) // 2]
    with maps:
        chance = model.exceedance(large.conditions(results, model, None, given), size)[-1]
        picture = pictures.of_size_chance(results, chance, size)
        view.show("size", results, view.CELLS, [picture], 380, cell=cell, on_report=st.rerun)

tested = scores.of_chances(results, 0, 0).query("model == @name")
record = "; ".join(
    f"over {own.threshold:g} ha, skill {text.signed_percent(own.log_skill)}, "
    f"with {own.predicted:,.0f} predicted and {own.observed:,} observed"
    for own in tested.itertuples()
)
if not (tested["log_skill_low"] > 0).any():
    answer.warning("On the test fires this model was not clearly better than the historical sizes.")
layout.note(f"On the test fires: {record}. Sizes are those under the firefighting of the training years.")
