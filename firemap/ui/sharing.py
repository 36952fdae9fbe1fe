"""The server's settings for letting others reach it."""

import os
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from firemap.errors import InputError
from firemap.ui.login import settings
from firemap.ui.login.register import Register

LOOPBACK_IPV4 = "127.0.0.1"
LOOPBACK = (LOOPBACK_IPV4, "localhost", "::1")
SHARED_VARIABLE = "FIREMAP_SHARED"
LOGIN_VARIABLE = "FIREMAP_NEEDS_LOGIN"


def options(host: str, url: str | None, login: Path | None, public: bool) -> list[str]:
    """For `streamlit run`."""
    if login and public:
        raise InputError("A site either has a --login or is --public. Give one of them.")
    flags = [f"--server.address={host}"]
    if not (login or public):
        _check_private(host, url)
        return flags

    os.environ[SHARED_VARIABLE] = "1"
    if login:
        url = _require_login(login, url).site
        flags.append(f"--secrets.files={login.resolve()}")
    if url:
        flags += _site_options(url)
    elif host not in LOOPBACK:
        flags.append("--server.allowedHosts=*")
    return flags


def _check_private(host: str, url: str | None) -> None:
    if url or host not in LOOPBACK:
        option = "--url" if url else f"--host {host}"
        raise InputError(
            f"With {option}, others can reach the dashboard.",
            remedy="Give --login FILE to say who may enter, or --public to let anyone read it.",
        )


def _require_login(path: Path, url: str | None) -> settings.Settings:
    """From here on, this server lets nobody in without a login."""
    login_settings = _read_login(path)
    if url and url.rstrip("/") != login_settings.site:
        callback = f"{url.rstrip('/')}/{settings.CALLBACK}"
        raise InputError(f"auth.redirect_uri must be {callback}, to agree with --url.", file=path)
    Register(login_settings).prepare()
    os.environ[LOGIN_VARIABLE] = "1"
    return login_settings


def _read_login(path: Path) -> settings.Settings:
    try:
        secrets = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"not readable as TOML ({reason}).", file=path) from None
    if path.suffix != ".toml":
        raise InputError("Streamlit reads it only if its name ends in .toml.", file=path)
    return settings.checked(secrets, path)


def _site_options(url: str) -> list[str]:
    """For a site that viewers reach at `url`, perhaps through a proxy."""
    site = urlsplit(url)
    if site.scheme not in ("http", "https") or not site.hostname:
        raise InputError(
            f"{url!r} is not a site's address.",
            setting="--url",
            remedy="Write it like https://fire.example.org/firemap.",
        )
    hosts = dict.fromkeys([site.hostname, LOOPBACK_IPV4, "localhost"])
    return [
        *(f"--server.allowedHosts={host}" for host in hosts),
        f"--server.baseUrlPath={site.path.strip('/')}",
        f"--server.corsAllowedOrigins={site.scheme}://{site.netloc}",
    ]
