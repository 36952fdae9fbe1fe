"""Which model serves best, given what a missed fire costs?"""

import streamlit as st

from firemap.explore import scores
from firemap.names import ALL
from firemap.ui import charts, costs, layout, notices, pickers, studies, text
from firemap.ui.layout import Column

results = studies.current()
first, last = results.study["period"]["test"]
layout.heading(
    results,
    "Scores",
    f"Every model on the same cell-days of {first} to {last}, which no fit has seen, weighed by your costs.",
)
results.analysis("occurrence")
with layout.controls():
    cause = pickers.cause(results)
    alpha, beta = costs.choose()
notices.fit_warnings(results, results.models, cause)

table, curves = scores.score_table(results, alpha, beta), scores.skill_by_cost(results, alpha)
columns = [
    Column("model", "Model", text.model_name, words=True),
    Column("beta_score", "Beta score", "{:.3e}".format, best="min"),
    Column("beta_skill", "Beta skill", "{:+.1%}".format, best="max"),
    Column("log_score", "Log score", "{:.5f}".format, best="min"),
    Column("log_skill", "Log skill", "{:+.1%}".format, best="max"),
    Column("auc_pr", "AUC-PR", "{:.4f}".format, best="max"),
    Column("predicted", "Predicted", text.count),
]
for number, name in enumerate(results.causes if cause == ALL else [cause]):
    rows = table[table["cause"] == name].sort_values("beta_score")
    numbers, chart = st.columns([6, 5], gap="medium")
    with numbers:
        st.subheader(text.plain(text.cause_name(name)), anchor=False)
        layout.note(f"{rows['observed'].iloc[0]:,} of {rows['rows'].iloc[0]:,} cell-days had fire.")
        layout.table(rows, columns)
    with chart:
        charts.skill_by_cost(results, curves[curves["cause"] == name], costs.ratio(alpha, beta), f"skill_{number}")

layout.note(
    "Lower scores are better, and so is a higher AUC-PR. Skill is the share of climatology’s score that a model "
    "saves: unlike raw scores, it compares across costs. Where lines cross, the ranking changes. “Predicted” is "
    "the number of cell-days with fire that a model expected. There are no intervals here: a small lead may be luck."
)
with layout.controls():
    layout.download("Scores", "scores", lambda: table)
    layout.download("Skill by cost", "skill_by_cost", lambda: curves)
