"""The leaderboard as an HTML table."""

import math

import pandas as pd
from markupsafe import Markup

from firemap.analyses.occurrence.naming import model_name
from firemap.names import HINDSIGHT_MODELS
from firemap.ui import markup, text
from firemap.ui.markup import Column


def without_hindsight(board: pd.DataFrame, outcome: str) -> Markup:
    """The models that a morning can run. `outcome` is what they predict, such as "fire"."""
    counts = board.iloc[0]
    how_to_read = (
        f"{counts['observed']:,} of {counts['rows']:,} cell-days had {outcome}; “Predicted” is how many a model "
        "expected. Lower scores are better, and higher AUC-PR. Skill is the share of climatology’s score that a model "
        "saves. The 95% intervals come from resampling whole weeks."
    )
    return table(board[~board["model"].isin(HINDSIGHT_MODELS)], mark_best=True) + markup.note(how_to_read)


def table(board: pd.DataFrame, mark_best: bool) -> Markup:
    rows = board.assign(
        beta_skill_interval=_intervals(board, "beta_skill", "+.1%"),
        log_skill_interval=_intervals(board, "log_skill", "+.1%"),
        auc_pr_interval=_intervals(board, "auc_pr", ".4f"),
    )
    lowest = "min" if mark_best else None
    highest = "max" if mark_best else None
    columns = [
        Column("model", "Model", model_name, words=True),
        Column("beta_score", "Beta score", "{:.3e}".format, best=lowest),
        Column("beta_skill", "Beta skill", text.signed_percent, best=highest, beside="beta_skill_interval"),
        Column("log_score", "Log score", "{:.5f}".format, best=lowest),
        Column("log_skill", "Log skill", text.signed_percent, best=highest, beside="log_skill_interval"),
        Column("auc_pr", "AUC-PR", text.fixed(4), best=highest, beside="auc_pr_interval"),
        Column("predicted", "Predicted", text.count),
    ]
    return markup.table(rows, columns)


def _intervals(board: pd.DataFrame, score: str, form: str) -> list[str]:
    def write(low: float, high: float) -> str:
        return "" if math.isnan(low) or low == high else f"{low:{form}} to {high:{form}}"

    return list(map(write, board[f"{score}_low"], board[f"{score}_high"]))
