"""What surrounds every page: the menu, the study picker and the error message."""

from itertools import groupby
from pathlib import Path

import streamlit as st

from firemap.errors import InputError
from firemap.store.results import Results
from firemap.ui import address, day_pickers, markup, studies, text
from firemap.ui.login import in_page
from firemap.ui.menu import NEW_STUDY_PAGE, Entry

MENU = "menu"
KEPT = ("model", "cause", "alpha", "beta", "layer", "basemap", "part", "view")
STYLE = markup.style("pages.css", "map/stations.css")
ICON = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'><path fill='#fdd276' d='M0 0h8v8H0z'/>"
    "<path fill='#f9923f' d='M8 0h8v8H8zM0 8h8v8H0z'/><path fill='#b8391f' d='M8 8h8v8H8z'/></svg>"
)


def show(page: st.Page, menu: list[Entry]) -> None:
    st.set_page_config(page_title=f"{page.title} · firemap", page_icon=ICON, layout="wide", initial_sidebar_state=220)
    st.html(STYLE)
    address.begin_run()
    with st.sidebar:
        st.html('<div class="brand"><i></i>firemap</div>')
        _study_picker()
        menu_place = st.container()
        in_page.logout_button()  # even if the study cannot be opened
    try:
        results = studies.choose()
        offered = [entry for entry in menu if entry.needs in results.manifest]
        with menu_place:
            _menu(offered, results, is_on_briefing=not page.url_path)
        if not page.url_path and offered[0] is not menu[0]:  # the study has nothing for the home page
            st.switch_page(offered[0].page, query_params=address.carried())
        if credit := text.credit(results.study):
            st.sidebar.html(f'<p class="credit">{text.escape(credit)}</p>')
        _warn_of_unclear_link(results.name)
    except InputError as error:
        # The page that lists the studies needs none, and is where a damaged one is rebuilt or removed.
        for entry in menu:
            if entry.page.url_path == NEW_STUDY_PAGE.address:
                menu_place.page_link(entry.page, icon=f":material/{entry.icon}:", width="stretch")
        if page.url_path != NEW_STUDY_PAGE.address:
            _tell(error)
            return
    try:
        page.run()
    except InputError as error:
        _tell(error)


def _tell(error: InputError) -> None:
    st.info(text.plain(str(error)), icon=":material/info:")


def _warn_of_unclear_link(shown: str) -> None:
    wanted = st.query_params.get("study")
    names = studies.linked()
    if not wanted or len(names) == 1:
        return
    problem = f"could be {' or '.join(sorted(names))}" if names else "is not served here"
    st.warning(text.plain(f"This link is to a study {wanted!r}, which {problem}. This is {shown}."))


@st.fragment(key=MENU)
def _menu(menu: list[Entry], results: Results, is_on_briefing: bool) -> None:
    """Streamlit's own menu would drop the choices from the address."""
    has_past_date = results.has_daily_maps and day_pickers.is_past(results.current)
    for section, entries in groupby(menu, lambda entry: entry.section):
        with st.container(gap="xxsmall"):
            st.html(f'<div class="section">{section}</div>')
            for entry in entries:
                # The briefing never shows a past day, so none is carried to it or on from it.
                meets_briefing = is_on_briefing or not entry.page.url_path
                choices = address.carried(date=None) if has_past_date and meets_briefing else address.carried()
                st.page_link(entry.page, icon=f":material/{entry.icon}:", query_params=choices, width="stretch")


def _study_picker() -> None:
    if len(folders := studies.folders()) < 2:
        return
    names = {key: _name(folder) for key, folder in folders.items()}
    labels = {key: f"{name} ({key})" if list(names.values()).count(name) > 1 else name for key, name in names.items()}

    def store(study: str) -> None:
        # A day, cell, zone or list means something else in another study.
        kept = {name: values for name, values in address.carried().items() if name in KEPT}
        address.replace(kept | {"study": [study]})

    chosen = studies.chosen_name()
    st.selectbox("Study", list(folders), format_func=labels.__getitem__, **address.bound("study", chosen, store))


def _name(folder: Path) -> str:
    try:
        return studies.open_study(folder).name
    except InputError:
        return folder.name
