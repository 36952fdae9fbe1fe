"""Glewlwyd, a real OpenID Connect server from Debian, on loopback with HTTPS and a database of its own."""

import shutil
import sqlite3
import ssl
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
from joserfc import jwk

from tests.browser.driver import free_port, server
from tests.browser.hosting import CLIENT_SECRET, installed

SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
SHARED_FILES = Path("/usr/share/glewlwyd")
FIRST_ADMINISTRATOR = {"username": "admin", "password": "password"}  # as in every new database
PASSWORD = "password-of-duty"
SCOPES = ["openid", "email", "profile"]
SETTINGS = """
bind_address = "127.0.0.1"
external_url = "{address}"
api_prefix = "api"
login_url = "login.html"
static_files_path = "{folder}/webapp/"
static_files_mime_types = (
    {{ extension = ".html"; mime_type = "text/html" }},
    {{ extension = ".css"; mime_type = "text/css" }},
    {{ extension = ".json"; mime_type = "application/json" }}
)
log_mode = "console"
cookie_secure = 1
session_key = "GLEWLWYD"
admin_scope = "g_admin"
profile_scope = "g_profile"
hash_algorithm = "SHA512"
user_module_path = "/usr/lib/glewlwyd/user"
client_module_path = "/usr/lib/glewlwyd/client"
user_auth_scheme_module_path = "/usr/lib/glewlwyd/scheme"
plugin_module_path = "/usr/lib/glewlwyd/plugin"
use_secure_connection = true
secure_connection_key_file = "{tls.key}"
secure_connection_pem_file = "{tls.certificate}"
database = {{ type = "sqlite3"; path = "{folder}/database" }}
"""


@contextmanager
def glewlwyd(folder, tls, callback, email):
    """Yields the address of its metadata. It has the client `firemap`, and the user `duty`."""
    program = installed("glewlwyd")
    port = free_port()
    address = f"https://127.0.0.1:{port}"
    # The package's own config.json is a link to a folder.
    shutil.copytree(
        SHARED_FILES / "webapp", folder / "webapp", ignore=shutil.ignore_patterns("config.json", "fonts", "*.map")
    )
    shutil.copy(SHARED_FILES / "templates/config.json", folder / "webapp")
    with closing(sqlite3.connect(folder / "database")) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.executescript(SCHEMA.read_text())
    (folder / "settings").write_text(SETTINGS.format(address=address, folder=folder, tls=tls))

    trust = ssl.create_default_context(cafile=tls.certificate)
    with (
        server(program, f"--config-file={folder}/settings", port=port),
        httpx.Client(base_url=f"{address}/api", verify=trust, trust_env=False, timeout=30) as api,
    ):
        api.post("auth/", json=FIRST_ADMINISTRATOR).raise_for_status()
        for scope in SCOPES[1:]:
            api.post(
                "scope/", json={"name": scope, "display_name": scope, "password_required": True}
            ).raise_for_status()
        api.post("mod/plugin/", json=_plugin(address)).raise_for_status()
        added = api.post("client/", json=_client(callback))
        assert added.is_success, added.text
        user = {"username": "duty", "password": PASSWORD}
        api.post("user/", json=user | {"email": email, "scope": [*SCOPES, "g_profile"]}).raise_for_status()

        # The user has agreed before that firemap may know who they are.
        api.cookies.clear()
        api.post("auth/", json=user).raise_for_status()
        api.put("auth/grant/firemap", json={"scope": " ".join(SCOPES)}).raise_for_status()
        yield f"{address}/api/oidc/.well-known/openid-configuration"


def _plugin(address):
    key = jwk.RSAKey.generate_key(2048)
    parameters = {
        "iss": f"{address}/api/oidc",
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": key.as_pem(private=True).decode(),
        "cert": key.as_pem(private=False).decode(),
        "jwks-show": True,
        "auth-type-code-enabled": True,
        "email-claim": "mandatory",
        "allowed-scope": SCOPES,
        "pkce-allowed": True,
        "pkce-mandatory": True,
        "session-management-allowed": True,
        "session-cookie-name": "GLEWLWYD_OIDC",
        "session-cookie-expiration": 3600,
    }
    return {"module": "oidc", "name": "oidc", "display_name": "oidc", "parameters": parameters}


def _client(callback):
    return {
        "client_id": "firemap",
        "name": "firemap",
        "confidential": True,
        "scope": [],
        "client_secret": CLIENT_SECRET,
        "token_endpoint_auth_method": ["client_secret_basic"],
        "authorization_type": ["code"],
        "redirect_uri": [callback],
        "post_logout_redirect_uri": callback,
    }
