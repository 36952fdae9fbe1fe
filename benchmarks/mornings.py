"""Thirty unattended mornings of `firemap daily`, with troubles among them, through servers on this computer.

`python -m benchmarks.mornings` uses a made-up study. For a real one, add RESULTS WEATHER FIRES FIRST_MORNING OUT.
The two tables are in the study's form, and go on past its end. The forecasts are later readings with made-up errors.
"""

import datetime as dt
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import firemap
from benchmarks.common import FEWEST_CELLS, FEWEST_MODELS, TRAINING_SEASONS, sized, write_square
from firemap.inputs.setup.region import time_zone
from firemap.operations import stations
from firemap.operations.daily.report import DailyFailed, Report
from firemap.store.versions import DRAFT
from tests.operations.daily.servers import LAYER, ArcGIS, Mail, Web, mail_server, web_server

MORNINGS = sized(30, 4)
TROUBLES = sized(
    {
        4: "fires dead",
        5: "fires dead",
        9: "bad gauge",
        12: "weather stuck",
        13: "weather stuck",
        16: "killed",
        19: "fires stuck",
        20: "fires stuck",
        23: "no run",
        26: "mail fails",
        28: "weather dead",
    },
    {1: "fires dead", 2: "killed"},
)
FORECAST_DAYS = 7
BAD_RAIN_MM = 480
SECRETS = {"SMTP_PASSWORD": "made-up p@ssword 1", "ARCGIS_TOKEN": "made-up-token-2"}
JOB = """results = "results"
alert = "{admin}"
heartbeat = "{url}/beat"
weather = "{url}/weather.csv?since={{since}}"
fires = {{ source = "{url}{layer}", token = "${{ARCGIS_TOKEN}}" }}
publish = {{ out = "public" }}
limits = {{ tries = 2, pause_seconds = 0 }}
send = [
    {{ to = "{duty}" }},
    {{ to = "{crew}", zones = "{zone}", language = "fr", attach = false }},
    {{ to = "json://{address}/hook", level = 4 }},
]
"""


