"""How well the spread of belief is known: `python -m benchmarks.spread [RESULTS]`.

With RESULTS, which must have point fires and under 100,000 pixels, it measures that study. Otherwise it simulates.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import firemap
from firemap.analyses.susceptibility.results import two_way
from firemap.analyses.susceptibility.results.stored import open_stored
from firemap.store.results import Results
from tests.analyses.susceptibility.fresh_fires import Regime, coverage, learn, liking_of, quarter_ratio
from tests.analyses.susceptibility.landscape import landscape

TINY = bool(os.environ.get("FIREMAP_BENCHMARK_TINY"))
TRUE_DRAWS = 3 if TINY else 100  # of fresh fires, for the true spread
QUARTERS = 1 if TINY else 6
STUDIES = 1 if TINY else 25  # whose intervals are checked
REFITS = 3 if TINY else 60  # that they are checked against
HALVINGS = 2 if TINY else 20  # of a real study's seasons
USUAL = Regime(fires=400, seasons=8)
CASES: dict[str, tuple[Regime, dict]] = {
    "400 fires in 8 seasons": (USUAL, {}),
    "in 2 seasons": (Regime(400, 2), {}),
    "in 25 seasons": (Regime(400, 25), {}),
    "in 1 season": (Regime(400, 1), {}),
    "60 fires": (Regime(60, 8), {}),
    "4,000 fires": (Regime(4000, 8), {}),
    "clusters of 8": (Regime(400, 8, cluster=8), {}),
    "clusters of 8, in 2 seasons": (Regime(400, 2, cluster=8), {}),
    "clusters of 8, in 1 season": (Regime(400, 1, cluster=8), {}),
    "100 burns of up to 36 pixels": (Regime(100, 8, burn_side=6), {}),
    "the same, in 1 season": (Regime(100, 1, burn_side=6), {}),
    "no discount": (USUAL, {"discount": 0}),
    "the weighting of Jaafari et al. (2019)": (USUAL, {"weighting": "paper"}),
    "the sum": (USUAL, {"combination": "sum"}),
}


def true_ratio(results: Results, liking: np.ndarray, regime: Regime, settings: dict) -> float:
    """The median standard deviation of belief over fresh draws with a quarter of their fires, over that with all."""
    random = np.random.default_rng(3)
    whole = []
    quarter = []
    for _ in range(TRUE_DRAWS):
        marks = regime.draw(liking, random)
        kept = random.permutation(marks["fire"].unique())[::4]
        whole.append(learn(results, marks, ["belief"], **settings)["belief"])
        quarter.append(learn(results, marks[marks["fire"].isin(kept)], ["belief"], **settings)["belief"])
    return float(np.median(np.std(quarter, axis=0)) / np.median(np.std(whole, axis=0)))


def simulated() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        results = landscape(Path(scratch)).build()
        liking = liking_of(results)
        for name in list(CASES)[:1] if TINY else CASES:
            regime, settings = CASES[name]
            marks = regime.draw(liking, np.random.default_rng(2))
            maps = pd.DataFrame(learn(results, marks, ["belief", "spread", "relative_spread"], **settings))
            ranks = maps.corr("spearman")["belief"]
            print(
                f"{name}: rank correlation {ranks['spread']:.2f} (relative {ranks['relative_spread']:.2f}), "
                f"ratio {quarter_ratio(results, marks, QUARTERS, **settings):.2f} "
                f"(truly {true_ratio(results, liking, regime, settings):.2f}), "
                f"coverage {coverage(results, liking, regime, STUDIES, REFITS, **settings):.0%}"
            )


def real(results: Results) -> None:
    maps = firemap.table(results, "susceptibility_map").dropna()
    ranks = maps[["belief", "uncertainty", "spread", "relative_spread"]].corr("spearman")["belief"]
    print(f"Rank correlation with belief: {ranks.drop('belief').round(2).to_dict()}")
    classes = firemap.table(results, "susceptibility_map", model="two_way")["two_way"].dropna().astype(int)
    for number, share in classes.value_counts(normalize=True).sort_index().items():
        print(f"{two_way.CLASS_NAMES[number]}: {share:.1%}")
    built = open_stored(results)
    print(f"With a quarter of the fires: {quarter_ratio(results, built.fire_points('all'), 10):.2f} times the spread")
    later = pd.DataFrame({"pixel": built.sample_pixel[built.has_fire("all", "validation")]})
    refit = learn(results, later, ["belief"])["belief"]
    held = (maps["belief_low"] <= refit) & (refit <= maps["belief_high"])
    print(
        f"The interval from {built.fire_pixels('all'):,} burnt pixels holds {held.mean():.0%} of the map "
        f"that is learned from the {len(later):,} of validation"
    )
    fires = built.fire_points("all")
    seasons = fires["season"].unique()
    if len(seasons) >= 4:
        random = np.random.default_rng(1)
        shares = []
        for _ in range(HALVINGS):
            in_half = fires["season"].isin(random.permutation(seasons)[::2])
            limits = learn(results, fires[in_half], ["belief_low", "belief_high"])
            refit = learn(results, fires[~in_half], ["belief"])["belief"]
            shares.append(((limits["belief_low"] <= refit) & (refit <= limits["belief_high"])).mean())
        print(f"That from a random half of the training seasons holds {np.mean(shares):.0%} of the other half's map")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        real(firemap.open_results(sys.argv[1]))
    else:
        simulated()
