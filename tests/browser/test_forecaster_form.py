"""The forecaster's form, on the Briefing page of a running dashboard."""

import time

import pytest
from playwright.sync_api import expect

import firemap
from tests.browser.driver import Map, free_port, pick, server, settle
from tests.browser.hosting import SERVE, login_file
from tests.browser.provider import provider
from tests.operations.forecast_desk import MORNING, Desk

FORM = "Add a note, or override the model"
MARKUP = "<b>Dry</b> **lightning** [here](x)"


@pytest.fixture(scope="module")
def first_morning(tmp_path_factory):
    return Desk.issued(tmp_path_factory.mktemp("desk"))


@pytest.fixture
def folder(first_morning, tmp_path):
    return first_morning.copy(tmp_path / "desk").out


def is_drawn(page):
    Map(page)  # which pushes the form down as it appears
    expect(page.get_by_text("Earlier briefings")).to_be_visible()
    settle(page)


def shows_revision(page, revision):
    expect(page.locator(".status")).to_contain_text(f"revision {revision}")
    settle(page)


def begin_override(page, level, reason):
    is_drawn(page)
    page.get_by_text(FORM).click()
    page.get_by_role("button", name="Save the override").hover()  # once the form has unfolded: a scroll closes a list
    pick(page, "Zone to override", "West")
    pick(page, "New level", level)
    settle(page)
    box = page.get_by_role("textbox", name="Reason")
    box.fill(reason)
    return box


def test_half_typed_text_outlasts_a_colleagues_change_and_does_not_overwrite_it(page, browser, folder):
    with server(*SERVE, folder) as site:
        page.goto(site)
        reason = begin_override(page, "4", "Half typed")

        colleague = browser.new_page()
        colleague.goto(site)
        begin_override(colleague, "2", MARKUP)
        colleague.get_by_role("textbox", name="Your name").fill("A colleague")
        colleague.get_by_role("button", name="Save the override").click()
        shows_revision(colleague, 2)
        colleague.close()

        shows_revision(page, 2)
        expect(page.locator(".overrides")).to_contain_text(MARKUP)
        expect(reason).to_have_value("Half typed")
        page.get_by_role("button", name="Save the override").click()
        expect(page.get_by_test_id("stAlert")).to_contain_text(f"{MARKUP}” (A colleague")
        settle(page)
        expect(reason).to_have_value("Half typed")
        page.get_by_role("button", name="Save the override").click()
        shows_revision(page, 3)
        expect(reason).to_have_value("")
        expect(page.locator(".overrides")).to_contain_text("Level 4 (model: ")
        page.get_by_role("button", name="Withdraw").click()
        shows_revision(page, 4)
        expect(page.locator(".overrides")).to_have_count(0)
    assert firemap.table(folder, "changes")["level"].tolist() == ["2", "4", ""]


def test_behind_a_login_only_those_listed_at_that_moment_save_and_sign_with_their_address(page, folder, tmp_path):
    port = free_port()
    site = f"http://127.0.0.1:{port}"
    claims = {"email": "reader@example.com"}
    with provider(claims) as metadata:
        login = login_file(tmp_path, site, metadata)
        with server(*SERVE, folder, "--login", login, port=port):
            page.goto(f"{site}/auth/login")
            is_drawn(page)
            assert page.get_by_text(FORM).count() == 0

            claims["email"] = "duty@example.org"
            page.context.clear_cookies()
            page.goto(f"{site}/auth/login")
            is_drawn(page)
            page.get_by_text(FORM).click()
            note = page.get_by_role("textbox", name="Note for this morning")
            note.fill("Crews stand by")
            page.get_by_role("button", name="Add the note").click()
            shows_revision(page, 2)
            expect(note).to_have_value("")
            expect(page.locator(".forecaster-note")).to_contain_text("Crews stand by duty@example.org")

            note.fill("Too late")
            login.write_text(login.read_text().replace('editors = ["duty@example.org"]', "editors = []"))
            time.sleep(2)  # Streamlit polls the file
            page.get_by_role("button", name="Add the note").click()
            expect(page.get_by_test_id("stAlert")).to_contain_text("Nothing was saved. You may not change")
            expect(page.get_by_text(FORM)).to_have_count(0)
    saved = firemap.table(folder, "changes")[["who", "text"]]
    assert saved.to_numpy().tolist() == [["duty@example.org", "Crews stand by"]]


def test_a_public_site_has_no_form_and_no_page_hides_an_override(page, folder):
    firemap.override(folder, "West", expected=6, reason=MARKUP, who="Duty desk")
    with server(*SERVE, folder, "--public") as site:
        page.goto(f"{site}/?over=3")  # a link of the first release
        is_drawn(page)
        assert page.get_by_text(FORM).count() == 0
        expect(page.locator(".overrides")).to_contain_text("Expected fires 6.0 (model: ")
        expect(page.locator(".figures")).to_contain_text("more than 3 fires")
        expect(page.get_by_text("Weather is the mean over the zone")).to_be_visible()

        page.goto(f"{site}/map?date={MORNING}")
        expect(page.locator(".st-key-side_panel")).to_contain_text(
            f"West, 20 May: expected fires 6.0. Reason: “{MARKUP}"
        )
        page.goto(f"{site}/ahead")
        expect(page.get_by_text("The forecasters’ overrides")).to_be_visible()
