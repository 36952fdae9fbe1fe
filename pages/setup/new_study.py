"""From an agency's own files to a map."""

import streamlit as st

from firemap.store import workspace
from firemap.ui import address
from firemap.ui.new_study import form, listing, messages
from firemap.ui.templating import render


def heading(title: str, lead: str) -> None:
    st.html(render("ui/templates/heading.html", study="", is_simulated=False, title=title, lead=lead))


editable = {job.key: job for job in workspace.jobs() if job.study.exists()}
if edited := editable.get(address.choice("edit", ["", *editable])):
    heading(f"Edit {edited.name}", "Its results and forecasts stay as they are until a build succeeds.")
    st.button("Your studies", type="tertiary", icon=":material/arrow_back:", on_click=form.leave)
    with messages.shown():
        form.edit(edited)
else:
    heading(
        "New study", "Give the files as they are. They stay on this computer, and the form keeps all that you enter."
    )
    with st.container():
        listing.show()
    with st.container(), messages.shown():
        form.new()
    with st.expander("Open a results zip"):
        listing.open_zip()
