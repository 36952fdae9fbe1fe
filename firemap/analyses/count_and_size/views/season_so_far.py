"""The part of the page on count and size that is about the season going on."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.count_and_size.results import fits as joint
from firemap.analyses.count_and_size.results.season_so_far import FEWEST_EARLIER, UNKNOWN, USUAL
from firemap.names import ALL
from firemap.store.results import Results
from firemap.ui import downloads, layout, plots, text
from firemap.ui.markup import Column

COUNTS = {"more": "more {} than usual", "fewer": "fewer {} than usual", USUAL: "about the usual number of {}"}
SIZES = {
    "larger": "They are larger than usual.",
    "smaller": "They are smaller than usual.",
    USUAL: "They are of about the usual size.",
    UNKNOWN: "Too few have a size to say whether they are larger or smaller.",
}
NO_FIT = {"too few fires": "there are too few fires so far to fit", "failed": "the fit failed its checks"}


def _size(hectares: float) -> str:
    return f"{float(f'{hectares:.2g}'):,.10g}" if hectares >= 0.01 else "0"


def answer(now: pd.Series) -> str:
    """For a row of the table `season_kind`."""
    opening = f"Through {text.day(now['through'].to_datetime64())}, this season has had"
    fires = "fires" if now["cause"] == ALL else f"{now['cause']} fires"
    if now["count"] == UNKNOWN:
        return f"{opening} {now['fires']:,} {fires}. It takes {FEWEST_EARLIER} earlier seasons to say what is usual."
    return f"{opening} {COUNTS[now['count']].format(fires)}. {SIZES[now['size']]}"


def show(results: Results, cause: str) -> None:
    if joint.SO_FAR not in results.manifest:
        st.info("No season is going on in these results. `firemap season RESULTS` fits the latest one so far.")
        return
    kind = joint.so_far(results, "kind", cause)
    now = kind.iloc[0]
    layout.finding(answer(now))
    if results.forecast and np.datetime64(results.forecast.fires_through) > now["through"].to_datetime64():
        st.warning("Later fires have been reported since. `firemap season RESULTS` brings this up to date.")
    if now["count"] != UNKNOWN:
        _against_usual(now)
    downloads.table("This season", "season_kind", kind.copy)

    st.subheader("The next days", anchor=False)
    ahead = joint.so_far(results, "ahead", cause)
    if ahead.empty:
        layout.note(f"There is no outlook, since {NO_FIT.get(now['status'], 'the season is over')}.")
    else:
        _next_days(ahead)
    if now["status"] == "converged":
        with st.expander("For analysts: γ of the fit behind the next days"):
            _links(joint.so_far(results, "linking", cause))


def _against_usual(now: pd.Series) -> None:
    usual_range = text.between(now["usual_fires_low"], now["usual_fires_high"])
    entries = [("Fires so far", text.count(now["fires"]), f"usual: {usual_range}")]
    if now["size"] != UNKNOWN:
        usual_share = f"usual: {text.whole_percent(now['usual_large_share'])}"
        entries.append((f"Share over {_size(now['large_ha'])} ha", text.whole_percent(now["large_share"]), usual_share))
    usual_area = f"usual: {_size(now['usual_area_low_ha'])} to {_size(now['usual_area_high_ha'])} ha"
    layout.figures([*entries, ("Their area", f"{_size(now['area_ha'])} ha", usual_area)])
    layout.note(
        f"Usual ranges hold the middle half of {now['earlier_seasons']} earlier seasons, over the same days. Size is "
        "judged by the share of large fires, since one fire can decide the area. Those still burning may yet grow."
    )


def _next_days(ahead: pd.DataFrame) -> None:
    ahead = ahead.assign(
        range=list(map(text.between, ahead["low"], ahead["high"])),
        area=[f"{_size(row.area_low)} to {_size(row.area_high)}" for row in ahead.itertuples()],
    )
    week = ahead.iloc[0]
    until = text.short_day(week["last"].to_datetime64())
    layout.figures(
        [
            (f"New fires to {until}", text.fires(week["expected"]), f"90% range: {week['range']}"),
            ("Their final area", f"{_size(week['area_median'])} ha", f"90% range: {week['area']} ha"),
        ]
    )
    layout.note("From this season, and these dates in earlier ones. For counts, the briefing also knows the weather.")
    columns = [
        Column("first", "Day", lambda day: f"{day:%a} {day.day} {day:%b}", words=True),
        Column("expected", "Fires", text.fires),
        Column("range", "90% range"),
        Column("area_median", "Median area (ha)", _size),
        Column("area", "90% range (ha)"),
    ]
    layout.table(ahead[ahead["first"] == ahead["last"]], columns, tight=True)
    downloads.table("Next days", "season_ahead", ahead.drop(columns=["range", "area"]).copy)


def _links(links: pd.DataFrame) -> None:
    layout.note(
        "With 90% intervals. This fit has no weather in it, so hot days that bring both more fires and larger ones "
        "raise its γ. It cannot be compared with the γ of “The link”, which allows for any weather that the study has."
    )
    plots.intervals(links.assign(kind=joint.kind(links)), "zone", "so_far", {"title": "γ"}, 280)
    downloads.table("γ by zone", "season_linking", links.copy)
