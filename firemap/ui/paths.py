"""Which part of the site a request asks for."""

import re

import streamlit as st
from starlette.types import Scope


def within_site(scope: Scope) -> str:
    """The path after the site's root, with no slash at either end."""
    root = st.get_option("server.baseUrlPath").strip("/")
    path = scope["path"].strip("/")
    return f"{path}/".removeprefix(f"{root}/").strip("/")


def from_root(path: str) -> str:
    """The address of a path within the site, from the host's root."""
    root = st.get_option("server.baseUrlPath").strip("/")
    return f"/{root}/{path}" if root else f"/{path}"


def is_page(path: str) -> bool:
    """A page's address is one word, or none for the home page."""
    return re.fullmatch(r"[\w-]*", path, re.ASCII) is not None
