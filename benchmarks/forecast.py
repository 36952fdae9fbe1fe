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

import pandas as pd

from benchmarks.common import report, seconds, square_study


def command(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "firemap", *map(str, words)], check=True, capture_output=True)


def made_up(folder: Path) -> tuple[Path, Path, Path, str]:
    results = square_study(folder, 2600, 2, ("climatology", "gam", "adaptive"))
    for name in ("weather", "fires"):
        table = pd.read_csv(folder / f"{name}.csv").query("date >= '2021'")
        table.assign(date=table["date"].str.replace("2021", "2022")).to_csv(folder / f"new_{name}.csv", index=False)
    return results.folder, folder / "new_weather.csv", folder / "new_fires.csv", "2022-10-10"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results, weather, fires, issued = sys.argv[1:] or made_up(Path(scratch, "study"))
        copy = shutil.copytree(results, Path(scratch, "copy"), ignore=shutil.ignore_patterns(".stages"))
        baseline = seconds(
            lambda: subprocess.run([sys.executable, "-c", "import geopandas, xarray, numba"], check=True)
        )
        run = partial(command, "forecast", copy, "--weather", weather, "--fires", fires, "--issued")
        next_morning = dt.date.fromisoformat(issued) + dt.timedelta(days=1)
        for what, action in (
            ("The season's first run", partial(run, issued)),
            ("The next morning", partial(run, next_morning)),
            ("The same again", partial(run, next_morning)),
            ("The briefing", partial(command, "briefing", copy, "--out", Path(scratch, "briefing.html"))),
            ("A GeoTIFF", partial(command, "export", copy, "day", "--out", Path(scratch, "day.tif"))),
        ):
            report(what, seconds(action, 1), baseline, "against importing the main libraries; aim: 15 s")


if __name__ == "__main__":
    main()
