"""Nothing reaches Streamlit without a login: no page, download or websocket, and no route that it may add."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firemap.ui import paths
from firemap.ui.login import in_force, screens, steps
from firemap.ui.login.register import COOKIE, Register
from firemap.ui.login.screens import Screens
from firemap.ui.login.settings import CALLBACK, Settings

HEALTH = "_stcore/health"  # says only that the server is up
STATUS = "auth/status"  # an open tab asks whether its login still holds
STEPS = {"auth/login": steps.log_in, CALLBACK: steps.come_back, "auth/logout": steps.log_out}
CLOSE = {"type": "websocket.close", "code": 1008}  # "policy violation", RFC 6455
IDLE_CHECK_SECONDS = 1

log = logging.getLogger(__name__)


def admits(cookie: str) -> bool:
    """Any fault means no."""
    try:
        settings = in_force.settings()
        return settings is None or Register(settings).admits(cookie)
    except Exception as error:
        _log_closure(str(error))
        return False


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        try:
            handler = await self._handler(scope)
        except Exception as error:
            _log_closure(str(error))
            handler = screens.closed() if scope["type"] == "http" else _refuse_socket
        await handler(scope, receive, send)

    async def _handler(self, scope: Scope) -> ASGIApp:
        connection = HTTPConnection(scope)
        cookie = connection.cookies.get(COOKIE, "")
        if scope["type"] == "http" and paths.within_site(scope) == STATUS:
            status = HTTPStatus.NO_CONTENT if admits(cookie) else HTTPStatus.FORBIDDEN
            return Response(status_code=status, headers=screens.HEADERS)
        settings = in_force.settings()
        if settings is None:
            return self.app
        if scope["type"] == "http":
            return await self._request_handler(Request(scope), settings)

        # A page on a sister domain or another port would be sent the cookie too.
        if connection.headers.get("origin") != settings.origin or not admits(cookie):
            return _refuse_socket
        return _GuardedSocket(self.app, lambda: admits(cookie))

    async def _request_handler(self, request: Request, settings: Settings) -> ASGIApp:
        path = paths.within_site(request.scope)
        if path == HEALTH:
            return self.app
        if path in STEPS:
            return await STEPS[path](request, settings)
        if Register(settings).admits(request.cookies.get(COOKIE, "")):
            return self.app if path.startswith("static/") else self._uncached
        query = request.scope["query_string"].decode(errors="replace")
        link = steps.safe_link(f"{path}?{query}")
        status = HTTPStatus.OK if paths.is_page(path) else HTTPStatus.FORBIDDEN
        return Screens(settings.site, link).log_in(status)

    async def _uncached(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A copy in a proxy or in the browser would outlive the login."""

        async def send_uncached(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(screens.HEADERS)
            await send(message)

        await self.app(scope, receive, send_uncached)


class _GuardedSocket:
    """Checks the login at every message, both ways. Fragments, callbacks and downloads never run the page's check."""

    def __init__(self, app: ASGIApp, is_admitted: Callable[[], bool]) -> None:
        self.app = app
        self.is_admitted = is_admitted
        self.is_closed = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def is_open() -> bool:
            if not self.is_closed and not self.is_admitted():
                self.is_closed = True
                with suppress(OSError, RuntimeError):  # the browser left first
                    await send(CLOSE)
            return not self.is_closed

        async def guarded_receive() -> Message:
            message = await receive()
            if message["type"] != "websocket.receive" or await is_open():
                return message
            return {"type": "websocket.disconnect", "code": CLOSE["code"]}

        async def guarded_send(message: Message) -> None:
            if await is_open():
                await send(message)

        async def check_while_idle() -> None:
            while await is_open():
                await asyncio.sleep(IDLE_CHECK_SECONDS)

        checking = asyncio.create_task(check_while_idle())
        try:
            await self.app(scope, guarded_receive, guarded_send)
        finally:
            checking.cancel()


async def _refuse_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await send(CLOSE)


@lru_cache(maxsize=1)
def _log_closure(reason: str) -> None:
    """Once, and not for every request."""
    log.error("Nobody may enter. %s", reason)
