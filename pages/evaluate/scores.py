"""Which model serves best, given what a missed fire costs, and could that be luck?"""

import streamlit as st

from firemap.analyses.aircraft.views import panels, scored_rows
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import comparison, scores
from firemap.analyses.occurrence.results.paired_test import paired_tests
from firemap.analyses.occurrence.views import costs, filters, leaderboard, model_charts, notices
from firemap.names import ALL, HINDSIGHT_MODELS
from firemap.ui import downloads, layout, studies, text

results = studies.current()
layout.heading(
    results, "Scores", "Every model on the same test cell-days, with observed weather, weighed by your costs."
)
with layout.controls():
    selection = scored_rows.selection(results)
alpha, beta = costs.choose()
of_fires = selection.results is results
notices.fit_warnings(results, results.models if of_fires else [], selection.cause if of_fires else ALL)

board = comparison.leaderboard(selection, alpha, beta)
layout.finding(comparison.verdict(selection, alpha, beta, model_name))
is_hindsight = board["model"].isin(HINDSIGHT_MODELS)
leaderboard.table(board[~is_hindsight])
layout.note(
    f"{board['observed'].iloc[0]:,} of {board['rows'].iloc[0]:,} cell-days had {'fire' if of_fires else 'a target'}; "
    "“Predicted” is how many a model "
    "expected. Lower scores are better, and higher AUC-PR. Skill is the share of climatology’s score that a model "
    "saves. The 95% intervals come from resampling whole weeks."
)
if not of_fires:
    layout.note(panels.about_targets(results))
if of_fires and (added := results.occurrence.added):
    layout.note(f"firemap’s own fits never saw these seasons. It cannot tell whether {' or '.join(added)} did.")
if is_hindsight.any():
    st.subheader("With hindsight", anchor=False)
    layout.note("This knows each day’s own strikes, which no morning does. It shows what perfect warning would add.")
    leaderboard.table(board[is_hindsight], mark_best=False)

st.subheader("How the ranking moves with the cost", anchor=False)
by_cost = scores.skill_by_cost(selection, alpha)
crowded = len(board) > filters.MOST_LINES
leaders = by_cost[by_cost["model"].isin(board["model"][: filters.MOST_LINES])]
model_charts.skill_by_cost(selection.results, leaders, costs.ratio(alpha, beta))
layout.note(f"The best {filters.MOST_LINES} at your costs. The download has them all." * crowded)

with st.spinner("Testing each pair on every row"):
    pairs = comparison.pairs(selection, alpha, beta).merge(paired_tests(selection, alpha, beta))
if len(pairs):
    place = st.container(key="wide_columns")
    by_weeks, by_rows = (place, place) if crowded else place.columns(2, gap="large")
    with by_weeks:
        st.subheader("Every pair, resampling weeks", anchor=False)
        leaderboard.matrix(pairs, list(board["model"]), "gain", text.signed_percent, pairs["clear"])
        layout.note("The row’s Beta skill minus the column’s, in bold where its 95% interval excludes zero.")
    with by_rows:
        st.subheader("Every pair, paired t-test", anchor=False)
        leaderboard.matrix(pairs, list(board["model"]), "t_p_value", text.p_value, pairs["t_p_value"] < 0.05)
        layout.note(
            "The p-values of Phelps and Woolford (2021). They take cell-days as independent, so they are too sure."
        )
with layout.controls():
    downloads.table("Leaderboard", "leaderboard", lambda: board)
    downloads.table("Skill by cost", "skill_by_cost", lambda: by_cost)
    downloads.table("Pairs", "pairs", lambda: pairs)
