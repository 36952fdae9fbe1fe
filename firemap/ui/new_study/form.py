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
from firemap.ui.new_study import files, labels, layers, messages, preview, questions, reading, study, tables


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
    outcome = Outcome()
    form, side = st.columns([3, 2], gap="large")
    layers_are_sound = True
    if "fires.path" in draft.choices.chosen:
        questions_place = form.container()
        for table in labels.COLUMNS:
            with form.container():
                if draft.files(f"{table}.path"):
                    tables.show(draft, table)
        with side.container(), st.spinner("Reading the files"):
            outcome = _work_out(draft)
        with questions_place:
            questions.show(draft, outcome.question, outcome.proposal.questions if outcome.proposal else ())
        with form.container():
            study.show(draft, outcome.survey)
        with form.container():
            layers_are_sound = layers.show(draft, outcome.proposal)
        with side:
            if outcome.proposal:
                preview.show(outcome.proposal)
                study.notes(outcome.proposal)
                preview.credit()
            elif outcome.error and not outcome.survey:
                messages.show(outcome.error)
    with form:
        if outcome.question:
            layout.note("Answer the question at the top of the form first.")
        elif not layers_are_sound:
            layout.note("A layer cannot be used. The message in its box says why.")
        elif outcome.survey and outcome.error:  # it is of a control just above
            messages.show(outcome.error)
        elif outcome.error:
            layout.note("The files cannot be read yet. The message beside their columns says why.")
        _buttons(draft, edited, outcome.proposal if layers_are_sound and not outcome.error else None)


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
