"""An analysis is one folder and one line in the registry."""

import re
import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import server
from tests.conftest import ROOT

WITH_TOY = (sys.executable, "-m", "tests.analyses.toy")


def run(*arguments):
    return subprocess.run(
        [*WITH_TOY, *map(str, arguments)], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout


def test_it_reaches_check_build_export_and_the_menu(page, tiny, demo):
    tiny.text = tiny.text.split("[weather]")[0] + "[weekdays]\nsmallest_ha = 1"
    study = tiny.write()
    counted = tiny.fires.query("date < '2019' and size >= 1")
    counts = pd.to_datetime(counted["date"]).dt.day_name().value_counts()

    minutes = int(re.search(r"about (\d+) minutes", run("check", study))[1])
    assert minutes >= 48  # its two hours, less the most that any number of cores can save
    assert f"Busiest weekday: {counts.idxmax()}" in run("build", study, "--out", tiny.out)
    run("export", tiny.out, "weekdays", "--top", 2, "--out", tiny.folder / "out.csv")
    assert pd.read_csv(tiny.folder / "out.csv")["fires"].tolist() == counts.tolist()[:2]

    with server(*WITH_TOY, "serve", tiny.out, demo.folder, cwd=ROOT) as address:
        page.goto(f"{address}/data")
        page.get_by_role("link", name="Weekdays").click()
        expect(page.locator(".finding")).to_have_text(f"{counts.idxmax()} is the busiest.")
        page.goto(f"{address}/data?study={demo.folder.name}")
        expect(page.get_by_role("link", name="Scores")).to_be_visible()
        expect(page.get_by_role("link", name="Weekdays")).to_have_count(0)
