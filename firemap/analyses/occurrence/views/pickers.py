"""The choices that several pages share."""

import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days
from firemap.language import tr
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import address, text

WIDTH = 160
NO_CELL = -1
ALL_TEST_SEASONS = "test"


def model_names(results: Results) -> dict[str, str]:
    return {name: model_name(name) for name in results.models}


def chosen_model(results: Results) -> str:
    """As the address has it, with no picker."""
    return address.choice("model", results.models, results.occurrence.default_model)


def model(results: Results, among: list[str] | None = None) -> str:
    explanation = tr("The default did best on training seasons that it had not seen.")
    options = {name: model_name(name) for name in results.models if among is None or name in among}
    return address.select(
        tr("Model"), "model", options, results.occurrence.default_model, width=WIDTH, help=explanation
    )


def other_model(results: Results, chosen: str, default: str) -> str | None:
    """One to compare the chosen model with. None if there is no other."""
    options = {name: model_name(name) for name in results.models if name != chosen}
    if not options:
        return None
    return address.select(tr("Compared with"), "other", options, default if default in options else None, width=WIDTH)


def cause(results: Results) -> str:
    if results.causes == [ALL]:
        return ALL
    options = {name: text.cause_name(name) for name in results.cause_choices}
    return address.select(tr("Cause"), "cause", options, width=WIDTH)


def season(labels: dict[int, str], default: int | None = None) -> int | None:
    """None stands for all test seasons."""
    options = {ALL_TEST_SEASONS: tr("All test seasons")} | {str(year): label for year, label in labels.items()}
    chosen = address.select(tr("Season"), "season", options, str(default or ALL_TEST_SEASONS), width=170)
    return None if chosen == ALL_TEST_SEASONS else int(chosen)


def zone(results: Results) -> str:
    zones = days.region_and_zones(results)
    if len(zones) == 1:
        return zones[0]
    return address.select(tr("Zone"), "zone", {name: text.zone_name(name) for name in zones}, width=195)


def chosen_cell(results: Results) -> int | None:
    last_cell = len(results.array("daily/cell")) - 1
    cell = address.number("cell", NO_CELL, 0, last_cell)
    return None if cell == NO_CELL else int(cell)


def busiest(results: Results, cause: str) -> None:
    """A list of the days with most fires, which moves the map to the one chosen."""
    options = {}
    for busy in days.busiest_days(results, cause):
        date = results.dates[busy.day]
        options[str(date)] = text.named(text.day(date), text.fire_count(busy.fires))
    st.selectbox(
        text.label(tr("Busiest days")),
        list(options),
        format_func=options.__getitem__,
        index=None,
        placeholder=tr("Jump to a day"),
        width=200,
        **address.bound("busiest", None, lambda chosen: address.update(date=chosen)),
    )
