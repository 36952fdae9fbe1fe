"""The parts of the Scores page: the leaderboard, skill by cost, and the matrices of every pair of models."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.figures import leaderboard
from firemap.analyses.occurrence.figures.lines import MOST_LINES
from firemap.analyses.occurrence.figures.scores import skill_by_cost
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.names import HINDSIGHT_MODELS
from firemap.ui import layout, text
from firemap.ui.markup import Column

SIGNIFICANCE_LEVEL = 0.05


def without_hindsight(board: pd.DataFrame, outcome: str) -> None:
    st.html(leaderboard.without_hindsight(board, outcome))


def with_hindsight(board: pd.DataFrame) -> None:
    board = board[board["model"].isin(HINDSIGHT_MODELS)]
    if board.empty:
        return
    st.subheader("With hindsight", anchor=False)
    layout.note("This knows each day’s own strikes, which no morning does. It shows what perfect warning would add.")
    st.html(leaderboard.table(board, mark_best=False))


def ranking_by_cost(selection: Selection, alpha: float, beta: float) -> None:
    st.subheader("How the ranking moves with the cost", anchor=False)
    layout.chart(skill_by_cost(selection, alpha, beta), "skill_by_cost")
    if len(selection.results.models) > MOST_LINES:
        layout.note(f"The best {MOST_LINES} at your costs. The download has them all.")


def every_pair(pairs: pd.DataFrame, ranked: list[str]) -> None:
    if pairs.empty:
        return
    whole_width = st.container(key="wide_columns")
    if len(ranked) > MOST_LINES:
        left = right = whole_width
    else:
        left, right = whole_width.columns(2, gap="large")
    with left:
        st.subheader("Every pair, resampling weeks", anchor=False)
        _matrix(pairs, ranked, "gain", text.signed_percent, is_clear=pairs["clear"])
        layout.note("The row’s Beta skill minus the column’s, in bold where its 95% interval excludes zero.")
    with right:
        st.subheader("Every pair, paired t-test", anchor=False)
        _matrix(pairs, ranked, "t_p_value", text.p_value, is_clear=pairs["t_p_value"] < SIGNIFICANCE_LEVEL)
        layout.note(
            "The p-values of Phelps and Woolford (2021). They take cell-days as independent, so they are too sure."
        )


def _matrix(
    pairs: pd.DataFrame, ranked: list[str], shown: str, write: Callable[[float], str], is_clear: pd.Series
) -> None:
    """Row against column, with the columns numbered as the rows are. A clear difference is coloured and bold."""
    words = {}
    looks = {}
    for pair, clear in zip(pairs.itertuples(), is_clear, strict=True):
        words[pair.model, pair.other] = write(getattr(pair, shown))
        if clear:
            looks[pair.model, pair.other] = "better" if pair.gain > 0 else "worse"

    rows = {"name": [f"{number}. {model_name(model)}" for number, model in enumerate(ranked, start=1)]}
    columns = [Column("name", "", words=True)]
    for number, other in enumerate(ranked, start=1):
        rows[str(number)] = [words.get((model, other), "") for model in ranked]
        rows[f"look {number}"] = [looks.get((model, other), "") for model in ranked]
        columns.append(Column(str(number), str(number), look=f"look {number}"))
    layout.table(pd.DataFrame(rows), columns, tight=True)
