"""Where and when may a fire start that grows large, and why?"""

from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.views import days, evaluation, wording
from firemap.ui import address, layout, studies

results = studies.current()
size_ha = stored.summary(results).size_ha
layout.heading(results, "Large-fire potential", f"The chance of {wording.large_fire(size_ha)}, by zone and day.")

views = {"test": "Test days", "scores": "Scores"}
if results.has_issues:
    views = {"ahead": "The days ahead"} | views
view = address.tabs("View", "view", views)

if view == "scores":
    evaluation.show(results)
elif view == "ahead":
    days.forecast(results)
else:
    days.test_days(results)
studies.watch(results)
