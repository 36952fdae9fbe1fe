"""What a viewer must know about a study or a day before trusting its numbers."""

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, fits
from firemap.errors import listing
from firemap.names import ALL, STRIKES
from firemap.store.results import Results
from firemap.ui import layout, text
from firemap.weather.variables import weather_variable


def about_day(results: Results, day: int, model: str) -> None:
    if model in results.occurrence.added and results.array("daily/out_of_fold")[day]:
        st.warning("An added model has predictions for the test seasons only.")
    summary = results.occurrence
    forecast_weather = results.forecast.forecast_weather if results.forecast else {}
    if results.is_later(day) and not summary.makes_forecasts(model):
        st.warning("This model makes no forecasts. Choose the default.")
    if origin := forecast_weather.get(str(results.dates[day])):
        layout.note(f"A forecast, with the weather as it was forecast on {text.day(np.datetime64(origin))}.")
    if not results.array("daily/has_weather")[day]:
        st.warning("No usable weather on this day, so there is no prediction. That is not low risk.")
    for flagged, words in (
        (
            results.array("daily/weather_filled")[day],
            "A reading was missing at every station: the last one stands in, and missing rain counts as none.",
        ),
        (results.array("daily/after_gap")[day], "After a gap in the weather, the moisture codes are partly estimated."),
        (not results.array("daily/fires_known")[day] and not origin, "The fire records do not cover this day."),
        (results.array("daily/out_of_fold")[day], "A training day, predicted by a fit that left it out."),
    ):
        layout.note(words if flagged else "")
    if lacking := days.zones_without_records(results, day):
        layout.note(f"On this day the fire records do not cover {listing(lacking)}.")


def about_land(results: Results) -> None:
    if not (covered := results.table("cells")["covered"]).all():
        layout.note(f"Totals are of the {covered.sum():,} of {len(covered):,} cells that the fire records cover.")
    for caution in results.manifest["cautions"]:
        layout.note(f"Low may mean unrecorded. {caution}")


def about_weather(results: Results, model: str) -> str:
    summary = results.occurrence
    used = summary.predictors.weather
    if model in summary.added:
        return ""
    if model == STRIKES:
        return "Past days are predicted with their own weather and strikes, which were not known that morning."
    if used and not summary.findings[model]:
        return f"{model_name(model)} uses no weather."
    if not used:
        return "The models use no weather: they run on place and season alone."
    if "ffmc" in days.weather_variables(results):
        return "Past days are predicted with observed weather."
    names = ", ".join(weather_variable(name).label.lower() for name in used)
    return (
        f"The weather records are too partial for the FWI codes, so the models use: {names}. "
        "Past days are predicted with observed weather."
    )


def fit_warnings(results: Results, models: list[str], cause: str) -> None:
    warnings = fits.warnings(results)
    warnings = warnings[warnings["model"].isin(models) & warnings["cause"].isin([ALL, *results.parts_of(cause)])]
    found = [
        ", ".join(map(model_name, names)) + f", {own_cause} fires" * (own_cause != ALL) + f": {warning}"
        for (own_cause, warning), names in warnings.groupby(["cause", "warning"], sort=False)["model"]
    ]
    if found:
        st.warning("  \n".join(map(text.plain, found)), icon=":material/warning:")
