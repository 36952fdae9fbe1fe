"""The parts of the page that show γ, and test it against 0."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.count_and_size import figures
from firemap.analyses.count_and_size.results import fits
from firemap.analyses.count_and_size.views import common
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

MOST_LOG_BAYES_FACTOR = 6.9  # about ln 1,000


def show_link(results: Results, cause: str) -> None:
    by_season = fits.table(results, "fits", cause)
    panel = layout.panels()
    with panel("The whole region", "The zones’ γ, weighed by their fires."):
        layout.chart(figures.link(results, cause), "whole")
    with panel("In words", ""):
        meanings = by_season.assign(
            season=common.season_names(results, by_season["season"]), words=by_season.apply(fits.link_in_words, axis=1)
        )
        columns = [Column("season", "Season", words=True), Column("words", "Meaning", words=True)]
        layout.table(meanings[::-1], columns, height=330)
    layout.note(
        "γ links a day’s fires to their sizes: when the underlying rate of fires is twice what the date and "
        "weather explain, they are 2^γ times as large. Much of a day’s count is chance, so twice the count means less. "
        "Bars are 90% intervals, with a filled dot where they exclude 0. About one in ten does so by luck."
    )
    st.subheader("By zone", anchor=False)
    common.small_charts(figures.link_by_zone(results, cause), "zone")
    common.download(results, "γ by zone and season", "linking", cause)
    _show_correlations(results, cause, seasons=by_season["mean"].count())


def _show_correlations(results: Results, cause: str, seasons: int) -> None:
    pairs = fits.zone_correlations(results, cause)
    if len(results.zones) == 1 or pairs["correlation"].isna().all():
        return
    st.subheader("Do the zones move together?", anchor=False)
    layout.note(f"The correlation of γ over {seasons} seasons. With so few, only a strong one counts.")
    layout.chart(figures.zone_correlations(results, cause), "zone_correlations")
    downloads.table("Correlations", "joint_correlations", pairs.copy)


def show_tests(results: Results, cause: str) -> None:
    fit = common.choose_season(results, cause)
    _show_zone_tests(fits.table(results, "tests", cause, fit["season"]))
    st.subheader("Against a fit with no link in any zone", anchor=False)
    columns = [
        Column("season", "Season", words=True),
        Column("waic_gain", "WAIC saved", text.fixed(1)),
        Column("log_bf_harmonic", "Bayes factor: harmonic mean", _bayes_factor),
        Column("log_bf_posterior", "Posterior mean", _bayes_factor),
        Column("log_bf_prior", "Prior mean", _bayes_factor),
    ]
    layout.table(fits.table(results, "fits", cause)[::-1], columns, height=330)
    layout.note("These four often find a link where there is none, and the Bayes factors change from run to run.")
    common.download(results, "Tests by zone", "tests", cause)


def _show_zone_tests(tests: pd.DataFrame) -> None:
    excludes_zero = (tests["lower_95"] > 0) | (tests["upper_95"] < 0)
    tests = tests.assign(
        interval=list(map(_interval, tests["lower_95"], tests["upper_95"])), look=np.where(excludes_zero, "better", "")
    )
    columns = [
        Column("zone", "Zone", words=True),
        Column("interval", "95% interval of γ", look="look"),
        Column("direction", "Probability of direction", _percent),
        Column("rope", "Share in the ROPE", _percent),
        Column("log_bf_savage_dickey", "Savage-Dickey Bayes factor", _bayes_factor),
        Column("inclusion", "Inclusion probability", text.whole_percent),
    ]
    layout.table(tests, columns)
    layout.note(
        "A link shows as an interval without 0, a direction over 97.5%, under 5% in the ROPE (0 ± one posterior "
        "deviation), a Bayes factor over 3, or inclusion over 95%. The interval is the test to go by."
    )


def _interval(low: float, high: float) -> str:
    return "No fire with a size" if np.isnan(low) else f"{low:z.2f} to {high:z.2f}"


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"


def _bayes_factor(log_factor: float) -> str:
    if np.isnan(log_factor):
        return "–"
    if log_factor > MOST_LOG_BAYES_FACTOR:
        return "over 1,000"
    if log_factor < -MOST_LOG_BAYES_FACTOR:
        return "under 0.001"
    return text.significant(np.exp(log_factor), 3)
