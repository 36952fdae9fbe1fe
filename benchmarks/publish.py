"""`firemap publish`, start-up included.

`python -m benchmarks.publish` uses a made-up study. For a real one, add RESULTS.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import firemap
from benchmarks.common import report, seconds
from benchmarks.forecast import made_up_morning, run_python

LIBRARIES = "import geopandas, h5netcdf, plutoprint, rasterio, zarr"


def with_a_forecast(folder: Path) -> str | Path:
    morning = made_up_morning(folder)
    firemap.forecast(morning.results, weather=morning.weather, fires=morning.fires, issued=morning.issued)
    return morning.results


def main(results: str | Path = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results = results or with_a_forecast(Path(scratch, "study"))
        baseline = seconds(partial(run_python, "-c", LIBRARIES))
        took = seconds(partial(run_python, "-m", "firemap", "publish", results, "--out", Path(scratch, "published")))
        report("Publishing", took, baseline, "against importing the libraries that write its files; aim: 3 s")


if __name__ == "__main__":
    main(*sys.argv[1:])
