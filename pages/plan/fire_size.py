"""If a fire starts here, in this weather, how large may it grow?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.results.what_if import Fire
from firemap.analyses.fire_size.views import fire_size, size_pictures, what_if
from firemap.errors import InputError
from firemap.ui import address, downloads, layout, plots, studies, text
from firemap.ui.map import view

results = studies.current().current
layout.heading(results, "Fire size", "What if a fire starts here, in this weather?")
models = fire_size.models(results)
model = address.tabs("What is known", "known", models) if len(models) > 1 else next(iter(models))
cell = what_if.chosen_cell(results)
untouched = Fire(results, model, None if cell is None else np.array([cell]), what_if.chosen_day(results))
fire = replace(untouched, given=what_if.typed(untouched))
what_if.form(fire)

date = None if fire.day is None else results.dates[fire.day]
answer = st.container()
curve, side = (st.container(), st.container()) if cell is None else st.columns(2, gap="large")
with side:
    map_place = st.container()
    bad_place = "" if cell is None else what_if.place(results, cell)
codes = st.container()
what_if.folded_form(fire)

try:
    with answer, st.spinner("Working out the codes. The first time takes a few seconds."):
        table = fire.chances()
except InputError as error:
    answer.error(text.plain(str(error)))
    st.stop()

if bad_place:
    answer.error(text.plain(bad_place))
else:
    with answer:
        fire_size.answer(fire, untouched)
    with curve:
        plots.exceedance(table)
        layout.note(what_if.beyond_training(fire))
        with layout.controls():
            downloads.table("Distribution", "size_what_if", lambda: table, date)
            downloads.table("Conditions", "size_conditions", fire.conditions, date)
    with codes:
        if entries := what_if.codes(fire):
            st.subheader("What follows from this weather", anchor=False)
            layout.figures(entries)
if cell is not None:
    thresholds = results.analysis(stored.FOLDER)["thresholds"]
    size = thresholds[len(thresholds) // 2]
    everywhere = replace(fire, cells=np.arange(len(results.table("cells"))))
    with map_place:
        picture = size_pictures.of_size_chance(results, everywhere.exceedance(size)[-1], size)
        selected = None if bad_place else cell
        view.show("size", results, view.CELLS, [picture], 380, cell=selected, on_report=what_if.clicked)
layout.note(fire_size.record(results, model))
