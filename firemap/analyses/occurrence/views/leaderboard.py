"""The leaderboard, and the matrices of every pair of models."""

import math
from collections.abc import Callable

import pandas as pd

from firemap.analyses.occurrence.naming import model_name
from firemap.ui import layout, text
from firemap.ui.markup import Column


def table(board: pd.DataFrame, mark_best: bool = True) -> None:
    def interval(name: str, form: str) -> list[str]:
        limits = zip(board[f"{name}_low"], board[f"{name}_high"], strict=True)
        return ["" if math.isnan(low) or low == high else f"{low:{form}} to {high:{form}}" for low, high in limits]

    lowest, highest = ("min", "max") if mark_best else (None, None)
    forms = {"beta_skill": "+.1%", "log_skill": "+.1%", "auc_pr": ".4f"}
    layout.table(
        board.assign(**{f"{name}_interval": interval(name, form) for name, form in forms.items()}),
        [
            Column("model", "Model", model_name, words=True),
            Column("beta_score", "Beta score", "{:.3e}".format, best=lowest),
            Column("beta_skill", "Beta skill", text.signed_percent, best=highest, beside="beta_skill_interval"),
            Column("log_score", "Log score", "{:.5f}".format, best=lowest),
            Column("log_skill", "Log skill", text.signed_percent, best=highest, beside="log_skill_interval"),
            Column("auc_pr", "AUC-PR", text.fixed(4), best=highest, beside="auc_pr_interval"),
            Column("predicted", "Predicted", text.count),
        ],
    )


def matrix(pairs: pd.DataFrame, order: list[str], value: str, write: Callable[[float], str], clear: pd.Series) -> None:
    """Row against column, with the columns numbered as the rows are. A clear difference is coloured and bold."""
    cells = {
        (pair.model, pair.other): (write(getattr(pair, value)), ("better" if pair.gain > 0 else "worse") * is_clear)
        for pair, is_clear in zip(pairs.itertuples(), clear, strict=True)
    }
    rows = pd.DataFrame({"name": [f"{number}. {model_name(model)}" for number, model in enumerate(order, 1)]})
    columns = [Column("name", "", words=True)]
    for number, other in enumerate(order, 1):
        rows[[str(number), f"look {number}"]] = [cells.get((model, other), ("", "")) for model in order]
        columns.append(Column(str(number), str(number), look=f"look {number}"))
    layout.table(rows, columns, tight=True)
