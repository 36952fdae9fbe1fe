"""A study's name in a link. It comes from the study's folder, never from its place on the command line."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from firemap.ui import paths
from firemap.ui.server import served_folders


def named(folders: Iterable[Path]) -> dict[str, Path]:
    """Each folder's name, with as many of its parents as tell it from the others.

    >>> list(named([Path("/2025/bc"), Path("/2026/bc"), Path("/2026/chile")]))
    ['2025/bc', '2026/bc', 'chile']
    """
    distinct = list(dict.fromkeys(folder.absolute() for folder in folders))
    return {_shortest_name(folder, distinct): folder for folder in distinct}


def fitting(name: str, folders: Iterable[Path]) -> list[Path]:
    """The folders that a name could mean. A long name stays good when it is served without its namesake."""
    return [folder for folder in folders if name in _names(folder)]


def _names(folder: Path) -> list[str]:
    """From the shortest to the whole path."""
    return [Path(*folder.parts[-length:]).as_posix() for length in range(1, len(folder.parts) + 1)]


def _shortest_name(folder: Path, folders: list[Path]) -> str:
    return next(name for name in _names(folder) if fitting(name, folders) == [folder])


class NameTheStudy:
    """With several studies, puts the first one's name in an address that has none, so that every copied link has one.

    A page that did this itself would add to the browser's history, and trap the Back button.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self.app
        if scope["type"] == "http" and paths.is_page(paths.within_site(scope)):
            query = Request(scope).query_params
            names = list(named(served_folders()))
            if len(names) > 1 and not query.get("study"):
                choices = [(name, value) for name, value in query.multi_items() if name != "study"]
                handler = RedirectResponse("?" + urlencode([*choices, ("study", names[0])]))
        await handler(scope, receive, send)
