"""The login as the server enforces it, with plain clients that ignore what a page tells them."""

import sys
import time
from contextlib import suppress
from html import unescape
from types import SimpleNamespace

import httpx
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from firemap.errors import InputError
from firemap.ui.login import register, settings
from tests.browser.driver import free_port, server
from tests.browser.hosting import SERVE, login_file
from tests.browser.provider import provider
from tests.conftest import ROOT

DUTY = {"email": "duty@example.org"}
ONE_TENANT = "11111111-2222-3333-4444-555555555555"
LINK = "map?study=a%2Fb&date=2025-06-01"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    port = free_port()
    site = SimpleNamespace(address=f"http://127.0.0.1:{port}", claims={}, faults={})
    with provider(site.claims, site.faults) as site.metadata:
        site.file = login_file(tmp_path_factory.mktemp("login"), site.address, site.metadata)
        with server(*SERVE, "--login", site.file, port=port):
            yield site


@pytest.fixture
def site(running):
    running.faults.clear()
    running.claims.clear()
    running.claims.update(DUTY)
    return running


def visitor(address, cookies=None):
    return httpx.Client(base_url=address, cookies=cookies, follow_redirects=True, trust_env=False, timeout=30)


def logged_in(address):
    client = visitor(address)
    client.get("auth/login")
    assert is_in(client)
    return client


def is_in(client):
    return "allowedOrigins" in client.get("_stcore/host-config").text


def socket_of(client, origin=None):
    address = str(client.base_url).rstrip("/")
    headers = {"Cookie": f"firemap_login={client.cookies.get('firemap_login')}"}
    stream = address.replace("http", "ws", 1) + "/_stcore/stream"
    return connect(stream, origin=origin or address, additional_headers=headers, proxy=None, max_size=None)


def ask_for_a_page(socket):
    message = BackMsg()
    message.rerun_script.page_name = "data"
    socket.send(message.SerializeToString())


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_logging_out_ends_every_cookie_and_socket_of_that_person_alone(site):
    client = logged_in(site.address)
    copy = visitor(site.address, dict(client.cookies))
    other_device = logged_in(site.address)
    site.claims.update(email="colleague@example.com")
    colleague = logged_in(site.address)

    with socket_of(copy) as busy, socket_of(copy) as idle, socket_of(colleague) as colleagues_socket:
        client.post("auth/logout")
        with suppress(ConnectionClosed):
            ask_for_a_page(busy)
        for socket in (busy, idle):
            with pytest.raises(ConnectionClosed):
                socket.recv(timeout=10)
        ask_for_a_page(colleagues_socket)
        assert colleagues_socket.recv(timeout=30)
    assert [is_in(each) for each in (client, copy, other_device, colleague)] == [False, False, False, True]
    with pytest.raises(InvalidStatus):
        socket_of(copy)

    site.claims.update(DUTY)
    assert is_in(logged_in(site.address))
    assert not is_in(copy)


def test_a_restart_keeps_logins_and_logouts(site, tmp_path):
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    command = (*SERVE, "--login", login_file(tmp_path, address, site.metadata))
    with server(*command, port=port):
        client = logged_in(address)
        old = visitor(address, dict(client.cookies))
        client.post("auth/logout")
        fresh = logged_in(address)
    with server(*command, port=port):
        assert (is_in(old), is_in(fresh)) == (False, True)


def test_another_site_can_neither_log_out_nor_open_a_socket(site):
    client = logged_in(site.address)
    client.get("auth/logout", headers={"Sec-Fetch-Site": "cross-site"})
    assert is_in(client)
    with pytest.raises(InvalidStatus):
        socket_of(client, origin="http://127.0.0.1:1")


def test_only_the_health_check_is_open(site):
    stranger = visitor(site.address)
    assert stranger.get("_stcore/health").text == "ok"
    for path in ("media/a.csv", "_stcore/metrics", "_stcore/upload_file/a/b", "component/a/b", "a/future/route"):
        assert stranger.get(path).status_code == 403


@pytest.mark.parametrize(
    ("asked", "reached"),
    [(LINK, LINK), ("//127.0.0.1:1", ""), ("http://127.0.0.1:1/", ""), ("\\127.0.0.1:1", ""), ("../a", "")],
)
def test_a_login_comes_back_to_its_link_on_this_site(site, asked, reached):
    assert visitor(site.address).get("auth/login", params={"next": asked}).url == f"{site.address}/{reached}"


