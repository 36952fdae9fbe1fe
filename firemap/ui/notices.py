"""What a viewer must know about a study or a day before trusting its numbers."""

import datetime as dt

import streamlit as st

from firemap.names import WEATHER
from firemap.store.results import Results
from firemap.ui import layout, text


def age(results: Results, day: int) -> str:
    days = (dt.date.today() - results.dates[day].item()).days
    return f"{days:,} days old: not a forecast" if days > 0 and not results.study["simulated"] else ""


def about_day(results: Results, day: int) -> None:
    if not results.array("daily/has_weather")[day]:
        st.warning("No usable weather on this day, so there is no prediction. That is not low risk.")
    for flagged, words in (
        (results.array("daily/weather_filled")[day], "No station reported: the last readings stand in, with no rain."),
        (not results.array("daily/fires_known")[day], "The fire records do not cover this day."),
        (results.array("daily/out_of_fold")[day], "A training day, predicted by a fit that left it out."),
    ):
        layout.note(words if flagged else "")


def about_weather(results: Results) -> str:
    summary = results.analysis("occurrence")
    used = summary["predictors"]["weather"]
    if not used:
        return "The models use no weather: they run on place and season alone."
    if "ffmc" in summary["weather"]["variables"]:
        return "Predicted with each day’s observed weather."
    names = ", ".join(WEATHER[name].label.lower() for name in used)
    return f"The weather records are too partial for the FWI codes, so the models use what was observed of: {names}."


def fit_warnings(results: Results, models: list[str], cause: str) -> None:
    found = [
        f"{text.model_name(entry['model'])}, {entry['cause']} fires: {entry['warning']}"
        for entry in results.analysis("occurrence")["warnings"]
        if entry["model"] in models and entry["cause"] in results.parts_of(cause)
    ]
    if found:
        st.warning("  \n".join(map(text.plain, found)), icon=":material/warning:")
