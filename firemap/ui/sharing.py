"""The server's settings for letting others reach it."""

import os
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

from firemap.errors import InputError
from firemap.ui.login import settings
from firemap.ui.login.register import Register

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SHARED_VARIABLE = "FIREMAP_SHARED"
LOGIN_VARIABLE = "FIREMAP_NEEDS_LOGIN"


def options(host: str, url: str | None, login: Path | None, public: bool) -> list[str]:
    """For `streamlit run`."""
    if login and public:
        raise InputError("A site either has a --login or is --public. Give one of them.")
    if not (login or public):
        if url or host not in LOOPBACK:
            raise InputError(
                f"With {'--url' if url else f'--host {host}'}, others can reach the dashboard. Give --login FILE to "
                "say who may enter, or --public to let anyone read it."
            )
        return [f"--server.address={host}"]
    os.environ[SHARED_VARIABLE] = "1"
    found = [f"--server.address={host}"]
    if login:
        login_settings = _read_login(login)
        if url and url.rstrip("/") != login_settings.site:
            callback = f"{url.rstrip('/')}/{settings.CALLBACK}"
            raise InputError(f"{login}: auth.redirect_uri must be {callback}, to agree with --url.")
        url = login_settings.site
        Register(login_settings).prepare()
        os.environ[LOGIN_VARIABLE] = "1"
        found.append(f"--secrets.files={login.resolve()}")
    if not url:
        return found + ["--server.allowedHosts=*"] * (host not in LOOPBACK)
    if (place := urlsplit(url)).scheme not in ("http", "https") or not place.hostname:
        raise InputError(f"{url!r} is not a site's address. Write it like https://fire.example.org/firemap.")
    found += [f"--server.allowedHosts={name}" for name in dict.fromkeys([place.hostname, *LOOPBACK[:2]])]
    return [
        *found,
        f"--server.baseUrlPath={place.path.strip('/')}",
        f"--server.corsAllowedOrigins={place.scheme}://{place.netloc}",
    ]


def _read_login(path: Path) -> settings.Settings:
    try:
        secrets = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: not readable as TOML ({getattr(error, 'strerror', None) or error}).") from None
    if path.suffix != ".toml":
        raise InputError(f"{path}: Streamlit reads it only if its name ends in .toml.")
    return settings.checked(secrets, path)
