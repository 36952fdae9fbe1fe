"""The burned-area page's scores of the distributions of size."""

import pandas as pd
import streamlit as st

from firemap.analyses.fire_size.results import scores
from firemap.analyses.fire_size.views.wording import MODEL_COLUMN, add_skill_column
from firemap.analyses.occurrence.views import costs
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column


def show(results: Results) -> None:
    _show_thresholds(scores.of_chances(results, *costs.choose()))
    st.subheader("The whole distribution", anchor=False)
    _show_quantiles(scores.of_quantiles(results))


def _show_thresholds(exported: pd.DataFrame) -> None:
    sizes = exported["threshold"].map("Over {:g} ha".format)
    table = exported.assign(size=sizes.mask(sizes.duplicated(), ""))
    columns = [
        Column("size", "Size", words=True),
        MODEL_COLUMN,
        Column("observed", "Test fires that passed", text.count),
        Column("predicted", "Predicted", text.fires),
        Column("log_score", "Log score", text.fixed(4)),
        add_skill_column(table, "log_skill", "Log skill"),
    ]
    if "log_gain" in table:
        columns.append(add_skill_column(table, "log_gain", "Gain on initial size"))
    columns.append(Column("beta_score", "Beta score", "{:.3g}".format))
    columns.append(add_skill_column(table, "beta_skill", "Beta skill"))
    layout.table(table, columns, tight=True)
    layout.note(
        "Skill is the share of the historical sizes’ score that a model saves, with its 95% interval; it is shaded "
        "where that excludes zero. A miss is an unexpected big fire."
    )
    downloads.table("Chances", "size_chances", exported.copy)


def _show_quantiles(exported: pd.DataFrame) -> None:
    table = exported.copy()
    columns = [
        Column("quantile", "Quantile", "{:.0%}".format, words=True),
        MODEL_COLUMN,
        Column("within", "Test fires at or under it", "{:.1%}".format),
        Column("pinball", "Pinball loss on ln(1 + ha)", text.fixed(4)),
        add_skill_column(table, "skill", "Skill"),
    ]
    layout.table(table, columns, height=420, tight=True)
    layout.note("Where many fires share one recorded size, more than the quantile’s share lie at or under it.")
    downloads.table("Quantiles", "size_quantiles", exported.copy)
