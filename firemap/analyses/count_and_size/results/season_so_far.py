"""A season so far beside the same days of earlier ones: more fires or fewer, larger or smaller than usual.

It is counted from the fire records, and needs no fit.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from firemap.seasons import Calendar
from firemap.store.results import Results
from firemap.study import Period

FEWEST_EARLIER = 3  # seasons, for anything to be usual
LEAST_KNOWN = 0.95  # the share of this season's recorded days that an earlier one must have records for
USUAL_RANGE = (0.25, 0.75)  # the middle half of the earlier seasons
LARGE_QUANTILE = 0.8  # a large fire is among about the largest fifth of the earlier seasons'
FEWEST_SIZED = 10  # fires, for a season's share of large ones
LUCK = 0.05  # on each side
USUAL, UNKNOWN = "usual", "unknown"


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


def known_days(results: Results) -> pd.DataFrame:
    """The date and season of each day with fire records, including those that were fed to forecasts."""
    if not results.forecast:
        return results.table("count_and_size/known")
    days = pd.DataFrame({"date": results.current.dates.astype("M8[s]"), "season": results.current.season})
    return days[~np.isnan(results.current.array("totals/observed")[0, :, 0])]


def against_usual(results: Results, cause: str, season: int, through: pd.Timestamp) -> Comparison:
    calendar = Calendar(Period(**results.study["period"]))
    known = known_days(results)
    known = known[known["date"] <= through]
    openings = {year: calendar.days_of(year)[0] for year in known["season"].unique().tolist()}
    known = known.assign(day_of_season=(known["date"] - known["season"].map(openings)).dt.days)
    days_so_far = known["day_of_season"][known["season"] == season]
    known = known[known["day_of_season"].isin(days_so_far)]
    days_known = known["season"].value_counts().drop(season, errors="ignore")
    earlier = days_known.index[days_known >= LEAST_KNOWN * len(days_so_far)]

    fires = results.current.table("fires")
    fires = fires.loc[fires["cause"] == cause, ["date", "size_ha"]].merge(known)
    sizes = {year: fires["size_ha"][fires["season"] == year].to_numpy(float) for year in (season, *earlier)}
    return compare(sizes[season], [sizes[year] for year in earlier])


def compare(hectares: np.ndarray, earlier: list[np.ndarray]) -> Comparison:
    """From each season's fires' sizes, NaN where a fire has none."""
    if len(earlier) < FEWEST_EARLIER:
        return Comparison(len(earlier))
    counts = [len(season) for season in earlier]
    low = np.quantile(counts, USUAL_RANGE[0], method="lower")
    high = np.quantile(counts, USUAL_RANGE[1], method="higher")
    sized = hectares[~np.isnan(hectares)]
    earlier_sized = [season[~np.isnan(season)] for season in earlier]
    large_ha = _large_size(np.concatenate(earlier_sized))
    shares = [(season > large_ha).mean() for season in earlier_sized if len(season) >= FEWEST_SIZED]
    area_low, area_high = np.quantile([season.sum() for season in earlier_sized], USUAL_RANGE)
    can_judge_size = len(sized) >= FEWEST_SIZED and len(shares) >= FEWEST_EARLIER
    return Comparison(
        earlier_seasons=len(earlier),
        count="more" if len(hectares) > high else "fewer" if len(hectares) < low else USUAL,
        usual_fires=float(np.median(counts)),
        usual_fires_low=float(low),
        usual_fires_high=float(high),
        size=_size_verdict(sized > large_ha, shares) if can_judge_size else UNKNOWN,
        large_ha=large_ha,
        large_share=float((sized > large_ha).mean()) if can_judge_size else np.nan,
        usual_large_share=float(np.median(shares)) if can_judge_size else np.nan,
        usual_area_low_ha=float(area_low),
        usual_area_high_ha=float(area_high),
    )


def _large_size(hectares: np.ndarray) -> float:
    """Rounded to one digit."""
    return float(f"{np.quantile(hectares, LARGE_QUANTILE):.1g}") if len(hectares) else np.nan


def _size_verdict(is_large: np.ndarray, earlier_shares: list[float]) -> str:
    """The share must lie outside the usual range, and be further from the usual one than luck would put it."""
    low, high = np.quantile(earlier_shares, USUAL_RANGE)
    usual = np.median(earlier_shares)
    large = int(is_large.sum())
    if is_large.mean() > high and special.bdtrc(large - 1, len(is_large), usual) < LUCK:
        return "larger"
    if is_large.mean() < low and special.bdtr(large, len(is_large), usual) < LUCK:
        return "smaller"
    return USUAL
