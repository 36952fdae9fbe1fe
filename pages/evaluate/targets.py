"""How well are aircraft targets predicted, and on what grounds?"""

from firemap.explore.aircraft import stored
from firemap.ui import aircraft, layout, pickers, studies

results = studies.current()
layout.heading(results, "Aircraft targets", "The test seasons, with observed weather.")
with layout.controls():
    kind = aircraft.pick_type(results)
layout.finding(aircraft.verdict(results, kind))
aircraft.ranking(results, kind)
with layout.controls():
    model, conditional = pickers.model(results), aircraft.pick_conditional(results, kind)
aircraft.day_by_day(results, kind, model, conditional)
aircraft.importance(results, kind)
if len(stored.table(results, "bases")):
    aircraft.replay(results, kind)
