"""The login's part in a page of the dashboard."""

from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st

from firemap.ui.login import guard, in_force
from firemap.ui.login.register import COOKIE

FOLDER = Path(__file__).parent


def require() -> None:
    """A second lock, for a host that runs the page without the guard."""
    if not guard.admits(st.context.cookies.get(COOKIE, "")):
        st.text("This site needs a login. Reload the page.")
        st.stop()


def logout_button() -> None:
    settings = in_force.settings()
    if settings is None:
        return
    component = st.components.v2.component(
        "firemap_logout", html=_read("logout.html"), css=_read("logout.css"), js=_read("logout.js")
    )
    component(key="logout", data=urlsplit(settings.site).path)


@cache
def _read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
