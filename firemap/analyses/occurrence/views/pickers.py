"""The choices that several pages share."""

import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import days
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import address, text

WIDTH = 160


def model_names(results: Results) -> dict[str, str]:
    return {name: model_name(name) for name in results.models}


def chosen_model(results: Results) -> str:
    return address.choice("model", results.models, results.occurrence.default_model)


def model(results: Results, among: list[str] | None = None) -> str:
    explanation = "The default did best on training seasons that it had not seen."
    names = {name: label for name, label in model_names(results).items() if among is None or name in among}
    default = results.occurrence.default_model
    return address.select("Model", "model", names, default, width=WIDTH, help=explanation)


def more_than(default: int) -> int:
    value = int(address.number("over", default, 0, 100_000))
    st.number_input("More than (fires)", 0, 100_000, width=125, **address.bound("over", value))
    return value


def cause(results: Results) -> str:
    if results.causes == [ALL]:
        return ALL
    return address.select(
        "Cause", "cause", {name: text.cause_name(name) for name in results.cause_choices}, width=WIDTH
    )


def zone(results: Results) -> str:
    zones = results.array("totals/zone").tolist()
    return address.select("Zone", "zone", {name: name for name in zones}, width=195) if len(zones) > 1 else zones[0]


def chosen_cell(results: Results) -> int | None:
    cell = address.number("cell", -1, 0, len(results.array("daily/cell")) - 1)
    return None if cell < 0 else int(cell)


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
