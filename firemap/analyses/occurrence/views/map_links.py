"""Links that open one day on the daily map."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.ui import address, layout, text

DAILY_MAP = "pages/plan/daily_map.py"
MOST_BUSY_DAYS = 5


def link(label: str, date: np.datetime64, icon: str = "map", **choices: str) -> None:
    st.page_link(DAILY_MAP, label=label, icon=f":material/{icon}:", query_params=address.carried(date=date, **choices))


def busiest_days(totals: pd.DataFrame, model: str) -> None:
    busiest = totals[totals["observed"] > 0].nlargest(MOST_BUSY_DAYS, "observed")
    if busiest.empty:
        return
    with st.container(gap="xxsmall"):
        st.subheader("Busiest days", anchor=False)
        st.space("small")
        for day in busiest.itertuples():
            date = np.datetime64(day.date, "D")
            link(f"{text.day(date)}: {text.counted(int(day.observed), 'fire')}", date, model=model)


def worst_missed_days(worst: pd.DataFrame, model: str, cause: str) -> None:
    st.subheader("The worst-missed days", anchor=False)
    with st.container(gap="xxsmall"):
        layout.note("The days whose fires most exceeded the expected number. Each opens its map.")
        st.space("xsmall")
        for day in worst.itertuples():
            date = np.datetime64(day.date, "D")
            observed = text.counted(int(day.observed), "fire")
            expected = f"{text.fires(day.expected)} were expected (90% range {text.between(day.low, day.high)})"
            link(f"**{text.day(date)}:** {observed}, where {expected}", date, cause=cause, model=model)
