"""Scores of probability forecasts: plain functions of (observed, predicted)."""

from firemap.scoring.beta import beta_score, log_score
from firemap.scoring.ranking import auc_pr
from firemap.scoring.scorers import BetaScorer

__all__ = ["BetaScorer", "auc_pr", "beta_score", "log_score"]
