"""The parts of the briefing page that choose a past morning, and draw its map."""

import numpy as np
import streamlit as st

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.views import day_panel, pictures
from firemap.analyses.occurrence.views.cell_panel import cell_table
from firemap.language import tr
from firemap.operations.briefing import cells
from firemap.operations.briefing.content import Briefing
from firemap.operations.briefing.mornings import Morning
from firemap.store.issues import Issue, issues_of
from firemap.store.results import Results
from firemap.ui import address, layout, text
from firemap.ui.map import scales, view

LATEST = "latest"


def layers() -> dict[str, str]:
    return {"classes": tr("Chance of fire"), "normal": tr("Compared with normal")}


def _morning_options(results: Results) -> dict[str, str]:
    """A replay has no latest briefing, only past ones."""
    options = {} if results.replay else {LATEST: tr("The latest")}
    return options | {str(issue.morning): text.day(issue.morning) for issue in reversed(issues_of(results))}


def _revisions(results: Results, morning: np.datetime64) -> list[str]:
    return [str(issue.revision) for issue in issues_of(results) if issue.morning == morning]


def chosen_issue(results: Results) -> Issue | None:
    """As the address has it. None stands for the latest briefing."""
    options = list(_morning_options(results))
    date = st.query_params.get("date")
    if results.replay and date in options and "issued" not in st.query_params:
        st.query_params["issued"] = date  # a link with only a date means that date's morning
    chosen = address.choice("issued", options)
    if chosen == LATEST:
        address.put_in_force("issued", None)
        return None
    morning = np.datetime64(chosen, "D")
    revisions = _revisions(results, morning)
    return Issue(morning, int(address.choice("revision", revisions, revisions[-1])))


def pickers(results: Results, issue: Issue | None) -> None:
    """Of the morning, and of its revision if it has several."""
    options = _morning_options(results)
    picker = address.bound("issued", str(issue.morning) if issue else LATEST, _go_to)
    st.selectbox(text.label(tr("Issued on")), list(options), format_func=options.__getitem__, width=150, **picker)
    if issue and len(revisions := _revisions(results, issue.morning)) > 1:
        st.selectbox(text.label(tr("Revision")), revisions, width=90, **address.bound("revision", str(issue.revision)))


def _go_to(morning: str) -> None:
    address.update(issued=None if morning == LATEST else morning, revision=None, date=None)


def warn_of_unknown_morning(issue: Issue | None) -> None:
    wanted = st.query_params.get("issued")
    shown = str(issue.morning) if issue else LATEST
    if wanted and wanted != shown:
        st.info(text.label(tr("No forecast was issued on the link’s morning, so this is the latest.")))


def chosen_day(morning: Morning) -> int:
    """The address's date if the morning forecast it, and else the first day that it did."""
    dates = np.datetime_as_string(morning.forecast.date, "D").tolist()
    wanted = st.query_params.get("date")
    return morning.status.span.start + (dates.index(wanted) if wanted in dates else 0)


def ways_on(results: Results, issue: Issue) -> None:
    """To the mornings on either side, and out of the past."""
    mornings = [other.morning for other in issues_of(results)]
    before = max((morning for morning in mornings if morning < issue.morning), default=None)
    after = min((morning for morning in mornings if morning > issue.morning), default=None)
    with st.container(horizontal=True, vertical_alignment="center"):
        _button_to(tr("The morning before"), "arrow_back", before)
        _button_to(tr("The morning after"), "arrow_forward", after)
        if not results.replay:
            _button_to(tr("The latest briefing"), "today", LATEST)
        choices = address.carried(issued=None, revision=None, date=None)
        label = tr("How these forecasts did")
        st.page_link(
            "pages/evaluate/findings.py", label=text.label(label), icon=":material/rule:", query_params=choices
        )


def _button_to(label: str, icon: str, morning: np.datetime64 | str | None) -> None:
    look = f":material/{icon}:"
    st.button(
        text.label(label), icon=look, type="tertiary", disabled=morning is None, on_click=_go_to, args=(str(morning),)
    )


def picture(briefing: Briefing, layer: str) -> view.Picture:
    """With no fires on it, since the morning knew of none on those days."""
    results = briefing.results
    if layer == "normal":
        values = np.log2(briefing.probability / cells.normal(briefing))
        scale = scales.ratios()
        title = tr("{model}: chance compared with normal for the place and date", model=model_name(briefing.model))
    else:
        values = briefing.probability
        fire_shares = results.occurrence.fire_shares[briefing.cause].get(briefing.model, ())
        scale = scales.classes(tuple(briefing.legend), tuple(fire_shares))
        title = pictures.chance_title(results.study, briefing.model, briefing.cause)
    if issued := briefing.morning.status.issued:
        title = tr("{title}, as issued on {date}", title=title, date=text.day(issued))
    return view.picture(results, view.CELLS, values, scale, title, first=briefing.morning.forecast.date[0])


def downloads(briefing: Briefing) -> None:
    day_panel.map_downloads(briefing.results, briefing.date, lambda: cells.day_table(briefing), briefing.zones)


def cell_panel(briefing: Briefing, cell: int) -> None:
    issued = cells.day_table(briefing).iloc[cell]
    chance = f"{text.chance(issued['probability'], digits=3)} ({tr(issued['class'])})"
    normal = tr("Normal here for the date: {chance}", chance=text.chance(issued["normal"]))
    rows = [
        (tr("Chance on {date}", date=text.day(briefing.date)), chance),
        (normal, text.times_normal(issued["times_normal"])),
    ]
    cell_table(briefing.results, cell, rows)
    layout.note(tr("An issued forecast keeps each cell’s chance, but not its reasons."))
    st.button(
        text.label(tr("Back to zones")),
        icon=":material/close:",
        type="tertiary",
        on_click=lambda: address.update(cell=None),
    )
