"""The lasso ensemble against R's cv.glmnet, and the time that a placement takes.

Needs R with glmnet: on Debian, r-cran-glmnet. Both run on one thread, and glmnet's few runs are scaled up to 500.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from threadpoolctl import threadpool_limits

from firemap.analyses.aircraft.results.basing import Fleet, Problem
from firemap.numerics import lasso
from firemap.threads import in_parallel

FITS, GLMNET_RUNS = 500, 6


def fires(random: np.random.Generator, rows: int, variables: int) -> tuple[np.ndarray, np.ndarray]:
    """Correlated predictors, half of them with their squares and roots, and about one target in eight."""
    plain = random.normal(size=(rows, 8)) @ random.normal(size=(8, variables)) / 3 + random.normal(
        size=(rows, variables)
    )
    above = (plain - plain.min(axis=0))[:, : variables // 2]
    logit = plain[:, ::3] @ random.normal(0, 0.2, len(range(0, variables, 3))) + 0.1 * plain[:, 0] ** 2 - 2.4
    return np.c_[plain, above**2, np.sqrt(above)], random.random(rows) < special.expit(logit)


def ensemble(rows: int, variables: int) -> None:
    x, y = fires(np.random.default_rng(rows), rows, variables)
    lasso.fit_ensemble(x[:2000], y[:2000], 1, [0])
    start = time.perf_counter()
    own = in_parallel(lambda _: lasso.fit_ensemble(x, y, FITS, [1]), [0])[0]  # on a worker, it stays on one thread
    ours = time.perf_counter() - start
    samples = np.array([lasso.balanced_rows(y, np.random.default_rng([1, run])) for run in range(GLMNET_RUNS)])
    penalties = np.median(own.penalties) * np.array([10, 3, 1])
    with tempfile.TemporaryDirectory() as folder:
        for name, table in (("x", x), ("y", 1 * y), ("samples", samples.T + 1), ("lambda", penalties)):
            pd.DataFrame(table).to_csv(Path(folder, f"{name}.csv"), index=False)
        script = Path(__file__).with_name("baselines") / "glmnet.R"
        theirs = float(subprocess.check_output(["Rscript", script, folder, str(GLMNET_RUNS)])) * FITS / GLMNET_RUNS
        chosen, exact = (pd.read_csv(Path(folder, f"{name}.csv")).to_numpy() for name in ("chosen", "exact"))
    sample = lasso.Sample(np.c_[np.ones(samples.shape[1]), x[samples[0]]], y[samples[0]])
    apart = np.abs(np.array([sample.fit(penalty) for penalty in penalties]) - exact) * sample.spread
    agreement = np.corrcoef(x @ own.coefficients[1:], x @ chosen[:, 2:].mean(axis=0))[0, 1]
    print(f"{samples.shape[1]:,} x {x.shape[1]}: {ours:.1f} s against {theirs:.0f} s, {theirs / ours:.0f}x (goal 5x)")
    print(f"  at equal λ, standardised coefficients differ by up to {apart.max():.1e}")
    print(
        f"  median λ {np.median(own.penalties):.2g} against {np.median(chosen[:, 0]):.2g}"
        f"; logits correlate at {agreement:.4f}"
    )


def placements() -> None:
    random, took = np.random.default_rng(1), []
    for reach_km, busy in np.array(np.meshgrid([100, 200, 300, 500], [1, 10, 30, 80])).reshape(2, -1).T.repeat(3, 0):
        bases, cells = random.uniform(0, 1000, (13, 2)), random.uniform(0, 1000, (2600, 2))
        expected = np.exp(np.sin(cells @ random.normal(0, 0.006, (2, 4))).sum(axis=1))
        fleet = Fleet(tuple(random.multinomial(30, np.ones(13) / 13)), reach_km, 60, 0.2, 2)
        start = time.perf_counter()
        reaches, group = np.unique(
            np.linalg.norm(cells[:, None] - bases, axis=2) <= reach_km, return_inverse=True, axis=0
        )
        targets = np.bincount(group, expected) * busy / expected.sum()
        Problem(fleet, reaches, targets, 0.5, np.linalg.norm(bases[:, None] - bases, axis=2)).solve()
        took.append(time.perf_counter() - start)
    print(
        f"13 bases, 30 aircraft, {len(took)} cases: median {np.median(took):.2f} s, worst {max(took):.2f} s (goal 1 s)"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        placements()
        ensemble(48_000, 40)
        ensemble(5000, 20)
