"""Re-scoring all models for a new α and β, against the exact incomplete beta function on every row."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import special

import firemap
from benchmarks.common import report, seconds, square_study


def exactly(rows: list[tuple[np.ndarray, np.ndarray]], alpha: float, beta: float) -> list[float]:
    return [
        (
            special.beta(alpha, beta + 1) * special.betainc(beta + 1, alpha, 1 - at_fires).sum()
            + special.beta(alpha + 1, beta) * special.betainc(alpha + 1, beta, elsewhere).sum()
        )
        / (len(at_fires) + len(elsewhere))
        for at_fires, elsewhere in rows
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = square_study(Path(folder), 2600, test_seasons=4)
        table = firemap.table(results, "predictions")
        rows = [
            (part.loc[part["fire"] == 1, model].to_numpy(float), part.loc[part["fire"] == 0, model].to_numpy(float))
            for part in (table[table["cause"] == cause] for cause in results.causes)
            for model in results.models
        ]
        print(f"{len(table) // 2:,} rows for each of {len(rows)} fits")
        for alpha, beta in ((1, 99), (2.5, 400), (9, 1)):
            baseline = seconds(partial(exactly, rows, alpha, beta), 3)
            for way, source in (("results open", results), ("from the folder", results.folder)):
                ours = seconds(partial(firemap.score, source, alpha=alpha, beta=beta))
                report(f"α = {alpha}, β = {beta}, {way}", ours, baseline, "goal 20x")
            error = firemap.score(results, alpha=alpha, beta=beta)["beta_score"] / exactly(rows, alpha, beta) - 1
            print(f"  largest relative error {error.abs().max():.1e} (goal 1e-4)")


if __name__ == "__main__":
    main()
