"""The parts of the page on count and size."""

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.count_and_size.results import fits as joint
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, plots, text
from firemap.ui.markup import Column

ACROSS = 3
PARAMETERS = {
    "effect_spread": "Daily effect’s spread, σ",
    "persistence": "Its persistence, φ",
    "size_spread": "Spread of ln(size), σ",
    "heaping": "Chance of heaping",
    "count_level": "Level of ln(count)",
    "size_level": "Level of ln(size)",
    "count_effect": "Weather’s effect on ln(count)",
    "size_effect": "Weather’s effect on ln(size)",
}
TWO = text.fixed(2)


def _download(results: Results, label: str, name: str, cause: str) -> None:
    export = name if name == "linking" else f"joint_{name}"
    downloads.table(label, export, lambda: joint.table(results, name, cause))


def _percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.1%}"


def _season_names(results: Results, seasons: pd.Series) -> list[str]:
    """One that the study ends in says how far it goes."""
    unfinished = joint.unfinished_seasons(results)
    return [f"{year} (to {text.short_day(unfinished[year])})" if year in unfinished else str(year) for year in seasons]


def failures(results: Results, cause: str) -> None:
    fits = joint.table(results, "fits", cause)
    for status, reason in (
        ("failed", "the fit failed its checks, even with more draws"),
        ("too few fires", "there were too few fires to fit"),
    ):
        if len(years := fits["season"][fits["status"] == status]):
            left_out = ", ".join(_season_names(results, years))
            st.warning(f"The link is not estimated for {left_out}: {reason}.", icon=":material/warning:")


def _small_charts(parts: dict[str, pd.DataFrame], key: str) -> None:
    """On one scale."""
    every = pd.concat(parts.values())
    low, high = min(every["lower"].min(), 0), max(every["upper"].max(), 0)
    for start in range(0, len(parts), ACROSS):
        places = st.container(key=f"narrow_columns_{key}_{start}").columns(ACROSS)
        for at, (place, title) in enumerate(zip(places, list(parts)[start : start + ACROSS], strict=False)):
            with place:
                st.html(f"<b>{text.escape(title)}</b>")
                plots.intervals(parts[title], "season", f"{key}_{start + at}", {"range": [1.05 * low, 1.05 * high]})


def linking(results: Results, cause: str) -> None:
    fits, links = (joint.table(results, name, cause) for name in ("fits", "linking"))
    fits, links = fits.assign(kind=joint.kind(fits)), links.assign(kind=joint.kind(links))
    layout.note(
        "γ links a day’s fires to their sizes: when the underlying rate of fires is twice what the date and "
        "weather explain, they are 2^γ times as large. Much of a day’s count is chance, so twice the count means less. "
        "Bars are 90% intervals, with a filled dot where they exclude 0. About one "
        "in ten does so by luck."
    )
    panel = layout.panels()
    with panel("The whole region", "The zones’ γ, weighed by their fires."):
        plots.intervals(fits, "season", "whole", {"title": "γ"}, 300)
    with panel("In words", ""):
        columns = [Column("season", "Season", words=True), Column("words", "Meaning", words=True)]
        meanings = fits.assign(season=_season_names(results, fits["season"]), words=fits.apply(joint.meaning, axis=1))
        layout.table(meanings[::-1], columns, height=330)
    st.subheader("By zone", anchor=False)
    _small_charts({str(zone): rows for zone, rows in links[links["fires"] > 0].groupby("zone")}, "zone")
    _download(results, "γ by zone and season", "linking", cause)
    pairs = joint.zone_correlations(results, cause)
    if len(results.zones) > 1 and pairs["correlation"].notna().any():
        st.subheader("Do the zones move together?", anchor=False)
        layout.note(f"The correlation of γ over {fits['mean'].count()} seasons. With so few, only a strong one counts.")
        pairs["other"] = pairs["other"].mask(pairs["seasons_later"] > 0, "Itself, a season later")
        table = pairs.pivot_table("correlation", "zone", "other", sort=False, dropna=False)
        plots.grid(table, "zone_correlations", ".2f", diverging=True)
        downloads.table("Correlations", "joint_correlations", lambda: joint.zone_correlations(results, cause))


def _chosen_season(results: Results, cause: str) -> pd.Series:
    fits = joint.table(results, "fits", cause).query("status == 'converged'").set_index("season", drop=False)[::-1]
    options = dict(zip(map(str, fits.index), _season_names(results, fits["season"]), strict=True))
    return fits.loc[int(address.select("Season", "year", options, width=180))]


def checks(results: Results, cause: str) -> None:
    fit = _chosen_season(results, cause)
    daily, heaping, table = (
        joint.table(results, name, cause, fit["season"]) for name in ("daily", "heaping", "checks")
    )
    panel = layout.panels()
    with panel("The daily effect, b", "Above 0, the whole region had more fires than the date and weather explain."):
        plots.band(daily, ("mean", "lower", "upper"), "effect", "b")
    with panel(
        "Fires a day", f"Given the daily effect, so a fit and not a forecast. RMSE {fit['count_rmse']:.1f} fires."
    ):
        plots.band(daily, ("expected", "low", "high"), "daily", "Fires", observed=True)
    with panel("Heaping", "Bars above the line are sizes that crews favour."):
        plots.heaping(heaping)
    with panel("Seasons drawn from the fit", "A shaded value lies outside their 90% range: the model gets that wrong."):
        table["look"] = np.where(table["observed"].between(table["low"], table["high"]), "", "worse")
        form = lambda value: f"{value:,.{int(value < 10 and value % 1 > 0)}f}"  # noqa: E731
        titles = {"low": "5%", "median": "Median", "high": "95%"}
        columns = [Column("statistic", "", words=True), Column("observed", "Observed", form, look="look")]
        layout.table(table, columns + [Column(name, title, form) for name, title in titles.items()], tight=True)
    with layout.controls():
        for name in ("daily", "heaping", "checks"):
            _download(results, name.capitalize(), name, cause)


