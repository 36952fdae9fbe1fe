"""A morning's commands, start-up included.

`python -m benchmarks.forecast` uses a made-up study. For a real one, add RESULTS WEATHER FIRES ISSUED.
"""

import datetime as dt
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.common import CELLS, FEWEST_MODELS, report, seconds, sized, square_study

MODELS = sized(("climatology", "gam", "adaptive"), FEWEST_MODELS)


class Morning(NamedTuple):
    results: str | Path
    weather: str | Path
    fires: str | Path
    issued: str


def run_python(*words: object) -> None:
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)


def made_up_morning(folder: Path) -> Morning:
    """Late in the season after the study's last, which it repeats."""
    results = square_study(folder, CELLS, test_seasons=2, models=MODELS)
    for name in ("weather", "fires"):
        table = pd.read_csv(folder / f"{name}.csv").query("date >= '2021'")
        table.assign(date=table["date"].str.replace("2021", "2022")).to_csv(folder / f"new_{name}.csv", index=False)
    return Morning(results.folder, folder / "new_weather.csv", folder / "new_fires.csv", "2022-10-10")


def measure(morning: Morning, scratch: Path) -> None:
    copy = shutil.copytree(morning.results, scratch / "copy", ignore=shutil.ignore_patterns(".stages"))
    baseline = seconds(partial(run_python, "-c", "import geopandas, xarray, numba"))
    forecast = ["forecast", copy, "--weather", morning.weather, "--fires", morning.fires]
    next_morning = dt.date.fromisoformat(morning.issued) + dt.timedelta(days=1)
    commands = {
        "The season's first run": [*forecast, "--issued", morning.issued],
        "The next morning": [*forecast, "--issued", next_morning],
        "The same again": [*forecast, "--issued", next_morning],
        "The briefing": ["briefing", copy, "--out", scratch / "briefing.html"],
        "A GeoTIFF": ["export", copy, "day", "--out", scratch / "day.tif"],
    }
    for what, words in commands.items():
        took = seconds(partial(run_python, "-m", "firemap", *words), 1)
        report(what, took, baseline, "against importing the main libraries; aim: 15 s")


def main(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        morning = Morning(*arguments) if arguments else made_up_morning(Path(scratch, "study"))
        measure(morning, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
