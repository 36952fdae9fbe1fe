"""Fitting and predicting with 500 balanced trees, against R's ranger on as many threads.

The baseline needs R with ranger: on Debian, r-cran-ranger.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import report, seconds
from benchmarks.gam import BASELINES, IS_TINY, Seasons, made_up, r_has
from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.forests import BaggedTrees, Forest, ForestSettings, RandomForest
from firemap.threads import CORES

PREDICTORS = 10
# The model, the cells along a side, and the training and test seasons.
FULL_CASES = [(RandomForest, 20, 11, 3), (BaggedTrees, 20, 11, 3), (RandomForest, 36, 3, 1), (RandomForest, 12, 3, 1)]
TINY_CASES = [(RandomForest, 8, 2, 1), (BaggedTrees, 8, 2, 1)]


def our_votes(model: Forest, training: Seasons, test: Seasons) -> np.ndarray:
    fit = model.fit(training.cube, training.fire, Job(ForestSettings(historical_rate=False)))
    return model.predict(fit.parameters, test.cube).ravel()


def ranger(model: Forest, training: Seasons, test: Seasons) -> tuple[float, np.ndarray]:
    """The seconds that it took, and its shares of votes."""
    with tempfile.TemporaryDirectory() as folder:
        training.write_rows(Path(folder, "train.bin"))
        test.write_rows(Path(folder, "test.bin"))
        arguments = (BASELINES / "ranger.R", folder, PREDICTORS + 1, model.features_per_split(PREDICTORS), CORES)
        printed = subprocess.check_output(["Rscript", *map(str, arguments)])
        return float(printed), np.fromfile(Path(folder, "votes.bin"))


def main() -> None:
    for model_class, side, training_seasons, test_seasons in TINY_CASES if IS_TINY else FULL_CASES:
        model = model_class()
        training, test = made_up(side, training_seasons + test_seasons).split(training_seasons)
        ours = our_votes(model, training, test)  # also loads the compiled loops
        our_seconds = seconds(partial(our_votes, model, training, test), 3)
        our_area = roc_auc_score(test.fire.ravel(), ours)
        rows = f"{training.fire.size:,} rows ({training.fire.sum():,} with fire)"
        what = f"{model_class.__name__}, fit on {rows}, predict {test.fire.size:,}"
        if not r_has("ranger"):
            print(f"{what}: {1000 * our_seconds:,.0f} ms, ROC AUC {our_area:.4f} (no baseline: it needs ranger)")
            continue
        their_seconds, theirs = ranger(model, training, test)
        their_area = roc_auc_score(test.fire.ravel(), theirs)
        report(what, our_seconds, their_seconds, "goal 5x at a million rows")
        print(f"  correlation {np.corrcoef(ours, theirs)[0, 1]:.3f}; ROC AUC {our_area:.4f} against {their_area:.4f}")


if __name__ == "__main__":
    main()
