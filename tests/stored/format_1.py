"""The recipe of `format-1.zip` and `format-1.json`: a tiny study as the released firemap built it and read it.

git worktree add ../released 0e56fae
python -m tests.stored.format_1 ../released
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.tiny import COLUMNS, ROWS, Tiny, degrees, write_raster

ARCHIVE = Path(__file__).with_name("format-1.zip")
VALUES = Path(__file__).with_name("format-1.json")
NEXT_MORNING = "2021-05-12"  # the first that the archive has not issued

ANALYSES = """
[[layers]]
name = "elevation"
path = "elevation.tif"

[[layers]]
name = "cover"
path = "cover.tif"
categorical = true

[lightning]
path = "strikes.csv"

[susceptibility]
pixel_m = 1000

[burned_area]

[count_and_size]
causes = ["human"]
seasons = [2020, 2020]

[aircraft]
fits = 2
bases = { path = "bases.csv" }

[aircraft.types.tanker]
any = { action = ["air tanker"] }
fleet = { west = 2 }
speed_kmh = 25
response_minutes = 60
targets_a_day = 1
"""

# The released code runs this, in the folder of inputs.
RELEASED_PROGRAM = """
import json, shutil, sys
from pathlib import Path

import firemap
from firemap.explore.tables import TABLES

folder = Path()
results = folder / "results"


def forecast(morning):
    files = {name: folder / f"{name}-{morning}.csv" for name in ("weather", "fires", "lightning")}
    firemap.forecast(results, issued=morning, **files)


def sums(name, **choices):
    table = firemap.table(results, name, **choices)
    return {"rows": len(table), "sums": table.select_dtypes("number").astype(float).sum().to_dict()}


firemap.build_study(folder / "study.toml", results)
firemap.table(results, "predictions").eval("chance = 0.01 + cell / 200").to_csv(folder / "mine.csv", index=False)
firemap.add_model(results, folder / "mine.csv", name="mine", column="chance")
firemap.season(results, through="2020-06-10")
forecast("2021-05-09")
forecast("2021-05-10")
shutil.copytree(results, folder / "archived")

values = {"stored": {}}
for name in TABLES:
    try:
        values["stored"][name] = sums(name, **({"cell": 7} if name in ("cell_season", "reasons") else {}))
    except firemap.InputError as error:
        print(f"{name}: {error}")
forecast(sys.argv[1])
values["next_expected"] = firemap.table(results, "zones")["expected"].tolist()
values["next_weather"] = firemap.table(results, "map")[["temp", "dc"]].mean().to_dict()
(folder / "values.json").write_text(json.dumps(values))
"""


def write_inputs(folder):
    """The study, and each morning's files. Its temperatures are maxima, and its stations are in a table of places."""
    tiny = Tiny(folder)
    random = np.random.default_rng(6)
    tiny.use_fire_weather(months=(4, 5, 6))
    tiny.edit('"constant", "climatology", "logistic"]', '"logistic", "adaptive"]\ncompact = true')
    tiny.edit("train = [2015, 2018]\ntest = [2019, 2020]", "train = [2016, 2019]\ntest = [2020, 2020]")
    tiny.edit('"weather.csv"', '"weather.csv"\ncolumns = { temp = "tmax" }\nplaces = { path = "stations.csv" }')
    tiny.text += ANALYSES

    tiny.every_day[["station", "lat", "lon"]].drop_duplicates().to_csv(folder / "stations.csv", index=False)
    weather = tiny.every_day.drop(columns=["lat", "lon"]).rename(columns={"temp": "tmax"})
    tiny.weather = weather[weather["date"] < "2021"]
    tiny.fires["action"] = random.choice(["air tanker", "crew"], len(tiny.fires), p=[0.3, 0.7])
    _, new_fires = tiny.season_after()
    _strikes_at(tiny.fires).to_csv(folder / "strikes.csv", index=False)

    lon, lat = degrees(1, 2)
    pd.DataFrame({"name": ["west"], "lat": [lat], "lon": [lon]}).to_csv(folder / "bases.csv", index=False)
    shape = (10 * ROWS, 10 * COLUMNS)
    write_raster(folder / "elevation.tif", 20 * np.indices(shape).sum(axis=0).astype("float32"), 1000)
    write_raster(folder / "cover.tif", random.integers(1, 4, shape).astype("uint8"), 1000)

    for morning in ("2021-05-09", "2021-05-10", NEXT_MORNING):
        fires = new_fires[new_fires["date"] < morning]
        fires.to_csv(folder / f"fires-{morning}.csv", index=False)
        _strikes_at(fires).to_csv(folder / f"lightning-{morning}.csv", index=False)
        last_day = str(np.datetime64(morning) + 3)
        weather[weather["date"].between("2021-05-01", last_day)].to_csv(folder / f"weather-{morning}.csv", index=False)
    tiny.write()
    return tiny


def _strikes_at(fires):
    return fires.loc[fires["cause"] == "L", ["date", "lat", "lon"]]


def _write_archive(results):
    contents = results / json.loads((results / "manifest.json").read_text())["contents"]
    with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in [results / "manifest.json", *sorted(contents.rglob("*"))]:
            if path.is_file():
                archive.write(path, path.relative_to(results))


def main(released):
    folder = Path(tempfile.mkdtemp())
    write_inputs(folder)
    environment = os.environ | {"PYTHONPATH": str(released.resolve())}
    subprocess.run([sys.executable, "-c", RELEASED_PROGRAM, NEXT_MORNING], cwd=folder, env=environment, check=True)
    _write_archive(folder / "archived")
    shutil.copy(folder / "values.json", VALUES)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
