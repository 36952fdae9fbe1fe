"""Reading two million fires, from the file to checked fires in their cells, against a bare `pandas.read_csv`."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS

from firemap.geography.grid import cell_grid
from firemap.inputs.audit import Audit
from firemap.inputs.files import Files
from firemap.inputs.fires import read_fires
from firemap.seasons import Calendar
from firemap.study import Study

ROWS = 2_000_000
STUDY = {
    "name": "Reading",
    "region": {"boundary": ""},
    "period": {"train": [2000, 2015], "test": [2016, 2019]},
    "fires": {"path": "fires.csv", "causes": {"human": ["Recreation", "Resident"], "lightning": ["Lightning"]}},
}


def tables() -> dict[str, tuple[pd.DataFrame, dict[str, str]]]:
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
    full = full.assign(**{f"note {n}": random.choice(["Surface", "Crown", ""], ROWS) for n in range(4)})
    full = full.assign(**{f"reading {n}": random.normal(20, 9, ROWS).round(1) for n in range(4)})
    french = plain.assign(date=plain["date"].str.replace(r"(\d+)-(\d+)-(\d+)", r"\3/\2/\1", regex=True))
    return {
        "5 columns": (plain, {}),
        "14 columns, with ids and times": (full, {}),
        "5 columns, with decimal commas and the day first": (french, {"sep": ";", "decimal": ","}),
    }


def main() -> None:
    study = Study.model_validate(STUDY)
    grid = cell_grid(shapely.box(5e5, 4e5, 18e5, 17e5), CRS(3005), 20_000)
    for name, (table, dialect) in tables().items():
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder, "fires.csv"), index=False, **dialect)
            took = []
            for _ in range(3):
                start = time.perf_counter()
                pd.read_csv(path, **dialect)
                middle = time.perf_counter()
                read_fires(
                    study, Files(path.parent), Calendar(study.period), grid.locate, np.ones(len(grid), bool), Audit()
                )
                took.append((middle - start, time.perf_counter() - middle))
        bare, ours = np.median(took, axis=0)
        print(f"{name}: {ours:.2f} s against {bare:.2f} s, {ours / bare:.1f} times as long (limit 2)")


if __name__ == "__main__":
    main()
