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
from firemap.language import forms, mark, tr, trn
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


def forecast(results: Results) -> None:
    """The latest, or an earlier morning's as it was issued."""
    latest = outlooks.latest_forecast(results)
    mornings = {str(morning): text.day(morning) for morning in outlooks.mornings(results)}
    controls = layout.controls()
    with controls:
        morning = np.datetime64(address.select(tr("Issued on"), "issued", mornings, width=170))
    outlook = latest if latest and latest.issued == morning else outlooks.as_issued(results, morning)
    is_live = outlook is latest

    days = {str(date): wording.weekday(date) for date in outlook.dates}
    date_today = str(today(results))
    with controls:
        date = address.select(
            tr("Day"), "date", days, date_today if is_live and date_today in days else None, width=220
        )
    day = list(days).index(date)

    age = days_between(morning, today(results))
    if not is_live:
        if results.replay:
            message = mark("A replay, not a live forecast: the morning of {date}.")
        else:
            message = mark("A past issue, not a live forecast: the morning of {date}.")
        layout.banner(tr(message, date=text.day(morning)), "past")
    elif age > 0:
        words = trn(
            "Stale: this forecast was issued {count} day ago.", "Stale: this forecast was issued {count} days ago.", age
        )
        layout.banner(words, "alert")
    layout.finding(wording.answer(outlook, day))
    _grid(outlook, outcomes(results, outlook.size_ha))
    _reasons(outlook, day)
    downloads.table(tr("Chances and reasons"), "large_fire_outlook", outlook.table, morning)


def test_days(results: Results) -> None:
    built = results.built
    has_chance = np.isin(built.dates, stored.test_days(results)["date"])
    outlook = outlooks.of_test_days(results)
    if "date" in st.query_params:
        outlook = outlooks.of_test_days(results, built.dates[day_pickers.chosen_day(built, has_chance)])
    mapped_dates = built.dates[has_chance]
    first_date = outlook.dates[0]
    st.date_input(
        text.label(tr("From")),
        format=forms.date_box(),
        min_value=mapped_dates[0].item(),
        max_value=mapped_dates[-1].item(),
        width=170,
        **address.bound("date", first_date.item()),
    )
    layout.banner(tr("Past days of a test season, each with its observed weather. This is not a forecast."), "past")
    layout.finding(wording.answer(outlook, 0))
    _grid(outlook, outcomes(results, outlook.size_ha, with_forecasts=False))
    _reasons(outlook, 0)
    downloads.table(tr("Chances and reasons"), "large_fire_outlook", outlook.table, first_date)


def _grid(outlook: LargeFireOutlook, observed: pd.DataFrame) -> None:
    had_large_fire = observed.reindex(index=outlook.dates, columns=outlook.zones).to_numpy() == 1
    in_words = np.vectorize(text.whole_percent)
    chances = in_words(outlook.chance)
    hover = text.escape(tr("{zone}: {chance}, usually {usual}", zone="%{y}", chance="%{text}", usual="%{customdata}"))
    cells = go.Heatmap(
        z=outlook.chance.T,
        x=[f"{text.weekday(date, short=True)}<br>{text.short_day(date)}" for date in outlook.dates],
        y=[text.escape(text.zone_name(zone)) for zone in outlook.zones],
        text=np.where(had_large_fire, np.char.add(chances, HAD_LARGE_FIRE), chances).T,
        texttemplate="%{text}",
        textfont={"size": 14},
        customdata=in_words(outlook.usual).T,
        hovertemplate=f"{hover}<extra></extra>",
        colorscale=list(zip(COLOUR_STOPS, FIRE, strict=True)),
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    axis = {"type": "category", "showgrid": False, "fixedrange": True, "ticks": ""}
    height = AXIS_HEIGHT + ROW_HEIGHT * len(outlook.zones)
    layout.chart(
        plots.plot([cells], axis | {"side": "top"}, axis | {"autorange": "reversed"}, height), "large_fire_grid"
    )
    words = tr("A fire counts on the day that it starts, however long it takes to grow.")
    if had_large_fire.any():
        words += " " + tr("{dot} marks where one did start.", dot=HAD_LARGE_FIRE.strip())
    layout.note(words)


def _reasons(outlook: LargeFireOutlook, day: int) -> None:
    """The region, and then its zones from the highest chance down."""
    layout.subheading(tr("Why, on {day}", day=wording.weekday(outlook.dates[day])))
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
    columns = [
        Column("zone", tr("Zone"), text.zone_name, words=True),
        Column("chance", tr("Chance"), text.whole_percent, bar=True),
        Column("usual", tr("Usual for the date"), text.whole_percent),
        Column("raised_by", tr("Raised by"), words=True),
        Column("lowered_by", tr("Lowered by"), words=True),
    ]
    layout.table(rows, columns, total=len(rows) > 1)
    layout.note(
        tr(
            "Each reason multiplies or divides the odds of an ordinary day at this time of year. Weather shows in two "
            "ways: in the number of new fires, and under its own name for how far they may spread."
        )
    )
    if rows["chance"].isna().any():
        layout.note(tr("A zone with no chance has no fire records. That is not low risk."))
