"""How well are aircraft targets predicted, and on what grounds?"""

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.views import panels
from firemap.analyses.occurrence.views import pickers
from firemap.ui import layout, studies

results = studies.current()
layout.heading(results, "Aircraft targets", "The test seasons, with observed weather.")
with layout.controls():
    kind = panels.pick_type(results)
layout.finding(panels.verdict(results, kind))
panels.ranking(results, kind)
with layout.controls():
    model, conditional = pickers.model(results), panels.pick_conditional(results, kind)
panels.day_by_day(results, kind, model, conditional)
panels.importance(results, kind)
if len(stored.table(results, "bases")):
    panels.replay(results, kind)
