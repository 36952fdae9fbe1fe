"""What was read, what was left aside, and what were the models given?"""

from firemap.analyses.occurrence.views import training_data
from firemap.ui import audit, audit_summary, layout, studies

results = studies.current()
layout.heading(results, "Data", "What was read, what was left aside, and what the models were given.")
layout.finding(audit_summary.answer(results))
layout.chart(audit_summary.left_aside(results), "left_aside")
audit.seasons_and_cells(results)
audit.rows_accounted_for(results)
audit.build_notes(results)

if results.has_daily_maps:
    training_data.fires(results)
    training_data.fitted_models(results)
    training_data.weather(results)
