"""The form that describes one fire. The address holds only what was typed; the rest follows the place and day."""

import datetime as dt
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from firemap.analyses.fire_size.distribution import Term
from firemap.analyses.fire_size.results import fire_choices, what_if
from firemap.analyses.fire_size.results.what_if import ImaginedFire
from firemap.analyses.fire_size.summary import AT_ASSESSMENT, BEFORE_FIRE, FireSizeSummary
from firemap.analyses.fire_size.variables import unit_of
from firemap.analyses.fire_size.views.wording import MODEL_NAMES, variable_name
from firemap.analyses.occurrence.results import status
from firemap.errors import InputError
from firemap.language import forms, mark, tr
from firemap.language.stored import retold
from firemap.language.units import shown_unit
from firemap.names import DAY_OF_SEASON
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.store.today import today
from firemap.ui import address, layout, text
from firemap.weather.variables import READINGS, is_weather

BOX_WIDTH = 170
FOLDED_BOX_WIDTH = 250
LARGEST_TYPED = 1e12
METRIC_PLACES = 8  # enough for a typed value to come back as it was
LEAP_YEAR = 2000
DAYS_IN_LEAP_YEAR = 366


def stated(name: str) -> str | None:
    """A choice as the address writes it, so that a bad one can be refused and not passed over."""
    values = address.carried().get(name)
    return values[-1] if values else None


def _address_name(variable: str) -> str:
    return "if_day" if variable == DAY_OF_SEASON else f"if_{variable}"


def choose_model(results: Results) -> str:
    fitted = results.summary(FireSizeSummary).distributions
    options = {name: tr(MODEL_NAMES[name]) for name in (BEFORE_FIRE, AT_ASSESSMENT) if name in fitted}
    return address.tabs(tr("What is known"), "known", options) if len(options) > 1 else next(iter(options))


def chosen_day(results: Results) -> int | None:
    """The address's day, or the opening one where that has no map."""
    with suppress(InputError):
        return fire_choices.opening_day(results, stated("date"))
    return fire_choices.opening_day(results, None)


def typed_values(fire: ImaginedFire) -> dict[str, str]:
    """By variable, and not yet checked."""
    typed = {}
    for name in fire.terms:
        value = stated(_address_name(name))
        follows_chosen_day = name == DAY_OF_SEASON and fire.day is not None
        if value is not None and not follows_chosen_day:
            typed[name] = value
    return typed


def _is_folded(name: str) -> bool:
    """Codes and upper air are seldom typed, so their boxes are folded away."""
    return is_weather(name) and name not in READINGS


def show_main_boxes(fire: ImaginedFire) -> None:
    with layout.controls():
        if fire.day is not None or what_if.daily_weather(fire.results):
            _date_box(fire.results, fire.day)
        for name, term in fire.terms.items():
            if name == DAY_OF_SEASON:
                if fire.day is None:
                    _day_of_season_box(fire.results, term)
            elif term.levels:
                _category_box(fire, term)
            elif not _is_folded(name):
                _number_box(fire, name, float(fire.starting_value(name)), width=BOX_WIDTH)
    cleared = dict.fromkeys(map(_address_name, fire.terms))
    with st.container(horizontal=True, vertical_alignment="center"):
        layout.note(_origin_of_weather(replace(fire, given={})))
        st.button(
            text.label(tr("Undo my changes")), on_click=lambda: address.update(**cleared), disabled=not fire.given
        )


def show_folded_boxes(fire: ImaginedFire) -> None:
    names = [name for name in fire.terms if _is_folded(name)]
    if names:
        with (
            st.expander(text.label(tr("Set more of the weather yourself, as for a longer drought"))),
            layout.controls(),
        ):
            for name in names:
                _number_box(fire, name, None, value=None, placeholder=tr("Automatic"), width=FOLDED_BOX_WIDTH)


def _rounded(value: float) -> float:
    """To one decimal, or under 1 to two digits."""
    return round(float(value), 1) if abs(value) >= 1 else float(f"{value:.2g}")


