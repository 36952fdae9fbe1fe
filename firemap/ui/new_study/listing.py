"""The studies of the workspace, and what can be done with each."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from firemap.errors import InputError
from firemap.inputs.setup import saving
from firemap.store import archive
from firemap.store.results import Results
from firemap.store.workspace import Job, State, jobs
from firemap.study.base import LONGEST_NAME
from firemap.ui import address, downloads, layout, studies
from firemap.ui.new_study import files, messages
from firemap.ui.templating import render

HOME = "pages/plan/briefing.py"
STATES = {"done": "Built.", "cancelled": "Cancelled.", "stopped": "Stopped before its end."}


def show() -> None:
    def rows(shown: Sequence[Job], before: list[State]) -> None:
        states = [job.state for job in shown]
        if states != before:
            st.rerun()
        names = [job.name for job in shown]
        for job, state, name in zip(shown, states, names, strict=True):
            with st.container(border=True, key=f"job_{job.key}"), messages.shown():
                _row(job, state, f"{name} ({job.key})" if names.count(name) > 1 else name)

    if shown := jobs():
        st.subheader("Your studies", anchor=False)
        states = [job.state for job in shown]
        st.fragment(rows, run_every=1 if "running" in states else None)(shown, states)
        layout.note(f"They are kept in {shown[0].folder.parent}, each with its files and its study.toml.")


def _opened(job: Job) -> Results | InputError | None:
    try:
        return studies.open_study(job.results) if job.has_results else None
    except InputError as error:
        return error


def _status(job: Job, state: State, results: Results | InputError | None) -> str:
    if state == "running":
        return f"Building: {job.note('step') or 'Starting'}…"
    sentences = []
    if error := job.error:
        sentences.append(f"The build failed. {messages.worded(error)}")
    elif state != "done" or isinstance(results, Results):
        sentences.append(STATES.get(state, ""))
    if isinstance(results, InputError):
        sentences.append(f"Its results cannot be opened: {results.problem}")
    elif results and state != "done":
        sentences.append("Its earlier results are kept.")
    return " ".join(sentences)


def _row(job: Job, state: State, name: str) -> None:
    results = _opened(job)
    words, buttons = st.columns(2, vertical_alignment="center")
    words.html(render("ui/new_study/templates/study_status.html", name=name, status=_status(job, state, results)))
    with buttons.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if isinstance(results, Results):
            st.page_link(HOME, label="Open", icon=":material/map:", query_params={"study": job.key})
            if downloads.button("Results", job.key):
                downloads.send(f"{job.key}.zip", "application/zip", partial(archive.as_zip, results))
        if state == "running":
            st.button("Cancel", f"cancel_{job.key}", on_click=job.say, args=("cancel", ""))
            return
        has_study = job.study.exists()
        needs_build = state != "done" or not isinstance(results, Results)
        builds = has_study and needs_build and st.button("Build again", f"again_{job.key}")
        edits = has_study and st.button("Edit", f"edit_{job.key}", type="tertiary", icon=":material/edit:")
        new_name = _ask_name(job)
        removes = _ask_removal(job)
    if builds:
        job.start()
    elif edits:
        address.update(edit=job.key)
    elif new_name:
        job.rename(new_name)
    elif removes:
        job.remove()
        if st.query_params.get("study") == job.key:
            address.update(study=None)
    else:
        return
    st.rerun()


def _ask_name(job: Job) -> str | None:
    # The name is in the key so that a new one closes the box.
    key = f"rename_{job.key}_{job.name}"
    with st.popover("Rename", type="tertiary", key=key), st.form(f"{key}_form", border=False):
        name = st.text_input("New name", job.name, LONGEST_NAME, key=f"{key}_name")
        return name.strip() if st.form_submit_button("Save the name") else None


def _ask_removal(job: Job) -> bool:
    with st.popover("Remove", type="tertiary", key=f"remove_{job.key}"):
        lost = "its files and its results"
        if saving.holds_the_irreplaceable(job):
            lost += ", and any forecasts issued or models added, which no build can make again"
        layout.note(f"Delete “{job.name}”, with {lost}? This cannot be undone.")
        return st.button("Yes, delete it", f"delete_{job.key}", type="primary")


def open_zip() -> None:
    given = st.file_uploader("Results that were downloaded from firemap", ["zip"], key=files.uploader_key("zip"))
    if not given:
        return
    with messages.shown():
        job = Job.new(given.name.rpartition(".")[0])
        try:
            archive.unzip(given, given.name, job.results)
        except InputError:
            job.remove()
            raise
        files.empty_uploader("zip")
        st.switch_page(HOME, query_params={"study": job.key})
