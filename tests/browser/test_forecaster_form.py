import os
import sys

import pytest
from playwright.sync_api import expect

import firemap
from tests.browser.driver import free_port, pick, server, settle
from tests.browser.hosting import login_file
from tests.browser.provider import provider
from tests.conftest import ROOT
from tests.operations.forecast_desk import Desk

FORM = "Add a note, or override the model"
MARKUP = "<b>Dry</b> **lightning** [here](x)"


@pytest.fixture(scope="module")
def first_morning(tmp_path_factory):
    return Desk.issued(tmp_path_factory.mktemp("desk"))


@pytest.fixture
def folder(first_morning, tmp_path):
    return first_morning.copy(tmp_path / "desk").out


def serving(folder, *options, port=None, **variables):
    command = (sys.executable, "-m", "streamlit", "run", ROOT / "tests/browser/forecaster_app.py", *options)
    environment = os.environ | {"FIREMAP_RESULTS": str(folder)} | variables
    return server(*command, port_option="--server.port", port=port, env=environment, cwd=ROOT)


def test_typed_text_outlasts_a_refresh_and_a_conflict(page, folder):
    with serving(folder) as site:
        page.goto(site)
        page.get_by_text(FORM).click()
        pick(page, "Zone to override", "West")
        pick(page, "New level", "4")
        settle(page)
        reason = page.get_by_role("textbox", name="Reason")
        reason.fill("Half typed")
        firemap.override(folder, "West", level=2, reason=MARKUP, who="colleague")
        expect(page.get_by_text("Has revision 2")).to_be_visible()
        settle(page)
        expect(reason).to_have_value("Half typed")

        page.get_by_role("button", name="Save the override").click()
        expect(page.get_by_test_id("stAlert")).to_contain_text(f"{MARKUP}” (colleague")
        settle(page)
        expect(reason).to_have_value("Half typed")
        page.get_by_role("button", name="Save the override").click()
        expect(page.get_by_text("Has revision 3")).to_be_visible()
        expect(reason).to_have_value("")
        expect(page.get_by_text("The forecasters’ overrides")).to_be_visible()
        settle(page)
        page.get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("Has revision 4")).to_be_visible()
    assert firemap.table(folder, "changes")["level"].tolist() == ["2", "4", ""]


def test_behind_a_login_only_editors_save_and_sign_with_their_address(page, folder, tmp_path):
    port = free_port()
    site = f"http://127.0.0.1:{port}"
    claims = {"email": "reader@example.com"}
    with provider(claims) as metadata:
        login = login_file(tmp_path, site, metadata)
        with serving(folder, f"--secrets.files={login}", port=port):
            page.goto(f"{site}/auth/login")
            expect(page.get_by_text("End of the page")).to_be_visible()
            assert page.get_by_text(FORM).count() == 0

            claims["email"] = "duty@example.org"
            page.context.clear_cookies()
            page.goto(f"{site}/auth/login")
            page.get_by_text(FORM).click()
            note = page.get_by_role("textbox", name="Note for this morning")
            note.fill("Crews stand by")
            page.get_by_role("button", name="Add the note").click()
            expect(page.get_by_text("Has revision 2")).to_be_visible()
            expect(note).to_have_value("")
    assert firemap.table(folder, "changes")[["who", "text"]].to_numpy().tolist() == [
        ["duty@example.org", "Crews stand by"]
    ]


def test_a_public_site_has_no_form(page, folder):
    with serving(folder, FIREMAP_SHARED="1") as site:
        page.goto(site)
        expect(page.get_by_text("End of the page")).to_be_visible()
        assert page.get_by_text(FORM).count() == 0
