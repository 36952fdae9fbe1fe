"""The briefing page's choice of a busy day, and what it has below its map."""

from urllib.parse import urlencode

import streamlit as st

from firemap.analyses.occurrence.views.pickers import MOST_FIRES
from firemap.language import tr
from firemap.operations.briefing import days_ahead, forecasters_word, lists, zone_tables
from firemap.operations.briefing.content import Briefing
from firemap.ui import address, downloads, layout, text

# The daily map shows the study as it is now, and goes to the hot spot itself.
NOT_CARRIED = dict.fromkeys(("issued", "revision", "layer", "at", "spot", "maps"))


def busy_threshold() -> int | None:
    """The viewer's number of fires for a busy day. None leaves each zone its own."""
    stated = int(address.number("over", -1, 0, MOST_FIRES))
    fires = stated if stated >= 0 else None
    binding = address.bound("over", fires)
    st.number_input(
        text.label(tr("Busy over (fires)")), 0, MOST_FIRES, None, placeholder=tr("By zone"), width=130, **binding
    )
    return fires


def weather_and_places(briefing: Briefing) -> None:
    weather, places = st.columns([6, 5], gap="medium") if briefing.weather_names else (None, st.container())
    if weather:
        with weather:
            st.subheader(text.label(tr("Fire weather")), anchor=False)
            st.html(zone_tables.weather(briefing, height=500))
            layout.note(zone_tables.weather_key(briefing))
    with places:
        if hot_spots := lists.hot_spots(briefing, _link_to_the_map):
            st.subheader(text.label(tr("Hot spots")), anchor=False)
            st.html(hot_spots)
        if basing := lists.basing(briefing):
            st.subheader(text.label(tr("Suggested bases")), anchor=False)
            st.html(basing)


def _link_to_the_map(query: dict[str, str]) -> str:
    return "map?" + urlencode(address.carried(**NOT_CARRIED | query), doseq=True)


def the_days_ahead(briefing: Briefing) -> None:
    st.subheader(text.label(tr("The days ahead")), anchor=False)
    st.html(days_ahead.table(briefing, height=620))
    on_other_days = [override for override in briefing.changes.overrides if override.date != briefing.date]
    if on_other_days:
        st.html(forecasters_word.overrides(briefing, on_other_days))
    with layout.controls():
        downloads.table(tr("Days ahead"), "outlook", lambda: briefing.ahead, briefing.morning.status.issued)
        has_days_after = briefing.day + 1 < briefing.span.stop
        shows_maps = has_days_after and address.switch(tr("Maps of the next days"), "maps")
        address.put_in_force("maps", None)
    if shows_maps:
        from firemap.operations.briefing import still_maps  # the first page draws without the libraries of shapes

        st.html(still_maps.of_next_days(briefing, as_images=True))