@dataclass
class Agency:
    folder: Path
    weather: pd.DataFrame
    fires: pd.DataFrame
    web: Web
    mail: Mail

    def __post_init__(self) -> None:
        results = firemap.open_results(self.folder / "results")
        self.columns = results.study["weather"]["columns"]
        self.date_field = results.study["fires"]["columns"]["date"] or "date"
        self.zone = results.study["timezone"] or time_zone(*results.table("cells")[["lon", "lat"]].to_numpy().T)
        self.fire_times = pd.to_datetime(self.fires[self.date_field], format="ISO8601")
        self.job = self.folder / "job.toml"
        mailboxes = {name: self.mail.url(name) for name in ("admin", "duty", "crew")}
        places = {"url": self.web.url, "address": self.web.address, "layer": LAYER, "zone": results.zones[0]}
        self.job.write_text(JOB.format(**mailboxes, **places), encoding="utf-8")
        self.web.routes |= {"/beat": b"OK", "/hook": b""}

    def column(self, reading: str) -> str:
        return self.columns.get(reading) or reading

    def serve_weather(self, morning: pd.Timestamp, trouble: str) -> None:
        if trouble == "weather dead":
            self.web.routes["/weather.csv"] = b"<html><title>Sign in</title></html>"
        if trouble in ("weather dead", "weather stuck"):
            return
        lead = (pd.to_datetime(self.weather["date"]) - morning).dt.days
        if trouble == "bad gauge":
            self.weather.loc[lead.index[lead == -1][0], self.column("rain")] = BAD_RAIN_MM
        table = self.weather[lead < FORECAST_DAYS].copy()
        errors = np.random.default_rng(morning.day_of_year).normal(0, 1.5 + lead[lead < FORECAST_DAYS].clip(0) / 4)
        table[self.column("temp")] += np.where(lead[table.index] >= 0, errors, 0).round(1)
        self.web.routes["/weather.csv"] = lambda request: (
            table[table["date"] >= request.query["since"]].to_csv(index=False).encode()
        )

    def serve_fires(self, morning: pd.Timestamp, trouble: str) -> None:
        if trouble == "fires stuck":
            return
        is_served = (self.fire_times < morning) & (self.fire_times.dt.year == morning.year)
        local = self.fire_times[is_served].dt.tz_localize(self.zone, ambiguous=False, nonexistent="shift_forward")
        fires = self.fires[is_served].assign(**{self.date_field: local.dt.as_unit("ms").astype("int64")})
        features = []
        for number, fire in enumerate(json.loads(fires.to_json(orient="records")), 1):
            point = {"x": fire.pop("lon"), "y": fire.pop("lat")}
            features.append({"attributes": {"OBJECTID": number} | fire, "geometry": point if point["x"] else None})
        fields = [
            {"name": name, "type": "esriFieldTypeDate" if name == self.date_field else "esriFieldTypeString"}
            for name in fires.columns.drop(["lon", "lat"])
        ]
        fails_from = 0 if trouble == "fires dead" else None
        ArcGIS(fields, features, token=SECRETS["ARCGIS_TOKEN"], fails_from=fails_from).serve(self.web)

    def run(self, morning: pd.Timestamp) -> Report:
        noon = (morning + pd.Timedelta(hours=12)).tz_localize(self.zone).to_pydatetime().astimezone(dt.UTC)
        with patch("firemap.dates.now", return_value=noon):
            try:
                return firemap.daily(self.job)
            except DailyFailed as failure:
                return failure.report

    def kill_a_run(self, morning: pd.Timestamp) -> bool:
        """While it writes its forecast."""
        command = [sys.executable, "-m", "firemap", "daily", str(self.job), "--date", str(morning.date())]
        with subprocess.Popen(command) as process:
            while process.poll() is None and not (self.folder / "results" / DRAFT / "contents" / "forecast").exists():
                time.sleep(0.02)
            was_running = process.poll() is None
            process.kill()
        return was_running


def one_morning(agency: Agency, morning: pd.Timestamp, trouble: str, trouble_before: str) -> list[str]:
    """Prints its line, and returns the checks that failed."""
    date = str(morning.date())
    agency.serve_weather(morning, trouble)
    agency.serve_fires(morning, trouble)
    if trouble == "no run":
        print(f"{date}  {trouble}")
        return []
    mail = agency.mail
    mail.received.clear()
    agency.web.requests.clear()
    mail.faults["duty"] = ["fail", "refuse"] if trouble == "mail fails" else []
    was_killed = trouble == "killed" and agency.kill_a_run(morning)
    report = agency.run(morning)
    reruns = [agency.run(morning)] if trouble in ("mail fails", "killed") else []

    results = firemap.open_results(agency.folder / "results")
    today = firemap.table(results, "outlook").query("date == @morning")
    published = (agency.folder / "public" / "forecast.json").read_text(encoding="utf-8")
    yesterday = firemap.table(results, "daily_totals", season=morning.year).set_index("date")["observed"]
    observed = yesterday[morning - pd.Timedelta(days=1)]
    lacks_fires = trouble.startswith("fires")
    is_feed_down = lacks_fires or trouble.startswith("weather")
    must_alert = is_feed_down or trouble == "mail fails"
    highest = max(map(int, today["level"].iloc[1:]))
    warnings = [post for post in agency.web.posted("/hook") if "no warning" not in post["title"]]
    checks = {
        "a forecast is issued": report.revision is not None and today["expected"].notna().all(),
        "it is published": json.loads(published)["issued"] == date,
        "each reader has one message": (len(mail.to("duty")), len(mail.to("crew"))) == (1, 1),
        "the PDF is attached": all(list(message.iter_attachments()) for message in mail.to("duty")),
        "a trouble, and nothing else, fails the run": bool(report.problems) == must_alert,
        "and alerts": len(mail.to("admin")) == (must_alert or trouble_before == "no run"),
        "and stops the heartbeat": len(agency.web.asked("/beat")) == (not must_alert) + len(reruns),
        "the briefing says what it lacks": ("did not arrive" in mail.body("duty")) == is_feed_down,
        "fires are unknown just when their feed is down": np.isnan(observed) == lacks_fires,
        "a level warning goes just when one is due": len(warnings) == (highest >= 4),
        "the kill came in the middle": was_killed == (trouble == "killed"),
    }
    if trouble == "bad gauge":
        set_aside = stations.lately_set_aside(results).query("value == @BAD_RAIN_MM")
        sheet = (agency.folder / "public" / "briefing.html").read_text(encoding="utf-8")
        checks["the bad reading is set aside, and named"] = any(name in sheet for name in set_aside["station"])

    deliveries = [delivery for run in (report, *reruns) for delivery in run.deliveries]
    sent = ", ".join(delivery.kind + ("" if delivery.outcome == "sent" else " FAILED") for delivery in deliveries)
    print(
        f"{date}  {trouble:14} expected {today['expected'].iloc[0]:5.1f}, highest level {highest}, "
        f"yesterday {observed:3.0f}, fires through {report.fires_through}; sent: {sent}",
        flush=True,
    )
    for name in ("duty", "crew", "admin"):
        for message in mail.to(name):
            (agency.folder / "mail" / f"{date}-{name}.eml").write_bytes(bytes(message))
    return [f"{date}: not so that {check} {report.problems}" for check, holds in checks.items() if not holds]


