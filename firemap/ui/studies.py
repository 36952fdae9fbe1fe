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
    manifest = path.read_bytes() if path.is_file() else b""
    return _open(folder, manifest)


def folders() -> dict[str, Path]:
    """The served folders and those built on the New study page, by their name in the address."""
    by_name = study_names.named(served_folders())
    if not makes_studies():
        return by_name
    for job in workspace.jobs():
        is_built = (job.results / MANIFEST).exists()
        if is_built and job.results.resolve() not in by_name.values():
            by_name.setdefault(job.folder.name, job.results)
    return by_name


def linked() -> list[str]:
    """The studies that the address could mean."""
    by_name = folders()
    wanted = st.query_params.get("study", "")
    if wanted in by_name:
        return [wanted]
    served = study_names.named(served_folders()).values()
    fitting = study_names.fitting(wanted, served)
    return [name for name, folder in by_name.items() if folder in fitting]


def chosen_name() -> str:
    """The first study, unless the address means exactly one."""
    names = linked()
    return names[0] if len(names) == 1 else next(iter(folders()))


def choose() -> Results:
    """Open the chosen study once for this run, so that a page never mixes two builds."""
    st.session_state["results"] = open_study(folders()[chosen_name()])
    return current()


def has_chosen() -> bool:
    """False until a viewer's first page has opened a study."""
    return "results" in st.session_state


def watch(results: Results) -> None:
    """Run the page again by itself once there are new results, or once it is another day."""
    day_of_drawing = today(results)

    @st.fragment(run_every=WATCH_SECONDS)
    def rerun_if_outdated() -> None:
        if open_study(results.folder) != results.built or today(results) != day_of_drawing:
            st.rerun()

    rerun_if_outdated()


def current() -> Results:
    """The study that was chosen for this run."""
    return st.session_state["results"]
