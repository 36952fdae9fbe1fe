"""What surrounds every page: the menu, the study picker and the error message."""

from collections import Counter
from contextlib import nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

import streamlit as st

from firemap.errors import InputError
from firemap.language import Reader, mark, tr
from firemap.language.catalogue import ENGLISH, base_of
from firemap.language.stored import retold
from firemap.operations.tour import views as tour
from firemap.store.results import Results
from firemap.ui import address, day_pickers, markup, studies, text, viewer
from firemap.ui.login import in_page
from firemap.ui.menu import FINDINGS_PAGE, MAIN_VIEWS, MENU, NEW_STUDY_PAGE, PLANNING, Entry
from firemap.ui.templating import render

# A day, cell, zone or list means something else in another study.
KEPT_BETWEEN_STUDIES = ("model", "cause", "alpha", "beta", "layer", "basemap", "part", "view", "lang", "units")
OF_A_PAST_ISSUE = ("issued", "revision")
STYLE = markup.style("pages.css", "map/stations.css")
ICON = Path(__file__).with_name("icon.svg").read_text(encoding="utf-8")
SIDEBAR_WIDTH = 220


def show(page: st.Page, menu: list[Entry]) -> None:
    chosen_reader, language_problem = viewer.chosen(_chosen_study())
    is_planning = any(entry.page.url_path == page.url_path and entry.section == PLANNING for entry in menu)
    page_reader = chosen_reader if is_planning else Reader()
    viewer.put_in_force(page_reader)

    title = f"{tr(page.title)} · firemap"
    st.set_page_config(page_title=title, page_icon=ICON, layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    st.html(STYLE)
    address.begin_run()
    with st.sidebar:
        st.html(render("ui/templates/brand.html"))
        _study_picker()
        menu_place = st.container()
        viewer.pickers(chosen_reader, page_reader)
        in_page.logout_button()  # even if the study cannot be opened
    if language_problem:
        st.warning(text.plain(language_problem))

    try:
        _open_study(page, menu, menu_place, chosen_reader)
    except InputError as error:
        # The page that lists the studies needs none, and is where a damaged one is rebuilt or removed.
        _link_to_new_study(menu, menu_place)
        if page.url_path != NEW_STUDY_PAGE.address:
            _tell(error)
            return

    try:
        page.run()
    except InputError as error:
        _tell(error)


def _chosen_study() -> dict[str, Any]:
    """Its settings, or none if it cannot be opened."""
    try:
        return studies.open_study(studies.folders()[studies.chosen_name()]).study
    except InputError:
        return {}


def _open_study(page: st.Page, menu: list[Entry], menu_place: Any, chosen_reader: Reader) -> None:
    """Open the chosen study, and offer the pages that it has results for."""
    is_arriving = not studies.has_chosen()
    results = studies.choose()
    offered = [entry for entry in menu if entry.needs in results.manifest]
    pages = {entry.page.url_path: entry.page for entry in offered}
    with menu_place:
        if base_of(chosen_reader.language) == ENGLISH:  # the tour's only language
            tour.offer(results, pages)
        _menu(offered, results, page)
    has_home_page = offered[0] is menu[0]
    if _is_home(page) and not has_home_page:
        st.switch_page(offered[0].page, query_params=address.carried())
    is_bare_address = _is_home(page) and set(st.query_params) <= {"study"}
    if results.replay and is_arriving and is_bare_address:
        st.switch_page(FINDINGS_PAGE.script, query_params=address.carried())
    if credit := text.credit(results.study):
        st.sidebar.html(markup.paragraph(credit, "credit"))
    _warn_of_unclear_link(results.name)
    tour.show(results, pages, page)


def _is_home(page: st.Page) -> bool:
    """The home page is the briefing."""
    return not page.url_path


def _link_to_new_study(menu: list[Entry], menu_place: Any) -> None:
    for entry in menu:
        if entry.page.url_path == NEW_STUDY_PAGE.address:
            menu_place.page_link(
                entry.page, label=text.label(tr(entry.page.title)), icon=f":material/{entry.icon}:", width="stretch"
            )


def _tell(error: InputError) -> None:
    words = error.wording or f"{retold(error.problem)} {retold(error.remedy)}".strip()
    st.info(text.plain(f"{error.file}: {words}" if error.file else words), icon=":material/info:")


def _warn_of_unclear_link(shown_study: str) -> None:
    wanted = st.query_params.get("study")
    candidates = studies.linked()
    if not wanted or len(candidates) == 1:
        return
    if candidates:
        message = mark("This link is to a study {wanted}, which could be {studies}. This is {shown}.")
    else:
        message = mark("This link is to a study {wanted}, which is not served here. This is {shown}.")
    words = tr(message, wanted=repr(wanted), studies=text.alternatives(sorted(candidates)), shown=shown_study)
    st.warning(text.plain(words))


@st.fragment(key=MENU)
def _menu(menu: list[Entry], results: Results, shown: st.Page) -> None:
    """Streamlit's own menu would drop the choices from the address."""
    for heading, entries in groupby(menu, lambda entry: entry.heading):
        with st.container(gap="xxsmall", key="main_views" if heading == MAIN_VIEWS else None):
            if heading:
                st.html(render("ui/templates/menu_section.html", title=tr(heading)))
            for fold, of_fold in groupby(entries, lambda entry: entry.fold):
                _fold(fold, list(of_fold), results, shown)


def _fold(title: str, entries: list[Entry], results: Results, shown: st.Page) -> None:
    """It is open when one of its pages is shown. Entries with no title are not folded."""
    is_open = any(entry.page.url_path == shown.url_path for entry in entries)
    with st.expander(text.label(tr(title)), is_open, type="compact") if title else nullcontext():
        for entry in entries:
            label = text.label(tr(entry.page.title))
            choices = _choices_for(entry.page, results, shown)
            st.page_link(
                entry.page, label=label, icon=f":material/{entry.icon}:", query_params=choices, width="stretch"
            )


def _choices_for(page: st.Page, results: Results, shown: st.Page) -> address.Query:
    """Those that the menu carries from the shown page to another."""
    choices = address.carried()
    # The latest briefing has no past day, so none is carried to it or on from it.
    meets_briefing = _is_home(shown) or _is_home(page)
    if meets_briefing and results.has_daily_maps and day_pickers.is_past(results.current):
        choices = address.carried(date=None)
    if _is_home(page) and not results.replay:  # the menu leads to the live briefing
        choices = {name: values for name, values in choices.items() if name not in OF_A_PAST_ISSUE}
    return choices


def _study_picker() -> None:
    folders = studies.folders()
    if len(folders) < 2:
        return
    labels = _study_labels(folders)

    def change_study(study: str) -> None:
        kept = {name: values for name, values in address.carried().items() if name in KEPT_BETWEEN_STUDIES}
        address.replace(kept | {"study": [study]})

    chosen = studies.chosen_name()
    binding = address.bound("study", chosen, change_study)
    st.selectbox(text.label(tr("Study")), list(folders), format_func=labels.__getitem__, **binding)


def _study_labels(folders: dict[str, Path]) -> dict[str, str]:
    """Studies with one title are told apart by their names in the address."""
    titles = {name: _study_title(folder) for name, folder in folders.items()}
    uses = Counter(titles.values())
    return {name: f"{title} ({name})" if uses[title] > 1 else title for name, title in titles.items()}


def _study_title(folder: Path) -> str:
    try:
        return studies.open_study(folder).name
    except InputError:
        return folder.name
