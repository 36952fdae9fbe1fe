"""The stored fits of the joint model of count and size, and what they mean."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.results.season_so_far import against_usual, calendar_of, stored_known_days
from firemap.analyses.count_and_size.summary import CountAndSizeSummary, SeasonSoFarSummary
from firemap.errors import InputError, choose
from firemap.names import ALL
from firemap.store.results import Results

# A fit's status
CONVERGED = "converged"
FAILED = "failed"
TOO_FEW_FIRES = "too few fires"

FEWEST_CORRELATED_SEASONS = 4
NO_SEASON_GOING_ON = "No season is going on in these results. `firemap season RESULTS` fits the latest one so far."


def causes(results: Results) -> list[str]:
    return list(results.summary(CountAndSizeSummary).models)


def table(results: Results, name: str, cause: str = ALL, season: int | None = None) -> pd.DataFrame:
    summary = results.summary(CountAndSizeSummary)
    if name not in (*summary.tables, "candidates"):
        raise InputError("No season has a fit that converged. The table joint_fits says why.")
    rows = _of_cause(results, results.table(f"{summary.key}/{name}"), cause)
    if season is None:
        return rows
    fitted_seasons = results.table(f"{summary.key}/fits")["season"].unique()
    choose("season", str(season), map(str, fitted_seasons))
    return rows[rows["season"] == season].reset_index(drop=True)


def so_far_table(results: Results, name: str, cause: str = ALL) -> pd.DataFrame:
    results.summary(CountAndSizeSummary)  # refuses results without the analysis
    if not results.has(SeasonSoFarSummary):
        raise InputError(NO_SEASON_GOING_ON)
    return _of_cause(results, results.table(f"{SeasonSoFarSummary.key}/{name}"), cause)


def season_kind(results: Results, cause: str = ALL) -> pd.DataFrame:
    """The fit of the season so far, and how its fires compare with the earlier seasons'."""
    fits = so_far_table(results, "kind", cause)
    comparisons = [against_usual(results, fit.cause, fit.season, fit.through) for fit in fits.itertuples()]
    columns = pd.DataFrame(map(asdict, comparisons))
    # The usual count comes before the kind, where programs that read by position expect it.
    usual_fires = columns.pop("usual_fires")
    return fits.assign(usual_fires=usual_fires, kind=link_kind(fits)).join(columns)


def _of_cause(results: Results, rows: pd.DataFrame, cause: str) -> pd.DataFrame:
    if cause != ALL:
        rows = rows[rows["cause"] == choose("cause", cause, causes(results))]
    return rows.reset_index(drop=True)


def has_estimates(results: Results, cause: str) -> bool:
    return bool((table(results, "fits", cause)["status"] == CONVERGED).any())


def unfinished_seasons(results: Results) -> dict[int, np.datetime64]:
    """The last day with records of each season that was fitted before its end."""
    last_known = stored_known_days(results).iloc[-1]
    season = int(last_known["season"])
    last_date = last_known["date"].to_datetime64()
    return {season: last_date} if last_date < calendar_of(results).days_of(season)[-1] else {}


def link_kind(links: pd.DataFrame) -> np.ndarray:
    """Which side of 0 each 90% interval of γ lies on."""
    conditions = {
        "unknown": links["status"] != CONVERGED,
        "positive": links["lower"] > 0,
        "negative": links["upper"] < 0,
    }
    return np.select(list(conditions.values()), list(conditions), "unclear")


def two_digits(value: float) -> str:
    """Never with an exponent.

    >>> two_digits(12345), two_digits(0.456)
    ('12,000', '0.46')
    """
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.10g}"


def link_in_words(link: pd.Series) -> str:
    """When the underlying rate doubles, b is higher by ln 2, and so fires are 2^γ times as large."""
    if link["status"] == TOO_FEW_FIRES:
        return "Too few fires to fit."
    if link["status"] != CONVERGED:
        return "The fit failed its checks."
    if link["lower"] > 0:
        opening = "Busy days have larger fires"
    elif link["upper"] < 0:
        opening = "Busy days have smaller fires"
    else:
        opening = "No clear link"
    low, middle, high = (two_digits(2 ** link[column]) for column in ("lower", "mean", "upper"))
    return f"{opening}: at twice the underlying rate, fires are {middle} times as large ({low} to {high})."


def verdict(results: Results, cause: str) -> str:
    kinds = link_kind(table(results, "fits", cause)).tolist()
    larger = kinds.count("positive")
    smaller = kinds.count("negative")
    unclear = kinds.count("unclear")
    fitted = larger + smaller + unclear
    if fitted == 0:
        return "No season has a fit that can be believed."
    if unclear == fitted:
        return "No fitted season shows a clear link between a day’s fires and their sizes."
    seasons = "season" if fitted == 1 else "seasons"
    return (
        f"Of {fitted} {seasons}, busy days had clearly larger fires in {larger} and clearly smaller ones in "
        f"{smaller}. In {unclear} there is no clear link."
    )


def zone_correlations(results: Results, cause: str = ALL) -> pd.DataFrame:
    """Of γ between each pair of zones, over the seasons; and of each zone with itself a season later."""
    rows = []
    for cause_name, links in table(results, "linking", cause).groupby("cause", sort=False):
        links = links.assign(mean=links["mean"].where(links["fires"] > 0))
        by_season = links.pivot(index="season", columns="zone", values="mean")
        a_season_later = by_season.set_axis(by_season.index - 1)
        between_zones = by_season.corr(min_periods=FEWEST_CORRELATED_SEASONS)
        for zone in by_season.columns:
            rows += [(cause_name, zone, other, 0, between_zones.loc[zone, other]) for other in by_season.columns]
            with_itself = by_season[zone].corr(a_season_later[zone], min_periods=FEWEST_CORRELATED_SEASONS)
            rows.append((cause_name, zone, zone, 1, with_itself))
    return pd.DataFrame(rows, columns=["cause", "zone", "other", "seasons_later", "correlation"])
