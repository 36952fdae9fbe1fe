"""How honest the tests and bands of `gam` and `logistic` are: `python -m benchmarks.inference [STUDIES]`.

Each figure stands beside that of the plain likelihood-ratio test, or of the band, that takes cell-days as independent.
"""

import os
import sys

import numpy as np
import pandas as pd

from firemap.names import DAY_OF_SEASON
from tests.analyses.occurrence.clustered_fires import ROLES, Regime, trials

STUDIES = 2 if os.environ.get("FIREMAP_BENCHMARK_TINY") else 60
LEVEL = 0.05
CASES = {
    "independent fires": Regime(),
    "mild spells and places": Regime(spells=0.25, places=0.25, weak_slope=0.12),
    "strong spells and places": Regime(spells=0.6, places=0.6, weak_slope=0.2),
    "the same, in 2 seasons": Regime(spells=0.6, places=0.6, weak_slope=0.3, seasons=2),
}


def describe(table: pd.DataFrame) -> str:
    role = table["term"].map(ROLES | {DAY_OF_SEASON: "none"})
    no_effect = table[role == "none"]
    weak = table[role == "weak"]
    # The plain test's power is fair only at the threshold that makes it wrong as seldom as it claims.
    fair_threshold = np.quantile(no_effect["plain_p_value"], LEVEL)

    def rejected(rows: pd.DataFrame, column: str, threshold: float = LEVEL) -> str:
        return f"{(rows[column] < threshold).mean():.1%}"

    by_term = (table["p_value"] < LEVEL).groupby(table["term"], sort=False).mean()
    return (
        f"  no effect, rejected: {rejected(no_effect, 'p_value')} (plain {rejected(no_effect, 'plain_p_value')})\n"
        f"  weak effect, found: {rejected(weak, 'p_value')} (plain {rejected(weak, 'plain_p_value')}, "
        f"or {rejected(weak, 'plain_p_value', fair_threshold)} at a true 5%)\n"
        f"  bands hold the truth: {table['coverage'].mean():.1%} (plain {table['plain_coverage'].mean():.1%}), "
        f"for the worst term {table.groupby('term')['coverage'].mean().min():.1%}, "
        f"and are {table['margin'].mean() / table['plain_margin'].mean():.2f} times as wide\n"
        f"  rejected, by term: {by_term.round(2).to_dict()}"
    )


def main(studies: int) -> None:
    for name, regime in CASES.items():
        for model in ("gam", "logistic"):
            print(f"{model}, {name}, {studies} studies\n{describe(trials(model, regime, studies))}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else STUDIES)
