"""What a duty officer sees: the chance by zone and day, and why."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.large_fires.results import outlook as outlooks
from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.results.issued import outcomes
from firemap.analyses.large_fires.results.outlook import LargeFireOutlook
from firemap.analyses.large_fires.views import wording
from firemap.dates import days_between
from firemap.store.results import Results
from firemap.store.today import today
from firemap.ui import address, day_pickers, downloads, layout, plots, text
from firemap.ui.map.scales import FIRE
from firemap.ui.markup import Column

# The chances that have the colours of FIRE. They are the same on every day and in every study.
COLOUR_STOPS = (0, 0.05, 0.15, 0.4, 1)
ROW_HEIGHT = 34  # pixels
AXIS_HEIGHT = 60
HAD_LARGE_FIRE = " ●"
REASON_COLUMNS = [
    Column("zone", "Zone", words=True),
    Column("chance", "Chance", text.whole_percent, bar=True),
    Column("usual", "Usual for the date", text.whole_percent),
    Column("raised_by", "Raised by", words=True),
    Column("lowered_by", "Lowered by", words=True),
]


def forecast(results: Results, outlook: LargeFireOutlook, morning: np.datetime64) -> None:
    age = days_between(morning, today(results))
    if age > 0:
        layout.banner(f"Issued on {text.day(morning)}, {text.counted(age, 'day')} ago: not today’s forecast.", "alert")
    answer_place = st.container()
    _grid(outlook, np.zeros(outlook.chance.shape, bool))
    layout.note(
        f"Issued on {text.day(morning)}. It counts fires that start on the day, however long they take to grow."
    )

    days = {str(date): wording.weekday(date) for date in outlook.dates}
    default = str(today(results)) if str(today(results)) in days else None
    day = list(days).index(address.select("Reasons for", "date", days, default, width=220))
    with answer_place:
        layout.finding(wording.answer(outlook, day))
    _reasons(outlook, day)
    downloads.table("Chances and reasons", "large_fire_outlook", outlook.table, morning)


def test_days(results: Results) -> None:
    built = results.built
    has_chance = np.isin(built.dates, stored.test_days(results)["date"])
    outlook = outlooks.of_test_days(results)
    if "date" in st.query_params:
        outlook = outlooks.of_test_days(results, built.dates[day_pickers.chosen_day(built, has_chance)])
    layout.banner("Past days of a test season, each with its observed weather. This is not a forecast.", "past")
    layout.finding(wording.answer(outlook, 0))
    observed = outcomes(results, outlook.size_ha, with_forecasts=False)
    _grid(outlook, observed.reindex(index=outlook.dates, columns=outlook.zones).to_numpy() == 1)
    layout.note(f"{HAD_LARGE_FIRE} marks where such a fire did start.")

    mapped_dates = built.dates[has_chance]
    first_date = outlook.dates[0]
    st.date_input(
        "From, and reasons for",
        format="YYYY-MM-DD",
        min_value=mapped_dates[0].item(),
        max_value=mapped_dates[-1].item(),
        width=220,
        **address.bound("date", first_date.item()),
    )
    _reasons(outlook, 0)
    downloads.table("Chances and reasons", "large_fire_outlook", outlook.table, first_date)


def _grid(outlook: LargeFireOutlook, had_large_fire: np.ndarray) -> None:
    in_words = np.vectorize(text.whole_percent)
    chances = in_words(outlook.chance)
    cells = go.Heatmap(
        z=outlook.chance.T,
        x=[f"{date.item():%a}<br>{text.short_day(date)}" for date in outlook.dates],
        y=[text.escape(zone) for zone in outlook.zones],
        text=np.where(had_large_fire, np.char.add(chances, HAD_LARGE_FIRE), chances).T,
        texttemplate="%{text}",
        textfont={"size": 14},
        customdata=in_words(outlook.usual).T,
        hovertemplate="%{y}: %{text}, usually %{customdata}<extra></extra>",
        colorscale=list(zip(COLOUR_STOPS, FIRE, strict=True)),
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axis = {"type": "category", "showgrid": False, "fixedrange": True, "ticks": ""}
    height = AXIS_HEIGHT + ROW_HEIGHT * len(outlook.zones)
    plots.plot([cells], "large_fire_grid", axis | {"side": "top"}, axis | {"autorange": "reversed"}, height)


def _reasons(outlook: LargeFireOutlook, day: int) -> None:
    """The region, and then its zones from the highest chance down."""
    factors = [outlook.notable_reasons(day, zone) for zone in range(len(outlook.zones))]
    rows = pd.DataFrame(
        {
            "zone": outlook.zones,
            "chance": outlook.chance[day],
            "usual": outlook.usual[day],
            "raised_by": [wording.reasons(of_zone[of_zone > 1]) for of_zone in factors],
            "lowered_by": [wording.reasons(of_zone[of_zone < 1]) for of_zone in factors],
        }
    )
    rows = rows.sort_values("chance", ascending=False, kind="stable")
    layout.table(rows, REASON_COLUMNS, total=len(rows) > 1)
    layout.note(
        "Each reason multiplies or divides the usual odds. Weather counts twice: in the number of new fires, and by "
        "its own name in how far they spread. A dash for a chance means that the records do not cover the zone."
    )
