"""The GAM with nine smooths, against mgcv's bam(discrete = TRUE) at the quickest of four bases and threadings.

Needs R with mgcv and OpenBLAS: on Debian, r-cran-mgcv and libopenblas0-pthread.
"""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from scipy import special

from benchmarks.common import report, seconds
from firemap.analyses.occurrence.models import gam
from firemap.analyses.occurrence.models.base import Job
from firemap.scoring import log_score

DAYS = 245
ALL_ROWS = Job(gam.DEFAULTS)


def made_up(side: int, seasons: int) -> tuple[xr.Dataset, np.ndarray]:
    random = np.random.default_rng(side)
    row, column = np.divmod(np.arange(side * side), side)
    day = np.tile(np.arange(DAYS), seasons)
    ffmc = (100 * random.beta(6, 2, (len(day), len(row)))).astype(np.float32)
    layers = random.beta(1.5, 3, (6, len(row)))
    place = (
        2 * layers[0] + np.sin(5 * layers[1]) - 2 * layers[2] ** 2 + np.sin(4 * row / side) * np.cos(5 * column / side)
    )
    logit = -8.7 + 3 * special.expit((ffmc - 85) / 4) + 1.5 * np.exp(-(((day - 70) / 25) ** 2))[:, None] + place
    cube = xr.Dataset(
        {"weather": (("variable", "date", "cell"), ffmc[None]), "static": (("feature", "cell"), layers)},
        {
            "variable": ["ffmc"],
            "feature": list("abcdef"),
            "day_of_season": ("date", day),
            "row": ("cell", row),
            "column": ("cell", column),
        },
        {"year_round": False, "season_days": DAYS},
    )
    return cube, (random.random(logit.shape) < special.expit(logit)).astype(np.int8)


def write_rows(cube: xr.Dataset, fire: np.ndarray, path: Path) -> None:
    columns = [cube["weather"].values[0], cube["day_of_season"].values[:, None], *cube["static"].values]
    np.stack(np.broadcast_arrays(fire, *columns, cube["column"].values, cube["row"].values), -1).astype(float).tofile(
        path
    )


def bam(folder: str, basis: str, threads: int, blas_threads: int) -> tuple[float, float]:
    command = ["Rscript", str(Path(__file__).with_name("baselines") / "bam.R"), folder, basis, str(threads)]
    printed = subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": str(blas_threads)})
    took, score = map(float, printed.split())
    return took, score


def main() -> None:
    for side, seasons in ((20, 11), (46, 2), (12, 3)):
        cube, fire = made_up(side, seasons + 2)
        train, test = ((cube.isel(date=part), fire[part]) for part in (slice(-2 * DAYS), slice(-2 * DAYS, None)))
        ours = log_score(
            test[1], gam.predict(gam.fit(*train, ALL_ROWS).arrays, test[0])
        )  # also loads the compiled loop
        with tempfile.TemporaryDirectory() as folder:
            write_rows(*train, Path(folder, "train.bin"))
            write_rows(*test, Path(folder, "test.bin"))
            baseline, theirs = min(
                bam(folder, *way) for way in (("tp", 1, 1), ("cr", 1, 1), ("cr", 2, 1), ("cr", 1, 2))
            )
        what = f"{train[1].size:,} rows, {side * side:,} cells"
        report(what, seconds(partial(gam.fit, *train, ALL_ROWS)), baseline, "goal 20x at a million rows")
        print(f"  test log score {ours / theirs - 1:+.2%} against mgcv's")


if __name__ == "__main__":
    main()