def measure(results: str | Path, weather: str | Path, fires: str | Path, first_morning: str, out: str | Path) -> None:
    folder = Path(out)
    shutil.copytree(results, folder / "results", ignore=shutil.ignore_patterns(".stages"))
    (folder / "mail").mkdir()
    os.environ.update(SECRETS, no_proxy="127.0.0.1")
    readings = pd.read_csv(weather, dtype={"station": str})
    readings = readings[readings["date"] >= str(int(first_morning[:4]) - 1)]
    failed = []
    with web_server() as web, mail_server(SECRETS["SMTP_PASSWORD"]) as mail:
        agency = Agency(folder, readings, pd.read_csv(fires, low_memory=False), web, mail)
        started = time.process_time()
        for number, morning in enumerate(pd.date_range(first_morning, periods=MORNINGS)):
            failed += one_morning(agency, morning, TROUBLES.get(number, ""), TROUBLES.get(number - 1, ""))
    for path in filter(Path.is_file, folder.rglob("*")):
        failed += [f"{path} has {name}" for name, secret in SECRETS.items() if secret.encode() in path.read_bytes()]
    seconds = (time.process_time() - started) / MORNINGS
    print(f"{MORNINGS} mornings, {len(failed)} failed checks, {seconds:.1f} CPU seconds a morning with the servers")
    if failed:
        sys.exit("\n".join(failed))


def made_up(folder: Path) -> tuple[Path, Path, Path, str]:
    """The season after the study's last, which it repeats."""
    study = write_square(folder, FEWEST_CELLS, TRAINING_SEASONS, 2, FEWEST_MODELS, fwi=True)
    firemap.build_study(study, folder / "results")
    for name in ("weather", "fires"):
        table = pd.read_csv(folder / f"{name}.csv").query("date >= '2021'")
        table.assign(date=table["date"].str.replace("2021", "2022")).to_csv(folder / f"new_{name}.csv", index=False)
    return folder / "results", folder / "new_weather.csv", folder / "new_fires.csv", "2022-07-01"


def main(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(*arguments or (*made_up(Path(scratch, "study")), Path(scratch, "job")))


if __name__ == "__main__":
    main(*sys.argv[1:])
