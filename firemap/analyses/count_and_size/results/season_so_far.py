"""A season so far beside the same days of earlier ones: more fires or fewer, larger or smaller than usual.

It is counted from the fire records, and needs no fit.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.count_and_size.summary import CountAndSizeSummary
from firemap.seasons import Calendar
from firemap.store.results import Results
from firemap.study import Period

FEWEST_EARLIER_SEASONS = 3  # for anything to be usual
LEAST_KNOWN_SHARE = 0.95  # of this season's recorded days, that an earlier one must have records for
LOWER_QUARTILE, UPPER_QUARTILE = 0.25, 0.75
LARGE_QUANTILE = 0.8  # a large fire is among about the largest fifth of the earlier seasons'
FEWEST_SIZED_FIRES = 10  # for a season's share of large ones
CHANCE_BY_LUCK = 0.05  # on each side
USUAL = "usual"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Comparison:
    """What is usual is the earlier seasons' median; from low to high is their middle half."""

    earlier_seasons: int
    count: str = UNKNOWN  # or more, fewer or usual
    usual_fires: float = np.nan
    usual_fires_low: float = np.nan
    usual_fires_high: float = np.nan
    size: str = UNKNOWN  # or larger, smaller or usual
    large_ha: float = np.nan
    large_share: float = np.nan
    usual_large_share: float = np.nan
    usual_area_low_ha: float = np.nan
    usual_area_high_ha: float = np.nan


def calendar_of(results: Results) -> Calendar:
    return Calendar(Period(**results.study["period"]))


def stored_known_days(results: Results) -> pd.DataFrame:
    """The date and season of each day that had fire records when the study was built."""
    return results.table(f"{CountAndSizeSummary.key}/known")


def known_days(results: Results) -> pd.DataFrame:
    """The same, with the days whose records came with forecasts."""
    if not results.forecast:
        return stored_known_days(results)
    current = results.current
    days = pd.DataFrame({"date": current.dates.astype("datetime64[s]"), "season": current.season})
    observed = current.array("totals/observed")[0, :, 0]  # any cause and zone would do
    return days[~np.isnan(observed)]


def known_days_through(results: Results, through: np.datetime64 | pd.Timestamp) -> pd.DataFrame:
    """With each one's `day_of_season`, from 0."""
    calendar = calendar_of(results)
    known = known_days(results)
    known = known[known["date"] <= through]
    first_dates = {year: calendar.days_of(year)[0] for year in known["season"].unique().tolist()}
    return known.assign(day_of_season=(known["date"] - known["season"].map(first_dates)).dt.days)


def against_usual(results: Results, cause: str, season: int, through: pd.Timestamp) -> Comparison:
    known = known_days_through(results, through)
    days_so_far = known["day_of_season"][known["season"] == season]
    same_days = known[known["day_of_season"].isin(days_so_far)]
    days_by_season = same_days["season"].value_counts().drop(season, errors="ignore")
    earlier_seasons = days_by_season.index[days_by_season >= LEAST_KNOWN_SHARE * len(days_so_far)]

    fires = results.current.table("fires")
    fires = fires.loc[fires["cause"] == cause, ["date", "size_ha"]].merge(same_days)

    def hectares_in(year: int) -> np.ndarray:
        return fires["size_ha"][fires["season"] == year].to_numpy(float)

    return compare(hectares_in(season), [hectares_in(year) for year in earlier_seasons])


def compare(hectares: np.ndarray, earlier: list[np.ndarray]) -> Comparison:
    """From the sizes of this season's fires and of each earlier one's, NaN where a fire has none."""
    if len(earlier) < FEWEST_EARLIER_SEASONS:
        return Comparison(earlier_seasons=len(earlier))
    earlier_counts = [len(season) for season in earlier]
    fires_low = float(np.quantile(earlier_counts, LOWER_QUARTILE, method="lower"))
    fires_high = float(np.quantile(earlier_counts, UPPER_QUARTILE, method="higher"))
    earlier_sizes = [season[~np.isnan(season)] for season in earlier]
    area_low, area_high = np.quantile([sizes.sum() for sizes in earlier_sizes], [LOWER_QUARTILE, UPPER_QUARTILE])
    large_ha = _large_size(np.concatenate(earlier_sizes))
    comparison = Comparison(
        earlier_seasons=len(earlier),
        count=_count_verdict(len(hectares), fires_low, fires_high),
        usual_fires=float(np.median(earlier_counts)),
        usual_fires_low=fires_low,
        usual_fires_high=fires_high,
        large_ha=large_ha,
        usual_area_low_ha=float(area_low),
        usual_area_high_ha=float(area_high),
    )

    is_large = hectares[~np.isnan(hectares)] > large_ha
    earlier_shares = [(sizes > large_ha).mean() for sizes in earlier_sizes if len(sizes) >= FEWEST_SIZED_FIRES]
    if len(is_large) < FEWEST_SIZED_FIRES or len(earlier_shares) < FEWEST_EARLIER_SEASONS:
        return comparison
    return replace(
        comparison,
        size=_size_verdict(is_large, earlier_shares),
        large_share=float(is_large.mean()),
        usual_large_share=float(np.median(earlier_shares)),
    )


def _count_verdict(fires: int, usual_low: float, usual_high: float) -> str:
    if fires > usual_high:
        return "more"
    if fires < usual_low:
        return "fewer"
    return USUAL


def _large_size(hectares: np.ndarray) -> float:
    """Rounded to one digit."""
    if len(hectares) == 0:
        return np.nan
    return float(f"{np.quantile(hectares, LARGE_QUANTILE):.1g}")


def _size_verdict(is_large: np.ndarray, earlier_shares: list[float]) -> str:
    """The share must lie outside the usual range, and be further from the usual one than luck would put it."""
    low, high = np.quantile(earlier_shares, [LOWER_QUARTILE, UPPER_QUARTILE])
    usual_share = np.median(earlier_shares)
    large_fires = int(is_large.sum())
    # The two tails of the binomial distribution
    chance_of_so_many = special.bdtrc(large_fires - 1, len(is_large), usual_share)
    chance_of_so_few = special.bdtr(large_fires, len(is_large), usual_share)
    if is_large.mean() > high and chance_of_so_many < CHANCE_BY_LUCK:
        return "larger"
    if is_large.mean() < low and chance_of_so_few < CHANCE_BY_LUCK:
        return "smaller"
    return USUAL
