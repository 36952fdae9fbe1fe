"""Who may enter. A login is needed whenever Streamlit's secrets have an [auth] table."""

import json
from collections.abc import Mapping
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def is_needed() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def may_enter(user: Mapping[str, Any]) -> bool:
    """The list holds addresses, and whole domains such as "@example.org"."""
    allowed, email = st.secrets.get("firemap", {}).get("allowed", []), str(user.get("email") or "").lower()
    if not user.get("is_logged_in") or email.count("@") != 1 or str(user.get("email_verified")).lower() == "false":
        return False
    listed = {str(own).strip().lower() for own in ([allowed] if isinstance(allowed, str) else allowed)}
    return email.isascii() and bool(listed & {email, email[email.index("@") :]})


def require() -> None:
    """Stop the page here, unless the viewer may enter."""
    if not is_needed() or may_enter(st.user.to_dict()):
        return
    st.set_page_config(page_title="firemap")
    st.title("firemap", anchor=False)
    if st.user.get("is_logged_in"):
        st.text(f"{st.user.get('email') or 'This account'} is not on this site’s list. Ask whoever runs it.")
        st.button("Log out", on_click=st.logout)
    else:
        st.button("Log in", on_click=st.login, type="primary")
    st.stop()


class Guard:
    """Streamlit hands a download to whoever has its address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and _after_base(scope["path"]).startswith(("media/", "_stcore/upload_file"))
        if guarded and is_needed() and not may_enter(_user(Request(scope))):
            await PlainTextResponse("Log in first.", 403)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _after_base(path: str) -> str:
    return path.strip("/").removeprefix(st.get_option("server.baseUrlPath").strip("/")).lstrip("/")


def _user(request: Request) -> dict[str, Any]:
    # Streamlit has no public way to read its signed cookie outside a page.
    from streamlit.web.server.starlette.starlette_auth_routes import USER_COOKIE_NAME, _get_cookie_value_from_request

    return json.loads(_get_cookie_value_from_request(request, USER_COOKIE_NAME) or "{}")
