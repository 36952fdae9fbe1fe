"""The joint model of count and size: its speed, or how often its ranges hold.

python -m benchmarks.joint                    against JAGS. Needs R with rjags: on Debian, jags and r-cran-rjags
python -m benchmarks.joint numpyro            against the same model in plain NumPyro
python -m benchmarks.joint coverage           simulated seasons with a known γ
python -m benchmarks.joint outlook RESULTS    the next seven days, from three dates of each test season
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import jax
import numpy as np
import pandas as pd
from numpyro.diagnostics import effective_sample_size
from numpyro.infer import MCMC, NUTS, init_to_uniform

import firemap
from firemap.analyses.count_and_size.fitting.seasons import slots_for
from firemap.analyses.count_and_size.fitting.so_far import fit_so_far
from firemap.analyses.count_and_size.models import sampler
from firemap.analyses.count_and_size.models.findings import RANGE_90_AND_MEDIAN
from firemap.analyses.count_and_size.models.posterior import fit_joint, starting_shocks
from firemap.analyses.count_and_size.models.season import (
    SMALLEST_HECTARES,
    JointData,
    Season,
    joint_data,
    spline_basis,
)
from firemap.analyses.count_and_size.results.season_so_far import stored_known_days
from firemap.analyses.count_and_size.settings import Variant
from tests.analyses.count_and_size.joint_truth import simulate
from tests.analyses.count_and_size.plain_model import joint_model

IS_TINY = bool(os.environ.get("FIREMAP_BENCHMARK_TINY"))
LINKS = np.array([-1, 1] if IS_TINY else [-1, -0.5, 0, 0, 0.5, 1])
DAYS = 30 if IS_TINY else 214
JAGS_ITERATIONS = 100 if IS_TINY else 4000
JAGS_SEEDS = ("1", "2")
REPEATED_FITS = 1 if IS_TINY else 3
TIMED_SEASONS = 1 if IS_TINY else 4
COVERAGE_SEASONS = 1 if IS_TINY else 30
OUTLOOK_PERCENTS = [55] if IS_TINY else [45, 55, 65]  # of the way through a season
WEATHER_EFFECTS = (0.3, -0.3, 0.2, 0)  # four covariates, as a build has by default


@dataclass(frozen=True)
class Run:
    link: np.ndarray  # chains x draws x zones
    cpu_seconds: float

    @property
    def effective_draws(self) -> float:
        return effective_sample_size(self.link.astype(float)).mean()

    @property
    def rate(self) -> float:
        return self.effective_draws / self.cpu_seconds


def timed(draw_links: Callable[..., np.ndarray], *arguments: Any) -> Run:
    start = time.process_time()
    link = draw_links(*arguments)
    return Run(link, time.process_time() - start)


def by_firemap(data: JointData, random: np.random.Generator) -> np.ndarray:
    return fit_joint(data, random).link_by_chain


def print_agreement(ours: Run, theirs: Run) -> None:
    our_spread = ours.link.std(axis=(0, 1))
    apart = np.abs(ours.link.mean(axis=(0, 1)) - theirs.link.mean(axis=(0, 1))) / our_spread
    spreads = theirs.link.std(axis=(0, 1)) / our_spread
    print(f"  means differ by up to {apart.max():.2f} deviations; deviations are {spreads.round(2)} of firemap's")


def has_jags() -> bool:
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", "library(rjags)"], capture_output=True, check=False).returncode == 0


def by_jags(season: Season) -> Run:
    day, zone = np.nonzero(season.counts)
    intervals = season.rounding.intervals(season.rounding.record(season.hectares))
    log_bounds = np.log(intervals.reshape(4, -1).clip(SMALLEST_HECTARES))
    tables = {
        "walk": pd.DataFrame(spline_basis(season.days)),
        "cells": pd.DataFrame({"day": day + 1, "zone": zone + 1, "count": season.counts[day, zone]}),
        "fires": pd.DataFrame({"day": season.day + 1, "zone": season.zone + 1}).join(pd.DataFrame(log_bounds.T)),
    }
    script = Path(__file__).with_name("baselines") / "joint.R"
    chains = []
    cpu_seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        for seed in JAGS_SEEDS:
            printed = subprocess.check_output(["Rscript", str(script), folder, str(JAGS_ITERATIONS), seed])
            cpu_seconds += float(printed.split()[-1])
            chains.append(pd.read_csv(Path(folder, f"draws{seed}.csv")))
    return Run(np.array(chains), cpu_seconds)


def against_jags() -> None:
    random = np.random.default_rng(1)
    season = simulate(random, LINKS, DAYS)
    data = joint_data(season, Variant(), season.fires)
    first = timed(by_firemap, data, random)  # it compiles, as the first season of a study does
    later = [timed(by_firemap, data, random) for _ in range(REPEATED_FITS)]
    our_rates = {"once compiled": np.median([run.rate for run in later]), "with compiling": first.rate}
    print(f"{season.fires:,} fires. Effective draws of γ per CPU second, warm-up included:")
    if not has_jags():
        for when, rate in our_rates.items():
            print(f"  firemap {when}: {rate:.0f}")
        print("  JAGS is left out: it needs R with rjags.")
        return
    jags = by_jags(season)
    print(f"  JAGS: {jags.rate:.2f}, from at least {effective_sample_size(jags.link).min():.0f} effective draws")
    for when, rate in our_rates.items():
        print(f"  firemap {when}: {rate:.0f}, {rate / jags.rate:.0f}x (goal 50x)")
    print_agreement(later[-1], jags)


def start_of_site(site: dict[str, Any], shocks: jax.Array) -> jax.Array | None:
    if site["type"] != "sample" or site["is_observed"]:
        return None
    return shocks if site["name"] == "shocks" else init_to_uniform(site, sampler.START_SCATTER)


@jax.jit
def plain_chain(data: JointData, shocks: np.ndarray, seed: int) -> jax.Array:
    """With firemap's settings and start. It too is compiled whole, or NumPyro would compile again for every chain."""

    start_key, chain_key = jax.random.split(jax.random.PRNGKey(seed))
    scatter = jax.random.uniform(start_key, shocks.shape, minval=-sampler.START_SCATTER, maxval=sampler.START_SCATTER)
    kernel = NUTS(
        joint_model,
        step_size=sampler.FIRST_STEP_SIZE,
        target_accept_prob=sampler.EFFORTS[0].target_acceptance,
        max_tree_depth=sampler.MOST_TREE_DEPTHS,
        init_strategy=partial(start_of_site, shocks=shocks + scatter),
    )
    chain = MCMC(kernel, num_warmup=sampler.WARM_UP, num_samples=sampler.DRAWS, progress_bar=False)
    chain.run(chain_key, data, Variant())
    return chain.get_samples()["link"]


