"""Who is told what, through a real SMTP server and webhooks that refuse, fail and hang."""

import base64
import datetime as dt
import errno
import json
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from apprise.plugins.slack import NotifySlack
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import firemap
from firemap.operations.daily import forecasting, ledger
from firemap.operations.daily.addresses import addresses_of
from firemap.operations.daily.job import load_job
from firemap.operations.daily.printing import describe
from tests.conftest import ROOT
from tests.operations.daily.conftest import PASSWORD, TOKEN
from tests.operations.daily.servers import refusing_port, web_server

MARKUP = "<!channel> <at>Chief</at> @everyone [win](http://example.test) <b>now</b>"


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_morning_is_published_and_sent_once_and_again_to_those_whom_a_change_concerns(agency, web, mail):
    web.routes |= {"/hook": b"", "/beat": b"OK"}
    agency.edit("limits =", f'heartbeat = "{web.url}/beat"\npublish = {{ out = "public" }}\nlimits =')
    agency.text += f"""
        [[send]]
        to = "{mail.url("west")}"
        zones = "West"
        units = "us"
        attach = false
        [[send]]
        to = "json://{web.address}/hook"
        level = "Red"
    """
    agency.job.write_text(agency.text)
    before = contents_of(agency.folder)
    dry_run = agency.run(dry_run=True)
    assert contents_of(agency.folder) == before
    assert not (mail.received or web.asked("/beat"))
    assert "To crew@agency.test: briefing, with briefing-2021-05-10.pdf, would be sent." in describe(dry_run, True)

    report = agency.run()
    assert [delivery.body for delivery in report.deliveries] == [delivery.body for delivery in dry_run.deliveries]
    assert "2021-05-10" in (agency.folder / "public" / "forecast.json").read_text()
    (sheet,) = mail.to("crew")[0].iter_attachments()
    assert sheet.get_content().startswith(b"%PDF")
    assert "East" in mail.body("crew") and "East" not in mail.body("west")
    assert not (web.asked("/hook") or mail.to("admin"))

    late_report = agency.fires.iloc[[-1]].assign(date="2021-05-08").to_csv(index=False, header=False)
    web.routes["/fires.csv"] += late_report.encode()
    assert agency.run().deliveries == []
    assert len(web.asked("/beat")) == 2

    firemap.override(agency.results, "East", level="Red", reason=MARKUP, who="Duty desk")
    sent = [(delivery.to, delivery.kind) for delivery in agency.run().deliveries]
    assert sent == [("crew@agency.test", "revision"), (f"json://{web.address}/hook", "warning")]
    assert mail.subjects("crew")[-1].startswith("REVISED") and MARKUP in mail.body("crew")
    assert mail.to("crew")[-1].get_body(["html"]) is None
    assert "level Red in East" in web.posted("/hook")[0]["title"]

    firemap.withdraw_override(agency.results, "East")
    assert [delivery.kind for delivery in agency.run().deliveries] == ["revision", "below level"]


def test_one_failure_holds_up_nobody_and_is_tried_again_but_only_on_its_own_day(agency, web, mail):
    web.routes |= {"/slow": lambda request: request.drip(b"HTTP/1.0 200 OK\r\n\r\n"), "/beat": b""}
    mail.faults = {"flaky": ["fail"], "gone": ["refuse"] * 4, "slow": ["hang"]}
    with refusing_port() as port:
        to = [mail.url("slow", "gone", "flaky", "crew"), f"json://{web.address}/slow", f"json://127.0.0.1:{port}/"]
        agency.edit(f'to = "{mail.url("crew")}"', f"attach = false\nto = {json.dumps([*to, '${UNSET_HOOK}'])}")
        agency.edit("send_seconds = 20 }", f'send_seconds = 2 }}\nheartbeat = "{web.url}/beat"')
        report = agency.fail("UNSET_HOOK is not set")
    outcomes = {delivery.to.partition("@")[0]: delivery.outcome for delivery in report.deliveries}
    assert [name for name, outcome in outcomes.items() if outcome == "sent"] == ["flaky", "crew", "admin"]
    assert "Not sent to gone@agency.test" in mail.body("admin")
    assert not web.asked("/beat")

    agency.edit(json.dumps([*to, "${UNSET_HOOK}"]), json.dumps(to[:1]))
    agency.edit("send_seconds = 2 ", "send_seconds = 20 ")
    agency.fail("Not sent to gone")
    assert [len(mail.to(name)) for name in ("slow", "gone", "flaky", "crew")] == [1, 0, 1, 1]
    agency.wake(11)
    agency.run()
    assert mail.subjects("gone") == mail.subjects("crew")[1:]
    agency.fail("2021-05-11 has been run", date="2021-05-10")
    assert len(mail.to("gone")) == 1


