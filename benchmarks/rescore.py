"""Re-scoring all models for a new α and β, against the exact incomplete beta function on every row."""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import special

import firemap
from benchmarks.common import CELLS, report, seconds, sized, square_study
from firemap.store.results import Results

SHAPES = ((1, 99), (2.5, 400), (9, 1))  # α and β


class Predictions(NamedTuple):
    """Of one model, for one cause."""

    at_fires: np.ndarray
    elsewhere: np.ndarray

    def exact_score(self, alpha: float, beta: float) -> float:
        missed = special.beta(alpha, beta + 1) * special.betainc(beta + 1, alpha, 1 - self.at_fires).sum()
        false_alarms = special.beta(alpha + 1, beta) * special.betainc(alpha + 1, beta, self.elsewhere).sum()
        return (missed + false_alarms) / (len(self.at_fires) + len(self.elsewhere))


def all_predictions(results: Results) -> list[Predictions]:
    """In the order of `firemap.score`."""
    table = firemap.table(results, "predictions")
    predictions = []
    for cause in results.causes:
        rows = table[table["cause"] == cause]
        for model in results.models:
            probability = rows[model].to_numpy(float)
            predictions.append(Predictions(probability[rows["fire"] == 1], probability[rows["fire"] == 0]))
    print(f"{len(table) // len(results.causes):,} rows for each of {len(predictions)} fits")
    return predictions


def exact_scores(predictions: list[Predictions], alpha: float, beta: float) -> list[float]:
    return [of_one_fit.exact_score(alpha, beta) for of_one_fit in predictions]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = square_study(Path(folder), CELLS, test_seasons=sized(4, 1))
        predictions = all_predictions(results)
        for alpha, beta in SHAPES:
            exactly = partial(exact_scores, predictions, alpha, beta)
            baseline = seconds(exactly, 3)
            for way, source in (("results open", results), ("from the folder", results.folder)):
                ours = seconds(partial(firemap.score, source, alpha=alpha, beta=beta))
                report(f"α = {alpha}, β = {beta}, {way}", ours, baseline, "goal 20x")
            error = firemap.score(results, alpha=alpha, beta=beta)["beta_score"] / exactly() - 1
            print(f"  largest relative error {error.abs().max():.1e} (goal 1e-4)")


if __name__ == "__main__":
    main()
