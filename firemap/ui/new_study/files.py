"""The uploads. An uploader only hands files to the draft, whose list below it is all that counts."""

from collections.abc import Callable
from typing import IO

import streamlit as st

from firemap.errors import InputError
from firemap.inputs.setup.draft import Draft
from firemap.ui import markup, text
from firemap.ui.new_study import labels, messages


def show(draft: Draft) -> None:
    main = st.columns(len(labels.MAIN_SLOTS))
    with st.expander(labels.MORE_FILES, expanded=any(map(draft.files, labels.MORE_SLOTS))):
        more = st.columns(len(labels.MORE_SLOTS))
    slots = labels.MAIN_SLOTS | labels.MORE_SLOTS
    for place, (setting, slot) in zip([*main, *more], slots.items(), strict=True):
        with place, st.container(gap="xsmall", key=f"slot_{setting.replace('.', '_')}"):
            _slot(draft, setting, slot)


def uploader_key(name: str) -> str:
    return f"upload_{name}_{st.session_state.get(f'uploads_{name}', 0)}"


def empty_uploader(name: str) -> None:
    """Streamlit empties an uploader only when its key changes."""
    st.session_state[f"uploads_{name}"] = st.session_state.get(f"uploads_{name}", 0) + 1


def _refusals_key(draft: Draft, setting: str) -> str:
    return f"refused_{draft.folder.name}_{setting}"


def uploader(
    draft: Draft, setting: str, slot: labels.Slot, add: Callable[[list[tuple[str, IO[bytes]]]], list[InputError]]
) -> None:
    """`add` keeps the named files, and returns what is wrong with any that it refuses."""
    key = uploader_key(setting)
    refused = _refusals_key(draft, setting)

    def take() -> None:
        given = st.session_state[key] if slot.several else [st.session_state[key]]
        named = [(file.name, file) for file in given if file]
        if not named:
            return
        try:
            st.session_state[refused] = add(named)
        except InputError as error:
            st.session_state[refused] = [error]
        except OSError as error:
            st.session_state[refused] = [messages.of_disk(error)]
        empty_uploader(setting)

    st.file_uploader(slot.label + slot.hint, list(slot.endings), slot.several, key, on_change=take)


def refusals(draft: Draft, setting: str) -> None:
    for error in st.session_state.get(_refusals_key(draft, setting), ()):
        st.error(text.plain(f"Not added. {messages.worded(error)}"))


def _slot(draft: Draft, setting: str, slot: labels.Slot) -> None:
    uploader(draft, setting, slot, lambda named: draft.add(setting, named, slot.several))
    for path in draft.files(setting):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(markup.paragraph(path.name, "quiet file"), width="content")
            if st.button("Remove", f"remove_{setting}_{path.name}", type="tertiary", icon=":material/close:"):
                with messages.shown():
                    draft.remove(setting, path.name)
                    st.session_state.pop(_refusals_key(draft, setting), None)
                    st.rerun()
    refusals(draft, setting)
