"""An installed firemap, far from the checkout, serves the demo and builds a study."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser.driver import Map, server
from tests.conftest import ROOT

pytestmark = pytest.mark.release


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_firemap_serves_the_demo_and_builds_a_study(page, tmp_path, source):
    def run(*command):
        subprocess.run(list(map(str, command)), cwd=tmp_path, check=True)

    uv = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    run(uv, "venv", "--quiet", "--python", sys.executable, "env")
    package = f"firemap @ git+{ROOT.as_uri()}"
    if source == "wheel":
        run(uv, "build", "--quiet", "--out-dir", "dist", ROOT)  # through a source archive, as a release would
        package = next(tmp_path.glob("dist/*.whl"))
    run(uv, "pip", "install", "--quiet", "--python", "env", "-c", ROOT / "requirements.txt", package)

    command = tmp_path / "env/bin/firemap"
    run(command, "simulate", "district")
    with (tmp_path / "district/study.toml").open("a") as study:
        study.write('models = ["gam", "random_forest"]\nsettings.random_forest.trees = 10\n')
    run(command, "build", "district/study.toml", "--out", "results")
    morning = "district/mornings/2026-07-17"
    run(command, "forecast", "results", "--weather", f"{morning}/weather.csv", "--issued", "2026-07-17")
    run(command, "briefing", "results", "--out", "briefing.html")
    assert "Friday 17 July 2026" in (tmp_path / "briefing.html").read_text(encoding="utf-8")
    for folders, simulated_day in (([], "2026-05-01"), (["results"], "2010-05-01")):
        with server(command, "serve", *folders, cwd=tmp_path) as address:
            page.goto(f"{address}/map?date={simulated_day}")
            Map(page).on(simulated_day)
            page.goto("about:blank")
