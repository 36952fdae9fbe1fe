"""Fitting and predicting with 500 balanced trees, against R's ranger on as many threads.

Needs R with ranger: on Debian, r-cran-ranger.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from sklearn.metrics import roc_auc_score

from benchmarks.common import report, seconds
from benchmarks.gam import DAYS, made_up, write_rows
from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.base import Job
from firemap.threads import CORES

PREDICTORS = 10


def ours(name: str, train: tuple[xr.Dataset, np.ndarray], test: xr.Dataset) -> np.ndarray:
    model = MODELS[name]
    return model.predict(model.fit(*train, Job(model.DEFAULTS | {"historical_rate": False})).arrays, test)


def main() -> None:
    for name, side, seasons, test_seasons in (
        ("random_forest", 20, 11, 3),
        ("bagged_trees", 20, 11, 3),
        ("random_forest", 36, 3, 1),
        ("random_forest", 12, 3, 1),
    ):
        cube, fire = made_up(side, seasons + test_seasons)
        train, test = (
            (cube.isel(date=part), fire[part]) for part in (slice(seasons * DAYS), slice(seasons * DAYS, None))
        )
        votes = ours(name, train, test[0]).ravel()  # also loads the compiled loops
        with tempfile.TemporaryDirectory() as folder:
            write_rows(*train, Path(folder, "train.bin"))
            write_rows(*test, Path(folder, "test.bin"))
            tries = PREDICTORS if name == "bagged_trees" else int(PREDICTORS**0.5)
            arguments = (Path(__file__).with_name("baselines") / "ranger.R", folder, PREDICTORS + 1, tries, CORES)
            baseline = float(subprocess.check_output(["Rscript", *map(str, arguments)]))
            theirs = np.fromfile(Path(folder, "votes.bin"))
        what = f"{name}, fit on {train[1].size:,} rows ({train[1].sum():,} with fire), predict {test[1].size:,}"
        report(what, seconds(partial(ours, name, train, test[0]), 3), baseline, "goal 5x at a million rows")
        areas = [roc_auc_score(test[1].ravel(), shares) for shares in (votes, theirs)]
        print(f"  correlation {np.corrcoef(votes, theirs)[0, 1]:.3f}; ROC AUC {areas[0]:.4f} against {areas[1]:.4f}")


if __name__ == "__main__":
    main()
