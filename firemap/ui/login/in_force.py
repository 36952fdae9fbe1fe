"""The login settings of the running server. Streamlit reads its secrets again when they change."""

import os
from pathlib import Path

import streamlit as st

from firemap.errors import InputError
from firemap.ui.login.settings import Settings, checked
from firemap.ui.sharing import LOGIN_VARIABLE

SOURCE = "The login's settings"


def settings() -> Settings | None:
    """None if the site has no login. Settings that are damaged or gone raise an error: they never mean "no login"."""
    if st.secrets.load_if_toml_exists():
        secrets = st.secrets.to_dict()
    elif any(_has_content(Path(name)) for name in st.get_option("secrets.files")):
        # Streamlit gives the same answer for a damaged file as for none.
        raise InputError("the file is not readable as TOML.", file=SOURCE)
    else:
        secrets = {}

    if "auth" in secrets or "firemap" in secrets:
        os.environ[LOGIN_VARIABLE] = "1"  # for as long as this server runs
    if not os.environ.get(LOGIN_VARIABLE):
        return None
    return checked(secrets, SOURCE)


def _has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()
