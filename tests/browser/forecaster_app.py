"""The forecaster's form alone, behind the dashboard's guard, on a page that grows above it and refreshes itself."""

import streamlit as st
from starlette.middleware import Middleware

from firemap.operations.briefing.choosing import chosen_briefing
from firemap.operations.forecaster import score_views, views
from firemap.ui import address, studies
from firemap.ui.login import guard


def main():
    studies.WATCH_SECONDS = 1
    address.begin_run()
    results = studies.choose().current
    for revision in range(results.forecast.revision):
        st.text(f"Has revision {revision + 1}")
    views.editor(results, chosen_briefing(results))
    score_views.against_the_model(results)
    st.text("End of the page")
    studies.watch(results)


app = st.App(main, middleware=[Middleware(guard.Guard)])
