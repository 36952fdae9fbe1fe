"""Where does the land favour fire in the long run, how sure is that, and did later fires agree?"""

import streamlit as st

from firemap.analyses.occurrence.views import pickers
from firemap.analyses.susceptibility.results import models
from firemap.analyses.susceptibility.results.stored import stored
from firemap.analyses.susceptibility.views import map_panels, panels, rasters
from firemap.ui import address, layout, studies
from firemap.ui.map import view

WEIGHTINGS = {"likelihood_ratio": "Likelihood ratio", "paper": "Jaafari et al. (2019)"}
COMBINATIONS = {"dempster": "Dempster’s rule", "sum": "Sum, as Jaafari et al. (2019)"}
DETAILS = {
    "validation": ("Validation", panels.validation_tables),
    "classes": ("Evidence by class", panels.factor_tables),
    "logistic": ("Logistic regression", panels.logistic_tables),
    "collinearity": ("Collinearity", panels.collinearity_table),
}

results = studies.current()
title = st.container()
if "susceptibility" not in results.manifest:
    layout.heading(results, "Susceptibility")
own, usual = stored(results), models.maps(results)
titles = {name: label for name, label in rasters.TITLES.items() if name in (*usual.on_offer, models.TWO_WAY)}
with layout.controls():
    first = address.select("Map", "masses", titles, width=215)
    second = address.select("Side by side with", "and", {"none": "Nothing", **titles}, models.TWO_WAY, width=215)
    in_classes = (
        address.select("Colours", "colours", {"classes": "Five classes", "smooth": "Continuous"}, width=140)
        == "classes"
    )
    cause = pickers.cause(results)
    with st.popover("Evidence settings"):
        weighting = address.select("Weighting", "weighting", WEIGHTINGS, usual.weighting)
        combination = address.select("Combination", "combination", COMBINATIONS, usual.combination)
        discount = address.number("discount", usual.discount, 0, 1e6)
        explanation = "A class that would expect this many fires by chance gives half of its evidence to uncertainty."
        st.number_input(
            "Discount (fires)", 0.0, 1e6, step=1.0, format="%g", help=explanation, **address.bound("discount", discount)
        )
    view.base_map_switch()
factors = address.switch_many("Factors", "layers", own.names, [name for name in own.names if name in usual.names])
maps = models.maps(results, cause, factors, discount, weighting, combination)
with title:
    layout.heading(results, "Susceptibility", f"Where the land favours fire in the long run. {panels.held_out(maps)}")
if own.validated:
    panels.auc_figures(maps)

shown = [first, *([] if second == "none" else [second])]
parts, pixel = rasters.parts_for(own, view.seen("evidence", results)), address.number("pixel", -1, 0, 2**40)
pictures = [rasters.picture(maps, name, in_classes, parts) for name in shown]
view.show_pixels(
    "evidence",
    results,
    pictures,
    620 if second == "none" else 470,
    int(pixel) if pixel >= 0 else None,
    parts[-1][0] > 1,
)
map_panels.cautions(maps)
map_panels.reading(maps, shown)
if pixel >= 0:
    map_panels.pixel(maps, int(pixel))
map_panels.map_downloads(maps, shown, in_classes)

details = DETAILS if own.validated else {"classes": DETAILS["classes"]}
details[address.tabs("Details", "details", {name: label for name, (label, _) in details.items()})][1](maps)
