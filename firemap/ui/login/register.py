"""The server's record of who is logged in: a file for each login.

A cookie is only a random key to its file. So removing the file ends the login for every copy of the cookie, and a
folder that is lost logs people out, never in.
"""

import hmac
import json
import secrets
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from firemap.errors import InputError
from firemap.store import workspace
from firemap.ui.login.settings import Settings

COOKIE = "firemap_login"
LIFETIME_SECONDS = 30 * 24 * 3600
COOKIE_BYTES = 32


@dataclass(frozen=True)
class Login:
    email: str
    expires: float  # seconds since 1970
    id_token: str  # the provider asks for it at logout


class Register:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Another site, provider or secret has other logins.
        site_key = self._digest(f"{settings.site} {settings.metadata_url} {settings.client_id}")
        self.folder = workspace.root() / ".logins" / site_key[:16]

    def prepare(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise InputError(
                f"Logins cannot be kept in {self.folder} ({error.strerror}).",
                remedy=f"Set {workspace.VARIABLE} to a folder that the server may write to.",
            ) from None

    def begin(self, email: str, id_token: str) -> str:
        """Returns the cookie's value."""
        self.prepare()
        self._remove_expired()
        cookie = secrets.token_urlsafe(COOKIE_BYTES)
        login = Login(email.lower(), time.time() + LIFETIME_SECONDS, id_token)
        self._path(cookie).write_text(json.dumps(asdict(login)), encoding="utf-8")
        return cookie

    def find(self, cookie: str) -> Login | None:
        login = _read(self._path(cookie))
        return login if login and time.time() < login.expires else None

    def admits(self, cookie: str) -> bool:
        login = self.find(cookie)
        return login is not None and self.settings.lists(login.email)

    def end(self, cookie: str) -> None:
        self._path(cookie).unlink(missing_ok=True)

    def end_all(self, email: str) -> None:
        for path, login in self._all().items():
            if login.email == email:
                path.unlink(missing_ok=True)

    def _remove_expired(self) -> None:
        for path, login in self._all().items():
            if login.expires < time.time():
                path.unlink(missing_ok=True)

    def _all(self) -> dict[Path, Login]:
        by_path = {path: _read(path) for path in self.folder.glob("*.json")}
        return {path: login for path, login in by_path.items() if login}

    def _path(self, cookie: str) -> Path:
        """A digest, so that whoever sees the folder learns no cookie."""
        return self.folder / f"{self._digest(cookie)}.json"

    def _digest(self, text: str) -> str:
        return hmac.new(self.settings.cookie_secret.encode(), text.encode(), "sha256").hexdigest()


def _read(path: Path) -> Login | None:
    try:
        return Login(**json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return None