def test_two_runs_at_once_send_once(agency, mail):
    agency.job.write_text(agency.text)
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(firemap.daily, [agency.job] * 2))
    assert sorted(len(report.deliveries) for report in reports) == [0, 1]
    assert len(mail.received) == 1


def test_a_run_that_is_killed_while_sending_is_finished_by_the_next(agency, mail):
    agency.edit(f'"{mail.url("crew")}"', f'"{mail.url("crew", "slow")}"\nattach = false')
    agency.job.write_text(agency.text)
    mail.faults["slow"] = ["hang"]
    state = agency.job.with_suffix(".state.json")
    command = [sys.executable, "-m", "firemap", "daily", agency.job, "--date", agency.today]
    with subprocess.Popen(command, cwd=ROOT) as process:
        while process.poll() is None and not (mail.is_hanging.wait(0.05) and "briefing" in state.read_text()):
            pass
        process.kill()
    assert "NOT FOR TODAY" in mail.subjects("crew")[0]
    assert [delivery.to for delivery in agency.run().deliveries] == ["slow@agency.test"]


def test_a_crash_or_a_full_disk_tells_everyone_and_a_lost_alert_comes_later(agency, mail, monkeypatch):
    def crash(*_):
        raise RuntimeError(f"bad header {TOKEN}")

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(forecasting.run, "forecast", crash)
    mail.faults["admin"] = ["fail", "fail"]
    report = agency.fail(r"RuntimeError: bad header \*\*\*")
    assert TOKEN not in "".join(describe(report, False))
    assert "NO BRIEFING" in mail.subjects("crew")[0] and not mail.to("admin")

    agency.wake(11)
    monkeypatch.setattr(ledger.os, "fsync", full)
    monkeypatch.setattr(forecasting.run, "forecast", full)
    agency.fail("cannot be recorded")
    assert "No space left" in mail.body("admin") and "On 2021-05-10: The forecast: RuntimeError" in mail.body("admin")
    assert len(mail.to("crew")) == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("weather =", "wether =", "unknown key 'wether'. Did you mean 'weather'?"),
        ("[[send]]", "[[send]]\nzone = 'West'", "Did you mean 'zones'?"),
        ("weather.csv", "{today}.csv", "no placeholder {today}"),
        ('weather.csv"', "weather.csv", "not valid TOML"),
        ("${FEED_TOKEN}", "hunter22", "written into the job file"),
        ("weather.csv", "weather.csv?api_key=hunter22", "written into the job file"),
        ('weather = "http://', 'weather = "http://me:hunter22@', "written into the job file"),
        ("token = ", 'headers = { Authorization = "Basic hunter22" }, token = ', "written into the job file"),
        ("limits = {", 'limits = "hunter22"\n# {', "limits: Input should be"),
        ('"results"', '"nowhere"', "The results"),
    ],
)
def test_a_broken_job_file_still_alerts(agency, web, mail, old, new, words):
    agency.edit(old, new)
    agency.fail(None)
    assert words in mail.body("admin") and "hunter22" not in mail.body("admin")
    assert "NO BRIEFING" in mail.subjects("crew")[0]
    assert not web.requests
    agency.fail(None)
    assert len(mail.received) == 2


