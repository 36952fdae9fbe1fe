"""The parts of the page on what a model learned."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.figures import learned
from firemap.analyses.occurrence.naming import kind_of
from firemap.analyses.occurrence.results import strongest
from firemap.names import STRIKES
from firemap.store.results import Results
from firemap.ui import layout, text
from firemap.ui.markup import Column

CHARTS_ABREAST = 4
CHARTS_AT_FIRST = 8
LARGEST_COEFFICIENT = 20  # whose odds ratio is written out

TERM_COLUMN = Column("term", "Predictor", text.term_name, words=True)


def settings(results: Results, model: str, cause: str) -> None:
    chosen = results.occurrence.settings.get(model, {}).get(cause)
    if chosen:
        entries = [f"{name} = {str(value).lower()}" for name, value in chosen.items() if value is not None]
        layout.note(f"Settings: {', '.join(entries)}.")


def nothing_to_show(results: Results, model: str) -> None:
    if model == STRIKES:
        reason = "It is the default model, corrected by boosted trees of the strikes"
    elif model in results.occurrence.added:
        reason = "It was fitted elsewhere"
    else:
        reason = "It weighs no predictors"
    st.info(f"{reason}, so there is nothing to show. Choose another model.")


def picture(results: Results, model: str, tables: dict[str, pd.DataFrame]) -> None:
    """The model's effects or, if it has none, how much it gains from each predictor."""
    tests = tables.get("term_tests")
    if "effects" in tables:
        _effects(results, model, tables["effects"], tests)
    elif tests is not None:
        layout.note("A pale bar’s predictor could have no effect.")
        layout.chart(learned.gain_in_fit(results, model, tests), "strengths")
    elif "importance" in tables:
        layout.chart(learned.importance(results, model, tables["importance"]), "strengths")
    if kind_of(model) == "adaptive" and "effects" not in tables:
        layout.note("These results were built before this model showed its effects. Build the study again to see them.")


def _about_effects(table: pd.DataFrame, tests: pd.DataFrame | None) -> str:
    if table["low"].isna().all():
        return (
            "How the odds change as each predictor moves a little at a time, with the others and the recent fires held "
            "still. There is no band, so take small bends as noise. A dotted line’s predictor all but follows from the "
            "others, whose effects may share or cancel its own."
        )
    words = "Each predictor’s effect with the others held still."
    if strongest.allows_for_clusters(tests):
        return f"{words} The 95% band allows for fires that cluster by day, spell and place."
    return f"{words} The 95% band takes fires as independent, so it is too narrow."


def _effects(results: Results, model: str, table: pd.DataFrame, tests: pd.DataFrame | None) -> None:
    if table.empty:
        return
    st.subheader("Effects on the odds of fire", anchor=False)
    layout.note(f"{_about_effects(table, tests)} ×1 is the average cell-day.")
    if {"rain", "ffmc"} <= set(table["term"]):
        layout.note("Rain lowers the odds through the FFMC. With that held still, its own curve may even rise.")
    charts = list(learned.effects(results, model, table).values())

    def draw_charts(numbers: range) -> None:
        for number in numbers:
            if number % CHARTS_ABREAST == 0:
                columns = st.container(key=f"narrow_columns_{number}").columns(CHARTS_ABREAST)
            with columns[number % CHARTS_ABREAST]:
                layout.chart(charts[number], f"effect_{number}")

    draw_charts(range(min(len(charts), CHARTS_AT_FIRST)))
    weaker = len(charts) - CHARTS_AT_FIRST
    if weaker > 0 and st.toggle(f"Show {text.counted(weaker, 'weaker predictor')}", key="weaker_effects"):
        draw_charts(range(CHARTS_AT_FIRST, len(charts)))


def coefficients(table: pd.DataFrame) -> None:
    st.subheader("Coefficients", anchor=False)
    odds_ratio = np.exp(table["coefficient"].clip(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT))
    columns = [
        TERM_COLUMN,
        Column("coefficient", "Log odds per unit", partial(text.significant, digits=3)),
        Column("standard_error", "Standard error", text.significant),
        Column("odds_ratio", "Odds ratio per unit", partial(text.significant, digits=4)),
    ]
    layout.table(table.assign(odds_ratio=odds_ratio), columns)


def term_tests(table: pd.DataFrame) -> None:
    st.subheader("Tests", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("chi_squared", "Likelihood-ratio χ²", "{:,.1f}".format, bar=True),
        Column("df", "Degrees of freedom", text.fixed(1)),
        Column("p_value", "p", text.p_value),
    ]
    words = "χ² sets the fit against one without that predictor. "
    if strongest.allows_for_clusters(table):
        columns.insert(-1, Column("design_effect", "Design effect", "×{:.1f}".format))
        words += (
            "It takes cell-days as independent, so p comes from a test that does not. "
            "The design effect is how many times larger the variance is because fires cluster."
        )
    else:
        words += "These results’ tests take cell-days as independent, so they are too sure. A new build’s do not."
    layout.table(table.sort_values("chi_squared", ascending=False), columns)
    layout.note(words)


def importance(table: pd.DataFrame) -> None:
    st.subheader("Importance", anchor=False)
    columns = [
        TERM_COLUMN,
        Column("importance", learned.IMPORTANCE_TITLE, text.signed_percent, bar=True),
    ]
    layout.table(table.sort_values("importance", ascending=False), columns)
    layout.note("Measured on held-out training seasons. Predictors that say the same thing share their importance.")
