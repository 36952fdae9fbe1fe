"""The lasso ensemble against R's cv.glmnet, and the time that a placement takes.

The baseline needs R with glmnet: on Debian, r-cran-glmnet. Both run on one thread, and glmnet's few runs are scaled up
to the ensemble's size.
"""

import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from benchmarks.common import has_r, sized
from firemap.analyses.aircraft.results.fleet import Fleet
from firemap.analyses.aircraft.results.placement import Problem
from firemap.numerics import lasso
from firemap.threads import in_parallel

FITS = sized(500, 3)
GLMNET_RUNS = sized(6, 1)
FIRES_AND_VARIABLES = sized([(48_000, 40), (5000, 20)], [(1000, 4)])
BASES = 13
AIRCRAFT = 30
CELLS = 2600
REACHES_KM = sized([100, 200, 300, 500], [200])
DAILY_TARGETS = sized([1, 10, 30, 80], [10])
REPEATS = 3


class Glmnet(NamedTuple):
    seconds: float  # for all its runs
    chosen_penalties: np.ndarray  # by run
    chosen_slopes: np.ndarray  # runs x terms
    at_given_penalties: np.ndarray  # penalties x coefficients, on the first sample


def made_up_fires(random: np.random.Generator, rows: int, variables: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated predictors, half of them with their squares and roots, and about one target in eight."""
    shared = random.normal(size=(rows, 8)) @ random.normal(size=(8, variables)) / 3
    plain = shared + random.normal(size=(rows, variables))
    above_low = (plain - plain.min(axis=0))[:, : variables // 2]
    influential = plain[:, ::3]
    logit = influential @ random.normal(0, 0.2, influential.shape[1]) + 0.1 * plain[:, 0] ** 2 - 2.4
    return np.column_stack([plain, above_low**2, np.sqrt(above_low)]), random.random(rows) < special.expit(logit)


def run_glmnet(terms: np.ndarray, is_target: np.ndarray, samples: np.ndarray, penalties: np.ndarray) -> Glmnet:
    script = Path(__file__).with_name("baselines") / "glmnet.R"
    inputs = {"x": terms, "y": is_target.astype(int), "samples": samples.T + 1, "lambda": penalties}
    with tempfile.TemporaryDirectory() as folder:
        for name, table in inputs.items():
            pd.DataFrame(table).to_csv(Path(folder, f"{name}.csv"), index=False)
        took = float(subprocess.check_output(["Rscript", script, folder, str(len(samples))]))
        chosen = pd.read_csv(Path(folder, "chosen.csv")).to_numpy()  # λ, the intercept, and the slopes
        exact = pd.read_csv(Path(folder, "exact.csv")).to_numpy()
    return Glmnet(took, chosen[:, 0], chosen[:, 2:], exact)


def time_ensemble(rows: int, variables: int) -> None:
    terms, is_target = made_up_fires(np.random.default_rng(rows), rows, variables)
    lasso.fit_ensemble(terms[:2000], is_target[:2000], 1, [0])  # compiles
    start = time.perf_counter()
    # Work that starts on a worker stays on that one thread. It takes two items to start any worker.
    ensemble, _ = in_parallel(lambda fits: lasso.fit_ensemble(terms, is_target, fits, [1]) if fits else None, [FITS, 0])
    ours = time.perf_counter() - start

    samples = np.array([lasso.balanced_rows(is_target, np.random.default_rng([1, run])) for run in range(GLMNET_RUNS)])
    title = f"{FITS} fits of {samples.shape[1]:,} x {terms.shape[1]}"
    if not has_r("glmnet"):
        print(f"{title}: {ours:.1f} s. There is no baseline without R and its glmnet.")
        return

    median_penalty = np.median(ensemble.penalties)
    penalties = median_penalty * np.array([10, 3, 1])
    glmnet = run_glmnet(terms, is_target, samples, penalties)
    theirs = glmnet.seconds * FITS / GLMNET_RUNS
    print(f"{title}: {ours:.1f} s against {theirs:.0f} s, {theirs / ours:.0f}x (goal 5x)")

    first_rows = samples[0]
    sample = lasso.Sample(np.column_stack([np.ones(len(first_rows)), terms[first_rows]]), is_target[first_rows])
    at_given_penalties = np.array([sample.fit(penalty) for penalty in penalties])
    differences = np.abs(at_given_penalties - glmnet.at_given_penalties) * sample.spread
    print(f"  at equal λ, standardised coefficients differ by up to {differences.max():.1e}")
    correlation = np.corrcoef(terms @ ensemble.coefficients[1:], terms @ glmnet.chosen_slopes.mean(axis=0))[0, 1]
    their_penalty = np.median(glmnet.chosen_penalties)
    print(f"  median λ {median_penalty:.2g} against {their_penalty:.2g}; logits correlate at {correlation:.4f}")


def time_placement(random: np.random.Generator, reach_km: float, daily_targets: float) -> float:
    bases = random.uniform(0, 1000, (BASES, 2))
    cells = random.uniform(0, 1000, (CELLS, 2))
    danger = np.exp(np.sin(cells @ random.normal(0, 0.006, (2, 4))).sum(axis=1))
    placed = tuple(random.multinomial(AIRCRAFT, np.ones(BASES) / BASES))
    fleet = Fleet(placed, speed_kmh=reach_km, response_minutes=60, ferry_cost=0.2, targets_a_day=2)

    start = time.perf_counter()
    reaches, group = np.unique(cdist(cells, bases) <= reach_km, return_inverse=True, axis=0)
    targets = np.bincount(group, danger) * daily_targets / danger.sum()
    Problem(fleet, reaches, targets, dispersion=0.5, ferry_km=cdist(bases, bases)).solve()
    return time.perf_counter() - start


def main() -> None:
    random = np.random.default_rng(1)
    cases = product(DAILY_TARGETS, REACHES_KM, range(REPEATS))
    times = [time_placement(random, reach_km, daily_targets) for daily_targets, reach_km, _ in cases]
    print(
        f"{BASES} bases, {AIRCRAFT} aircraft, {len(times)} cases: "
        f"median {np.median(times):.2f} s, worst {max(times):.2f} s (goal 1 s)"
    )
    for rows, variables in FIRES_AND_VARIABLES:
        time_ensemble(rows, variables)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
