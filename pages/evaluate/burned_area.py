"""How well can a fire's size be told, and is that any better than knowing nothing?"""

from firemap.analyses.fire_size import answers, figures
from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.summary import FireSizeSummary
from firemap.analyses.fire_size.views import chances, classic, training_fires
from firemap.ui import address, layout, studies

PARTS = {
    "chances": ("Chance of a big fire", chances.show),
    "area": ("Burned area", classic.show_area),
    "classes": ("Large or small", classic.show_classes),
    "trees": ("Tree and forests", classic.show_trees),
    "fires": ("The fires", training_fires.show),
}

results = studies.current()
if not results.has(FireSizeSummary):  # the next line will say so, and that needs a heading above it
    layout.heading(results, "Burned area")
is_training = stored.table(results, "fires")["train"]
lead = f"Fitted on {is_training.sum():,} fires, and scored on {(~is_training).sum():,} others."
layout.heading(results, "Burned area", lead)
layout.finding(answers.verdict(results))
panel = layout.panels()
with panel(
    "Each fire’s hectares", "With 95% intervals. Blue is clearly better than knowing nothing, and orange worse."
):
    layout.chart(figures.area_skill(results), "area_skill")
with panel("The chance of a big fire", "A size that too few test fires passed is left out."):
    layout.chart(figures.chance_skill(results), "chance_skill")

part = address.tabs("Part", "part", {name: label for name, (label, _) in PARTS.items()})
_, show_part = PARTS[part]
show_part(results)
