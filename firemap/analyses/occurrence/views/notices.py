"""What a viewer must know about a study or a day before trusting its numbers."""

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days, fits
from firemap.language import tr
from firemap.language.stored import retold
from firemap.names import ALL, STRIKES
from firemap.store.results import Results
from firemap.ui import layout, text

MOST_ZONES_NAMED = 12


def about_day(results: Results, day: int, model: str) -> None:
    summary = results.occurrence
    is_training_day = results.array("daily/out_of_fold")[day]
    forecast_weather = results.forecast.forecast_weather if results.forecast else {}
    weather_forecast_on = forecast_weather.get(str(results.dates[day]))

    if model in summary.added and is_training_day:
        st.warning(text.label(tr("An added model has predictions for the test seasons only.")))
    if results.is_in_forecast_period(day) and not summary.makes_forecasts(model):
        st.warning(text.label(tr("This model makes no forecasts. Choose the default.")))

    if weather_forecast_on:
        morning = text.day(np.datetime64(weather_forecast_on))
        layout.note(tr("A forecast, with the weather as it was forecast on {date}.", date=morning))
    if not results.array("daily/has_weather")[day]:
        st.warning(text.label(tr("No usable weather on this day, so there is no prediction. That is not low risk.")))
    if results.array("daily/weather_filled")[day]:
        layout.note(
            tr("A reading was missing at every station: the last one stands in, and missing rain counts as none.")
        )
    if results.array("daily/after_gap")[day]:
        layout.note(tr("After a gap in the weather, the moisture codes are partly estimated."))

    if not results.array("daily/fires_known")[day] and not weather_forecast_on:
        layout.note(tr("The fire records do not cover this day."))
    if is_training_day:
        layout.note(tr("A training day, predicted by a fit that left it out."))
    unrecorded_zones = days.zones_without_records(results, day)
    if unrecorded_zones:
        layout.note(tr("On this day the fire records do not cover {zones}.", zones=_some_of(unrecorded_zones)))


def _some_of(zones: list[str]) -> str:
    names = [repr(zone) for zone in zones[:MOST_ZONES_NAMED]]
    if len(zones) > MOST_ZONES_NAMED:
        names.append(tr("{number} more", number=len(zones) - MOST_ZONES_NAMED))
    return text.listed(names)


def about_land(results: Results) -> None:
    is_covered = results.table("cells")["covered"]
    if not is_covered.all():
        covered = text.number(is_covered.sum())
        cells = text.number(len(is_covered))
        layout.note(
            tr(
                "Totals are of the {covered} of {cells} cells that the fire records cover.",
                covered=covered,
                cells=cells,
            )
        )
    for caution in results.manifest["cautions"]:
        layout.note(tr("Low may mean unrecorded. {caution}", caution=retold(caution)))


def about_weather(results: Results, model: str) -> str:
    """Which weather a model's past days rest on."""
    summary = results.occurrence
    weather_used = summary.predictors.weather
    if model in summary.added:
        return ""
    if model == STRIKES:
        return tr("Past days are predicted with their own weather and strikes, which were not known that morning.")
    if not weather_used:
        return tr("The models use no weather: they run on place and season alone.")
    weighs_predictors = bool(summary.findings[model])
    if not weighs_predictors:
        return tr("{model} uses no weather.", model=model_name(model))
    if "ffmc" in days.weather_variables(results):
        return tr("Past days are predicted with observed weather.")
    names = ", ".join(text.weather_label(name).lower() for name in weather_used)
    return tr(
        "The weather records are too partial for the FWI codes, so the models use: {variables}. "
        "Past days are predicted with observed weather.",
        variables=names,
    )


def about_added_models(results: Results) -> None:
    added = " or ".join(results.occurrence.added)
    if added:
        layout.note(f"firemap’s own fits never saw these seasons. It cannot tell whether {added} did.")


def fit_warnings(results: Results, models: list[str], cause: str) -> None:
    """A warning that several models share is given once."""
    warnings = fits.warnings_about(results, models, cause)
    lines = []
    for (warned_cause, warning), warned_models in warnings.groupby(["cause", "warning"], sort=False)["model"]:
        subject = ", ".join(map(model_name, warned_models))
        if warned_cause != ALL:
            subject = tr("{models}, {cause} fires", models=subject, cause=text.cause_word(warned_cause))
        lines.append(text.plain(text.named(subject, retold(warning))))
    if lines:
        st.warning("  \n".join(lines), icon=":material/warning:")
