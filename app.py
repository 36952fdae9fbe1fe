"""The dashboard. Start it with `firemap serve`, or with `streamlit run app.py` for the demo."""

import streamlit as st
from starlette.middleware import Middleware

from firemap.ui import startup
from firemap.ui.delivery import Delivery
from firemap.ui.login import guard, in_page
from firemap.ui.study_names import NameTheStudy

# (section, file, address, title, icon, the analysis that it shows); the first is the home page.
PAGES = [
    ("Plan", "plan/briefing.py", "latest", "Briefing", "today", "occurrence"),
    ("Plan", "plan/daily_map.py", "map", "Daily map", "map", "occurrence"),
    ("Plan", "plan/evidence.py", "evidence", "Susceptibility", "layers", "susceptibility"),
    ("Plan", "plan/fire_size.py", "size", "Fire size", "local_fire_department", "burned_area"),
    ("Plan", "plan/aircraft.py", "aircraft", "Aircraft", "flight", "aircraft"),
    ("Plan", "plan/stations.py", "stations", "Stations", "sensors", "stations"),
    ("Evaluate", "evaluate/totals.py", "totals", "Observed and predicted", "bar_chart", "occurrence"),
    ("Evaluate", "evaluate/scores.py", "scores", "Scores", "balance", "occurrence"),
    ("Evaluate", "evaluate/ahead.py", "ahead", "Days ahead", "date_range", "occurrence"),
    ("Evaluate", "evaluate/curves.py", "curves", "Calibration and ranking", "show_chart", "occurrence"),
    ("Evaluate", "evaluate/misses.py", "misses", "Misses", "troubleshoot", "occurrence"),
    ("Evaluate", "evaluate/learned.py", "learned", "What models learned", "psychology", "occurrence"),
    ("Evaluate", "evaluate/burned_area.py", "burned-area", "Burned area", "square_foot", "burned_area"),
    ("Evaluate", "evaluate/count_and_size.py", "count-and-size", "Count and size", "link", "count_and_size"),
    ("Evaluate", "evaluate/targets.py", "targets", "Aircraft targets", "target", "aircraft"),
    ("Evaluate", "evaluate/data.py", "data", "Data", "fact_check", "study"),
    ("Set up", "setup/new_study.py", "new", "New study", "upload_file", "study"),
]


def main() -> None:
    startup.wait()
    from firemap.ui import server, shell

    # The icons go to the menu alone: a page's own icon would be fetched from the internet for its tab.
    menu = [
        shell.Entry(section, st.Page(f"pages/{file}", title=title, url_path=address, default=not number), *rest)
        for number, (section, file, address, title, *rest) in enumerate(PAGES)
        if address != "new" or server.makes_studies()
    ]
    page = st.navigation([entry.page for entry in menu], position="hidden")
    in_page.require()
    shell.show(page, menu)


# Given a function, Streamlit ignores the pages/ folder, so every address goes through `main`.
app = st.App(
    main,
    lifespan=startup.lifespan,
    middleware=[Middleware(guard.Guard), Middleware(NameTheStudy), Middleware(Delivery)],
)
