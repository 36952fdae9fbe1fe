"""The controls for how a table is read: its sheet, its columns, their units, and how it is written."""

from typing import Any

import streamlit as st

from firemap.inputs import headers, units
from firemap.inputs.setup.columns import Overview
from firemap.inputs.setup.draft import Draft
from firemap.study.inputs import Source
from firemap.ui import layout
from firemap.ui.new_study import controls, labels, reading

# These may span several columns, up to so many.
MOST_PARTS = {"date": 3, "id": 3}
EXAMPLES = {"date_format": "%d/%m/%Y", "crs": "EPSG:3005", "degrees": "swapped, west", "encoding": "cp1250"}
RAIN_HOURS = (1, 3, 6, 12, 24)


def show(draft: Draft, table: str) -> None:
    st.subheader(labels.columns_title(table), anchor=False)
    is_grid = reading.is_grid(draft, table)
    with layout.controls():
        if is_grid:
            roles = list(labels.COLUMNS[table])
        else:
            _sheet(draft, table)
            roles = _columns(draft, table)
        for role in roles:
            if role in units.UNITS:
                label = labels.unit(table, role)
                controls.optional(draft, f"{table}.units.{role}", label, list(units.UNITS[role]), "As found")
    with st.expander(labels.how_written_title(table)), layout.controls():
        _how_written(draft, table)


def _sheet(draft: Draft, table: str) -> None:
    titles = reading.sheet_titles(draft, table)
    if titles or draft.choices.chosen.get(f"{table}.sheet"):
        controls.optional(draft, f"{table}.sheet", labels.SHEET, titles, "All that fit")


def _columns(draft: Draft, table: str) -> list[str]:
    """Returns the roles that have a column."""
    overview = reading.overview(draft, table)
    if overview is None:
        return []
    chosen = draft.choices.chosen
    roles = [role for role in labels.COLUMNS[table] if role != "place" or f"{table}.places.path" in chosen]
    return [role for role in roles if _column(draft, table, role, overview)]


def _column(draft: Draft, table: str, role: str, overview: Overview) -> bool:
    setting = f"{table}.columns.{role}"
    label = labels.COLUMNS[table][role]
    guess = overview.guessed.get(role, "")
    value = draft.choices.chosen.get(setting, guess)

    def store(column: Any) -> None:
        draft.choose(setting, None if column == guess else column)

    def store_parts(parts: list[str]) -> None:
        store(parts if len(parts) > 1 else "".join(parts))

    if role in MOST_PARTS:
        parts = controls.as_texts(value) if value else []
        st.multiselect(
            label,
            controls.including(overview.header, parts),
            max_selections=max(MOST_PARTS[role], len(parts)),
            placeholder="None",
            width=controls.WIDE,
            **controls.bound(draft, setting, parts, store_parts),
        )
    else:
        # The readers find a known export's columns, and those with a standard name, unless another is named.
        is_found_anyway = (
            guess and role != "cause" and (overview.is_known_export or headers.matches(role, overview.header))
        )
        options = overview.header if is_found_anyway else ["", *overview.header]
        st.selectbox(
            label,
            controls.including(options, [value]),
            format_func=lambda column: column or "None",
            width=controls.NARROW,
            **controls.bound(draft, setting, value, store),
        )
    return bool(value)


def _how_written(draft: Draft, table: str) -> None:
    chosen = draft.choices.chosen
    for key, example in EXAMPLES.items():
        controls.typed(draft, f"{table}.{key}", labels.HOW_WRITTEN[key], example)

    codes = controls.as_texts(chosen.get(f"{table}.missing", []))
    st.multiselect(
        labels.HOW_WRITTEN["missing"],
        codes,
        accept_new_options=True,
        placeholder="such as M",
        width=200,
        **controls.bound(draft, f"{table}.missing", codes),
    )
    share = float(chosen.get(f"{table}.most_dropped", Source.model_fields["most_dropped"].default))
    bound = controls.bound(draft, f"{table}.most_dropped", share)
    st.number_input(labels.HOW_WRITTEN["most_dropped"], 0.0, 1.0, step=0.1, format="%g", width=200, **bound)
    if table == "weather":
        controls.optional(draft, "weather.rain_hours", labels.HOW_WRITTEN["rain_hours"], RAIN_HOURS, "As found")
        label = labels.HOW_WRITTEN["running_total"]
        controls.optional(draft, "weather.running_total", label, [True, False], "As found", _yes_or_no)


def _yes_or_no(answer: bool) -> str:
    return "Yes" if answer else "No"
