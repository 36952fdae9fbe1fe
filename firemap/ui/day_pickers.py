"""Which day a map shows, and the ways to move it to another."""

import datetime as dt

import numpy as np
import streamlit as st

from firemap.dates import days_between, read_date
from firemap.errors import InputError
from firemap.language import forms, tr, trn
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.ui import address, layout, text


def _wanted_date() -> np.datetime64 | None:
    try:
        return read_date(st.query_params["date"]) if "date" in st.query_params else None
    except InputError:
        return None


def chosen_day(results: Results, has_map: np.ndarray | None = None) -> int:
    """The day with a map that is nearest to the address's date; by default the briefing's day."""
    wanted = _wanted_date()
    if wanted is None:
        wanted = results.dates[mapped_days.latest_day(results)]
    candidates = np.flatnonzero(mapped_days.has_map(results) if has_map is None else has_map)
    return int(candidates[np.abs(results.dates[candidates] - wanted).argmin()])


def is_past(results: Results) -> bool:
    """Whether the address's date lies before the briefing's day."""
    wanted = _wanted_date()
    if wanted is None or not mapped_days.has_map(results).any():
        return False
    return bool(wanted < results.dates[mapped_days.latest_day(results)])


def date(results: Results, day: int, has_map: np.ndarray | None = None) -> None:
    """The date box, with a word if the day shown is not the one asked for, or is not the briefing's."""

    def store(chosen: dt.date | None) -> None:
        if chosen:
            address.update(date=chosen)
        st.rerun()  # the whole page, since the day may be of another season

    mapped_dates = results.dates[mapped_days.has_map(results) if has_map is None else has_map]
    shown = results.dates[day]
    st.date_input(
        text.label(tr("Date")),
        format=forms.date_box(),
        min_value=mapped_dates[0].item(),
        max_value=mapped_dates[-1].item(),
        **address.bound("date", shown.item(), store),
    )
    with st.container(gap="xsmall"):
        _explain_other_day(results, shown, mapped_dates)
        _mark_past_day(results, shown)


def _explain_other_day(results: Results, shown: np.datetime64, mapped_dates: np.ndarray) -> None:
    wanted = _wanted_date()
    if "date" not in st.query_params or wanted == shown:
        return
    if wanted is None:
        st.info(text.label(tr("The link’s date cannot be read, so this is the briefing’s day.")))
        return
    if mapped_dates[0] < wanted < mapped_dates[-1]:
        opening, closing = map(text.month_day, results.study["period"]["season"])
        reason = tr(
            "Maps cover the season, {first} to {last}, in the years that have them.", first=opening, last=closing
        )
    else:
        reason = tr(
            "Maps run from {first} to {last}.", first=text.day(mapped_dates[0]), last=text.day(mapped_dates[-1])
        )
    problem = tr(
        "There is no map for {wanted}, so this is the nearest, of {shown}.",
        wanted=text.day(wanted),
        shown=text.day(shown),
    )
    st.info(text.label(f"{problem} {reason}"))


def _mark_past_day(results: Results, shown: np.datetime64) -> None:
    latest = results.dates[mapped_days.latest_day(results)]
    if shown >= latest:
        return

    def go_to_latest() -> None:
        address.update(date=None)
        st.rerun()

    words = trn(
        "A past day: {date}, {count} day before the briefing’s.",
        "A past day: {date}, {count} days before the briefing’s.",
        days_between(shown, latest),
        date=text.day(shown),
    )
    layout.banner(words, "past")
    label = text.label(tr("Go to {date}", date=text.day(latest)))
    st.button(label, icon=":material/today:", type="tertiary", on_click=go_to_latest)
