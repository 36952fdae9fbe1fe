"""The whole form, for a new study or for one that is edited, down to the button that builds it."""

from dataclasses import dataclass

import streamlit as st

from firemap.errors import InputError
from firemap.inputs.questions import Question, Undecided
from firemap.inputs.setup import readiness, saving
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.infer import Proposal
from firemap.inputs.setup.survey import Survey
from firemap.store.workspace import Job, new_study_folder
from firemap.ui import address, layout, text
from firemap.ui.new_study import (
    boundary,
    files,
    findings,
    labels,
    layers,
    messages,
    preview,
    questions,
    reading,
    study,
    tables,
)


@dataclass
class Outcome:
    """How far a draft gets towards a study."""

    survey: Survey | None = None
    proposal: Proposal | None = None
    error: InputError | None = None
    question: Question | None = None  # one that must be answered first


def new() -> None:
    _show(Draft(new_study_folder()), None)


def edit(job: Job) -> None:
    if error := job.error:
        st.warning(text.plain(f"The last build failed. {messages.worded(error)}"))
    _show(saving.reopen(job), job)


def _show(draft: Draft, edited: Job | None) -> None:
    files.show(draft)
    form, side_column = st.columns([3, 2], gap="large")
    if "fires.path" not in draft.choices.chosen:
        with form:
            _buttons(draft, edited, ready=None)
        return

    side = side_column.container(key="new_study_side")
    questions_place = form.container()
    with form.container():
        boundary.show(draft)
    for table in labels.COLUMNS:
        with form.container():
            if draft.files(f"{table}.path"):
                tables.show(draft, table)
    with side.container(), st.spinner("Reading the files"):
        outcome = _work_out(draft)
    proposal = outcome.proposal
    with questions_place:
        questions.show(draft, outcome.question, proposal.questions if proposal else ())
    with form.container():
        study.show(draft, outcome.survey)
    with form.container():
        layers_are_sound = layers.show(draft, proposal)

    with side:
        _buttons(draft, edited, proposal if layers_are_sound and not outcome.error else None)
        with st.container():
            if outcome.error:
                messages.show(outcome.error)
            elif outcome.question:
                layout.note("Answer the question at the top of the form, and the map appears here.")
            elif not layers_are_sound:
                layout.note(f"A layer cannot be used. Its box under “{labels.LAYERS}” says why.")
        if proposal:
            findings.foremost(proposal)
            preview.show(proposal)
            findings.show(proposal)
            preview.credit()


def _work_out(draft: Draft) -> Outcome:
    outcome = Outcome()
    try:
        outcome.survey = reading.survey_of(draft)
        outcome.proposal = reading.proposed(draft, outcome.survey)
        readiness.require_ready(outcome.proposal)
    except Undecided as error:
        outcome.question = error.question
    except InputError as error:
        outcome.error = error
    return outcome


def _buttons(draft: Draft, edited: Job | None, ready: Proposal | None) -> None:
    if not draft.exists:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="form_buttons"):
        builds = st.button("Build", type="primary", disabled=not ready)
        builds_another = edited and st.button(labels.BUILD_AS_NEW, disabled=not ready)
        with st.popover("Discard the changes" if edited else "Start again", type="tertiary"):
            layout.note(
                "This drops what was changed since Build was last pressed."
                if edited
                else "This empties the form of its files."
            )
            discards = st.button("Yes, discard them" if edited else "Yes, empty it")
    with messages.shown():
        if ready and (builds or builds_another):
            job = edited if edited and builds else Job.new(ready.settings["name"])
            saving.save(draft, ready, job)
            job.start()
            leave()
            st.rerun()
        if discards:
            draft.discard()
            leave()
            st.rerun()


def leave() -> None:
    address.update(edit=None)
