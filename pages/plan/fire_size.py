"""If a fire starts here, in this weather, how large may it grow?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from firemap.analyses.fire_size.results.what_if import ImaginedFire
from firemap.analyses.fire_size.views import answer, fire_form, place_form, size_pictures
from firemap.errors import InputError
from firemap.language import tr
from firemap.ui import downloads, layout, plots, studies, text
from firemap.ui.map import view

results = studies.current().current
layout.heading(results, tr("Fire size"), tr("What if a fire starts here, in this weather?"))
model = fire_form.choose_model(results)
cell = place_form.chosen_cell(results)
has_map = cell is not None  # a bare table has no cells
untouched = ImaginedFire(results, model, np.array([cell]) if has_map else None, fire_form.chosen_day(results))
fire = replace(untouched, given=fire_form.typed_values(untouched))
fire_form.show_main_boxes(fire)

# All the boxes are drawn before anything is worked out, so that a refused value can still be corrected.
answer_area = st.container()
curve_area, place_area = st.columns(2, gap="large") if has_map else (st.container(), st.container())
with place_area:
    map_area = st.container()
    place_problem = "" if cell is None else place_form.show(results, cell)
weather_area = st.container()
fire_form.show_folded_boxes(fire)

try:
    with answer_area, st.spinner(text.label(tr("Working out the codes. The first time takes a few seconds."))):
        chances = fire.chances()
except InputError as error:
    answer_area.error(text.plain(str(error)))
    st.stop()

if place_problem:
    answer_area.error(text.plain(place_problem))
else:
    with answer_area:
        answer.show_chances(fire, untouched)
    with curve_area:
        layout.chart(plots.exceedance(chances), "exceedance")
        layout.note(answer.beyond_training(fire))
        date = None if fire.day is None else results.dates[fire.day]
        with layout.controls():
            downloads.table(tr("Distribution"), "size_what_if", chances.copy, date)
            downloads.table(tr("Conditions"), "size_conditions", fire.conditions, date)
    with weather_area:
        answer.show_derived_weather(fire)
if has_map:
    with map_area:
        picture = size_pictures.of_imagined_fire(fire)
        selected = None if place_problem else cell
        view.show("size", results, view.CELLS, [picture], 380, cell=selected, on_report=place_form.on_map_click)
layout.note(answer.track_record(results, model))
