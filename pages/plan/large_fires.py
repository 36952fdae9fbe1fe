"""Where and when may a fire start that grows large, and why?"""

from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.views import days, evaluation
from firemap.language import tr
from firemap.ui import address, layout, studies, text

results = studies.current()
size_ha = stored.summary(results).size_ha
lead = tr("The chance of a new fire that reaches {size}, by zone and day.", size=text.size(size_ha))
layout.heading(results, tr("Large-fire potential"), lead)

views = {"test": tr("Test days"), "scores": tr("Scores")}
if results.has_issues:
    views = {"ahead": tr("The days ahead")} | views
view = address.tabs(tr("View"), "view", views)

if view == "scores":
    evaluation.show(results)
elif view == "ahead":
    days.forecast(results)
else:
    days.test_days(results)
studies.watch(results)
