"""Talking to the OpenID Connect provider. Authlib makes the requests and validates the ID token."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from firemap.errors import InputError
from firemap.ui.login.settings import PERSONAL_ACCOUNTS_TENANT, SHARED_TENANT_ADVICE, Settings

CLIENT_OPTIONS = {"scope": "openid email profile", "prompt": "select_account", "timeout": 8}
VERIFICATION_CLAIMS = ("email_verified", "xms_edov")  # the second is Entra's "e-mail domain owner verified"


class Attempt(NamedTuple):
    """What is remembered while the viewer is at the provider."""

    state: str
    nonce: str
    code_verifier: str | None
    link: str  # the page and choices to come back to


class Identity(NamedTuple):
    email: str
    is_unverified: bool
    id_token: str


async def start(settings: Settings, link: str, other_account: bool) -> tuple[str, Attempt]:
    """Returns the address of the provider's own page too."""
    client = await _connect(settings)
    # Some providers ignore "select_account", and would send the refused account straight back.
    options = {"prompt": "login"} if other_account else {}
    request = await client.create_authorization_url(settings.callback, **options)
    attempt = Attempt(request["state"], request["nonce"], request.get("code_verifier"), link)
    return request["url"], attempt


async def identify(settings: Settings, attempt: Attempt, code: str) -> Identity:
    client = await _connect(settings)
    proof = {"code_verifier": attempt.code_verifier} if attempt.code_verifier else {}
    token = await client.fetch_access_token(redirect_uri=settings.callback, code=code, **proof)
    claims = await client.parse_id_token(token, nonce=attempt.nonce) or {}
    email = str(claims.get("email") or "")
    return Identity(email, _is_unverified(claims), token.get("id_token", ""))


async def logout_address(settings: Settings, id_token: str) -> str | None:
    """None if the provider has no logout of its own."""
    client = await _connect(settings)
    if not client.server_metadata.get("end_session_endpoint"):
        return None
    request = await client.create_logout_url(settings.callback, id_token, client_id=settings.client_id)
    return request["url"]


async def _connect(settings: Settings) -> Any:
    """The metadata is fetched each time, so that nobody is sent to a provider that is down."""
    from authlib.integrations.starlette_client import OAuth  # a dashboard with no login starts without it

    client = OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=settings.client_secret,
        server_metadata_url=settings.metadata_url,
        client_kwargs={**CLIENT_OPTIONS, **settings.client_options},
    )
    metadata = await client.load_server_metadata()
    # Whatever its address, Entra's multi-tenant metadata has a placeholder in its issuer.
    issuer = metadata["issuer"].lower()
    if "{tenantid}" in issuer or PERSONAL_ACCOUNTS_TENANT in issuer:
        raise InputError(SHARED_TENANT_ADVICE)
    if "S256" in (metadata.get("code_challenge_methods_supported") or []):
        client.client_kwargs["code_challenge_method"] = "S256"
    return client


def _is_unverified(claims: Mapping[str, Any]) -> bool:
    """A provider may leave these claims out, or send them as text or numbers."""
    given = [claims[name] for name in VERIFICATION_CLAIMS if claims.get(name) is not None]
    return any(str(value).lower() not in ("true", "1") for value in given)
