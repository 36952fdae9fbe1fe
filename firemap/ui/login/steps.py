"""The steps of a login: off to the provider, back from it, and out again."""

import logging
import re
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from firemap.errors import InputError
from firemap.ui.login import provider, screens
from firemap.ui.login.provider import Attempt
from firemap.ui.login.register import COOKIE, LIFETIME_SECONDS, Register
from firemap.ui.login.screens import Screens
from firemap.ui.login.settings import Settings
from firemap.ui.paths import is_page

ATTEMPT_COOKIE = "firemap_attempt_"  # and the state, so that each tab comes back to its own link
ATTEMPT_SECONDS = 3600
MOST_ATTEMPTS = 6  # more could overfill a proxy's buffer for headers
LONGEST_LINK = 2000  # a cookie holds 4 kB
OUTAGE_ERRORS = ("server_error", "temporarily_unavailable")  # RFC 6749, section 4.1.2.1

log = logging.getLogger(__name__)


def safe_link(link: str) -> str:
    """A page's name and its choices, which cannot lead off the site when they follow its address.

    >>> safe_link("map?study=bc"), safe_link("../elsewhere")
    ('map?study=bc', '')
    """
    page, _, query = link.partition("?")
    if not is_page(page):
        return ""
    query = urlencode(parse_qsl(query, keep_blank_values=True))
    return f"{page}?{query}" if 0 < len(query) <= LONGEST_LINK else page


async def log_in(request: Request, settings: Settings) -> Response:
    link = safe_link(request.query_params.get("next", ""))
    other_account = request.query_params.get("account") == "other"
    try:
        address, attempt = await provider.start(settings, link, other_account)
    except Exception as error:
        return _failure(error, Screens(settings.site, link))

    response = _redirect(address)
    for name in _surplus_attempts(request):
        response.delete_cookie(name, **_cookie_options(settings))
    signed = _signer(settings).dumps(attempt)
    response.set_cookie(ATTEMPT_COOKIE + attempt.state, signed, ATTEMPT_SECONDS, **_cookie_options(settings))
    return response


def _surplus_attempts(request: Request) -> list[str]:
    """The cookies that must go to leave room for one more. Browsers send the oldest first."""
    earlier = [name for name in request.cookies if re.fullmatch(rf"{ATTEMPT_COOKIE}\w+", name, re.ASCII)]
    most_kept = MOST_ATTEMPTS - 1
    return earlier[:-most_kept]


async def come_back(request: Request, settings: Settings) -> Response:
    if "code" not in request.query_params and "error" not in request.query_params:
        return _redirect(f"{settings.site}/")  # from the provider's logout
    attempt = _attempt(request, settings)
    if attempt is None:
        if Register(settings).admits(request.cookies.get(COOKIE, "")):
            return _redirect(f"{settings.site}/")  # by the Back button
        return Screens(settings.site).unfinished()
    response = await _admit(request, settings, attempt)
    response.delete_cookie(ATTEMPT_COOKIE + attempt.state, **_cookie_options(settings))
    return response


async def log_out(request: Request, settings: Settings) -> Response:
    response: Response = _redirect(f"{settings.site}/")
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        return response  # another site's link must not log anyone out

    # Before the provider is asked, since it may be down.
    register = Register(settings)
    login = register.find(request.cookies.get(COOKIE, ""))
    if login:
        register.end_all(login.email)
        try:
            address = await provider.logout_address(settings, login.id_token)
            if address:
                response = _redirect(address)
        except Exception as error:
            log.warning("The login provider was not told of a logout: %r", error)
            response = Screens(settings.site).logged_out_here_only()
    response.delete_cookie(COOKIE, **_cookie_options(settings))
    return response


async def _admit(request: Request, settings: Settings, attempt: Attempt) -> Response:
    screen = Screens(settings.site, attempt.link)
    answer = request.query_params
    if "error" in answer:
        log.warning("The provider refused a login: %r, %r", answer["error"], answer.get("error_description"))
        return screen.provider_down() if answer["error"] in OUTAGE_ERRORS else screen.unfinished()
    try:
        identity = await provider.identify(settings, attempt, answer["code"])
    except Exception as error:
        return _failure(error, screen)

    if not identity.email:
        return screen.no_address()
    if identity.is_unverified:
        return screen.unverified(identity.email)
    if not settings.lists(identity.email):
        return screen.unlisted(identity.email)

    register = Register(settings)
    register.end(request.cookies.get(COOKIE, ""))  # the browser is about to forget it, and could never log it out
    cookie = register.begin(identity.email, identity.id_token)
    response = _redirect(f"{settings.site}/{attempt.link}")
    response.set_cookie(COOKIE, cookie, LIFETIME_SECONDS, **_cookie_options(settings))
    return response


def _failure(error: Exception, screen: Screens) -> Response:
    """An outage takes many forms: no connection, no answer, an error status, or a page in place of JSON."""
    from authlib.integrations.base_client import MismatchingIssuerError, OAuthError

    log.warning("A login failed: %r", f"{type(error).__name__}: {error}")
    if isinstance(error, InputError | MismatchingIssuerError):  # a fault in the settings
        return screens.closed()
    if isinstance(error, OAuthError) and error.error not in OUTAGE_ERRORS:
        return screen.unfinished()
    return screen.provider_down()


def _attempt(request: Request, settings: Settings) -> Attempt | None:
    """The one that this browser began, and that the provider is answering."""
    state = request.query_params.get("state", "")
    signed = request.cookies.get(ATTEMPT_COOKIE + state, "")
    try:
        attempt = Attempt(*_signer(settings).loads(signed, max_age=ATTEMPT_SECONDS))
    except BadData:
        return None
    return attempt if attempt.state == state else None


def _signer(settings: Settings) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(settings.cookie_secret, salt=ATTEMPT_COOKIE)


def _cookie_options(settings: Settings) -> dict[str, Any]:
    site = urlsplit(settings.site)
    return {"path": site.path or "/", "secure": site.scheme == "https", "httponly": True, "samesite": "lax"}


def _redirect(address: str) -> Response:
    return RedirectResponse(address, HTTPStatus.SEE_OTHER, screens.HEADERS)