def by_plain_numpyro(data: JointData, random: np.random.Generator) -> np.ndarray:
    shocks = starting_shocks(data)
    seeds = random.integers(2**31, size=sampler.CHAINS).tolist()
    return np.array([plain_chain(data, shocks, seed) for seed in seeds])


def against_numpyro() -> None:
    """Each sampler fits several seasons with one compilation, as in a build."""
    random = np.random.default_rng(3)
    seasons = [simulate(random, LINKS, DAYS, effects=WEATHER_EFFECTS) for _ in range(TIMED_SEASONS)]
    season_data = [joint_data(season, Variant(), slots_for(seasons)) for season in seasons]
    print(f"Seasons of {', '.join(f'{season.fires:,}' for season in seasons)} fires. Times are of the CPU.")

    def measure(name: str, draw_links: Callable[..., np.ndarray]) -> tuple[Run, np.ndarray]:
        """The first season's run, and the effective draws per CPU second without and with compiling."""
        # The same draws twice, so the difference is the time to compile.
        compiling = timed(draw_links, season_data[0], np.random.default_rng(0))
        runs = [timed(draw_links, data, np.random.default_rng(number)) for number, data in enumerate(season_data)]
        to_compile = compiling.cpu_seconds - runs[0].cpu_seconds
        to_sample = sum(run.cpu_seconds for run in runs)
        effective_draws = sum(run.effective_draws for run in runs)
        print(f"  {name}: {to_compile:.1f} s to compile, {to_sample:.1f} for {effective_draws:,.0f} effective draws")
        return runs[0], effective_draws / np.array([to_sample, to_sample + to_compile])

    with mock.patch.object(sampler, "EFFORTS", sampler.EFFORTS[:1]):  # one attempt each, so that both draw as often
        our_run, our_rates = measure("firemap", by_firemap)
    plain_run, plain_rates = measure("plain NumPyro", by_plain_numpyro)
    once_compiled, with_compiling = our_rates / plain_rates
    print(f"For equal effective draws of γ: {once_compiled:.1f}x once compiled, {with_compiling:.1f}x in all (goal 2x)")
    print_agreement(our_run, plain_run)


def coverage() -> None:
    random = np.random.default_rng(2)
    seasons = [simulate(random, LINKS, DAYS) for _ in range(COVERAGE_SEASONS)]
    slots = max(season.fires for season in seasons)
    quantiles = []
    for season in seasons:
        fit = fit_joint(joint_data(season, Variant(), slots), random)
        if fit.sample.convergence.passed:
            quantiles.append(np.quantile(fit.parameters.link, RANGE_90_AND_MEDIAN, axis=0))
    low, median, high = np.moveaxis(quantiles, 1, 0)
    covers = (low <= LINKS) & (high >= LINKS)
    has_right_sign = (median * LINKS > 0)[:, LINKS != 0]
    print(f"{len(quantiles)} of {len(seasons)} fits passed. {covers.mean():.1%} of {covers.size} cover γ.")
    print(f"The sign is right in {has_right_sign.mean():.1%} of those that are not 0.")


def outlook(folder: str) -> None:
    results = firemap.open_results(folder)
    fires = results.table("fires")
    known = stored_known_days(results)
    rows = []
    for season in results.test_seasons[:1] if IS_TINY else results.test_seasons:
        dates = known["date"][known["season"] == season].to_numpy("datetime64[D]")
        for percent in OUTLOOK_PERCENTS:
            ahead = fit_so_far(results, dates[len(dates) * percent // 100], lambda step: None).ahead
            for week in ahead.drop_duplicates("cause").itertuples():
                came = fires[(fires["cause"] == week.cause) & fires["date"].between(week.first, week.last)]
                count_held = week.low <= len(came) <= week.high
                area_held = week.area_low <= came["size_ha"].sum() <= week.area_high
                largest_ha = came["size_ha"].fillna(0).to_numpy().max(initial=0)
                largest_held = week.largest_low <= largest_ha <= week.largest_high
                rows.append((week.cause, count_held, area_held, largest_held))
    table = pd.DataFrame(rows, columns=["cause", "count in range", "area in range", "largest in range"]).assign(weeks=1)
    print(table.groupby("cause").sum())


PARTS = {"speed": against_jags, "numpyro": against_numpyro, "coverage": coverage, "outlook": outlook}

if __name__ == "__main__":
    part, *arguments = sys.argv[1:] or ["speed"]
    PARTS[part](*arguments)
