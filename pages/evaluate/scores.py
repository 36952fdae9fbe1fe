"""Which model serves best, given what a missed fire costs, and could that be luck?"""

import streamlit as st

from firemap.analyses.aircraft.views import panels, scored_rows
from firemap.analyses.occurrence import answers
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import against_index, comparison, scores
from firemap.analyses.occurrence.results.paired_test import paired_tests
from firemap.analyses.occurrence.views import costs, decision, leaderboard, notices
from firemap.ui import downloads, layout, studies

results = studies.current()
layout.heading(
    results, "Scores", "Every model on the same test cell-days, with observed weather, weighed by your costs."
)
with layout.controls():
    selection = scored_rows.selection(results)
alpha, beta = costs.choose()
is_of_fires = selection.results is results  # and not of aircraft targets
if is_of_fires:
    notices.fit_warnings(results, results.models, selection.cause)

board = comparison.leaderboard(selection, alpha, beta)
layout.finding(comparison.verdict(selection, alpha, beta, model_name))
outcome = "fire" if is_of_fires else "target"
model = scored_rows.default_model(results, selection)
layout.banner(answers.decision(selection, alpha, beta, model, outcome), "decision")
decision.pictures(selection, alpha, beta)

layout.subheading("The leaderboard")
if is_of_fires:
    leaderboard.without_hindsight(board, outcome="fire")
    if not against_index.index_models(results):
        layout.note(against_index.NO_INDEX)
    notices.about_added_models(results)
else:
    leaderboard.without_hindsight(board, outcome="a target")
    layout.note(panels.about_targets(results))
leaderboard.with_hindsight(board)
decision.table(selection, alpha, beta, outcome)

ranked_models = list(board["model"])
by_cost = scores.skill_by_cost(selection, alpha)
leaderboard.ranking_by_cost(selection, alpha, beta)

with st.spinner("Testing each pair on every row"):
    pairs = comparison.pairs(selection, alpha, beta).merge(paired_tests(selection, alpha, beta))
leaderboard.every_pair(pairs, ranked_models)

with layout.controls():
    downloads.table("Leaderboard", "leaderboard", lambda: board)
    downloads.table("Skill by cost", "skill_by_cost", lambda: by_cost)
    downloads.table("Pairs", "pairs", lambda: pairs)
