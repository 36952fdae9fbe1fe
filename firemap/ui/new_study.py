"""Making a study in the browser: from uploads, through a check of the columns, to a build."""

import re
import shutil
import tempfile
import zoneinfo
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
import shapely
import streamlit as st

from firemap.errors import InputError
from firemap.inputs import units, uploads
from firemap.inputs.files import Files
from firemap.inputs.setup import columns, infer, writing
from firemap.inputs.weather import is_gridded
from firemap.names import READINGS
from firemap.store import archive
from firemap.store.workspace import Job, jobs
from firemap.study import Study
from firemap.ui import layout, plots, studies, text

Settings = dict[str, Any]
# By setting: its label, the endings that it takes, and whether several files.
UPLOADS = {
    "fires.path": ("Fires: a row for each", uploads.ENDINGS, True),
    "weather.path": ("Weather (optional)", uploads.ENDINGS + uploads.GRIDS, True),
    "region.boundary": ("Boundary (optional)", uploads.MAP_ENDINGS, False),
    "region.zones.path": ("Zones", uploads.MAP_ENDINGS, False),
    "weather.places.path": ("Stations’ positions, if the weather has none", uploads.ENDINGS, False),
    "fires.places.path": ("Places’ positions, if the fires have none", uploads.ENDINGS, False),
}
ROLES = {
    "fires": ("date", "lat", "lon", "size", "cause"),
    "weather": ("date", "time", "lat", "lon", "station", *READINGS),
}
LABELS = {"lat": "Latitude or y", "lon": "Longitude or x", "rh": "Humidity", "temp": "Temperature"}
# The readers' messages name the settings of a study file, and this page has controls in their place.
REMEDIES = {
    r"Name the one that holds it, .*?'( and \d+ more)?\.(?= If|$)": "Choose it on the left.",
    r"in weather\.columns\.(\w+)": r"under “\1” on the left",
    r"name it in \w+\.places": "upload that under “More files”",
    r"under \[(\w+)\], as in (date_format|crs) =": r"under “How the \1 table is written”, such as",
    r"Set \w+\.units\.\w+ to the file's unit": "Choose its unit on the left",
}
STATES = {"done": "Built.", "cancelled": "Cancelled.", "stopped": "Stopped before its end."}
MOST_DRAWN = 5000


def _scratch() -> Path:
    """It goes when the viewer's session does."""
    if "uploads" not in st.session_state:
        st.session_state["uploads"] = tempfile.TemporaryDirectory(prefix="firemap-")
    return Path(st.session_state["uploads"].name)


def _round() -> int:
    """Changing it empties the form."""
    return st.session_state.setdefault("round", 0)


def upload() -> Settings:
    """The paths of what has been uploaded, by setting."""
    places = [*st.columns(3), *st.expander("More files").columns(3)]
    paths, kept = {}, st.session_state.setdefault("kept", {})
    for place, (setting, (label, endings, several)) in zip(places, UPLOADS.items(), strict=True):
        given: Any = place.file_uploader(
            label, list(endings), accept_multiple_files=several, key=f"{setting}{_round()}"
        )
        if files := given if several else [given] * bool(given):
            if (key := tuple(file.file_id for file in files)) not in kept:
                folder = _scratch() / f"{setting.removesuffix('.path')}-{len(kept)}"
                kept[key] = uploads.keep([(file.name, file) for file in files], folder), files[0].name
            paths[setting] = kept[key][0]
    return paths


def in_own_words(error: InputError) -> str:
    """With the files as the viewer named them."""
    words = str(error)
    for pattern, name in st.session_state.get("kept", {}).values():
        words = re.sub(re.escape(str(Path(pattern).parent)) + r"[/\\]file[\w*.-]*", name.replace("\\", ""), words)
    words = re.sub(r"\bfile\d+\.\w+ row", "row", words)
    for setting, control in REMEDIES.items():
        words = re.sub(setting, control, words)
    return text.plain(words)


@lru_cache(maxsize=4)
def _glance(pattern: str, table: str) -> tuple[list[str], Settings] | None:
    path = Files(Path()).find(pattern, f"{table}.path")[0]
    if is_gridded(path):
        return None
    seen = columns.glance(path, table, {})
    return seen.header, seen.settings["columns"]


