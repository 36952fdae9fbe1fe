"""Ways to move the daily map to another day."""

import datetime as dt

import numpy as np
import streamlit as st

from firemap.errors import InputError
from firemap.explore import days
from firemap.store.results import Results
from firemap.ui import address, layout, text


def date(results: Results, day: int, among: np.ndarray | bool = True) -> None:
    """A date out of season goes to the nearest day that has a map."""
    mapped = results.dates[days.has_map(results) & among]

    def store(chosen: dt.date | None) -> None:
        if chosen:
            nearest = mapped[np.abs(mapped - np.datetime64(chosen)).argmin()]
            address.update(date=nearest)
            if nearest != np.datetime64(chosen):
                st.toast(f"That date is out of season. The nearest map is of {text.day(nearest)}.")
        st.rerun()

    limits = {"min_value": mapped[0].item(), "max_value": mapped[-1].item()}
    st.date_input(
        "Date", format="YYYY-MM-DD", **limits, **address.bound(f"date_{day}", results.dates[day].item(), store)
    )


def busiest(results: Results, cause: str) -> None:
    options = {
        str(results.dates[day]): f"{text.day(results.dates[day])}: {text.counted(fires, 'fire')}"
        for day, fires in days.busiest_days(results, cause)
    }
    st.selectbox(
        "Busiest days",
        list(options),
        format_func=options.__getitem__,
        index=None,
        placeholder="Jump to a day",
        width=200,
        **address.bound("busiest", None, lambda chosen: address.update(date=chosen)),
    )


def explain_missing(results: Results) -> None:
    """Say why a link's date is not the one shown."""
    try:
        days.find_day(results, st.query_params.get("date"))
    except InputError as error:
        layout.note(f"{error} This is the latest day.")
