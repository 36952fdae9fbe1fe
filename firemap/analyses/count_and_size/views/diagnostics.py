"""The parts of the page that say whether the fits can be believed: their checks, parameters and convergence."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.count_and_size import figures
from firemap.analyses.count_and_size.results import fits
from firemap.analyses.count_and_size.views import common
from firemap.store.results import Results
from firemap.ui import address, layout, text
from firemap.ui.markup import Column

OTHER_PARAMETERS = {
    "size_spread": "Spread of ln(size), σ",
    "heaping": "Chance of heaping",
    "count_level": "Level of ln(count)",
    "size_level": "Level of ln(size)",
    "count_effect": "Weather’s effect on ln(count)",
    "size_effect": "Weather’s effect on ln(size)",
}


def show_checks(results: Results, cause: str) -> None:
    fit = common.choose_season(results, cause)
    season = fit["season"]
    panel = layout.panels()
    with panel("The daily effect, b", "Above 0, the whole region had more fires than the date and weather explain."):
        layout.chart(figures.daily_effect(results, cause, season), "effect")
    lead = f"Given the daily effect, so a fit and not a forecast. RMSE {fit['count_rmse']:.1f} fires."
    with panel("Fires a day", lead):
        layout.chart(figures.daily_fires(results, cause, season), "daily")
    with panel("Heaping", "Bars above the line are sizes that crews favour."):
        layout.chart(figures.heaping(results, cause, season), "heaping")
    with panel("Seasons drawn from the fit", "A shaded value lies outside their 90% range: the model gets that wrong."):
        _show_statistics(fits.table(results, "checks", cause, season))
    with layout.controls():
        for name in ("daily", "heaping", "checks"):
            common.download(results, name.capitalize(), name, cause)


def _show_statistics(checks: pd.DataFrame) -> None:
    is_in_range = checks["observed"].between(checks["low"], checks["high"])
    columns = [
        Column("statistic", "", words=True),
        Column("observed", "Observed", _statistic, look="look"),
        Column("low", "5%", _statistic),
        Column("median", "Median", _statistic),
        Column("high", "95%", _statistic),
    ]
    layout.table(checks.assign(look=np.where(is_in_range, "", "worse")), columns, tight=True)


def _statistic(value: float) -> str:
    needs_decimal = value < 10 and value % 1 > 0
    return f"{value:.1f}" if needs_decimal else f"{value:,.0f}"


def show_parameters(results: Results, cause: str) -> None:
    table = fits.table(results, "parameters", cause)
    rows_by_parameter = {str(name): rows for name, rows in table.groupby("parameter")}
    st.subheader("The daily effect", anchor=False)
    common.small_charts(figures.daily_effect_parameters(results, cause), "daily")

    options = {name: label for name, label in OTHER_PARAMETERS.items() if name in rows_by_parameter}
    parameter = address.select("By zone or variable", "parameter", options, width=300)
    chosen = rows_by_parameter[parameter]
    common.small_charts(figures.parameter(results, cause, parameter), "parameter")
    note = "Means and 90% intervals."
    if parameter in ("count_effect", "size_effect"):
        note += " An effect is that of one standard deviation."
    layout.note(note)
    if chosen["inclusion"].notna().any():
        st.subheader("The chance that each is in the model", anchor=False)
        layout.chart(figures.inclusion(results, cause, parameter), "inclusion")
    common.download(results, "Parameters", "parameters", cause)


def show_convergence(results: Results, cause: str) -> None:
    table = fits.table(results, "fits", cause)
    table["divergent_percent"] = 100 * table["divergent"]
    table["look"] = np.where(table["status"] == fits.FAILED, "worse", "")
    columns = [
        Column("season", "Season", words=True),
        Column("fires", "Fires", text.count),
        Column("status", "Fit", str.capitalize, words=True, look="look"),
        Column("r_hat", "Worst R-hat", text.fixed(3)),
        Column("effective_draws", "Fewest effective draws", text.fixed(0)),
        Column("divergent_percent", "Divergent (%)", text.fixed(2)),
        Column("attempts", "Attempts", text.fixed(0)),
        Column("waic", "WAIC", text.fixed(1)),
    ]
    layout.table(table[::-1], columns, height=420)
    layout.note("A fit passes with R-hat up to 1.05, at least 100 effective draws and up to 0.5% divergent.")
    common.download(results, "Fits", "fits", cause)
    _show_candidates(results, cause)


def _show_candidates(results: Results, cause: str) -> None:
    candidates = fits.table(results, "candidates", cause)
    if len(candidates.drop_duplicates(["rounding", "effect", "hurdle"])) > 1:
        st.subheader("WAIC above each training season’s best", anchor=False)
        layout.chart(figures.candidates(results, cause), "waic")
        common.download(results, "Candidates", "candidates", cause)