def test_a_mistyped_zone_or_level_stops_only_its_own_group(agency, mail):
    agency.text += f'attach = false\n[[send]]\nto = "{mail.url("west")}"\nzones = "Wset"\n'
    agency.text += f'[[send]]\nto = "{mail.url("chief")}"\nlevel = "red"\n'
    report = agency.fail("(?s)Did you mean 'West'.*Did you mean 'Red'")
    assert [delivery.kind for delivery in report.deliveries] == ["briefing", "no briefing", "no briefing", "alert"]


def test_no_secret_gets_out_even_if_servers_echo_it(agency, web, mail, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.ERROR, "mail.log")  # the test's own server
    caplog.handler.setLevel(logging.DEBUG)
    agency.edit("/weather.csv", "/weather.csv?key=${FEED_TOKEN}")
    agency.edit(f'"{mail.url("crew")}"', f'["{mail.url("gone")}", "json://{web.address}/hook?-key=${{FEED_TOKEN}}"]')
    agency.text += "attach = false\n"
    mail.faults["gone"] = ["refuse"] * 2
    web.routes["/hook"] = lambda request: request.answer(request.path.encode(), 403)
    web.routes["/fires.csv"] += f"{TOKEN},{quote(TOKEN)},-125,H,1\n".encode()
    report = agency.fail("Not sent")
    assert web.asked("/hook")[0].query == {"key": TOKEN}

    written = [caplog.text, *capsys.readouterr(), repr(report), mail.body("admin")]
    written += [content.decode("latin-1") for content in contents_of(agency.folder).values()]
    assert any("***" in words for words in written)
    for secret in (TOKEN, PASSWORD):
        for spelling in (secret, quote(secret), quote(secret, safe=""), base64.b64encode(secret.encode()).decode()):
            assert not [line for words in written for line in words.splitlines() if spelling in line]


def test_a_webhook_is_not_followed_to_another_host(web):
    with web_server() as other:
        web.routes["/hook"] = lambda request: request.answer(b"", 307, Location=f"{other.url}/hook")
        (address,) = addresses_of(f"json://{web.address}/hook?redirect=yes", 20)
        assert "307" in address.send("Subject", "Body", None, False)
        assert not other.requests


def test_users_text_stays_text_in_slack(web, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", web.url)
    monkeypatch.setenv("SLACK", "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ")
    web.routes["/T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"] = b"ok"
    with pytest.raises(firemap.InputError, match="written into the job file"):
        addresses_of(os.environ["SLACK"], 20)
    (address,) = addresses_of("${SLACK}", 20)
    assert address.send(MARKUP, MARKUP, None, False) == ""
    payload = json.loads(web.requests[0].body)
    assert payload["mrkdwn"] is False
    words = payload["attachments"][0]["text"]
    assert words.count("Chief") == 2 and "<" not in words and "@everyone" not in words


def self_signed(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    start = dt.datetime(2020, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, start, start.replace(year=2099))
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.sign(key, hashes.SHA256()).public_bytes(pem))
    return path


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_users_text_stays_text_in_teams_and_a_long_briefing_keeps_its_opening(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNATURE", "abc123")
    with web_server(self_signed(tmp_path / "server.pem")) as teams:
        teams.routes["/workflows/flow/triggers/manual/paths/invoke"] = 202
        (address,) = addresses_of(f"workflows://{teams.address}/flow/${{SIGNATURE}}?verify=no", 20)
        assert address.send(MARKUP, f"{MARKUP}\n" + "A zone\n" * 5000, None, False) == ""
    (request,) = teams.requests
    card = json.loads(request.body)["attachments"][0]["content"]
    (block,) = card["body"]
    assert "entities" not in card["msteams"]
    assert block["text"].count(r"\[win\]") == 2 and "<b>" not in block["text"]
    assert block["text"].endswith("…") and len(request.body) < 20_000


def test_the_example_is_a_job_file():
    assert load_job(ROOT / "examples" / "jobs" / "daily.toml").fires.where
