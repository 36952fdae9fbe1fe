"""What did each model learn?"""

from functools import partial

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.results import fits
from firemap.analyses.occurrence.views import comparison_charts, filters, notices, pickers
from firemap.names import STRIKES
from firemap.ui import downloads, layout, studies, text
from firemap.ui.markup import Column

TERM = Column("term", "Predictor", text.term_name, words=True)

results = studies.current()
layout.heading(results, "What models learned", "From the training seasons. These are associations, not causes.")
summary = results.occurrence
with layout.controls():
    model, cause = pickers.model(results), filters.cause(results)
notices.fit_warnings(results, [model], cause)
tables = {name: fits.findings(results, name, cause, model) for name in summary.findings.get(model, ())}
if settings := summary.settings.get(model, {}).get(cause):
    layout.note(
        "Settings: "
        + ", ".join(f"{key} = {str(value).lower()}" for key, value in settings.items() if value is not None)
        + "."
    )
if not tables:
    reason = "It was fitted elsewhere" if model in summary.added else "It weighs no predictors"
    reason = "It is the default model, corrected by boosted trees of the strikes" if model == STRIKES else reason
    st.info(f"{reason}, so there is nothing to show. Choose another model.")

if (effects := tables.get("effects")) is not None:
    st.subheader("Effects on the odds of fire", anchor=False)
    layout.note("Each predictor’s effect with the others held still, with a 95% band. ×1 is the average cell-day.")
    limits = max(effects["effect"].min() - 0.3, -4.7), min(effects["effect"].max() + 0.3, 3.5)
    for number, (_, curve) in enumerate(effects.groupby("term", sort=False)):
        if number % 4 == 0:
            columns = st.container(key=f"narrow_columns_{number}").columns(4)
        with columns[number % 4]:
            comparison_charts.effect(results, model, curve, limits, f"effect_{number}")

if (coefficients := tables.get("coefficients")) is not None:
    st.subheader("Coefficients", anchor=False)
    three_figures = partial(text.significant, digits=3)
    layout.table(
        coefficients.assign(odds=np.exp(coefficients["coefficient"].clip(-20, 20))),
        [
            TERM,
            Column("coefficient", "Log odds per unit", three_figures),
            Column("standard_error", "Standard error", text.significant),
            Column("odds", "Odds ratio per unit", partial(text.significant, digits=4)),
        ],
    )

if (tests := tables.get("term_tests")) is not None:
    st.subheader("Likelihood-ratio tests", anchor=False)
    layout.table(
        tests.sort_values("chi_squared", ascending=False),
        [
            TERM,
            Column("chi_squared", "χ²", "{:,.1f}".format, bar=True),
            Column("df", "Degrees of freedom", text.fixed(1)),
            Column("p_value", "p", text.p_value),
        ],
    )
    layout.note(
        "The fit against one without that predictor. The tests take cell-days as independent, so they are too sure."
    )

if (importance := tables.get("importance")) is not None:
    st.subheader("Importance", anchor=False)
    columns_shown = [
        TERM,
        Column("importance", "Rise in the log score when it is shuffled", text.signed_percent, bar=True),
    ]
    layout.table(importance.sort_values("importance", ascending=False), columns_shown)
    layout.note("Measured on held-out training seasons. Predictors that say the same thing share their importance.")

with layout.controls():
    for name, table in tables.items():
        downloads.table(name.replace("_", " ").capitalize(), name, table.copy)
