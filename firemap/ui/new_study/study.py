"""The controls for the study itself: its name, cells, zones, seasons and causes."""

import zoneinfo
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from firemap.inputs.questions import Candidate, samples_of
from firemap.inputs.setup import causes, zoning
from firemap.inputs.setup.draft import ZONE_COLUMN, Draft
from firemap.inputs.setup.survey import AREA, Survey
from firemap.study.base import LONGEST_NAME
from firemap.ui import layout, text
from firemap.ui.new_study import controls, labels, reading

BOUNDARY_PARTS = "The parts of the boundary"


@cache
def _time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime"})


def show(draft: Draft, surveyed: Survey | None) -> None:
    """It is drawn from the draft alone, so it stays while the files or a choice are in error."""
    if not draft.value("name"):  # no file has been read yet
        return
    st.subheader("The study", anchor=False)
    with layout.controls():
        _name_and_cells(draft)
    with layout.controls():
        _zones(draft, surveyed)
        _holidays(draft)
    with layout.controls():
        _span(draft, "period.season", partial(st.text_input, max_chars=5, help="Month and day"))
    with layout.controls():
        for setting in ("period.train", "period.test"):
            _span(draft, setting, partial(st.number_input, min_value=1800, max_value=2200))
    if draft.choices.chosen.get("fires.columns.cause") != "":
        _causes(draft, surveyed)
    _no_wildfires(draft)


def _name_and_cells(draft: Draft) -> None:
    name = controls.bound(
        draft, "name", str(draft.value("name")), lambda typed: draft.choose("name", typed.strip() or None)
    )
    st.text_input(labels.STUDY["name"], max_chars=LONGEST_NAME, width=240, **name)
    zone = draft.value("timezone") or None
    st.selectbox(labels.STUDY["timezone"], _time_zones(), width=240, **controls.bound(draft, "timezone", zone))
    if size := draft.value("region.cell_km"):
        cell = controls.bound(draft, "region.cell_km", float(size))
        st.number_input(labels.STUDY["region.cell_km"], 0.1, 500.0, step=1.0, format="%g", width=130, **cell)


def _zones(draft: Draft, surveyed: Survey | None) -> None:
    if not draft.files("region.zones.path"):
        _zone_column(draft, surveyed)
    elif zones := reading.overview(draft, "region.zones"):
        column = draft.value("region.zones.name")
        options = controls.including(zones.header, [column] if column else [])
        bound = controls.bound(draft, "region.zones.name", column)
        st.selectbox(labels.STUDY["region.zones.name"], options, width=controls.NARROW, **bound)


def _zone_column(draft: Draft, surveyed: Survey | None) -> None:
    inferred = draft.choices.inferred
    has_parts = bool(inferred.get("region.zones.path"))
    column = draft.value(ZONE_COLUMN) or (BOUNDARY_PARTS if has_parts else "")
    titles = [title.removeprefix(AREA) for title in surveyed.fires if title.startswith(AREA)] if surveyed else []
    can_use_parts = surveyed and surveyed.boundary is not None and 1 < len(surveyed.boundary) <= zoning.MOST_ZONES
    options = [BOUNDARY_PARTS, *titles] if can_use_parts else titles
    if not (options or column):
        return
    samples = {title: samples_of(surveyed.fires[AREA + title]) for title in titles if surveyed}

    def label(option: str) -> str:
        if option in ("", BOUNDARY_PARTS):
            return option or "None"
        return Candidate(option, option, samples.get(option, ())).in_words

    def store(option: str) -> None:
        draft.choose(ZONE_COLUMN, None if option == BOUNDARY_PARTS else option)

    st.selectbox(
        labels.STUDY[ZONE_COLUMN],
        controls.including(["", *options], [column]),
        format_func=label,
        help=f"Fires are counted by zone. A map of zones can be given under “{labels.MORE_FILES}”.",
        width=controls.WIDE,
        **controls.bound(draft, ZONE_COLUMN, column, store),
    )


def _holidays(draft: Draft) -> None:
    code = str(draft.value("holidays") or "")
    st.text_input(
        labels.STUDY["holidays"],
        placeholder="None",
        help="A country’s code, such as FR, or a part’s, such as CA-BC",
        width=controls.NARROW,
        **controls.bound(draft, "holidays", code, lambda typed: draft.choose("holidays", typed.strip())),
    )


def _no_wildfires(draft: Draft) -> None:
    are_kept = draft.choices.chosen.get("fires.skip") == ""
    if are_kept or draft.value("fires.skip"):

        def store(leaves_out: bool) -> None:
            draft.choose("fires.skip", None if leaves_out else "")

        st.checkbox(labels.STUDY["fires.skip"], **controls.bound(draft, "fires.skip", not are_kept, store))


def _span(draft: Draft, setting: str, control: Callable[..., Any]) -> None:
    """The two ends of one setting."""

    def store(end: int, value: Any) -> None:
        ends = list(draft.value(setting))
        ends[end] = value
        draft.choose(setting, ends)

    for end, value in enumerate(draft.value(setting) or ()):
        bound = controls.bound(draft, f"{setting}.{end}", value, partial(store, end))
        control(labels.SPANS[setting][end], width=controls.NARROW, **bound)


def _causes(draft: Draft, surveyed: Survey | None) -> None:
    listed = draft.value("fires.causes") or {}
    written = []
    if surveyed and "cause" in surveyed.fires and surveyed.fires["cause"].nunique() <= causes.MOST_CAUSES:
        written = [cause for cause in surveyed.fires["cause"].value_counts().index if cause]
    if not (written or listed):
        return

    def store(cause: str, values: list[str]) -> None:
        changed = (draft.value("fires.causes") or {}) | {cause: values}
        draft.choose("fires.causes", {name: kept for name, kept in changed.items() if kept})

    for cause in controls.including(labels.USUAL_CAUSES, list(listed)):
        values = controls.as_texts(listed.get(cause, []))
        st.multiselect(
            text.plain(labels.causes(cause)),
            controls.including(written, values),
            placeholder="None",
            help="Any other counts in the totals only. With none, all are one cause.",
            **controls.bound(draft, f"fires.causes.{cause}", values, partial(store, cause)),
        )
