import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Map, free_port, server, settle
from tests.browser.provider import provider
from tests.browser.test_pages import DRAWN
from tests.conftest import ROOT
from tests.test_cli import run

SERVE = (sys.executable, "-m", "firemap", "serve")
SHARING = (ROOT / "docs/sharing.md").read_text(encoding="utf-8")


@contextmanager
def nginx(folder, port, behind):
    """With the manual's own settings."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    location = re.search(r"(?s)```nginx\n(.*?)```", SHARING)[1].replace("8501", str(behind))
    paths = "".join(f"{name}_temp_path {folder};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    settings = f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid {folder}/pid; events {{}} {settings}")
    with subprocess.Popen([program, "-e", folder / "log", "-c", folder / "nginx.conf"]) as process:
        try:
            yield
        finally:
            process.kill()


def login_file(folder, site, metadata):
    """The manual's, for this site."""
    text = re.search(r"(?s)```toml\n(.*?)```", SHARING)[1].replace("https://fire.example.org/firemap", site)
    for key, value in {"cookie_secret": "0123456789" * 4, "server_metadata_url": metadata}.items():
        text = re.sub(f'{key} = ".*"', f'{key} = "{value}"', text)
    (folder / "login.toml").write_text(text)
    return folder / "login.toml"


def test_behind_nginx_nothing_is_reached_without_the_login(page, browser, tmp_path):
    outer, inner, claims = free_port(), free_port(), {}
    site = f"http://127.0.0.1:{outer}/firemap"
    with (
        provider(claims) as metadata,
        nginx(tmp_path, outer, inner),
        server(*SERVE, "--login", login_file(tmp_path, site, metadata), port=inner),
    ):
        received = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
        for path in ("map", *DRAWN):
            page.goto(f"{site}/{path}?date=2025-06-01")
            expect(page.get_by_role("button", name="Log in")).to_be_visible()
        for refused in ({"email": "someone@notexample.com"}, {"email": "duty@example.org", "email_verified": False}):
            claims.update(refused)
            page.get_by_role("button", name="Log in").click()
            expect(page.get_by_text("is not on this site’s list")).to_be_visible()
            page.get_by_role("button", name="Log out").click()
        assert received
        assert not any(b"Merganser" in frame for frame in received)

        claims.update(email="Anyone@Example.com", email_verified=True)
        page.get_by_role("button", name="Log in").click()
        Map(page).on("2026-08-12")
        assert any(b"Merganser" in frame for frame in received)
        settle(page)
        assert page.get_by_role("link", name="New study").count() == 0
        with page.expect_download() as download:
            page.get_by_role("button", name="Zones").click()
        assert "Whole region" in download.value.path().read_text()
        assert page.request.get(download.value.url).status == 200
        assert httpx.get(download.value.url, trust_env=False).status_code == 403
        page.get_by_role("link", name="Scores").click()
        expect(page.locator(".finding")).to_be_visible()


def test_a_public_site_is_read_only(page, tiny_results):
    port = free_port()
    with server(*SERVE, tiny_results.folder, "--public", "--url", f"http://127.0.0.1:{port}", port=port) as address:
        page.goto(f"{address}/new")
        Map(page)
        assert page.get_by_test_id("stFileUploader").count() == 0


def test_sharing_is_refused_without_a_sound_login_or_public(tmp_path):
    file = login_file(tmp_path, "https://fire.example.org", "https://id.example.org")
    text = file.read_text()
    for arguments, content, words in (
        (["--host", "0.0.0.0"], text, "--login FILE"),
        (["--url", "https://fire.example.org"], text, "--public"),
        (["--login", file], text.replace("allowed", "alowed"), "say who may enter"),
        (["--login", file], text.replace("0123456789", "0"), "32 random characters"),
    ):
        file.write_text(content)
        done = run("serve", *arguments)
        assert (done.returncode, words in done.stderr) == (2, True)
