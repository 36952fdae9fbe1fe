"""Scores of the test seasons, and the summaries from which any Beta score follows at once."""

from pathlib import Path

import numpy as np
import pandas as pd

from firemap.scoring import auc_pr, log_score
from firemap.scoring.summary import BINS, logit_and_bin, moments
from firemap.store.tables import write_table


class Scorecard:
    def __init__(self, zone: np.ndarray) -> None:
        self.zone = zone
        self.scores: list[dict[str, object]] = []
        self.bins: list[pd.DataFrame] = []
        self.weeks: list[pd.DataFrame] = []
        self.stored_bins = 0
        self.outcomes: list[np.ndarray] = []
        self.probabilities: list[np.ndarray] = []

    def add_season(
        self, cause: str, model: str, season: int, dates: np.ndarray, counts: np.ndarray, probability: np.ndarray
    ) -> None:
        """Take the rows that have both a known outcome and a prediction."""
        scored = (counts >= 0) & ~np.isnan(probability)
        if not scored.any():
            return
        fire, p = counts[scored] > 0, probability[scored]
        self.outcomes.append(fire)
        self.probabilities.append(p)

        logit, number = logit_and_bin(p)
        zone = np.broadcast_to(self.zone, scored.shape)[scored]
        group = (zone * 2 + fire) * BINS + number
        groups, rows, mean, spread = moments(group, logit)
        labels = {"cause": cause, "model": model, "season": np.int16(season)}
        self.bins.append(
            pd.DataFrame(
                {
                    **labels,
                    "zone": (groups // BINS // 2).astype(np.int16),
                    "fire": groups // BINS % 2 == 1,
                    "rows": rows.astype(np.int32),
                    "logit": mean.astype(np.float32),
                    "spread": spread.astype(np.float16),
                }
            )
        )
        position = np.zeros(groups[-1] + 1, np.int64)
        position[groups] = np.arange(len(groups))
        week = np.repeat((dates - dates[0]).astype(int) // 7, scored.sum(axis=1))
        by_week = np.bincount(week * len(groups) + position[group])
        pairs = np.flatnonzero(by_week)
        self.weeks.append(
            pd.DataFrame(
                {
                    "week": (pairs // len(groups)).astype(np.int8),
                    "bin": (self.stored_bins + pairs % len(groups)).astype(np.int32),
                    "rows": by_week[pairs].astype(np.int32),
                }
            )
        )
        self.stored_bins += len(groups)

    def close_model(self, cause: str, model: str) -> None:
        """Score the seasons added since the last call."""
        if not self.outcomes:
            return
        fire, p = np.concatenate(self.outcomes), np.concatenate(self.probabilities)
        self.outcomes, self.probabilities = [], []
        self.scores.append(
            {
                "cause": cause,
                "model": model,
                "rows": len(fire),
                "observed": int(fire.sum()),
                "predicted": float(p.sum(dtype=float)),
                "auc_pr": auc_pr(fire, p) if fire.any() else np.nan,
                "log_score": log_score(fire, p),
            }
        )

    def write(self, folder: Path) -> None:
        if self.scores:
            write_table(pd.DataFrame(self.scores), folder, "scores")
            write_table(pd.concat(self.bins), folder, "score_bins")
            write_table(pd.concat(self.weeks), folder, "score_weeks", rising="bin")