def _number_box(fire: ImaginedFire, name: str, default: float | None, **look: Any) -> None:
    """It has no limits, so that an impossible value is refused in the same words as in an export.

    The box is in the reader's unit. The address is metric, so that a link means the same in either.
    """
    address_name = _address_name(name)
    unit = shown_unit(unit_of(name))
    if name in fire.given:
        shown: float | None = unit.of(address.number(address_name, 0.0, -LARGEST_TYPED, LARGEST_TYPED))
    else:
        shown = None if default is None else _rounded(unit.of(default))

    def store(typed: float | None) -> None:
        address.update(**{address_name: None if typed is None else round(unit.to_metric(typed), METRIC_PLACES)})

    label = text.plain(variable_name(name))
    step = 0.1**unit.more_decimals
    st.number_input(label, step=step, format="%g", **look, **address.bound(address_name, shown, store))


def _category_box(fire: ImaginedFire, term: Term) -> None:
    is_cause = term.name == "cause"
    options = {level: text.cause_word(level) if is_cause else level for level in term.levels}
    label = tr("Cause") if is_cause else variable_name(term.name)
    address.select(label, _address_name(term.name), options, str(fire.starting_value(term.name)), width=BOX_WIDTH)


def _date_box(results: Results, day: int | None) -> None:
    """Unlike the map's, it may be empty: the weather is then a usual fire's."""

    def store(date: dt.date | None) -> None:
        try:
            fire_choices.opening_day(results, date.isoformat() if date else None)
        except InputError as error:
            st.toast(text.label(retold(str(error))))
        else:
            address.update(date=date)

    mapped_dates = results.dates[mapped_days.has_map(results)]
    shown = None if day is None else results.dates[day].item()
    st.date_input(
        text.label(tr("Take the weather of") if day is None else tr("Date")),
        None,
        format=forms.date_box(),
        min_value=mapped_dates[0].item(),
        max_value=mapped_dates[-1].item(),
        width=BOX_WIDTH,
        **address.bound("size_date", shown, store),
    )


def _day_of_season_box(results: Results, term: Term) -> None:
    opening, closing = results.study["period"]["season"]
    first_date = dt.date.fromisoformat(f"{LEAP_YEAR}-{opening}")
    options = {}
    for day in range(DAYS_IN_LEAP_YEAR):
        label = text.month_day(f"{first_date + dt.timedelta(day):%m-%d}")
        options[str(day)] = label
        if label == text.month_day(closing):
            break
    usual_day = min(int(term.usual), len(options) - 1)
    address.select(tr("Date"), _address_name(DAY_OF_SEASON), options, str(usual_day), width=BOX_WIDTH)


def _origin_of_weather(untouched: ImaginedFire) -> str:
    results = untouched.results
    if not untouched.knows_weather:
        if fire_choices.usual_model(results) != untouched.model_name:
            return tr(
                "This model has no weather. For what was seen at the fire, choose “{model}”.",
                model=tr(MODEL_NAMES[AT_ASSESSMENT]),
            )
        return tr("This study has no weather, so the answer does not depend on it.")

    usual_weather = tr("The weather starts as that of a usual fire, and is no forecast.")
    if untouched.day is None or not what_if.daily_weather(results):
        return usual_weather
    sources = [untouched.source(name) for name in untouched.terms if is_weather(name)]
    if what_if.OF_DAY not in sources:
        return " ".join([tr("That day has no weather."), usual_weather])

    date = results.dates[untouched.day]
    issued = status.forecast_status(results).forecast_weather.get(str(date))
    if issued is None:
        return tr("The weather starts as this place’s on {date}.", date=text.day(date))
    if date == today(results):
        message = mark("The weather starts as this place’s forecast for today, {date}, made on {issued}.")
    else:
        message = mark("The weather starts as this place’s forecast for {date}, made on {issued}.")
    return tr(message, date=text.day(date), issued=text.short_day(issued))
