"""How well are aircraft targets predicted, and on what grounds?"""

from firemap.analyses.aircraft import answers
from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.views import choices, issued_panel, panels
from firemap.analyses.occurrence.views import pickers
from firemap.ui import layout, studies

results = studies.current()
layout.heading(results, "Aircraft targets", "The test seasons, with observed weather.")
with layout.controls():
    aircraft = choices.pick_type(results)
    model = pickers.model(results)
    conditional = choices.pick_conditional(results, aircraft)
layout.finding(answers.verdict(results, aircraft, conditional))
panels.pictures(results, aircraft, model, conditional)

panels.ranking(results, aircraft)
panels.against_observed(results, aircraft, model, conditional)
issued_panel.by_lead(results, aircraft)
panels.importance(results, aircraft)
if stored.has_bases(results):
    panels.replay(results, aircraft)
