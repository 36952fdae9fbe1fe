"""A model's test scores with 95% intervals, and its ranges: `python -m benchmarks.accuracy RESULTS [MODEL]`.

Skill here is against the constant model, which the results must have.
"""

import sys

import firemap
from firemap.analyses.occurrence.results.summaries import selections, summary
from firemap.scoring import resampling


def main() -> None:
    results, model = firemap.open_results(sys.argv[1]), (*sys.argv[2:], "adaptive")[0]
    board = firemap.table(results, "leaderboard").set_index(["cause", "model"])
    for selection in selections(results):
        own, constant = (summary(selection, name) for name in (model, "constant"))
        score, baseline = (table.by_week @ table.losses(0, 0) for table in (own, constant))
        skill = resampling.ratio((baseline - score)[:, None], baseline)
        ratio = resampling.ratio((own.by_week @ own.probability)[:, None], own.by_week @ own.fire)
        row = board.loc[selection.cause, model]
        print(
            f"{selection.cause}: AUC-PR {row['auc_pr']:.4f} ({row['auc_pr_low']:.4f} to {row['auc_pr_high']:.4f}), "
            f"log skill {skill.value[0]:.4f} ± {skill.margin[0]:.4f}, "
            f"predicted / observed {ratio.value[0]:.2f} ± {ratio.margin[0]:.2f}"
        )
    for cause in results.cause_choices:
        zones = results.array("totals/zone").tolist()
        region, *by_zone = (
            firemap.table(results, "ranges", cause=cause, zone=zone).set_index("model").loc[model] for zone in zones
        )
        print(f"{cause}, whole region:", ", ".join(f"{name} {value:.3f}" for name, value in region.items()))
        if by_zone:
            worst = (min(own[name] for own in by_zone) for name in ("in_range", "in_range_busiest"))
            scores = (sum(own[name] for own in by_zone) for name in ("interval_score", "independent_interval_score"))
            print("  zones: at worst {:.3f} and {:.3f}; summed scores {:.2f} against {:.2f}".format(*worst, *scores))
    if results.occurrence.explained == model:
        print(firemap.table(results, "leads").to_string(index=False))


if __name__ == "__main__":
    main()
