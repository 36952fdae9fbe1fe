"""How well can a fire's size be told, and is that any better than knowing nothing?"""

from firemap.analyses.fire_size.results import stored
from firemap.analyses.fire_size.views import burned_area
from firemap.ui import address, layout, studies

PARTS = {
    "chances": ("Chance of a big fire", burned_area.chances),
    "area": ("Burned area", burned_area.errors),
    "classes": ("Large or small", burned_area.classes),
    "trees": ("Tree and forests", burned_area.trees),
    "fires": ("The fires", burned_area.explore),
}

results = studies.current()
if stored.FOLDER not in results.manifest:
    layout.heading(results, "Burned area")
train = stored.table(results, "fires")["train"]
layout.heading(results, "Burned area", f"Fitted on {train.sum():,} fires, and scored on {(~train).sum():,} others.")
layout.finding(burned_area.verdict(results))
PARTS[address.tabs("Part", "part", {name: label for name, (label, _) in PARTS.items()})][1](results)
