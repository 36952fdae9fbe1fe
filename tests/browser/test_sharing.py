import os
import shutil

import httpx
from playwright.sync_api import expect

from tests.browser.driver import Map, free_port, is_headed, pick, query, server, settle
from tests.browser.glewlwyd import PASSWORD, glewlwyd
from tests.browser.hosting import SERVE, certificate, login_file, nginx
from tests.browser.provider import provider
from tests.browser.test_pages import DRAWN
from tests.test_cli import run


def test_behind_nginx_nothing_is_reached_without_the_login(page, tmp_path):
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
        page.goto(f"{site}/?cause=human")
        for refused, words in (
            ({"email": "someone@notexample.com"}, "is not on this site’s list"),
            ({"email": "duty@example.org", "email_verified": False}, "has not verified duty@example.org"),
        ):
            claims.update(refused)
            page.get_by_role("button", name="Log in").click()
            expect(page.get_by_text(words)).to_be_visible()
        assert received == []

        claims.update(email="Anyone@Example.com", email_verified=True)
        page.get_by_role("button", name="Log in").click()
        Map(page).on("2026-08-12")
        assert query(page)["cause"] == "human"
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
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_role("button", name="Log in")).to_be_visible()
        assert page.request.get(download.value.url).status == 403


def test_a_real_provider_over_https_keeps_a_deep_link_and_logs_out_every_tab(browser, demo, tiny_results, tmp_path):
    outer, inner = free_port(), free_port()
    site = f"https://127.0.0.1:{outer}/firemap"
    link = f"{site}/map?study={tiny_results.folder.name}&date=2020-06-12"
    tls = certificate(tmp_path)
    trusting = os.environ | {"SSL_CERT_FILE": str(tls.certificate)}
    with (
        glewlwyd(tmp_path / "provider", tls, f"{site}/oauth2callback", "duty@example.org") as metadata,
        nginx(tmp_path, outer, inner, tls),
        server(
            *(*SERVE, demo.folder, tiny_results.folder, "--login", login_file(tmp_path, site, metadata)),
            port=inner,
            env=trusting,
        ),
        browser.new_context(ignore_https_errors=True, locale="en") as context,
    ):
        first_tab = context.new_page()
        first_tab.goto(link)
        first_tab.get_by_role("button", name="Log in").click()
        first_tab.locator("#username").fill("duty")
        first_tab.locator("#password").fill(PASSWORD)
        first_tab.locator("#password").press("Enter")
        first_tab.get_by_role("button", name="Continue").click()
        Map(first_tab).on("2020-06-12")
        assert first_tab.url == link
        (cookie,) = [cookie for cookie in context.cookies() if cookie["name"] == "firemap_login"]
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/firemap")

        second_tab = context.new_page()
        second_tab.goto(link)
        Map(second_tab).on("2020-06-12")
        first_tab.get_by_role("button", name="Log out").click()
        expect(second_tab.get_by_role("button", name="Log in")).to_be_visible()
        assert second_tab.url == link

        context.add_cookies([cookie])
        second_tab.reload()
        expect(second_tab.get_by_role("button", name="Log in")).to_be_visible()


def test_studies_in_folders_of_one_name_are_told_apart_by_their_parents(page, demo, tiny_results, tmp_path):
    north = shutil.copytree(tiny_results.folder, tmp_path / "north/results")
    south = shutil.copytree(demo.folder, tmp_path / "south/results")
    with server(*SERVE, north, south) as address:
        page.goto(f"{address}/map?study=south/results")
        Map(page).on("2026-08-12")
        page.goto(f"{address}/map?date=2020-06-12")
        Map(page).on("2020-06-12")
        assert query(page) == {"date": "2020-06-12", "study": "north/results"}
        page.goto(f"{address}/data?study=results")
        expect(page.get_by_text("could be north/results or south/results")).to_be_visible()
        pick(page, "Study", demo.name)
        is_headed(page, demo.name)
        assert query(page) == {"study": "south/results"}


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
        (["--login", file], text.replace("id.example.org", "login.microsoftonline.com/common/v2.0"), "multi-tenant"),
    ):
        file.write_text(content)
        done = run("serve", *arguments)
        assert (done.returncode, words in done.stderr) == (2, True)
