"""The estimators beside pygam, mgcv's bam and scikit-learn, on tables that are no grid.

All rows are distinct, and the columns are continuous and correlated. Times are CPU seconds on one thread, with the
code already loaded. bam needs R with mgcv and OpenBLAS: on Debian, r-cran-mgcv and libopenblas0-pthread.
"""

import contextlib
import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pygam import LogisticGAM
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.common import has_r, sized
from firemap.estimators import BalancedForestClassifier, BeliefClassifier, GAMClassifier
from firemap.scoring import log_score

# Training rows, and columns.
SIZES = sized([(1000, 5), (10_000, 5), (10_000, 20), (100_000, 8)], [(1000, 5)])
TEST_ROWS = sized(20_000, 500)
TREES = sized(100, 10)
MOST_VALUES_TO_SEARCH = sized(50_000, 0)  # pygam's search is eleven fits, and takes minutes beyond this
CORRELATION = 0.6  # of neighbouring columns
SECONDS_TO_REPEAT_FOR = sized(0.5, 0)


class Rows(NamedTuple):
    X: np.ndarray
    fire: np.ndarray
    chance: np.ndarray  # the true one


class Result(NamedTuple):
    fit_seconds: float
    predict_seconds: float
    log_score: float


def made_up(rows: int, columns: int, seed: int) -> Rows:
    """Fire follows a line, a wave, a step and a skewed column's logarithm. The other columns add nothing."""
    random = np.random.default_rng(seed)
    apart = np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))
    X = random.multivariate_normal(np.zeros(columns), CORRELATION**apart, rows)
    X[:, 3] = np.exp(X[:, 3])
    logit = -3.4 + 0.7 * X[:, 0] + np.sin(2 * X[:, 1]) + 1.5 * special.expit(4 * X[:, 2]) - 0.6 * np.log1p(X[:, 3])
    chance = special.expit(logit)
    return Rows(X, (random.random(rows) < chance).astype(int), chance)


class BalancedTrees(ClassifierMixin, BaseEstimator):
    """The same balanced forest, of scikit-learn's trees."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        random = np.random.default_rng(1)
        X = X.astype(np.float32)
        self.classes_ = np.unique(y)
        rows_by_class = [np.flatnonzero(y == label) for label in self.classes_]
        self.trees_ = []
        for seed in range(TREES):
            drawn = np.concatenate([random.choice(rows, y.sum()) for rows in rows_by_class])
            distinct, times = np.unique(drawn, return_counts=True)
            tree = DecisionTreeClassifier(max_features="sqrt", random_state=seed)
            self.trees_.append(tree.fit(X[distinct], y[distinct], sample_weight=times, check_input=False))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        X = X.astype(np.float32)
        return sum(tree.predict_proba(X, check_input=False) for tree in self.trees_) / TREES

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


def cpu_seconds(action: Callable[[], Any]) -> tuple[float, Any]:
    """The median time, and what the action returned. A quick one is repeated."""
    times: list[float] = []
    while not times or sum(times) < SECONDS_TO_REPEAT_FOR:
        start = time.process_time()
        returned = action()
        times.append(time.process_time() - start)
    return float(np.median(times)), returned


def measure(fit: Callable[[np.ndarray, np.ndarray], Any], training: Rows, test: Rows) -> Result:
    with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):  # pygam prints its troubles
        fit_seconds, model = cpu_seconds(partial(fit, training.X, training.fire))
    predict_seconds, probability = cpu_seconds(partial(model.predict_proba, test.X))
    of_fire = probability[:, 1] if probability.ndim == 2 else probability
    return Result(fit_seconds, predict_seconds, log_score(test.fire, of_fire))


def bam(splines: int, training: Rows, test: Rows) -> Result:
    script = Path(__file__).with_name("baselines") / "bam_table.R"
    with tempfile.TemporaryDirectory() as folder:
        np.column_stack([training.fire, training.X]).tofile(Path(folder, "train.bin"))
        np.column_stack([test.fire, test.X]).tofile(Path(folder, "test.bin"))
        command = ["Rscript", str(script), folder, str(test.X.shape[1]), str(splines)]
        printed = subprocess.check_output(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    return Result(*map(float, printed.split()))


def pygam_fixed(splines: int, X: np.ndarray, fire: np.ndarray) -> LogisticGAM:
    return LogisticGAM(n_splines=splines).fit(X, fire)


def pygam_searched(X: np.ndarray, fire: np.ndarray) -> LogisticGAM:
    return LogisticGAM().gridsearch(X, fire, progress=False)


def compare(ours: tuple[str, Result], others: dict[str, Result]) -> None:
    name, our_result = ours
    for label, result in {name: our_result, **others}.items():
        ratio = f"{result.fit_seconds / our_result.fit_seconds:.1f}x" if label in others else ""
        print(f"  {label:<50}{result.fit_seconds:8.3f}{ratio:>8}{result.predict_seconds:9.3f}{result.log_score:11.4f}")


def compare_gams(training: Rows, test: Rows) -> None:
    run = partial(measure, training=training, test=test)
    others = {
        "pygam, 20 splines, fixed λ": run(partial(pygam_fixed, 20)),
        "pygam, 10 splines, fixed λ": run(partial(pygam_fixed, 10)),
    }
    if training.X.size <= MOST_VALUES_TO_SEARCH:
        others["pygam, 20 splines, one λ chosen from 11"] = run(pygam_searched)
    if has_r("mgcv"):
        for splines in (20, 10):
            others[f"bam, discrete, {splines} splines, each λ by REML"] = bam(splines, training, test)
    splines_and_ridge = make_pipeline(
        SplineTransformer(n_knots=8, knots="quantile"), LogisticRegression(solver="newton-cholesky")
    )
    others["scikit-learn, 10 splines, fixed ridge"] = run(splines_and_ridge.fit)
    boosting = HistGradientBoostingClassifier(max_depth=3, early_stopping=True, random_state=1)
    others["scikit-learn, boosting, stopped early"] = run(boosting.fit)
    compare(("GAMClassifier, 20 splines, each λ by REML", run(GAMClassifier().fit)), others)


def compare_forests(training: Rows, test: Rows) -> None:
    ours = measure(BalancedForestClassifier(TREES, random_state=1).fit, training, test)
    theirs = measure(CalibratedClassifierCV(BalancedTrees(), cv=4, ensemble=False).fit, training, test)
    compare((f"BalancedForestClassifier, {TREES} trees", ours), {"scikit-learn's trees, balanced, Platt": theirs})


def main() -> None:
    warm_up = made_up(3000, 5, seed=0)
    for estimator in (GAMClassifier(), BalancedForestClassifier(TREES), BeliefClassifier()):
        estimator.fit(warm_up.X, warm_up.fire)  # loads the compiled loops
    if not has_r("mgcv"):
        print("bam is left out: it needs R with mgcv.")

    for rows, columns in SIZES:
        training = made_up(rows, columns, seed=1)
        test = made_up(TEST_ROWS, columns, seed=2)
        print(f"\n{rows:,} rows x {columns} columns, {training.fire.mean():.1%} with fire. ", end="")
        print(f"The true chances score {log_score(test.fire, test.chance):.4f} on {TEST_ROWS:,} test rows.")
        print(f"  {'':<50}{'fit':>8}{'/ ours':>8}{'predict':>9}{'log score':>11}")
        with threadpool_limits(1):
            compare_gams(training, test)
            compare_forests(training, test)
            compare(("BeliefClassifier", measure(BeliefClassifier().fit, training, test)), {})


if __name__ == "__main__":
    main()
