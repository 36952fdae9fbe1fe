"""From an agency's own files to a map."""

import streamlit as st

from firemap.errors import InputError
from firemap.ui import new_study

st.html('<div class="heading"><h1>New study</h1><p>Give the files as they are. They stay on this computer.</p></div>')
new_study.listing()
try:
    stated = new_study.upload()
    if "fires.path" in stated:
        form, side = st.columns([3, 2], gap="large")
        with form:
            for table in (name for name in ("fires", "weather") if f"{name}.path" in stated):
                stated |= new_study.confirm_columns(table, stated[f"{table}.path"])
        with side:
            try:
                new_study.preview(found := new_study.proposal(stated))
            except InputError as error:
                st.error(new_study.in_own_words(error))
                st.stop()
        with form:
            changes = new_study.confirm_study(found, stated["fires.path"])
            if st.button("Build", type="primary"):
                new_study.build(stated, found, changes)
                st.rerun()
except InputError as error:
    st.error(new_study.in_own_words(error))
with st.expander("Open a results zip"):
    new_study.open_zip()
