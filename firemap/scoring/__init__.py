"""Scores of probability forecasts: plain functions of (observed, predicted)."""

from firemap.scoring.beta import beta_score, log_score
from firemap.scoring.ranking import auc_pr

__all__ = ["auc_pr", "beta_score", "log_score"]
