"""What surrounds every page: the menu, the study picker and the error message."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from firemap.errors import InputError
from firemap.ui import address, markup, studies, text
from firemap.ui.login import in_page

MENU = "menu"
NEW_STUDY = "new"
KEPT = ("model", "cause", "alpha", "beta", "layer", "basemap", "part", "view")
STYLE = markup.style("pages.css", "map/stations.css")
ICON = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path fill='#fdd276' d='M0 0h8v8H0z'/>"
    "<path fill='#f9923f' d='M8 0h8v8H8zM0 8h8v8H0z'/><path fill='#b8391f' d='M8 8h8v8H8z'/></svg>"
)


class Entry(NamedTuple):
    section: str
    page: st.Page
    icon: str
    needs: str  # a key of the manifest


def show(page: st.Page, menu: list[Entry]) -> None:
    st.set_page_config(page_title=f"{page.title} · firemap", page_icon=ICON, layout="wide", initial_sidebar_state=220)
    st.html(STYLE)
    with st.sidebar:
        st.html('<div class="brand"><i></i>firemap</div>')
        _study_picker()
        menu_place = st.container()
        in_page.logout_button()  # even if the study cannot be opened
    try:
        if page.url_path == NEW_STUDY and not _opens():  # that is where a damaged study is rebuilt or removed
            with menu_place:
                _menu([entry for entry in menu if entry.page.url_path == NEW_STUDY])
            page.run()
            return
        results = studies.choose()
        offered = [entry for entry in menu if entry.needs in results.manifest]
        with menu_place:
            _menu(offered)
        if not page.url_path and offered[0] is not menu[0]:  # the study has nothing for the home page
            st.switch_page(offered[0].page, query_params=address.carried())
        if credit := text.credit(results.study):
            st.sidebar.html(f'<p class="credit">{text.escape(credit)}</p>')
        _warn_of_unclear_link(results.name)
        page.run()
    except InputError as error:
        st.info(text.plain(str(error)), icon=":material/info:")
        for entry in menu if not _opens() else ():
            if entry.page.url_path == NEW_STUDY:
                st.page_link(entry.page, label="Your studies", icon=f":material/{entry.icon}:")


def _opens() -> bool:
    try:
        studies.choose()
    except InputError:
        return False
    return True


def _warn_of_unclear_link(shown: str) -> None:
    wanted = st.query_params.get("study")
    names = studies.linked()
    if not wanted or len(names) == 1:
        return
    problem = f"could be {' or '.join(sorted(names))}" if names else "is not served here"
    st.warning(text.plain(f"This link is to a study {wanted!r}, which {problem}. This is {shown}."))


@st.fragment(key=MENU)
def _menu(menu: list[Entry]) -> None:
    """Streamlit's own menu would drop the choices from the address."""
    for section, entries in groupby(menu, lambda entry: entry.section):
        with st.container(gap="xxsmall"):
            st.html(f'<div class="section">{section}</div>')
            for _, page, icon, _ in entries:
                st.page_link(page, icon=f":material/{icon}:", query_params=address.carried(), width="stretch")


def _study_picker() -> None:
    if len(folders := studies.folders()) < 2:
        return
    names = {key: _name(folder) for key, folder in folders.items()}
    labels = {key: f"{name} ({key})" if list(names.values()).count(name) > 1 else name for key, name in names.items()}

    def store(study: str) -> None:
        # A day, cell, zone or list means something else in another study.
        st.query_params.from_dict(
            {name: st.query_params[name] for name in KEPT if name in st.query_params} | {"study": study}
        )

    chosen = studies.chosen_name()
    st.selectbox("Study", list(folders), format_func=labels.__getitem__, **address.bound("study", chosen, store))


def _name(folder: Path) -> str:
    try:
        return studies.open_study(folder).name
    except InputError:
        return folder.name
