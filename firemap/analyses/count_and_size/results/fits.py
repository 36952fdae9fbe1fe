"""The stored fits of the joint model of count and size, and what they mean."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.results.season_so_far import against_usual
from firemap.errors import InputError, choose
from firemap.names import ALL
from firemap.seasons import Calendar
from firemap.store.results import Results
from firemap.study import Period

FOLDER, SO_FAR = "count_and_size", "season_so_far"
FEWEST_SEASONS = 4  # for a correlation between zones


def causes(results: Results) -> list[str]:
    return list(results.analysis(FOLDER)["models"])


def _of(results: Results, rows: pd.DataFrame, cause: str, season: int | None = None) -> pd.DataFrame:
    if cause != ALL:
        rows = rows[rows["cause"] == choose("cause", cause, causes(results))]
    if season is not None:
        choose("season", str(season), map(str, results.table(f"{FOLDER}/fits")["season"].unique()))
        rows = rows[rows["season"] == season]
    return rows.reset_index(drop=True)


def table(results: Results, name: str, cause: str = ALL, season: int | None = None) -> pd.DataFrame:
    if name not in (*results.analysis(FOLDER)["tables"], "candidates"):
        raise InputError("No season has a fit that converged. The table joint_fits says why.")
    return _of(results, results.table(f"{FOLDER}/{name}"), cause, season)


def so_far(results: Results, name: str, cause: str = ALL) -> pd.DataFrame:
    results.analysis(FOLDER)
    if SO_FAR not in results.manifest:
        raise InputError("No season is going on in these results. `firemap season RESULTS` fits the latest one so far.")
    rows = _of(results, results.table(f"{SO_FAR}/{name}"), cause)
    if name != "kind":
        return rows
    comparisons = pd.DataFrame(
        [asdict(against_usual(results, row.cause, row.season, row.through)) for row in rows.itertuples()]
    )
    # The usual count comes before the kind, where programs that read by position expect it.
    return rows.assign(usual_fires=comparisons.pop("usual_fires"), kind=kind(rows)).join(comparisons)


def has_estimates(results: Results, cause: str) -> bool:
    return bool((table(results, "fits", cause)["status"] == "converged").any())


def unfinished_seasons(results: Results) -> dict[int, np.datetime64]:
    """The last day with records of each season that was fitted before its end."""
    calendar = Calendar(Period(**results.study["period"]))
    last_days = results.table(f"{FOLDER}/known").groupby("season")["date"].max()
    season = int(last_days.index[-1])
    last = last_days[season].to_datetime64()
    return {season: last} if last < calendar.days_of(season)[-1] else {}


def kind(links: pd.DataFrame) -> np.ndarray:
    """Which side of 0 each 90% interval lies on."""
    sides = [links["status"] != "converged", links["lower"] > 0, links["upper"] < 0]
    return np.select(sides, ["unknown", "positive", "negative"], "unclear")


def meaning(link: pd.Series) -> str:
    """One γ in words. When the underlying rate doubles, b is higher by ln 2, and so fires are 2^γ times as large."""
    if link["status"] != "converged":
        return "Too few fires to fit." if link["status"] == "too few fires" else "The fit failed its checks."
    low, middle, high = (f"{float(f'{2 ** link[name]:.2g}'):,.10g}" for name in ("lower", "mean", "upper"))
    opening = "Busy days have larger fires" if link["lower"] > 0 else "Busy days have smaller fires"
    opening = "No clear link" if link["lower"] <= 0 <= link["upper"] else opening
    return f"{opening}: at twice the underlying rate, fires are {middle} times as large ({low} to {high})."


def verdict(results: Results, cause: str) -> str:
    kinds = pd.Series(kind(table(results, "fits", cause))).value_counts()
    larger, smaller, unclear = (int(kinds.get(name, 0)) for name in ("positive", "negative", "unclear"))
    if not (fitted := larger + smaller + unclear):
        return "No season has a fit that can be believed."
    if unclear == fitted:
        return "No fitted season shows a clear link between a day’s fires and their sizes."
    return (
        f"Of {fitted} season{'s' * (fitted > 1)}, busy days had clearly larger fires in {larger} and clearly smaller "
        f"ones in {smaller}. In {unclear} there is no clear link."
    )


def zone_correlations(results: Results, cause: str = ALL) -> pd.DataFrame:
    """Of γ between each pair of zones, over the seasons; and of each zone with itself a season later."""
    rows = []
    for name, links in table(results, "linking", cause).groupby("cause", sort=False):
        link = links.assign(mean=links["mean"].where(links["fires"] > 0)).pivot(
            index="season", columns="zone", values="mean"
        )
        pairs, later = link.corr(min_periods=FEWEST_SEASONS), link.set_axis(link.index - 1)
        for zone in link:
            rows += [(name, zone, other, 0, pairs.loc[zone, other]) for other in link]
            rows.append((name, zone, zone, 1, link[zone].corr(later[zone], min_periods=FEWEST_SEASONS)))
    return pd.DataFrame(rows, columns=["cause", "zone", "other", "seasons_later", "correlation"])
