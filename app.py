"""The dashboard. Start it with `firemap serve`, or with `streamlit run app.py` for the demo."""

import streamlit as st
from starlette.middleware import Middleware

from firemap.ui import startup
from firemap.ui.delivery import Delivery
from firemap.ui.login import guard, in_page
from firemap.ui.study_names import NameTheStudy


def main() -> None:
    startup.wait()
    from firemap.ui import menu, shell

    entries = menu.entries()
    page = st.navigation([entry.page for entry in entries], position="hidden")
    in_page.require()
    shell.show(page, entries)


# Given a function, Streamlit ignores the pages/ folder, so every address goes through `main`.
MIDDLEWARE = [Middleware(guard.Guard), Middleware(NameTheStudy), Middleware(Delivery)]
app = st.App(main, lifespan=startup.lifespan, middleware=MIDDLEWARE)
