"""The joint model of count and size: its speed against JAGS, or how often its ranges hold.

python -m benchmarks.joint                    needs R with rjags: on Debian, jags and r-cran-rjags
python -m benchmarks.joint coverage           simulated seasons with a known γ
python -m benchmarks.joint outlook RESULTS    the next seven days, from three dates of each test season
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from numpyro.diagnostics import effective_sample_size

import firemap
from firemap.analyses.count_and_size.fitting.so_far import fit_so_far
from firemap.analyses.count_and_size.models.posterior import fit_joint
from firemap.analyses.count_and_size.models.season import Season, Variant, as_data, spline_walk
from tests.analyses.count_and_size.joint_truth import simulate

LINKS = (-1, -0.5, 0, 0, 0.5, 1)
JAGS_ITERATIONS = 4000
SEASONS = 30


def jags(season: Season) -> tuple[np.ndarray, float]:
    """Two chains' draws of γ, and their CPU seconds."""
    day, zone = np.nonzero(season.counts)
    bounds = np.log(season.rounding.intervals(season.rounding.record(season.hectares)).reshape(4, -1).clip(1e-12))
    tables = {
        "walk": pd.DataFrame(spline_walk(len(season.known))),
        "cells": pd.DataFrame({"day": day + 1, "zone": zone + 1, "count": season.counts[day, zone]}),
        "fires": pd.DataFrame({"day": season.day + 1, "zone": season.zone + 1}).join(pd.DataFrame(bounds.T)),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        script = ["Rscript", str(Path(__file__).with_name("baselines") / "joint.R"), folder, str(JAGS_ITERATIONS)]
        took = sum(float(subprocess.check_output([*script, seed]).split()[-1]) for seed in "12")
        return np.array([pd.read_csv(Path(folder, f"draws{seed}.csv")) for seed in "12"]), took


def speed() -> None:
    random = np.random.default_rng(1)
    season, runs = simulate(random, LINKS), []
    data = as_data(season, Variant(), len(season.day))
    for _ in range(4):  # the first compiles, as the first season of a study does
        start = time.process_time()
        fit = fit_joint(data, random)
        runs.append((fit.values["link"].reshape(*fit.sample.draws.shape[:2], -1), time.process_time() - start))
    runs.append(jags(season))
    rates = [effective_sample_size(draws.astype(float)).mean() / took for draws, took in runs]
    ours, theirs = runs[-2][0], runs[-1][0]
    print(f"{len(season.day):,} fires. Effective draws of γ per CPU second, warm-up included: JAGS {rates[-1]:.2f}")
    for what, rate in (("once compiled", np.median(rates[1:-1])), ("with compiling", rates[0])):
        print(f"  firemap {what}: {rate:.0f}, {rate / rates[-1]:.0f}x (goal 50x)")
    apart = np.abs(ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) / ours.std(axis=(0, 1))
    spreads = theirs.std(axis=(0, 1)) / ours.std(axis=(0, 1))
    print(f"  means differ by up to {apart.max():.2f} deviations; deviations are {spreads.round(2)} of firemap's")
    print(f"  JAGS has at least {effective_sample_size(theirs).min():.0f} effective draws")


def coverage() -> None:
    random, links, outcomes = np.random.default_rng(2), np.array(LINKS), []
    seasons = [simulate(random, links) for _ in range(SEASONS)]
    for season in seasons:
        fit = fit_joint(as_data(season, Variant(), max(len(own.day) for own in seasons)), random)
        if fit.sample.passed:
            outcomes.append(np.quantile(fit.values["link"], [0.05, 0.5, 0.95], axis=0))
    low, middle, high = np.moveaxis(outcomes, 1, 0)
    print(
        f"{len(low)} of {SEASONS} fits passed. {((low <= links) & (links <= high)).mean():.1%} of {low.size} cover γ."
    )
    print(f"The sign is right in {(middle * links > 0)[:, links != 0].mean():.1%} of those that are not 0.")


def outlook(folder: str) -> None:
    results, rows = firemap.open_results(folder), []
    fires, known = results.table("fires"), results.table("count_and_size/known")
    for season in results.test_seasons:
        dates = known["date"][known["season"] == season].to_numpy("datetime64[D]")
        for through in dates[len(dates) * np.array([45, 55, 65]) // 100]:
            for week in fit_so_far(results, through, lambda step: None)["ahead"].drop_duplicates("cause").itertuples():
                own = fires[(fires["cause"] == week.cause) & fires["date"].between(week.first, week.last)]
                area = own["size_ha"].sum()
                rows.append((week.cause, week.low <= len(own) <= week.high, week.area_low <= area <= week.area_high))
    table = pd.DataFrame(rows, columns=["cause", "count in range", "area in range"]).assign(weeks=1)
    print(table.groupby("cause").sum())


if __name__ == "__main__":
    {"speed": speed, "coverage": coverage, "outlook": outlook}[(sys.argv[1:] or ["speed"])[0]](*sys.argv[2:])
