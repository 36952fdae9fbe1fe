"""What a login file says: the provider, the site's address, who may enter and who may edit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from firemap.errors import InputError

AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
CALLBACK = "oauth2callback"
SHORTEST_SECRET = 32
PERSONAL_ACCOUNTS_TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad"
SHARED_TENANTS = ("common", "organizations", "consumers", PERSONAL_ACCOUNTS_TENANT)
ENTRA_HOSTS = re.compile(r"(.+\.)?(microsoftonline\.(com|us|cn)|microsoft\.com|windows\.net|chinacloudapi\.cn)\.?")
SHARED_TENANT_ADVICE = (
    "auth.server_metadata_url is a multi-tenant address of Entra ID, where a stranger can claim any e-mail address. "
    "Put your own tenant's ID in it."
)


@dataclass(frozen=True)
class Settings:
    site: str  # where viewers reach the dashboard, with no final slash
    client_id: str
    metadata_url: str
    allowed: frozenset[str]  # addresses, and whole domains such as "@example.org"
    editors: frozenset[str]  # the same, of those who may write notes and overrides
    client_options: Mapping[str, Any]
    client_secret: str = field(repr=False)
    cookie_secret: str = field(repr=False)

    @property
    def callback(self) -> str:
        return f"{self.site}/{CALLBACK}"

    @property
    def origin(self) -> str:
        parts = urlsplit(self.site)
        return f"{parts.scheme}://{parts.netloc}".lower()

    def lists(self, email: str) -> bool:
        return _is_among(email, self.allowed)

    def lets_edit(self, email: str) -> bool:
        return self.lists(email) and _is_among(email, self.editors)


def _is_among(email: str, listed: frozenset[str]) -> bool:
    # Lowering the case turns some other letters into ASCII ones.
    if not email.isascii() or email.count("@") != 1:
        return False
    address = email.lower()
    domain = address[address.index("@") :]
    return address in listed or domain in listed


def checked(secrets: Mapping[str, Any], source: str | Path) -> Settings:
    """`source` names the file in a message."""
    auth = _table(secrets, "auth")
    try:
        _check_auth(auth)
        allowed = _allowed(_table(secrets, "firemap"))
        editors = _editors(_table(secrets, "firemap"))
    except InputError as error:
        raise error.within(source) from None
    return Settings(
        site=auth["redirect_uri"].removesuffix(f"/{CALLBACK}"),
        client_id=auth["client_id"],
        metadata_url=auth["server_metadata_url"],
        allowed=allowed,
        editors=editors,
        client_options=_table(auth, "client_kwargs"),
        client_secret=auth["client_secret"],
        cookie_secret=auth["cookie_secret"],
    )


def _check_auth(auth: Mapping[str, Any]) -> None:
    for key in AUTH_KEYS:
        if not (isinstance(auth.get(key), str) and auth[key]):
            raise InputError(f"auth.{key} is missing.", remedy=f"[auth] needs {', '.join(AUTH_KEYS)}.")
    if len(auth["cookie_secret"]) < SHORTEST_SECRET:
        raise InputError("auth.cookie_secret could be guessed.", remedy=f"Give {SHORTEST_SECRET} random characters.")
    if not (_is_web_address(auth["redirect_uri"]) and auth["redirect_uri"].endswith(f"/{CALLBACK}")):
        raise InputError(f"auth.redirect_uri must be the site's address, followed by /{CALLBACK}.")
    if not _is_web_address(auth["server_metadata_url"]):
        raise InputError("auth.server_metadata_url must be an address that begins with https://.")
    if _is_shared_tenant(auth["server_metadata_url"]):
        raise InputError(SHARED_TENANT_ADVICE)


def _allowed(firemap_table: Mapping[str, Any]) -> frozenset[str]:
    addresses = _addresses(firemap_table.get("allowed"))
    if not addresses:
        raise InputError('say who may enter under [firemap], as in allowed = ["a@example.org", "@example.com"].')
    return addresses


def _editors(firemap_table: Mapping[str, Any]) -> frozenset[str]:
    addresses = _addresses(firemap_table.get("editors", []))
    if addresses is None:
        raise InputError('firemap.editors must list addresses, as in editors = ["a@example.org"].')
    return addresses


def _addresses(entries: Any) -> frozenset[str] | None:
    """None unless it is an address, or a list of them."""
    if isinstance(entries, str):
        entries = [entries]
    if not (isinstance(entries, list) and all("@" in str(entry) for entry in entries)):
        return None
    return frozenset(str(entry).strip().lower() for entry in entries)


def _table(parent: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    table = parent.get(name)
    return table if isinstance(table, Mapping) else {}


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _is_shared_tenant(metadata_url: str) -> bool:
    parts = urlsplit(metadata_url)
    tenant, _, rest = unquote(parts.path).lower().lstrip("/").partition("/")
    is_entra = bool(ENTRA_HOSTS.fullmatch(parts.hostname or "")) or rest.startswith("v2.0/")
    return is_entra and tenant in SHARED_TENANTS
