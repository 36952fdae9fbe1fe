"""Picking the boundary from a larger file, by a column's values."""

import streamlit as st

from firemap.inputs.questions import Candidate, samples_of
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.placing import as_areas
from firemap.ui import layout
from firemap.ui.new_study import controls, labels, reading

SETTING = "region.boundary"
PICKED_BY = "region.boundary.where"  # the draft remembers the column under this key, until values are picked


def show(draft: Draft) -> None:
    attributes = reading.boundary_attributes(draft)
    if attributes is None:
        return
    stated = as_areas(draft.choices.chosen[SETTING])
    where = stated.get("where", {})
    if not (attributes.values or where):
        return
    remembered = draft.choices.inferred.get(PICKED_BY)
    column = next(iter(where), remembered if remembered in attributes.values else attributes.name_column)
    picked = controls.as_texts(where.get(column, []))

    def store_values(values: list[str]) -> None:
        changed = {name: kept for name, kept in (where | {column: values}).items() if kept}
        draft.choose(SETTING, {"path": stated["path"], "where": changed} if changed else stated["path"])

    def store_column(name: str) -> None:
        draft.choose(SETTING, stated["path"])
        draft.remember({PICKED_BY: name})

    st.subheader("The boundary", anchor=False)
    with layout.controls():
        st.selectbox(
            "Pick its areas by",
            controls.including(list(attributes.values), [column]),
            format_func=lambda name: Candidate(name, name, samples_of(attributes.values.get(name, ()))).in_words,
            width=controls.WIDE,
            **controls.bound(draft, f"{SETTING}.column", column, store_column),
        )
        st.multiselect(
            labels.STUDY[PICKED_BY],
            controls.including(attributes.values.get(column, []), picked),
            placeholder=f"All {attributes.shape_count:,}",
            width=controls.WIDE,
            **controls.bound(draft, PICKED_BY, picked, store_values),
        )
