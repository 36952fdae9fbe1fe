"""Did each model's daily totals follow the fires that happened?"""

import streamlit as st

from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.views import daily_totals, map_links, notices
from firemap.ui import layout, studies

results = studies.current()
layout.heading(results, "Observed and predicted", "Fires each day, against the number that each model expected.")
totals = daily_totals.choose(results)
notices.fit_warnings(results, totals.models, totals.cause)
layout.finding(answers.totals(totals.errors))
daily_totals.chart(totals)

left, right = st.columns([2, 1], gap="large")
with left:
    daily_totals.error_table(totals)
    daily_totals.range_table(totals)
    daily_totals.download_buttons(totals)
with right:
    map_links.busiest_days(totals.days_with_maps, totals.first_model)