def _factor(log: float) -> str:
    return "–" if np.isnan(log) else "over 1,000" if log > 6.9 else "under 0.001" if log < -6.9 else _three(np.exp(log))


def _three(value: float) -> str:
    return text.significant(value, 3)


def independence(results: Results, cause: str) -> None:
    fit = _chosen_season(results, cause)
    tests = joint.table(results, "tests", cause, fit["season"])
    tests["interval"] = [
        "No fire with a size" if np.isnan(low) else f"{low:z.2f} to {high:z.2f}"
        for low, high in zip(tests["lower_95"], tests["upper_95"], strict=True)
    ]
    tests["look"] = np.where((tests["lower_95"] > 0) | (tests["upper_95"] < 0), "better", "")
    columns = [
        Column("zone", "Zone", words=True),
        Column("interval", "95% interval of γ", look="look"),
        Column("direction", "Probability of direction", _percent),
        Column("rope", "Share in the ROPE", _percent),
        Column("log_bf_savage_dickey", "Savage-Dickey Bayes factor", _factor),
        Column("inclusion", "Inclusion probability", text.whole_percent),
    ]
    layout.table(tests, columns)
    layout.note(
        "A link shows as an interval without 0, a direction over 97.5%, under 5% in the ROPE (0 ± one posterior "
        "deviation), a Bayes factor over 3, or inclusion over 95%. The interval is the test to go by."
    )
    st.subheader("Against a fit with no link in any zone", anchor=False)
    columns = [
        Column("season", "Season", words=True),
        Column("waic_gain", "WAIC saved", text.fixed(1)),
        Column("log_bf_harmonic", "Bayes factor: harmonic mean", _factor),
        Column("log_bf_posterior", "Posterior mean", _factor),
        Column("log_bf_prior", "Prior mean", _factor),
    ]
    layout.table(joint.table(results, "fits", cause)[::-1], columns, height=330)
    layout.note("These four often find a link where there is none, and the Bayes factors change from run to run.")
    _download(results, "Tests by zone", "tests", cause)


def parameters(results: Results, cause: str) -> None:
    table = joint.table(results, "parameters", cause)
    names = {name: label for name, label in PARAMETERS.items() if name in set(table["parameter"])}
    st.subheader("The daily effect", anchor=False)
    _small_charts({PARAMETERS[name]: table[table["parameter"] == name] for name in list(names)[:2]}, "daily")
    name = address.select("By zone or variable", "parameter", dict(list(names.items())[2:]), width=300)
    rows = table[table["parameter"] == name]
    _small_charts({text.term_name(str(of)): own for of, own in rows.groupby("of", sort=False)}, "parameter")
    layout.note("Means and 90% intervals." + " An effect is that of one standard deviation." * name.endswith("_effect"))
    if rows["inclusion"].notna().any():
        st.subheader("The chance that each is in the model", anchor=False)
        plots.grid(rows.pivot(index="of", columns="season", values="inclusion"), "inclusion", ".0%")
    _download(results, "Parameters", "parameters", cause)


def fits(results: Results, cause: str) -> None:
    table = joint.table(results, "fits", cause)
    columns = [
        Column("season", "Season", words=True),
        Column("fires", "Fires", text.count),
        Column("status", "Fit", str.capitalize, words=True, look="look"),
        Column("r_hat", "Worst R-hat", text.fixed(3)),
        Column("effective_draws", "Fewest effective draws", text.fixed(0)),
        Column("divergent", "Divergent (%)", lambda share: TWO(100 * share)),
        Column("attempts", "Attempts", text.fixed(0)),
        Column("waic", "WAIC", text.fixed(1)),
    ]
    layout.table(table.assign(look=np.where(table["status"] == "failed", "worse", ""))[::-1], columns, height=420)
    layout.note("A fit passes with R-hat up to 1.05, at least 100 effective draws and up to 0.5% divergent.")
    _download(results, "Fits", "fits", cause)
    tried = joint.table(results, "candidates", cause)
    tried["model"] = tried["rounding"] + ", " + tried["effect"] + ", " + tried["hurdle"]
    if tried["model"].nunique() > 1:
        st.subheader("WAIC above each training season’s best", anchor=False)
        waic = tried.pivot(index="model", columns="season", values="waic")
        plots.grid(waic - waic.min(), "waic", ",.0f")
        _download(results, "Candidates", "candidates", cause)


def describe(results: Results, cause: str) -> str:
    analysis = results.analysis(joint.FOLDER)
    rounding, effect, hurdle = analysis["models"][cause]
    weather = "; ".join(text.term_name(name) for name in analysis["weather"]) or "none"
    return (
        f"Each season is fitted alone, with sizes under {rounding}, an {effect.replace('ar1', 'AR(1)')} daily effect "
        f"and a hurdle {'for each zone' if hurdle == 'zone' else 'that the zones share'}. Weather: {weather}."
    )
