"""A picker for each choice that the files leave open. One that has been answered stays, so that it can be changed."""

import streamlit as st

from firemap.inputs.questions import Question
from firemap.inputs.setup.draft import Draft
from firemap.ui import text
from firemap.ui.new_study import controls

MOST_IN_VIEW = 8  # candidates. More go in a list that can be searched


def show(draft: Draft, blocking: Question | None, optional: tuple[Question, ...]) -> None:
    """The study is built by an optional question's first candidate until another is picked."""
    chosen = draft.choices.chosen
    answered = [question for question in draft.asked if question.setting in chosen]
    by_setting = {question.setting: question for question in [*answered, *optional, *filter(None, [blocking])]}
    if not by_setting:
        return
    with st.container(border=True, key="questions"):
        st.subheader("The files leave this open", anchor=False)
        for setting, question in by_setting.items():
            values = [candidate.value for candidate in question.candidates]
            if setting in chosen:
                number = values.index(chosen[setting]) if chosen[setting] in values else None
            else:
                number = None if question is blocking else 0
            _picker(draft, question, number)


def _picker(draft: Draft, question: Question, number: int | None) -> None:
    candidates = question.candidates
    wording = text.plain(question.wording)
    numbers = range(len(candidates))
    bound = controls.bound(draft, f"question.{question.setting}", number, lambda picked: draft.answer(question, picked))
    if len(candidates) > MOST_IN_VIEW:
        st.selectbox(wording, numbers, None, lambda number: candidates[number].in_words, **bound)
        return
    samples = [text.plain(", ".join(candidate.samples)) for candidate in candidates]
    st.radio(wording, numbers, None, lambda number: text.plain(candidates[number].label), captions=samples, **bound)
