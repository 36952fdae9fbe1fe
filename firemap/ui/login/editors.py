"""Who may change a forecast from a page. Ask at the moment of saving: nothing here is remembered."""

import streamlit as st

from firemap.ui.login import in_force
from firemap.ui.login.register import COOKIE, Register
from firemap.ui.server import makes_studies


def verified_editor() -> str | None:
    """The viewer's address, if they are logged in and `[firemap] editors` lists it."""
    settings = in_force.settings()
    if settings is None:
        return None
    login = Register(settings).find(st.context.cookies.get(COOKIE, ""))
    return login.email if login and settings.lets_edit(login.email) else None


def is_at_private_server() -> bool:
    """Whether the server has no login, and nobody but the person at this computer can reach it."""
    return in_force.settings() is None and makes_studies()
