"""The pages that the dashboard has: each analysis's, and those of every study."""

from typing import NamedTuple

import streamlit as st

from firemap.analyses.protocol import Page
from firemap.analyses.registry import ANALYSES
from firemap.language import mark
from firemap.names import STATIONS
from firemap.store.current import FORECAST
from firemap.ui import server

PLANNING = mark("Plan")  # the one section that is in the viewer's language and units
SECTIONS = (PLANNING, mark("Evaluate"), mark("Set up"))
ANY_STUDY = "study"  # a key that every manifest has
STATIONS_PAGE = Page("Plan", "stations", mark("Stations"), "sensors", "pages/plan/stations.py")
FINDINGS_PAGE = Page("Evaluate", "findings", mark("Findings"), "rule", "pages/evaluate/findings.py")
DATA_PAGE = Page("Evaluate", "data", mark("Data"), "fact_check", "pages/evaluate/data.py")
NEW_STUDY_PAGE = Page("Set up", "new", mark("New study"), "upload_file", "pages/setup/new_study.py")


class Entry(NamedTuple):
    section: str
    page: st.Page
    icon: str  # for the menu alone: a page's own icon would be fetched from the internet for its tab
    needs: str  # a key of the manifest


def entries() -> list[Entry]:
    """The first is the home page."""
    needs = {FINDINGS_PAGE: FORECAST}
    needs |= {page: analysis.key for analysis in ANALYSES for page in analysis.pages}
    needs[STATIONS_PAGE] = STATIONS
    needs[DATA_PAGE] = ANY_STUDY
    if server.makes_studies():
        needs[NEW_STUDY_PAGE] = ANY_STUDY
    pages = sorted(needs, key=lambda page: SECTIONS.index(page.section))
    return [
        Entry(
            page.section,
            st.Page(page.script, title=page.title, url_path=page.address, default=page is pages[0]),
            page.icon,
            needs[page],
        )
        for page in pages
    ]