def confirm_columns(table: str, pattern: str) -> Settings:
    """Only what the viewer has changed."""
    if not (seen := _glance(pattern, table)):
        return {}
    (header, guessed), changed = seen, Settings()
    st.subheader(f"Columns of the {table}", anchor=False)
    with layout.controls():
        for role in ROLES[table]:
            label, key, guess = LABELS.get(role, role.capitalize()), f"{pattern}{role}", guessed.get(role, "")
            if role == "date":
                guess = [guess] * bool(guess) if isinstance(guess, str) else guess
                parts = st.multiselect(
                    "Date, or year, month and day", header, guess, key=key, max_selections=3, width=305
                )
                chosen: Any = parts if len(parts) > 1 or parts == guess else "".join(parts)
            else:
                options = ["", *header]
                chosen = st.selectbox(label, options, options.index(guess), lambda own: own or "None", key, width=145)
            changed |= {f"{table}.columns.{role}": chosen} if chosen != guess else {}
        for role in (
            own
            for own in ROLES[table]
            if own in units.UNITS and changed.get(f"{table}.columns.{own}", guessed.get(own))
        ):
            label, options = f"{LABELS.get(role, role.capitalize())} unit", list(units.UNITS[role])
            if unit := st.selectbox(
                label, options, None, key=f"{pattern}{role}unit", placeholder="As found", width=145
            ):
                changed[f"{table}.units.{role}"] = unit
    with st.expander(f"How the {table} table is written"), layout.controls():
        for name, label, example in (
            ("date_format", "Form of the dates", "%d/%m/%Y"),
            ("crs", "Projection", "EPSG:3005"),
        ):
            if typed := st.text_input(
                label, key=f"{pattern}{name}", placeholder=f"such as {example}", width=200
            ).strip():
                if name == "crs" and not re.fullmatch(r"(?i)(EPSG:|ESRI:)?\d+", typed):
                    raise InputError("Give the projection by its code, such as EPSG:3005.")
                changed[f"{table}.{name}"] = typed
    return changed


def proposal(stated: Settings) -> infer.Proposal:
    if st.session_state.get("proposed", (None,))[0] != stated:
        with st.spinner("Reading the files"):
            st.session_state["proposed"] = stated, infer.propose(writing.nested(stated))
    return st.session_state["proposed"][1]


