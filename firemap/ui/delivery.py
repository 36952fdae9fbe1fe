"""Handing a file that a page has made to the browser, which fetches it from an address that nobody can guess."""

import secrets
from dataclasses import dataclass
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from firemap.ui import paths

FOLDER = "downloads"


@dataclass
class File:
    name: str
    media_type: str
    content: bytes


_offered: WeakValueDictionary[str, File] = WeakValueDictionary()


def send(file: File) -> None:
    """The file lasts until this viewer's next download, or until they leave."""
    st.session_state["download"] = file
    path = f"{FOLDER}/{secrets.token_urlsafe()}"
    _offered[path] = file
    with st.container(key="delivery"):
        st.iframe(paths.from_root(path), height=1, width=1, tab_index=-1)


class Delivery:
    """Answers the browser's request for a file that was sent."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self.app
        if scope["type"] == "http" and (file := _offered.get(paths.within_site(scope))):
            headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name)}"}
            handler = Response(file.content, headers=headers, media_type=file.media_type)
        await handler(scope, receive, send)
