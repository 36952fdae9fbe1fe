"""The viewer's language and units. The study gives the defaults, and the address any choice."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from firemap.errors import InputError
from firemap.language import Reader, forms, reading_as, tr, translation_note
from firemap.language.catalogue import ENGLISH, base_of, languages, standard_tag
from firemap.language.reader import UNIT_SYSTEMS, find_with, keep_for_thread
from firemap.ui import address, text
from firemap.ui.templating import render

LANGUAGE = "lang"  # in the address
UNITS = "units"
IN_SESSION = "reader"


def _of_session() -> Reader | None:
    """A fragment or a callback runs without the rest of its page, in a new thread of the same viewer's."""
    if get_script_run_ctx(suppress_warning=True) is None:
        return None
    found = st.session_state.get(IN_SESSION)
    if found:
        keep_for_thread(found)
    return found


find_with(_of_session)


def put_in_force(chosen: Reader) -> None:
    st.session_state[IN_SESSION] = chosen
    keep_for_thread(chosen)


def _is_offered(language: str) -> bool:
    tag = standard_tag(language)
    return tag is not None and bool({tag, base_of(tag)} & set(languages()))


def chosen(study: Mapping[str, Any]) -> tuple[Reader, str]:
    """What the address asks for, and why not if a catalogue is missing or broken. The page is then in English."""
    units = st.query_params.get(UNITS, "").lower()
    stated_units = units if units in UNIT_SYSTEMS else None
    try:
        language = st.query_params.get(LANGUAGE, "")
        return Reader.of_study(study, language if _is_offered(language) else None, stated_units), ""
    except InputError as error:
        units_of_study = (study.get("briefing") or {}).get("units") or Reader.units
        return Reader(ENGLISH, stated_units or units_of_study), str(error)


def pickers(viewer: Reader, of_page: Reader) -> None:
    """They are labelled in the viewer's language even on an English page, since that is who must find them."""
    offered = [viewer.language]
    with suppress(InputError):
        offered = list(dict.fromkeys([*languages(), viewer.language]))
    with reading_as(viewer), st.container(key="reader", gap="xsmall"):
        names = {language: forms.language_name(language) for language in offered}
        _picker(tr("Language"), LANGUAGE, names, viewer.language)
        _picker(tr("Units"), UNITS, {"metric": tr("Metric units"), "us": tr("US units")}, viewer.units)
        notes = [translation_note()] if of_page == viewer else []
        if base_of(viewer.language) != ENGLISH or viewer.units != Reader.units:
            notes.append(tr("The analyst’s pages are in English, with metric units."))
        html = render("ui/templates/language.html", note=" ".join(notes).strip(), viewer=viewer, of_page=of_page)
        st.html(html, unsafe_allow_javascript=True)


def _picker(label: str, name: str, options: dict[str, str], value: str) -> None:
    binding = address.bound(name, value)
    st.selectbox(
        text.label(label), list(options), format_func=options.__getitem__, label_visibility="collapsed", **binding
    )
