"""The parts of the Scores page that show what the chosen costs weigh, and what they decide."""

import math

import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.answers import per_season
from firemap.analyses.occurrence.figures import scores as figures
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import decisions
from firemap.analyses.occurrence.results.summaries import Selection
from firemap.names import HINDSIGHT_MODELS
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column


def pictures(selection: Selection, alpha: float, beta: float) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        layout.subheading("What α and β weigh")
        layout.chart(figures.weights(selection, alpha, beta), "weights")
        layout.note(
            "The score adds up the cost of acting above every chance, and the shading is each one’s weight. "
            "A dearer miss moves it left. Larger α and β, in the same ratio, narrow it."
        )
    with right:
        layout.subheading("Skill at these costs")
        layout.chart(figures.skill(selection, alpha, beta), "skill")
        layout.note("With 95% intervals. Right of 0 is better than climatology.")


def table(selection: Selection, alpha: float, beta: float, outcome: str) -> None:
    """Nothing if α and β give no threshold. `outcome` is what the models predict, such as "fire"."""
    act_above = decisions.threshold(alpha, beta)
    if act_above is None:
        return
    exported = decisions.decisions(selection, alpha, beta)
    rows = exported[~exported["model"].isin(HINDSIGHT_MODELS)].sort_values("cost", kind="stable")
    layout.subheading(f"Acting above {text.chance(act_above, digits=3)}, in a season")
    columns = [
        Column("model", "Model", model_name, words=True),
        Column("caught", f"{outcome.capitalize()}s caught", per_season, bar=True),
        Column("missed", f"{outcome.capitalize()}s missed", per_season),
        Column("false_alarms", "False alarms", per_season, bar=True),
        Column("cost", "Cost, in false alarms", per_season, best="min"),
    ]
    layout.table(rows, columns)
    layout.note(_how_it_is_counted(rows, outcome))
    downloads.table("Decisions", "decisions", lambda: exported)


def _how_it_is_counted(rows: pd.DataFrame, outcome: str) -> str:
    sentences = [f"An alarm is one cell on one day, and a cell-day with several {outcome}s counts once."]
    seasons = rows["seasons"].iloc[0]
    if seasons > 1:
        sentences.append(f"These are means of {seasons} seasons, each over the days that it has records for.")
    errors = rows[["caught_error", "false_alarms_error"]].max()
    if errors.any():
        caught, false_alarms = map(math.ceil, errors)
        sentences.append(
            f"They come from binned chances, and are within {text.counted(caught, outcome)} and "
            f"{text.counted(false_alarms, 'false alarm')} of a count of every row."
        )
    sentences.append("One threshold is noisier than the Beta score, so the two may rank close models differently.")
    return " ".join(sentences)
