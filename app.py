"""The dashboard. Start it with `firemap serve`, or with `streamlit run app.py` for the demo."""

import streamlit as st

from firemap.ui import startup

# (section, file, address, title, icon); the first is the home page.
PAGES = [
    ("Plan", "plan/briefing.py", "latest", "Briefing", "today"),
    ("Plan", "plan/daily_map.py", "map", "Daily map", "map"),
    ("Plan", "plan/evidence.py", "evidence", "Susceptibility", "layers"),
    ("Evaluate", "evaluate/totals.py", "totals", "Observed and predicted", "bar_chart"),
    ("Evaluate", "evaluate/scores.py", "scores", "Scores", "balance"),
    ("Evaluate", "evaluate/ahead.py", "ahead", "Days ahead", "date_range"),
    ("Evaluate", "evaluate/curves.py", "curves", "Calibration and ranking", "show_chart"),
    ("Evaluate", "evaluate/misses.py", "misses", "Misses", "troubleshoot"),
    ("Evaluate", "evaluate/learned.py", "learned", "What models learned", "psychology"),
    ("Evaluate", "evaluate/data.py", "data", "Data", "fact_check"),
]


def main() -> None:
    startup.wait()
    from firemap.ui import shell

    # The icons go to the menu alone: a page's own icon would be fetched from the internet for its tab.
    menu = [
        shell.Entry(section, st.Page(f"pages/{file}", title=title, url_path=address, default=not number), icon)
        for number, (section, file, address, title, icon) in enumerate(PAGES)
    ]
    shell.show(st.navigation([entry.page for entry in menu], position="hidden"), menu)


# Given a function, Streamlit ignores the pages/ folder, so every address goes through `main`.
app = st.App(main, lifespan=startup.lifespan)
