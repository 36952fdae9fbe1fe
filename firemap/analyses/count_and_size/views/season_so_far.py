"""The part of the page on count and size that is about the season going on."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.count_and_size.figures import link_so_far
from firemap.analyses.count_and_size.results import fits
from firemap.analyses.count_and_size.results.season_so_far import FEWEST_EARLIER_SEASONS, UNKNOWN, USUAL
from firemap.analyses.count_and_size.summary import SeasonSoFarSummary
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

SMALLEST_SHOWN_HA = 0.01
COUNT_WORDS = {
    "more": "more {fires} than usual",
    "fewer": "fewer {fires} than usual",
    USUAL: "about the usual number of {fires}",
}
SIZE_WORDS = {
    "larger": "They are larger than usual.",
    "smaller": "They are smaller than usual.",
    USUAL: "They are of about the usual size.",
    UNKNOWN: "Too few have a size to say whether they are larger or smaller.",
}
WHY_NO_OUTLOOK = {
    fits.TOO_FEW_FIRES: "there are too few fires so far to fit",
    fits.FAILED: "the fit failed its checks",
    fits.CONVERGED: "the season is over",
}


def show(results: Results, cause: str) -> None:
    if not results.has(SeasonSoFarSummary):
        st.info(fits.NO_SEASON_GOING_ON)
        return
    table = fits.season_kind(results, cause)
    season = table.iloc[0]
    layout.finding(_answer(season))
    if results.forecast and np.datetime64(results.forecast.fires_through) > season["through"].to_datetime64():
        st.warning("Later fires have been reported since. `firemap season RESULTS` brings this up to date.")
    if season["count"] != UNKNOWN:
        _show_against_usual(season)
    downloads.table("This season", "season_kind", table.copy)

    st.subheader("The next days", anchor=False)
    ahead = fits.so_far_table(results, "ahead", cause)
    if ahead.empty:
        layout.note(f"There is no outlook, since {WHY_NO_OUTLOOK[season['status']]}.")
    else:
        _show_next_days(ahead)
    if season["status"] == fits.CONVERGED:
        with st.expander("For analysts: γ of the fit behind the next days"):
            _show_links(results, cause)


def _answer(season: pd.Series) -> str:
    """For a row of the table `season_kind`."""
    opening = f"Through {text.day(season['through'].to_datetime64())}, this season has had"
    fires = "fires" if season["cause"] == ALL else f"{season['cause']} fires"
    if season["count"] == UNKNOWN:
        why_no_more = f"It takes {FEWEST_EARLIER_SEASONS} earlier seasons to say what is usual."
        return f"{opening} {season['fires']:,} {fires}. {why_no_more}"
    count = COUNT_WORDS[season["count"]].format(fires=fires)
    return f"{opening} {count}. {SIZE_WORDS[season['size']]}"


def _hectares(hectares: float) -> str:
    return fits.two_digits(hectares) if hectares >= SMALLEST_SHOWN_HA else "0"


def _hectare_range(low: float, high: float) -> str:
    return f"{_hectares(low)} to {_hectares(high)}"


def _show_against_usual(season: pd.Series) -> None:
    usual_fires = text.between(season["usual_fires_low"], season["usual_fires_high"])
    figures = [("Fires so far", text.count(season["fires"]), f"usual: {usual_fires}")]
    if season["size"] != UNKNOWN:
        title = f"Share over {_hectares(season['large_ha'])} ha"
        usual_share = text.whole_percent(season["usual_large_share"])
        figures.append((title, text.whole_percent(season["large_share"]), f"usual: {usual_share}"))
    usual_area = _hectare_range(season["usual_area_low_ha"], season["usual_area_high_ha"])
    figures.append(("Their area", f"{_hectares(season['area_ha'])} ha", f"usual: {usual_area} ha"))
    layout.figures(figures)
    layout.note(
        f"Usual ranges hold the middle half of {season['earlier_seasons']} earlier seasons, over the same days. Size "
        "is judged by the share of large fires, since one fire can decide the area. Those still burning may yet grow."
    )


def _show_next_days(ahead: pd.DataFrame) -> None:
    shown = ahead.assign(
        fire_range=list(map(text.between, ahead["low"], ahead["high"])),
        area_range=list(map(_hectare_range, ahead["area_low"], ahead["area_high"])),
    )
    week = shown.iloc[0]
    last_day = text.short_day(week["last"].to_datetime64())
    figures = [
        (f"New fires to {last_day}", text.fires(week["expected"]), f"90% range: {week['fire_range']}"),
        ("Their final area", f"{_hectares(week['area_median'])} ha", f"90% range: {week['area_range']} ha"),
    ]
    if "largest_median" in week:  # format 1 lacks it
        largest_range = _hectare_range(week["largest_low"], week["largest_high"])
        figures.append(("The largest", f"{_hectares(week['largest_median'])} ha", f"90% range: {largest_range} ha"))
    layout.figures(figures)
    layout.note("From this season, and these dates in earlier ones. For counts, the briefing also knows the weather.")
    columns = [
        Column("first", "Day", lambda date: f"{date:%a} {date.day} {date:%b}", words=True),
        Column("expected", "Fires", text.fires),
        Column("fire_range", "90% range"),
        Column("area_median", "Median area (ha)", _hectares),
        Column("area_range", "90% range (ha)"),
    ]
    layout.table(shown[shown["first"] == shown["last"]], columns, tight=True)
    downloads.table("Next days", "season_ahead", ahead.copy)


def _show_links(results: Results, cause: str) -> None:
    links = fits.so_far_table(results, "linking", cause)
    layout.note(
        "With 90% intervals. This fit has no weather in it, so hot days that bring both more fires and larger ones "
        "raise its γ. It cannot be compared with the γ of “The link”, which allows for any weather that the study has."
    )
    layout.chart(link_so_far(results, cause), "so_far")
    downloads.table("γ by zone", "season_linking", links.copy)
