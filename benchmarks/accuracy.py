"""A model's test scores with 95% intervals, and its ranges: `python -m benchmarks.accuracy [RESULTS [MODEL]]`.

By default it takes the demo. Skill here is against the constant model, which the results must have.
"""

import sys
from pathlib import Path

import pandas as pd

import firemap
from benchmarks.common import DEMO
from firemap.analyses.occurrence.results.summaries import selections, summary
from firemap.scoring import resampling
from firemap.store.results import Results


def print_scores(results: Results, model: str) -> None:
    leaderboard = firemap.table(results, "leaderboard").set_index(["cause", "model"])
    for selection in selections(results):
        bins = summary(selection, model)
        constant_bins = summary(selection, "constant")
        weekly_loss = bins.by_week @ bins.losses(0, 0)
        weekly_baseline = constant_bins.by_week @ constant_bins.losses(0, 0)
        skill = resampling.ratio((weekly_baseline - weekly_loss)[:, None], weekly_baseline)
        bias = resampling.ratio((bins.by_week @ bins.probability)[:, None], bins.by_week @ bins.fire)
        row = leaderboard.loc[selection.cause, model]
        print(
            f"{selection.cause}: AUC-PR {row['auc_pr']:.4f} ({row['auc_pr_low']:.4f} to {row['auc_pr_high']:.4f}), "
            f"log skill {skill.value[0]:.4f} ± {skill.margin[0]:.4f}, "
            f"predicted / observed {bias.value[0]:.2f} ± {bias.margin[0]:.2f}"
        )


def print_ranges(results: Results, model: str, cause: str) -> None:
    region, *by_zone = [
        firemap.table(results, "ranges", cause=cause, zone=zone).set_index("model").loc[model]
        for zone in results.array("totals/zone").tolist()
    ]
    print(f"{cause}, whole region:", ", ".join(f"{name} {value:.3f}" for name, value in region.items()))
    if by_zone:
        zones = pd.DataFrame(by_zone)
        print(
            f"  zones: at worst {zones['in_range'].min():.3f} and {zones['in_range_busiest'].min():.3f}; summed scores "
            f"{zones['interval_score'].sum():.2f} against {zones['independent_interval_score'].sum():.2f}"
        )


def main(folder: str | Path = DEMO, model: str = "adaptive") -> None:
    results = firemap.open_results(folder)
    print_scores(results, model)
    for cause in results.cause_choices:
        print_ranges(results, model, cause)
    if results.occurrence.explained == model:
        print(firemap.table(results, "leads").to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
