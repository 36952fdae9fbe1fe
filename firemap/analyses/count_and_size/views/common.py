"""What the parts of the page on count and size share."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from firemap.analyses.count_and_size.results import fits
from firemap.analyses.count_and_size.summary import CountAndSizeSummary
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text

CHARTS_ACROSS = 3
WHY_NO_ESTIMATE = {
    fits.FAILED: "the fit failed its checks, even with more draws",
    fits.TOO_FEW_FIRES: "there were too few fires to fit",
}


def download(results: Results, label: str, stored_name: str, cause: str) -> None:
    export_name = stored_name if stored_name == "linking" else f"joint_{stored_name}"
    downloads.table(label, export_name, lambda: fits.table(results, stored_name, cause))


def season_names(results: Results, seasons: pd.Series) -> list[str]:
    """One that the study ends in says how far it goes."""
    last_dates = fits.unfinished_seasons(results)
    return [f"{year} (to {text.short_day(last_dates[year])})" if year in last_dates else str(year) for year in seasons]


def choose_season(results: Results, cause: str) -> pd.Series:
    """A picker among the fits that converged. Returns the chosen one's row."""
    table = fits.table(results, "fits", cause)
    converged = table[table["status"] == fits.CONVERGED]
    latest_first = converged.set_index("season", drop=False)[::-1]
    options = dict(zip(map(str, latest_first.index), season_names(results, latest_first["season"]), strict=True))
    return latest_first.loc[int(address.select("Season", "year", options, width=180))]


def small_charts(figures_by_title: dict[str, go.Figure], key: str) -> None:
    for number, (title, figure) in enumerate(figures_by_title.items()):
        column = number % CHARTS_ACROSS
        if column == 0:
            row = st.container(key=f"narrow_columns_{key}_{number}").columns(CHARTS_ACROSS)
        with row[column]:
            st.markdown(f"**{text.plain(title)}**")
            layout.chart(figure, f"{key}_{number}")


def warn_of_missing_seasons(results: Results, cause: str) -> None:
    table = fits.table(results, "fits", cause)
    for status, reason in WHY_NO_ESTIMATE.items():
        seasons = table["season"][table["status"] == status]
        if not seasons.empty:
            left_out = ", ".join(season_names(results, seasons))
            st.warning(f"The link is not estimated for {left_out}: {reason}.", icon=":material/warning:")


def model_in_words(results: Results, cause: str) -> str:
    summary = results.summary(CountAndSizeSummary)
    variant = summary.models[cause]
    effect = "AR(1)" if variant.effect == "ar1" else variant.effect
    hurdle = "for each zone" if variant.hurdle == "zone" else "that the zones share"
    weather = "; ".join(text.term_name(name) for name in summary.weather) or "none"
    return (
        f"The model is that of Becker, Woolford and Dean (2022). Each season is fitted alone, with sizes under "
        f"{variant.rounding}, an {effect} daily effect and a hurdle {hurdle}. Weather: {weather}."
    )
