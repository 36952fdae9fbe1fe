import datetime as dt
import shutil

import numpy as np
import pandas as pd
import pytest

import firemap
from firemap import dates
from firemap.operations.daily.report import DailyFailed
from tests.operations.daily.servers import mail_server, web_server
from tests.tiny import Tiny

PASSWORD = "p@ss/w0rd#&1"
TOKEN = "Tok3n+With/Odd=Signs"
JOB = """results = "results"
alert = "{alert}"
weather = "{url}/weather.csv"
fires = {{ source = "{url}/fires.csv", token = "${{FEED_TOKEN}}" }}
limits = {{ tries = 2, pause_seconds = 0, download_seconds = 20, send_seconds = 20 }}

[[send]]
to = "{crew}"
"""


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SMTP_PASSWORD", PASSWORD)
    monkeypatch.setenv("FEED_TOKEN", TOKEN)


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def mail():
    with mail_server(PASSWORD) as server:
        yield server


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    tiny = Tiny(tmp_path_factory.mktemp("daily"))
    tiny.edit('"constant", "climatology", "logistic"', '"logistic"')
    tiny.text += '\n[briefing]\nlevels = ["Green", "Amber", "Red"]\nlimits = [0.1, 50]\n'
    tiny.build()
    return tiny


class Agency:
    """The tiny study in May 2021, with three fires every day, and its feeds as each morning finds them."""

    def __init__(self, built, folder, web, mail, monkeypatch):
        self.folder = folder
        self.web = web
        self.results = shutil.copytree(built.out, folder / "results")
        self.job = folder / "job.toml"
        self.text = JOB.format(url=web.url, alert=mail.url("admin"), crew=mail.url("crew"))
        self.weather, _ = built.season_after()
        days = pd.date_range("2021-05-01", "2021-06-30").astype(str).repeat(3)
        self.fires = built.fires[: len(days)].assign(date=days)
        monkeypatch.setattr(dates, "now", lambda: dt.datetime.fromisoformat(f"{self.today}T15:00Z"))
        self.wake(10)

    def edit(self, old, new):
        assert old in self.text
        self.text = self.text.replace(old, new)

    def wake(self, day, *feeds):
        """On that day of May. Only the `feeds` are brought up to date, by default both."""
        self.today = f"2021-05-{day:02}"
        tables = {"weather": self.weather_on(day), "fires": self.fires[self.fires["date"] < self.today]}
        for name in feeds or tables:
            self.web.routes[f"/{name}.csv"] = tables[name].to_csv(index=False).encode()

    def weather_on(self, day):
        """Readings, and four days of a forecast that errs."""
        weather = self.weather[self.weather["date"] < f"2021-05-{day + 4:02}"].copy()
        is_ahead = weather["date"] >= f"2021-05-{day:02}"
        weather.loc[is_ahead, "temp"] += np.random.default_rng(day).normal(size=is_ahead.sum())
        return weather.round({"temp": 1})

    def run(self, **options):
        self.job.write_text(self.text, encoding="utf-8")
        return firemap.daily(self.job, **options)

    def fail(self, words, **options):
        with pytest.raises(DailyFailed, match=words) as failure:
            self.run(**options)
        return failure.value.report

    def observed(self, day):
        totals = firemap.open_results(self.results).current
        is_day = totals.dates == np.datetime64(f"2021-05-{day:02}")
        return sum(totals.counts(cause, slice(None))[is_day].sum() for cause in totals.causes)


@pytest.fixture
def agency(built, tmp_path, web, mail, monkeypatch):
    return Agency(built, tmp_path, web, mail, monkeypatch)
