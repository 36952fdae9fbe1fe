"""The form in which a forecaster writes notes and overrides.

What is typed lives in the viewer's session, so it outlasts the page's own refresh and a refusal.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.results import days, outlook
from firemap.errors import InputError
from firemap.language import tr
from firemap.operations.forecaster import typed, wording
from firemap.operations.forecaster.editing import Conflict, Editor, account_name
from firemap.operations.forecaster.latest import latest_changes, latest_issue
from firemap.store.folder import Busy, is_demo
from firemap.store.issues import Issue
from firemap.store.results import Results
from firemap.ui import address, layout, text
from firemap.ui.login import editors

if TYPE_CHECKING:
    from firemap.operations.briefing.content import Briefing

WAIT_SECONDS = 10  # for a forecast that is being issued
BLANK_NOTE = {"note": ""}
BLANK_OVERRIDE = {"zone": None, "through": None, "level": None, "expected": None, "reason": ""}


@dataclass(frozen=True)
class _Form:
    results: Results
    shown: Issue

    def key(self, field: str) -> str:
        """Each study has its own, so that a note cannot follow the viewer into another."""
        return f"forecaster {field} {self.results.folder}"

    def kept(self, field: str) -> dict[str, Any]:
        """A widget's settings, by which its value outlasts a run that does not draw it."""
        return {"key": self.key(field), "persist_state": "session"}

    def value(self, field: str) -> Any:
        return st.session_state.get(self.key(field))

    def set(self, field: str, value: Any) -> None:
        st.session_state[self.key(field)] = value

    def follow_page(self) -> None:
        """A change is made on the revision that was on screen when it was begun."""
        is_begun = any(self.value(field) not in (None, "") for field in BLANK_NOTE | BLANK_OVERRIDE)
        if not is_begun or self.value("made on") is None:
            self.set("made on", self.shown)

    def save(self, change: Callable[[Editor], None], blanks: dict[str, Any]) -> None:
        """A button's callback. The right to edit is looked up afresh, as it may have ended since the form was drawn."""
        address.catch_up()
        who = editors.verified_editor()
        if who is None and editors.is_at_private_server():
            who = self.value("who") or ""
        self.set("pending", (who, self.value("made on") or self.shown, change, blanks))

    def carry_out(self) -> None:
        """In the form's own run, where messages are in the reader's language."""
        pending = st.session_state.pop(self.key("pending"), None)
        if not pending:
            return
        who, made_on, change, blanks = pending
        try:
            if who is None:
                raise InputError(tr("Nothing was saved. You may not change this forecast."))
            with st.spinner(tr("Saving")):
                change(Editor(self.results.folder, who, made_on.morning, made_on.revision, WAIT_SECONDS))
        except Busy:
            self.set("refusal", tr("Nothing was saved, since a forecast or a build is running. Try again shortly."))
        except InputError as error:
            self.set("refusal", error.problem)
            if isinstance(error, Conflict):  # now they have been told
                self.set("made on", None)
        else:
            self.set("refusal", None)
            self.set("made on", None)
            for field, blank in blanks.items():
                self.set(field, blank)
            st.toast(tr("Saved as revision {revision}.", revision=made_on.revision + 1))
        st.rerun()


def editor(results: Results, briefing: "Briefing") -> None:
    """The form, for those who may edit the briefing that is shown. Others see nothing."""
    issue = latest_issue(results)
    if issue is None or briefing.morning.is_past or is_demo(results.folder):
        return
    form = _Form(results, issue)
    form.carry_out()
    if editors.verified_editor() or editors.is_at_private_server():
        with st.container(key="forecaster"):
            _draw(form, briefing.morning.forecast.date)
    elif refusal := st.session_state.pop(form.key("refusal"), None):
        st.error(text.plain(refusal))


def _draw(form: _Form, dates: np.ndarray) -> None:
    form.follow_page()
    with st.expander(tr("Add a note, or override the model"), icon=":material/edit_note:", key="forecaster_form"):
        with st.container():  # always there, so that a refusal does not move the fields
            if refusal := form.value("refusal"):
                st.error(text.plain(refusal))
        if not editors.verified_editor():
            st.text_input(tr("Your name"), account_name(), width=280, **form.kept("who"))
        for_note, for_override = st.columns([2, 3], gap="large")
        with for_note:
            _note_fields(form)
        with for_override:
            _override_fields(form, np.datetime_as_string(dates).tolist())
        _withdrawals(form)


def _note_fields(form: _Form) -> None:
    st.text_area(tr("Note for this morning"), max_chars=typed.LONGEST_NOTE, height=150, **form.kept("note"))

    def change(author: Editor) -> None:
        author.note(form.value("note"))

    st.button(tr("Add the note"), on_click=form.save, args=(change, BLANK_NOTE))


def _override_fields(form: _Form, dates: list[str]) -> None:
    def choice(label: str, field: str, options: list[str], placeholder: str, **settings: Any) -> None:
        st.selectbox(label, options, index=None, placeholder=placeholder, **form.kept(field), **settings)

    def day(date: str) -> str:
        return text.day(np.datetime64(date))

    zone, first, last = st.columns(3)
    with zone:
        choice(tr("Zone to override"), "zone", days.region_and_zones(form.results), tr("Choose a zone"))
    with first:
        st.selectbox(tr("First day"), dates, format_func=day, **form.kept("date"))
    with last:
        choice(tr("Last day"), "through", dates, tr("The same day"), format_func=day)
    level, expected, _ = st.columns(3)
    with level:
        choice(tr("New level"), "level", outlook.level_names(form.results), tr("Follow the fires"))
    with expected:
        label = tr("Fires a day, all causes")
        st.number_input(
            label, value=None, step=0.5, format="%.1f", placeholder=tr("The model’s"), **form.kept("expected")
        )
    st.text_input(tr("Reason"), max_chars=typed.LONGEST_REASON, **form.kept("reason"))

    def change(author: Editor) -> None:
        if form.value("zone") is None:
            raise InputError(tr("Choose the zone to override."))
        author.override(*map(form.value, ("zone", "date", "through", "level", "expected", "reason")))

    st.button(tr("Save the override"), on_click=form.save, args=(change, BLANK_OVERRIDE))


def _withdrawals(form: _Form) -> None:
    def offer(words: str, key: str, change: Callable[[Editor], None]) -> None:
        line, button = st.columns([6, 1], vertical_alignment="center")
        line.text(words)
        button.button(tr("Withdraw"), key=form.key(f"withdraw {key}"), on_click=form.save, args=(change, {}))

    changes = latest_changes(form.results)
    for note in changes.notes:
        offer(wording.of_note(note), str(note.number), partial(Editor.withdraw_note, number=note.number))
    for run in wording.runs(changes.standing):
        place: dict[str, Any] = {"zone": run[0].zone, "first": str(run[0].date), "last": str(run[-1].date)}
        offer(wording.of_run(run), " ".join(place.values()), partial(Editor.withdraw_override, **place))


def overrides_notice(results: Results, date: np.datetime64) -> None:
    """For a page that shows the model's own figures of a day, so that it does not silently contradict the briefing."""
    overrides = [override for override in latest_changes(results).overrides if override.date == date]
    if overrides:
        lead = tr("These figures are the model’s. In the briefing, a forecaster has overridden some:")
        layout.banner(" ".join([lead, *(wording.of_run([override]) for override in overrides)]), "past")
