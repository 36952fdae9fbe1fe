"""Reading two million fires, from the file to checked fires in their cells, against a bare `pandas.read_csv`."""

import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from benchmarks.common import sized
from firemap.geography.grid import Grid, cell_grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import read_fires
from firemap.seasons import Calendar
from firemap.study import Study

ROWS = sized(2_000_000, 2000)
REPEATS = sized(3, 1)
STUDY = {
    "name": "Reading",
    "region": {"boundary": ""},
    "period": {"train": [2000, 2015], "test": [2016, 2019]},
    "fires": {"path": "fires.csv", "causes": {"human": ["Recreation", "Resident"], "lightning": ["Lightning"]}},
}


class Layout(NamedTuple):
    name: str
    table: pd.DataFrame
    dialect: dict[str, str]  # as pandas takes it


def layouts() -> list[Layout]:
    random = np.random.default_rng(1)
    moments = np.datetime64("2000-01-01T00:00") + random.integers(20 * 365 * 1440, size=ROWS).astype("m8[m]")
    plain = pd.DataFrame(
        {
            "date": moments.astype("M8[D]").astype(str),
            "lat": random.uniform(49, 59, ROWS).round(5),
            "lon": random.uniform(-130, -115, ROWS).round(5),
            "size": random.lognormal(-1, 2, ROWS).round(2),
            "cause": random.choice(["Recreation", "Resident", "Lightning", "Unknown"], ROWS),
        }
    )
    full = plain.assign(date=moments.astype(str), id="F-" + pd.Series(random.permutation(ROWS)).astype(str))
    full = full.assign(**{f"note {number}": random.choice(["Surface", "Crown", ""], ROWS) for number in range(4)})
    full = full.assign(**{f"reading {number}": random.normal(20, 9, ROWS).round(1) for number in range(4)})
    french = plain.assign(date=plain["date"].str.replace(r"(\d+)-(\d+)-(\d+)", r"\3/\2/\1", regex=True))
    return [
        Layout("5 columns", plain, {}),
        Layout("14 columns, with ids and times", full, {}),
        Layout("5 columns, with decimal commas and the day first", french, {"sep": ";", "decimal": ","}),
    ]


def measure(layout: Layout, study: Study, grid: Grid, folder: Path) -> None:
    path = folder / "fires.csv"
    layout.table.to_csv(path, index=False, **layout.dialect)
    bare_times = []
    our_times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        pd.read_csv(path, **layout.dialect)
        middle = time.perf_counter()
        read_fires(study, Files(folder), Calendar(study.period), grid.locate, np.ones(len(grid), bool), Audit())
        bare_times.append(middle - start)
        our_times.append(time.perf_counter() - middle)
    bare = np.median(bare_times)
    ours = np.median(our_times)
    print(f"{layout.name}: {ours:.2f} s against {bare:.2f} s, {ours / bare:.1f} times as long (limit 2)")


def main() -> None:
    study = Study.model_validate(STUDY)
    grid = cell_grid(shapely.box(5e5, 4e5, 18e5, 17e5), CRS(3005), 20_000)
    for layout in layouts():
        with tempfile.TemporaryDirectory() as folder:
            measure(layout, study, grid, Path(folder))


if __name__ == "__main__":
    main()
