"""The pages that the dashboard has: each analysis's, and those of every study."""

from typing import NamedTuple

import streamlit as st

from firemap.analyses.protocol import FORECAST_CHECKS, MAIN_VIEWS, Page
from firemap.analyses.registry import ANALYSES
from firemap.language import mark
from firemap.names import STATIONS
from firemap.store.current import FORECAST
from firemap.ui import server

MENU = "menu"  # the key of its fragment
PLANNING = mark("Plan")  # the one section that is in the viewer's language and units
SECTIONS = (PLANNING, mark("Evaluate"), mark("Set up"))
MAIN_VIEW_ORDER = ("map", "totals", "evidence", "scores")  # by address
ANY_STUDY = "study"  # a key that every manifest has
STATIONS_PAGE = Page("Plan", "stations", mark("Stations"), "sensors", "pages/plan/stations.py")
FINDINGS_PAGE = Page("Evaluate", "findings", mark("Findings"), "rule", "pages/evaluate/findings.py", FORECAST_CHECKS)
DATA_PAGE = Page("Evaluate", "data", mark("Data"), "fact_check", "pages/evaluate/data.py")
NEW_STUDY_PAGE = Page("Set up", "new", mark("New study"), "upload_file", "pages/setup/new_study.py")


class Entry(NamedTuple):
    section: str
    page: st.Page
    icon: str  # for the menu alone: a page's own icon would be fetched from the internet for its tab
    needs: str  # a key of the manifest
    group: str

    @property
    def heading(self) -> str:
        """What it is listed under. The home page stands above all headings."""
        if not self.page.url_path:
            return ""
        return MAIN_VIEWS if self.group == MAIN_VIEWS else self.section

    @property
    def fold(self) -> str:
        """The group that it is folded into, if any."""
        return "" if self.group == MAIN_VIEWS else self.group


def entries() -> list[Entry]:
    """The first is the home page."""
    needs = {FINDINGS_PAGE: FORECAST}
    needs |= {page: analysis.key for analysis in ANALYSES for page in analysis.pages}
    needs[STATIONS_PAGE] = STATIONS
    needs[DATA_PAGE] = ANY_STUDY
    if server.makes_studies():
        needs[NEW_STUDY_PAGE] = ANY_STUDY
    pages = _in_order(list(needs))
    return [
        Entry(
            page.section,
            st.Page(page.script, title=page.title, url_path=page.address, default=page is pages[0]),
            page.icon,
            needs[page],
            page.group,
        )
        for page in pages
    ]


def _in_order(pages: list[Page]) -> list[Page]:
    """The home page, the main views, and then each section: its groups first, and its other pages after them."""
    home, *others = sorted(pages, key=lambda page: SECTIONS.index(page.section))
    groups = [*dict.fromkeys(page.group for page in others if page.group), ""]
    main_views = [page for page in others if page.group == MAIN_VIEWS]
    main_views.sort(key=lambda page: MAIN_VIEW_ORDER.index(page.address))
    rest = [page for page in others if page.group != MAIN_VIEWS]
    rest.sort(key=lambda page: (SECTIONS.index(page.section), groups.index(page.group)))
    return [home, *main_views, *rest]