def preview(found: infer.Proposal) -> None:
    assert found.boundary is not None
    fires, stations = found.fires[:: -(-len(found.fires) // MOST_DRAWN)], found.stations.reindex(columns=["lon", "lat"])
    rings = shapely.get_rings(shapely.get_parts(found.boundary.simplify(0.005).array))
    west, south, east, north = found.boundary.total_bounds
    outline = np.vstack([np.r_[shapely.get_coordinates(ring), [[np.nan] * 2]] for ring in rings])
    traces = [
        go.Scatter(x=outline[:, 0], y=outline[:, 1], name="Boundary", mode="lines", line={"color": plots.OBSERVED})
    ]
    for name, own, marker in (
        ("Fires", fires, {"color": plots.WARM, "size": 3, "opacity": 0.5}),
        ("Weather", stations.drop_duplicates(), {"color": plots.COOL, "size": 8, "symbol": "triangle-up"}),
    ):
        lon = (own["lon"] - west + 90) % 360 + west - 90
        traces += [go.Scatter(x=lon, y=own["lat"], name=name, mode="markers", marker=marker)] * bool(len(own))
    shape = {"scaleanchor": "x", "scaleratio": 1 / np.cos(np.radians((south + north) / 2)), "ticksuffix": "°"}
    plots.plot(traces, "preview", {"ticksuffix": "°", "range": [west, east]}, shape | {"range": [south, north]}, 440)
    dates = found.fires["date"]
    layout.note(f"{len(dates):,} fires, from {dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}.")


def confirm_study(found: infer.Proposal, pattern: str) -> Settings:
    own, changed = found.settings, {}
    st.subheader("The study", anchor=False)
    name = next(name for path, name in st.session_state["kept"].values() if path == pattern).split(".")[0][:80]
    zones = sorted(zoneinfo.available_timezones() - {"localtime"})
    with layout.controls():
        changed["name"] = st.text_input("Name", name, 80, width=240).strip() or "Study"
        changed["timezone"] = st.selectbox("Time zone", zones, zones.index(own["timezone"]), width=240)
        changed["region.cell_km"] = st.number_input(
            "Cell (km)", 0.1, 500.0, 1.0 * own["region"]["cell_km"], 1.0, "%g", width=130
        )
    with layout.controls():
        changed["period.season"] = [
            st.text_input(label, value, 5, help="Month and day", width=145)
            for label, value in zip(("Season from", "Season to"), own["period"]["season"], strict=True)
        ]
        for key, word in (("train", "Train"), ("test", "Test")):
            ends = zip((f"{word} from", f"{word} to"), own["period"][key], strict=True)
            changed[f"period.{key}"] = [st.number_input(label, 1800, 2200, year, width=145) for label, year in ends]
    if found.causes:
        listed, about = (
            own["fires"].get("causes", {}),
            "Any other counts in the totals only. With none, all are one cause.",
        )
        chosen = {
            cause: st.multiselect(f"{cause.capitalize()} causes", found.causes, listed.get(cause), help=about)
            for cause in ("human", "lightning")
        }
        changed["fires.causes"] = {cause: names for cause, names in chosen.items() if names}
    layout.note("All causes are taken as one." * (not changed.get("fires.causes")))
    for table in (name for name in ("fires", "weather") if own.get(name, {}).get("units")):
        doubt = found.remarks.get(f"{table}.units.*")
        read = ", ".join(f"{role} in {unit}" for role, unit in own[table]["units"].items())
        layout.note(f"Units of the {table}: {read}." + f" Check these: {doubt}." * bool(doubt))
    return changed


def build(stated: Settings, found: infer.Proposal, changes: Settings) -> None:
    """The uploads move into a folder of the study's own."""
    settings = infer.merged(found.settings, writing.nested(changes))
    infer.validated(Study, settings)
    job = Job.new(settings["name"])
    for setting in UPLOADS.keys() & stated.keys():
        folder = Path(stated[setting]).parent
        shutil.move(folder, job.folder / folder.name)
        settings = infer.merged(
            settings, writing.nested({setting: str(job.folder / folder.name / Path(stated[setting]).name)})
        )
    writing.write_study(writing.nested(stated), job.study, replace(found, settings=settings))
    job.start()
    st.session_state.update(round=_round() + 1, kept={}, proposed=(None,))
    del st.session_state["uploads"]


def open_zip() -> None:
    if given := st.file_uploader("Results that were downloaded from firemap", ["zip"], key=f"zip{_round()}"):
        job = Job.new(given.name.rpartition(".")[0])
        try:
            archive.unzip(given, given.name, job.results)
        except InputError as error:
            job.folder.rmdir()
            st.error(text.plain(str(error)))
            return
        st.session_state["round"] += 1
        st.switch_page("pages/plan/briefing.py", query_params={"study": job.folder.name})


def listing() -> None:
    def show(shown: Sequence[Job], before: list[str]) -> None:
        if (states := [job.state for job in shown]) != before:
            st.rerun()
        for job, state in zip(shown, states, strict=True):
            with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"job_{job.folder.name}"):
                _job(job, state)

    if shown := jobs():
        st.subheader("Your studies", anchor=False)
        states = [job.state for job in shown]
        st.fragment(show, run_every=1 if "running" in states else None)(shown, states)
        layout.note(f"They are kept in {shown[0].folder.parent}, each with its files and its study.toml.")


def _job(job: Job, state: str) -> None:
    key = job.folder.name
    words = (
        job.note("error") if state == "failed" else STATES.get(state) or f"Building: {job.note('step') or 'Starting'}…"
    )
    st.html(f'<p role="status"><b>{text.escape(key)}</b> {text.escape(words or "")}</p>', width="stretch")
    if state == "running":
        st.button("Cancel", f"cancel_{key}", on_click=job.say, args=("cancel", ""))
    elif state == "done":
        st.page_link("pages/plan/briefing.py", label="Open", icon=":material/map:", query_params={"study": key})
        make = partial(archive.as_zip, studies.open_study(job.results))
        st.download_button(
            "Results",
            make,
            f"{key}.zip",
            "application/zip",
            f"zip_{key}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    else:
        st.button("Build again", f"again_{key}", on_click=job.start)
