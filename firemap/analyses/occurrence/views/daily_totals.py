"""The parts of the page that sets each day's fires against the number expected."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.occurrence.figures.totals import observed_and_predicted
from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import coverage, late_reports, series
from firemap.analyses.occurrence.views import map_links, notices, pickers
from firemap.names import BASELINE
from firemap.store import mapped_days
from firemap.store.results import Results
from firemap.ui import address, day_pickers, downloads, layout, text
from firemap.ui.markup import Column

MODEL_COLUMN = Column("model", "Model", model_name, words=True)
ERROR_COLUMNS = [
    MODEL_COLUMN,
    Column("observed", "Observed fires", text.count),
    Column("expected", "Expected fires", text.count),
    Column("rmse", "RMSE (fires a day)", text.fixed(2), best="min"),
]
_share_of_days = partial(text.chance, digits=3)
RANGE_COLUMNS = [
    MODEL_COLUMN,
    Column("in_range", "Days within", _share_of_days),
    Column("in_range_busiest", "Of the busiest predicted tenth", _share_of_days),
    Column("width", "Mean width (fires)", text.fixed(1)),
    Column("interval_score", "Interval score", text.fixed(2), best="min"),
    Column("independent_interval_score", "If cells were independent", text.fixed(2), beside="held"),
]


@dataclass(frozen=True)
class Totals:
    """The viewer's choices, and the tables that follow from them."""

    results: Results
    season: int | None  # None for all test seasons
    zone: str
    cause: str
    models: list[str]
    cumulative: bool

    @property
    def first_model(self) -> str:
        """The one whose range is drawn, and whose maps are linked to."""
        return self.models[0]

    @property
    def seasons(self) -> list[int]:
        return self.results.test_seasons if self.season is None else [self.season]

    @property
    def source(self) -> Results:
        return series.source(self.results, self.season)

    @cached_property
    def daily(self) -> pd.DataFrame:
        return series.daily_totals(self.source, self.seasons, self.zone, self.cause, self.models)

    @cached_property
    def drawn(self) -> pd.DataFrame:
        return series.cumulative_totals(self.daily, self.models) if self.cumulative else self.daily

    @cached_property
    def days_with_maps(self) -> pd.DataFrame:
        current = self.results.current
        return self.daily[self.daily["date"].isin(current.dates[mapped_days.has_map(current)])]

    @cached_property
    def errors(self) -> pd.DataFrame:
        return series.daily_errors(self.daily, self.models)

    @cached_property
    def ranges(self) -> pd.DataFrame:
        return coverage.range_table(self.source, self.seasons, self.zone, self.cause, self.models)


def choose(results: Results) -> Totals:
    current = results.current
    map_model = pickers.chosen_model(results)
    map_season = int(current.season[day_pickers.chosen_day(current)])
    seasons = {year: f"{year} ({_kind_of_season(results, year)})" for year in reversed(series.seasons_of(current))}
    default_models = [name for name in results.models if name in (map_model, BASELINE)]
    with layout.controls():
        season = pickers.season(seasons, default=map_season)
        zone = pickers.zone(results)
        cause = pickers.cause(results)
        models = address.select_many("Models", "models", pickers.model_names(results), default_models, width=330)
        cumulative = address.switch("Cumulative", "cumulative")
    map_model_first = sorted(models, key=lambda name: name != map_model)
    return Totals(results, season, zone, cause, map_model_first, cumulative)


def _kind_of_season(results: Results, season: int) -> str:
    if season in results.test_seasons:
        return "test"
    return "training" if season in results.season else "forecast"


def chart(totals: Totals) -> None:
    figure = observed_and_predicted(
        totals.results, totals.season, totals.zone, totals.cause, totals.models, totals.cumulative
    )
    points = layout.chart(figure, "totals", on_select="rerun", selection_mode="points").selection.points
    clicked = np.datetime64(points[0]["x"], "D") if points else None
    if clicked is not None and (totals.days_with_maps["date"] == clicked).any():
        map_links.link(f"**Open the map of {text.day(clicked)}**", clicked, model=totals.first_model)
    layout.note(_caption(totals))


def _caption(totals: Totals) -> str:
    has_maps = not totals.days_with_maps.empty
    sentences = ["Click a day for a link to its map." if has_maps else "These results keep no maps of this season."]
    if totals.season is not None and _kind_of_season(totals.results, totals.season) == "training":
        sentences.append("A training season, predicted by fits that left it out.")
    sentences.append(notices.about_weather(totals.results, totals.first_model))

    source = totals.source
    last_day = source.span(totals.seasons[0]).stop - 1
    if source.forecast and source.is_in_forecast_period(last_day):
        first_date = text.day(np.datetime64(source.forecast.first))
        sentences.append(f"From {first_date} the models are those fitted again for forecasts.")
        sentences.append(late_reports.incomplete_in_words(source, totals.daily["date"].to_numpy(), totals.cause))
    return " ".join(filter(None, sentences))


def error_table(totals: Totals) -> None:
    days_compared = totals.errors["days"].iloc[0]
    st.subheader(f"Over {text.counted(days_compared, 'day')} with data", anchor=False)
    if days_compared < len(series.shared_days(totals.daily, [totals.first_model])):
        layout.note("Not all of these models make forecasts, so they are compared on the days that they all predict.")
    layout.table(totals.errors, ERROR_COLUMNS)


def range_table(totals: Totals) -> None:
    if totals.ranges.empty:
        return
    st.subheader("Did the 90% ranges hold?", anchor=False)
    held = [f"held {_share_of_days(share)}" for share in totals.ranges["independent_in_range"]]
    layout.table(totals.ranges.assign(held=held), RANGE_COLUMNS)
    layout.note("The interval score is a range’s width plus 20 for each fire that it missed by. Lower is better.")


def download_buttons(totals: Totals) -> None:
    with layout.controls():
        if totals.cumulative:
            downloads.table("Cumulative totals", "cumulative_totals", lambda: totals.drawn)
        else:
            downloads.table("Daily totals", "daily_totals", lambda: totals.drawn)
        downloads.table("Errors", "daily_errors", lambda: totals.errors)
        downloads.table("Ranges", "ranges", lambda: totals.ranges)
