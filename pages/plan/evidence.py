"""Where does the land favour fire in the long run, how sure is that, and did later fires agree?"""

import streamlit as st

from firemap.analyses.occurrence.views import pickers
from firemap.analyses.susceptibility.results.maps import TWO_WAY, open_maps
from firemap.analyses.susceptibility.summary import SusceptibilitySummary
from firemap.analyses.susceptibility.views import factor_panels, map_panels, rasters, validation_panels, wording
from firemap.language import mark, tr, translated
from firemap.ui import address, layout, studies, text
from firemap.ui.map import view

WEIGHTINGS = {"likelihood_ratio": mark("Likelihood ratio"), "paper": mark("Jaafari et al. (2019)")}
COMBINATIONS = {"dempster": mark("Dempster’s rule"), "sum": mark("Sum, as Jaafari et al. (2019)")}
COLOURINGS = {"classes": mark("Five classes"), "smooth": mark("Continuous")}
DETAILS = {
    "validation": mark("Validation"),
    "classes": mark("Evidence by class"),
    "logistic": mark("Logistic regression"),
    "collinearity": mark("Collinearity"),
}
MOST_DISCOUNT = 1e6
NO_PIXEL = -1
LAST_PIXEL = 2**40  # beyond any grid
HEIGHT_OF_ONE_MAP = 620
HEIGHT_OF_TWO_MAPS = 470

results = studies.current()
title = st.container()
if not results.has(SusceptibilitySummary):
    layout.heading(results, tr("Susceptibility"))  # the next line then says what the study lacks
summary = results.summary(SusceptibilitySummary)

titles = translated(rasters.TITLES)
with layout.controls():
    left_map = address.select(tr("Map"), "masses", titles, width=215)
    right_map = address.select(tr("Side by side with"), "and", {"none": tr("Nothing"), **titles}, TWO_WAY, width=215)
    colouring = address.select(tr("Colours"), "colours", translated(COLOURINGS), width=140)
    cause = pickers.cause(results)
    with st.popover(text.label(tr("Evidence settings"))):
        weighting = address.select(tr("Weighting"), "weighting", translated(WEIGHTINGS), summary.weighting)
        combination = address.select(tr("Combination"), "combination", translated(COMBINATIONS), summary.combination)
        discount = address.number("discount", summary.discount, 0, MOST_DISCOUNT)
        st.number_input(
            text.label(tr("Discount (fires)")),
            min_value=0.0,
            max_value=MOST_DISCOUNT,
            step=1.0,
            format="%g",
            help=text.label(
                tr("A class that would expect this many fires by chance gives half of its evidence to uncertainty.")
            ),
            **address.bound("discount", discount),
        )
    view.base_map_switch()
factor_names = {name: wording.factor_name(name) for name in summary.layers}
factors = address.switch_many(tr("Factors"), "layers", factor_names, summary.kept)

maps = open_maps(results, cause, factors, discount, weighting, combination)
with title:
    lead = " ".join([tr("Where the land favours fire in the long run."), validation_panels.held_out(maps.stored)])
    layout.heading(results, text.named(tr("Susceptibility"), tr("Belief and uncertainty")), lead)
validation_panels.auc_figures(maps)

shown = [left_map] if right_map == "none" else [left_map, right_map]
in_classes = colouring == "classes"
parts = rasters.parts_for(summary.pixels, view.seen("evidence", results))
pixel_in_address = address.number("pixel", NO_PIXEL, 0, LAST_PIXEL)
pixel = None if pixel_in_address == NO_PIXEL else int(pixel_in_address)
view.show_pixels(
    "evidence",
    results,
    pictures=[rasters.picture(maps, name, in_classes, parts) for name in shown],
    height=HEIGHT_OF_ONE_MAP if len(shown) == 1 else HEIGHT_OF_TWO_MAPS,
    pixel=pixel,
    sharpens=rasters.overview(summary.pixels).step > 1,
)
map_panels.cautions(maps)
map_panels.explanation(maps, shown)
if pixel is not None:
    map_panels.clicked_pixel(maps, pixel)
map_panels.map_downloads(maps, shown, in_classes)

detail = address.tabs(tr("Details"), "details", translated(DETAILS))
if detail == "validation":
    validation_panels.validation_tables(maps)
elif detail == "classes":
    factor_panels.evidence_by_class(maps)
elif detail == "logistic":
    factor_panels.logistic_regression(maps)
else:
    factor_panels.collinearity(maps)
