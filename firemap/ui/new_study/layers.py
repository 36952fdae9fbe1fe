"""The study's further layers: a row of controls for each file."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.infer import Proposal
from firemap.inputs.setup.layer_files import HEIGHTS, Contents
from firemap.inputs.setup.settings import Settings
from firemap.study.base import LONGEST_NAME
from firemap.ui import layout, markup
from firemap.ui.new_study import controls, files, labels, messages, reading

KINDS = {"raster": "a raster", "points": "points", "lines": "lines", "polygons": "areas"}
USE_KEYS = ("categorical", "column", "measure", "sum")  # those of a layer's settings that say what it gives
AS_IN_FILE = "As its study.toml says"


def show(draft: Draft, proposal: Proposal | None) -> bool:
    """Returns whether they can all be used."""
    st.subheader(labels.LAYERS, anchor=False)
    layout.note(_lead(proposal))
    with st.container(gap="xsmall", key="slot_layers"):
        files.uploader(draft, "layers", labels.LAYER_SLOT, draft.add_layers)
        files.refusals(draft, "layers")
    are_sound = True
    for layer in draft.layers:
        with st.container(border=True, gap="xsmall", key=f"layer_{_key(layer)}"):
            try:
                _row(draft, layer)
                if proposal:
                    reading.require_usable(draft, layer, proposal)
            except InputError as error:
                messages.show(error)
                are_sound = False
    return are_sound


def _lead(proposal: Proposal | None) -> str:
    lead = f"Add your own, such as fuels or roads. A raster named “{HEIGHTS}” takes the place of the built-in heights."
    in_study = proposal.settings.get("layers", []) if proposal else []
    built_in = [layer["name"] for layer in in_study if "builtin" in layer]
    return f"Built in: {', '.join(built_in)}. {lead}" if built_in else lead


def _key(layer: Settings) -> str:
    """A study file may list one file twice."""
    return f"{layer['path']}_{layer['name']}"


def _row(draft: Draft, layer: Settings) -> None:
    def change(changes: Settings) -> None:
        draft.change_layer(layer["name"], changes)

    def bound(part: str, value: Any, store: Any) -> dict[str, Any]:
        return controls.bound(draft, f"layers.{_key(layer)}.{part}", value, store)

    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.empty()
        if st.button("Remove", f"remove_layer_{_key(layer)}", type="tertiary", icon=":material/close:"):
            draft.remove_layer(layer["name"])
            st.rerun()
    file_name = Path(layer["path"]).name
    title.html(markup.paragraph(file_name, "quiet file"), width="content")
    held = reading.layer_contents(draft, layer)
    title.html(markup.paragraph(f"{file_name}: {KINDS[held.kind]}", "quiet file"), width="content")

    uses = _uses(held)
    stated = {key: layer[key] for key in USE_KEYS if layer.get(key)}
    if stated not in uses.values():
        uses[AS_IN_FILE] = stated
    use = next(label for label, settings in uses.items() if settings == stated)
    with layout.controls():
        name = bound("name", layer["name"], lambda typed: change({"name": typed.strip() or layer["name"]}))
        st.text_input(labels.LAYER["name"], max_chars=LONGEST_NAME, width=200, **name)
        chosen_use = bound("use", use, lambda label: change(dict.fromkeys(USE_KEYS) | uses[label]))
        st.selectbox(labels.LAYER["measure"], list(uses), width=controls.WIDE, **chosen_use)
    if not held.table_header:
        return

    def store_column(role: str, column: str) -> None:
        change({"columns": layer.get("columns", {}) | {role: column}})

    with layout.controls():
        for role in ("lat", "lon"):
            column = layer.get("columns", {}).get(role) or next(iter(headers.usual(role, held.table_header)), None)
            options = controls.including(held.table_header, [column] if column else [])
            chosen_column = bound(role, column, partial(store_column, role))
            st.selectbox(labels.LAYER[f"columns.{role}"], options, width=controls.NARROW, **chosen_column)
        crs = bound("crs", layer.get("crs", ""), lambda typed: change({"crs": typed.strip() or None}))
        st.text_input(labels.LAYER["crs"], placeholder="if not in degrees", width=200, **crs)


def _uses(held: Contents) -> dict[str, Settings]:
    """The settings of each way to use a file, by its label."""
    if held.kind == "raster":
        return {
            "Numbers": {},
            "Classes, such as fuel types": {"categorical": True},
            "Compass directions": {"measure": "direction"},
        }
    if held.kind == "lines":
        return {"Length in each cell": {}, "Distance to the nearest": {"measure": "distance"}}
    uses: dict[str, Settings]
    if held.kind == "points":
        uses = {"Distance to the nearest": {}, "Number of points nearby": {"measure": "sum"}}
        return uses | {f"Sum of “{column}” nearby": {"sum": column} for column in held.number_columns}
    uses = {"Inside or outside": {}, "Distance to the nearest": {"measure": "distance"}}
    uses |= {f"Classes in “{column}”": {"categorical": True, "column": column} for column in held.class_columns}
    return uses | {f"Numbers in “{column}”": {"column": column} for column in held.number_columns}
