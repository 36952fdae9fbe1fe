"""The controls of the aircraft pages: the type, the model of its use, and its fleet."""

from typing import NamedTuple

import streamlit as st

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.fleet import LIMITS, Fleet, fleet_of
from firemap.analyses.aircraft.settings import MOST_AIRCRAFT
from firemap.analyses.occurrence.naming import model_name
from firemap.language import mark, tr
from firemap.language.units import Unit, shown_unit
from firemap.store.results import Results
from firemap.ui import address, layout, text

BOX_WIDTH = 135
FERRY_KM = 1000  # that the ferry cost is stated for


class Control(NamedTuple):
    label: str
    step: float
    help: str
    unit: str = ""  # metric


FLEET_CONTROLS = {
    "speed_kmh": Control(mark("Speed"), 10.0, mark("In flight to a target."), "km/h"),
    "response_minutes": Control(
        mark("Response (min)"), 5.0, mark("The longest flight to a target that counts as covering it.")
    ),
    "targets_a_day": Control(mark("Targets a day"), 1, mark("That one aircraft can take.")),
    "ferry_cost": Control(
        mark("Ferry cost"), 0.1, mark("The targets that {distance} of ferrying must gain to be worth it.")
    ),
}


def pick_type(results: Results) -> str:
    options = {name: text.cause_name(name) for name in stored.types(results)}
    return address.select(tr("Aircraft"), "aircraft", options, width=160)


def pick_conditional(results: Results, aircraft: str) -> str:
    options = {name: model_name(name) for name in stored.CONDITIONAL}
    default = stored.type_summary(results, aircraft).default
    about = tr("The model of whether a fire needs this aircraft. The default did best on held-out training seasons.")
    return address.select(tr("Model of aircraft use"), "use", options, default, width=180, help=about)


def _count_key(aircraft: str, base: str) -> str:
    return f"{aircraft} at {base}"


def _setting_key(aircraft: str, setting: str) -> str:
    return f"{aircraft} {setting}"


def chosen_fleet(results: Results, aircraft: str) -> Fleet:
    """The study's fleet of one type, with the changes that the address holds."""
    usual = fleet_of(results, aircraft)
    placed = {}
    for base, count in zip(stored.base_names(results), usual.placed, strict=True):
        placed[base] = int(address.number(_count_key(aircraft, base), count, 0, MOST_AIRCRAFT))
    settings = {}
    for name in FLEET_CONTROLS:
        limits = LIMITS[name]
        value = address.number(_setting_key(aircraft, name), getattr(usual, name), limits.low, limits.high)
        settings[name] = int(value) if limits.is_whole else value
    return fleet_of(results, aircraft, placed, settings)


def edit_fleet(results: Results, aircraft: str, fleet: Fleet) -> None:
    st.subheader(text.label(tr("The fleet as it stands")), anchor=False)
    room = MOST_AIRCRAFT - sum(fleet.placed)
    with layout.controls():
        for base, count in zip(stored.base_names(results), fleet.placed, strict=True):
            binding = address.bound(_count_key(aircraft, base), count)
            st.number_input(text.plain(base), 0, count + room, width=BOX_WIDTH, **binding)
    with layout.controls():
        for name in FLEET_CONTROLS:
            _edit_setting(aircraft, name, getattr(fleet, name))


def _edit_setting(aircraft: str, name: str, value: float) -> None:
    control = FLEET_CONTROLS[name]
    limits = LIMITS[name]
    number_type = int if limits.is_whole else float  # Streamlit wants all of a box's numbers to be of one type
    unit = shown_unit(control.unit)
    key = _setting_key(aircraft, name)

    def store(typed: float) -> None:
        """The address is metric, so that a link means the same in any units."""
        metric = min(max(round(unit.to_metric(typed), 6), limits.low), limits.high)
        address.update(**{key: number_type(metric)})

    st.number_input(
        text.label(text.titled(tr(control.label), control.unit)),
        number_type(_as_shown(limits.low, unit)),
        number_type(_as_shown(limits.high, unit)),
        step=control.step,
        format="%d" if limits.is_whole else "%g",
        help=text.label(tr(control.help, distance=text.measure(FERRY_KM, "km"))),
        width=BOX_WIDTH,
        **address.bound(key, number_type(_as_shown(value, unit)), store),
    )


def _as_shown(metric: float, unit: Unit) -> float:
    return metric if unit.scale == 1 else round(unit.of(metric), 1)
