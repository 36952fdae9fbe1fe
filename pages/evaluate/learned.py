"""What did each model learn?"""

from firemap.analyses.occurrence import learned_answer
from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.views import filters, findings, notices, pickers
from firemap.ui import downloads, layout, studies

results = studies.current()
layout.heading(results, "What models learned", "From the training seasons. These are associations, not causes.")
with layout.controls():
    model = pickers.model(results)
    cause = filters.cause(results)
notices.fit_warnings(results, [model], cause)

tables = {name: fits.findings(results, name, cause, model) for name in results.occurrence.findings.get(model, ())}
if tables:
    layout.finding(learned_answer.answer(results, model, tables))
    findings.picture(results, model, tables)
else:
    findings.nothing_to_show(results, model)
if "term_tests" in tables:
    findings.term_tests(tables["term_tests"])
if "coefficients" in tables:
    findings.coefficients(tables["coefficients"])
if "importance" in tables:
    findings.importance(tables["importance"])
findings.settings(results, model, cause)

with layout.controls():
    for name, table in tables.items():
        downloads.table(name.replace("_", " ").capitalize(), name, table.copy)