def test_two_logins_under_way_keep_their_links_and_belong_to_their_browser(site):
    client = visitor(site.address)
    links = (LINK, "scores")
    at_provider = [client.get("auth/login", params={"next": link}, follow_redirects=False) for link in links]
    for link, sent in zip(links, at_provider, strict=True):
        assert "did not finish" in visitor(site.address).get(sent.headers["location"]).text
        assert client.get(sent.headers["location"]).url == f"{site.address}/{link}"


@pytest.mark.parametrize(
    ("claims", "faults", "words"),
    [
        ({"xms_edov": False}, {}, "is not verified"),
        ({"xms_edov": "0", "email_verified": True}, {}, "is not verified"),
        ({"email_verified": "false"}, {}, "is not verified"),
        ({"email": None}, {}, "gave no e-mail address"),
        ({"email": "<b>@example.net"}, {}, "&lt;b&gt;@example.net is not on"),
        ({"aud": "another"}, {}, "did not finish"),
        ({"nonce": "another"}, {}, "did not finish"),
        ({"exp": 1}, {}, "did not finish"),
        ({}, {"error": "access_denied"}, "did not finish"),
        ({}, {"error": "temporarily_unavailable"}, "cannot be reached"),
        ({}, {"down": True}, "cannot be reached"),
    ],
)
def test_a_failed_login_says_why_and_keeps_the_link(site, claims, faults, words):
    site.claims.update(claims)
    site.faults.update(faults)
    client = visitor(site.address)
    page = client.get("auth/login", params={"next": LINK}).text
    assert words in page
    assert f'name="next" value="{LINK}"' in unescape(page)
    assert not is_in(client)


def test_with_the_provider_down_a_login_stops_half_way_and_a_logout_still_holds(site):
    site.claims.update(xms_edov=True)
    client = logged_in(site.address)
    copy = visitor(site.address, dict(client.cookies))
    latecomer = visitor(site.address)
    at_provider = latecomer.get("auth/login", follow_redirects=False)
    coming_back = latecomer.get(at_provider.headers["location"], follow_redirects=False)

    site.faults.update(down=True)
    assert "cannot be reached" in latecomer.get(coming_back.headers["location"]).text
    assert is_in(copy)
    assert "logged out of this site" in client.post("auth/logout").text
    assert not is_in(copy)


def test_multi_tenant_metadata_is_refused_at_any_address(site):
    site.faults.update(issuer="https://login.microsoftonline.com/{tenantid}/v2.0")
    assert "This site is closed" in visitor(site.address).get("auth/login").text


def test_changed_or_damaged_settings_shut_people_out(site):
    client = logged_in(site.address)
    sound = site.file.read_text()
    for changed in (sound.replace("duty@", "other@"), sound + "[", ""):
        site.file.write_text(changed)
        try:
            assert eventually(lambda: not is_in(client))
            assert not is_in(visitor(site.address))
        finally:
            site.file.write_text(sound)
        assert eventually(lambda: is_in(client))


def test_a_hosted_site_that_starts_with_damaged_secrets_is_closed(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text("[auth")
    command = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py")
    with server(*command, port_option="--server.port", cwd=tmp_path) as address:
        assert "This site is closed" in visitor(address).get("").text
        with pytest.raises(InvalidStatus):
            socket_of(visitor(address))


def settings_for(metadata):
    auth = dict.fromkeys(settings.AUTH_KEYS, "x" * 32)
    auth.update(redirect_uri="https://fire.example.org/oauth2callback", server_metadata_url=metadata)
    return settings.checked({"auth": auth, "firemap": {"allowed": ["@example.org"]}}, "login.toml")


@pytest.mark.parametrize("tenant", ["common", "Organizations/v2.0", "consumers/v2.0"])
@pytest.mark.parametrize("host", ["login.microsoftonline.com", "login.microsoftonline.us", "login.windows.net"])
def test_only_one_tenant_of_entra_is_accepted(host, tenant):
    with pytest.raises(InputError, match="multi-tenant"):
        settings_for(f"https://{host}/{tenant}/.well-known/openid-configuration")
    assert settings_for(f"https://{host}/{ONE_TENANT}/v2.0/.well-known/openid-configuration").lists("a@example.org")


def test_a_login_expires_on_the_server(monkeypatch):
    logins = register.Register(settings_for("https://id.example.org"))
    current = logins.begin("a@example.org", "")
    monkeypatch.setattr(register, "LIFETIME_SECONDS", -1)
    expired = logins.begin("a@example.org", "")
    assert (logins.admits(current), logins.admits(expired)) == (True, False)
