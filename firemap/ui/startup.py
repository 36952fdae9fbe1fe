"""Importing the heavy libraries while the browser is still loading the page."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# Not streamlit_folium: it registers its component only when it is imported by a running page.
MODULES = (
    "folium.plugins",
    "firemap.store.results",
    "firemap.operations.briefing.parts",
    "firemap.operations.briefing.figures",
    "firemap.exports.files",
    "firemap.analyses.registry",
)


def _import_all() -> None:
    """Modules last as long as the server, so the collector is kept from searching them for garbage."""
    gc.disable()
    try:
        for name in MODULES:
            importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


_thread = threading.Thread(target=_import_all, daemon=True)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _thread.start()
    yield
    gc.unfreeze()


def wait() -> None:
    """Two threads that import one package at once can see it half made."""
    if _thread.is_alive():
        _thread.join()
