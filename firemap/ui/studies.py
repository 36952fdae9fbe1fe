"""The study that a viewer has open."""

from functools import lru_cache
from pathlib import Path

import streamlit as st

from firemap.store import workspace
from firemap.store.folder import MANIFEST, whole_manifest
from firemap.store.results import Results
from firemap.store.today import today
from firemap.ui import study_names
from firemap.ui.server import makes_studies, served_folders

WATCH_SECONDS = 10


@lru_cache(maxsize=16)
def _open(folder: Path, manifest: bytes) -> Results:
    """Keyed on the manifest, which holds the contents' digest, so a rebuild is never served stale."""
    return Results(folder, whole_manifest(folder))


def open_study(folder: Path) -> Results:
    path = folder / MANIFEST
    return _open(folder, path.read_bytes() if path.is_file() else b"")


def folders() -> dict[str, Path]:
    """The served folders, by their name in the address."""
    named = study_names.named(served_folders())
    for job in workspace.jobs() if makes_studies() else ():
        if (job.results / MANIFEST).exists() and job.results.resolve() not in named.values():
            named.setdefault(job.folder.name, job.results)
    return named


def linked() -> list[str]:
    """The studies that the address could mean."""
    named = folders()
    wanted = st.query_params.get("study", "")
    if wanted in named:
        return [wanted]
    fitting = study_names.fitting(wanted, study_names.named(served_folders()).values())
    return [name for name, folder in named.items() if folder in fitting]


def chosen_name() -> str:
    """The first study, unless the address means exactly one."""
    names = linked()
    return names[0] if len(names) == 1 else next(iter(folders()))


def choose() -> Results:
    """Open the chosen study once for this run, so that a page never mixes two builds."""
    st.session_state["results"] = open_study(folders()[chosen_name()])
    return current()


def watch(results: Results) -> None:
    """Run the page again by itself once there are new results, or once it is another day."""
    shown = results.built, today(results)

    @st.fragment(run_every=WATCH_SECONDS)
    def look() -> None:
        if (open_study(results.folder), today(results)) != shown:
            st.rerun()

    look()


def current() -> Results:
    return st.session_state["results"]
