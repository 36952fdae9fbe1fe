"""How fast does skill fade with the days ahead, and how have the issued forecasts done?"""

from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.views import days_ahead, pickers
from firemap.operations.forecaster import score_views
from firemap.ui import layout, studies

results = studies.current()
layout.heading(results, "Days ahead", "Skill is against climatology. Day 0 is the morning of issue.")
with layout.controls():
    cause = pickers.cause(results)
layout.finding(answers.days_ahead(results, cause))
days_ahead.skill_chart(results, cause)
if results.has_issues:
    days_ahead.issued_forecasts(results, cause)

panel = layout.panels()
with panel(
    "Test seasons, with observed weather",
    "The adaptive model, with the last days’ fire reports withheld, but with the weather that came. "
    "Issued forecasts and replays have only a forecast of it, so they are the fairer test.",
):
    days_ahead.skill_on_test_seasons(results, cause)
with panel("Issued forecasts", "Each morning’s last forecast as it was issued, scored once its fires are reported."):
    days_ahead.skill_as_issued(results, cause)
score_views.against_the_model(results)
