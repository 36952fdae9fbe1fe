"""The tour on the dashboard. It is only links: `tour=on` in the address shows each main view's stop."""

from functools import lru_cache

import streamlit as st

from firemap.language import Reader, reading_as
from firemap.operations.tour.stops import STOPS, Stop, choices
from firemap.operations.tour.week import BadWeek, bad_week
from firemap.store.results import Results
from firemap.ui import address, layout
from firemap.ui.templating import render

TOUR = "tour"  # in the address
ON = "on"
KEPT = ("study", "units")  # any other choice could make a stop's page differ from its words
Pages = dict[str, st.Page]  # by address: those that the study has


@lru_cache(maxsize=8)
def _week(results: Results) -> BadWeek | None:
    return bad_week(results) if results.has_daily_maps else None


def _is_on() -> bool:
    return st.query_params.get(TOUR) == ON


def offer(results: Results, pages: Pages) -> None:
    """Only a simulated study offers it, so that it never stands in an agency's way."""
    if results.study["simulated"] and not _is_on() and (week := _week(results)):
        with st.container(key="tour_offer"):
            _link(results, week, pages, STOPS[0], "Tour a bad week", "tour")


def show(results: Results, pages: Pages, shown: st.Page) -> None:
    stops = [stop for stop in STOPS if stop.address in pages]
    addresses = [stop.address for stop in stops]
    if not _is_on() or shown.url_path not in addresses or not (week := _week(results)):
        return
    number = addresses.index(shown.url_path)
    stop = stops[number]
    with reading_as(Reader()), st.container(key="tour", gap="xsmall"):
        title = f"Tour, {number + 1} of {len(stops)}: {stop.question}"
        st.html(render("operations/tour/templates/stop.html", title=title, words=stop.words(results, week)))
        with layout.controls():
            if number > 0:
                _link(results, week, pages, stops[number - 1], "Back", "arrow_back")
            if number + 1 < len(stops):
                following = stops[number + 1]
                _link(results, week, pages, following, f"**Next: {following.question}**", "arrow_forward")
            else:
                home_label = "**Finish: see today’s briefing**"
                st.page_link(pages[""], label=home_label, icon=":material/today:", query_params=_kept())
            st.page_link(
                shown, label="Leave the tour", icon=":material/close:", query_params=address.carried(tour=None)
            )


def _kept() -> address.Query:
    return {name: values for name, values in address.carried().items() if name in KEPT}


def _link(results: Results, week: BadWeek, pages: Pages, stop: Stop, label: str, icon: str) -> None:
    query = {**_kept(), **choices(results, week, stop), TOUR: ON}
    st.page_link(pages[stop.address], label=label, icon=f":material/{icon}:", query_params=query)
