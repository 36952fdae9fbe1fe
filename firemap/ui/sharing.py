"""The server's settings for letting others reach it."""

import os
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from firemap.errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SHARED_VARIABLE = "FIREMAP_SHARED"
AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
CALLBACK, SHORTEST_SECRET = "/oauth2callback", 32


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
        callback = _checked(login)
        if url and url.rstrip("/") + CALLBACK != callback:
            raise InputError(f"{login}: auth.redirect_uri must be {url.rstrip('/')}{CALLBACK}, to agree with --url.")
        url = callback.removesuffix(CALLBACK)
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


def _checked(path: Path) -> str:
    """Returns the address that the provider sends viewers back to."""
    try:
        secrets = tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: not readable as TOML ({getattr(error, 'strerror', None) or error}).") from None
    auth, own = (
        secrets[name] if isinstance(secrets.get(name), dict) else dict[str, Any]() for name in ("auth", "firemap")
    )
    if path.suffix != ".toml":
        raise InputError(f"{path}: Streamlit reads it only if its name ends in .toml.")
    if lacking := [key for key in AUTH_KEYS if not (isinstance(auth.get(key), str) and auth[key])]:
        raise InputError(f"{path}: auth.{lacking[0]} is missing. [auth] needs {', '.join(AUTH_KEYS)}.")
    if len(auth["cookie_secret"]) < SHORTEST_SECRET:
        raise InputError(
            f"{path}: whoever guesses auth.cookie_secret can enter. Give {SHORTEST_SECRET} random characters."
        )
    if not auth["redirect_uri"].endswith(CALLBACK):
        raise InputError(f"{path}: auth.redirect_uri must be the site's address, followed by {CALLBACK}.")
    if not (isinstance(allowed := own.get("allowed"), list) and allowed and all("@" in str(own) for own in allowed)):
        raise InputError(
            f'{path}: say who may enter under [firemap], as in allowed = ["a@example.org", "@example.com"].'
        )
    return auth["redirect_uri"]
