"""The GAM with nine smooths, against mgcv's bam(discrete = TRUE) at the quickest of four bases and threadings.

The baseline needs R with mgcv and OpenBLAS: on Debian, r-cran-mgcv and libopenblas0-pthread.
"""

import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr
from scipy import special

from benchmarks.common import report, seconds
from firemap.analyses.occurrence.models.additive import AdditiveSettings
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.gam import Gam
from firemap.scoring import log_score

IS_TINY = bool(os.environ.get("FIREMAP_BENCHMARK_TINY"))
BASELINES = Path(__file__).with_name("baselines")
SEASON_DAYS = 245
LAYERS = list("abcdef")
TEST_SEASONS = 2
# The cells along a side, and the training seasons.
SIZES = [(8, 2)] if IS_TINY else [(20, 11), (46, 2), (12, 3)]
# mgcv's basis, its threads, and OpenBLAS's threads.
BAM_OPTIONS = [("cr", 1, 1)] if IS_TINY else [("tp", 1, 1), ("cr", 1, 1), ("cr", 2, 1), ("cr", 1, 2)]


class Seasons(NamedTuple):
    cube: xr.Dataset
    fire: np.ndarray

    def split(self, training_seasons: int) -> tuple["Seasons", "Seasons"]:
        training = slice(training_seasons * SEASON_DAYS)
        test = slice(training.stop, None)
        return self._of_days(training), self._of_days(test)

    def _of_days(self, days: slice) -> "Seasons":
        return Seasons(self.cube.isel(date=days), self.fire[days])

    def write_rows(self, path: Path) -> None:
        """As the R scripts read them: each row's outcome, and then its predictors."""
        cube = self.cube
        daily = [*cube["weather"].values, cube["day_of_season"].values[:, None]]
        static = [*cube["static"].values, cube["column"].values, cube["row"].values]
        np.stack(np.broadcast_arrays(self.fire, *daily, *static), axis=-1).astype(float).tofile(path)


def made_up(side: int, seasons: int) -> Seasons:
    """Fires that follow FFMC, a spring peak, three of six layers, and position."""
    random = np.random.default_rng(side)
    row, column = np.divmod(np.arange(side * side), side)
    season, day = np.divmod(np.arange(seasons * SEASON_DAYS), SEASON_DAYS)
    ffmc = (100 * random.beta(6, 2, (len(day), len(row)))).astype(np.float32)
    layers = random.beta(1.5, 3, (len(LAYERS), len(row)))
    layer_effect = 2 * layers[0] + np.sin(5 * layers[1]) - 2 * layers[2] ** 2
    place_effect = layer_effect + np.sin(4 * row / side) * np.cos(5 * column / side)
    season_effect = 1.5 * np.exp(-(((day - 70) / 25) ** 2))
    logit = -8.7 + 3 * special.expit((ffmc - 85) / 4) + season_effect[:, None] + place_effect
    cube = xr.Dataset(
        {"weather": (("variable", "date", "cell"), ffmc[None]), "static": (("feature", "cell"), layers)},
        {
            "variable": ["ffmc"],
            "feature": LAYERS,
            "season": ("date", season),
            "day_of_season": ("date", day),
            "row": ("cell", row),
            "column": ("cell", column),
        },
        {"year_round": False, "season_days": SEASON_DAYS},
    )
    return Seasons(cube, (random.random(logit.shape) < special.expit(logit)).astype(np.int8))


def r_has(package: str) -> bool:
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode == 0


def bam(folder: str, basis: str, threads: int, blas_threads: int) -> tuple[float, float]:
    """The seconds that the fit took, and its test log score."""
    command = ["Rscript", str(BASELINES / "bam.R"), folder, basis, str(threads)]
    printed = subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": str(blas_threads)})
    fit_seconds, score = map(float, printed.split())
    return fit_seconds, score


def main() -> None:
    model = Gam()
    for side, training_seasons in SIZES:
        training, test = made_up(side, training_seasons + TEST_SEASONS).split(training_seasons)
        fit = partial(model.fit, training.cube, training.fire, Job(AdditiveSettings()))
        our_score = log_score(test.fire, model.predict(fit().parameters, test.cube))  # also loads the compiled loop
        our_seconds = seconds(fit)
        what = f"{training.fire.size:,} rows, {side * side:,} cells"
        if not r_has("mgcv"):
            print(f"{what}: {1000 * our_seconds:,.0f} ms, test log score {our_score:.5f} (no baseline: it needs mgcv)")
            continue
        with tempfile.TemporaryDirectory() as folder:
            training.write_rows(Path(folder, "train.bin"))
            test.write_rows(Path(folder, "test.bin"))
            their_seconds, their_score = min(bam(folder, *options) for options in BAM_OPTIONS)
        report(what, our_seconds, their_seconds, "goal 20x at a million rows")
        print(f"  test log score {our_score / their_score - 1:+.2%} against mgcv's")


if __name__ == "__main__":
    main()
