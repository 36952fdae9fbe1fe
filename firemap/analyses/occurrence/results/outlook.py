"""Numbers of fires as a duty officer needs them: by zone, with levels, for yesterday and for the days ahead."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.errors import InputError
from firemap.names import ALL, REGION
from firemap.scoring.ranges import chance_of_more
from firemap.seasons import DAY
from firemap.store.results import Results

# By default the second level starts at a zone's busiest 40% of training days, and the last at its busiest 1%.
SHARES_ABOVE = (0.4, 0.01)
LEAST_LIMITS = (0.3, 2)  # fires, so that a quiet zone is not put on alert for a fraction of one
BUSY_SHARE = 0.1


def _settings(results: Results) -> dict:
    return results.study.get("briefing") or {}


def level_names(results: Results) -> list[str]:
    count = len(_settings(results).get("limits") or SHARES_ABOVE * 2) + 1
    return _settings(results).get("levels") or [str(number + 1) for number in range(count)]


def _in_training(results: Results, table: np.ndarray) -> np.ndarray:
    return table[results.array("daily/out_of_fold")]


@lru_cache(maxsize=16)
def level_limits(results: Results) -> np.ndarray:
    """Zones x the expected fires of all causes from which each level but the first applies."""
    built, settings, count = results.built, _settings(results), len(level_names(results)) - 1
    expected = _in_training(built, days.totals(built, "expected", ALL, built.occurrence.default_model))
    usual = pd.DataFrame(expected).quantile(1 - np.geomspace(*SHARES_ABOVE, count)).to_numpy().T
    limits = np.fmax(usual, np.geomspace(*LEAST_LIMITS, count)).round(1)
    for at, zone in enumerate(zones := results.array("totals/zone").tolist()):
        common = settings.get("limits") if zone != REGION or len(zones) == 1 else None
        limits[at] = settings.get("zone_limits", {}).get(zone) or common or limits[at]
    return limits


def level_table(results: Results) -> pd.DataFrame:
    table = pd.DataFrame(np.insert(level_limits(results), 0, 0, axis=1), columns=level_names(results))
    table = table.set_axis(pd.Index(results.array("totals/zone").tolist(), name="zone")).stack()
    return table.rename_axis(["zone", "level"]).rename("from_expected").reset_index()


@lru_cache(maxsize=64)
def busy_counts(results: Results, cause: str) -> tuple[int, int]:
    """The fires that only a tenth of training days exceeded: in the region, and in its busiest zone."""
    observed = pd.DataFrame(_in_training(results.built, days.totals(results.built, "observed", cause)))
    counts = observed.quantile(1 - BUSY_SHARE, interpolation="higher").fillna(0).astype(int)
    return counts[0], counts[1:].max() if len(counts) > 1 else counts[0]


def usual_threshold(results: Results, cause: str) -> int:
    stated = _settings(results).get("more_than")
    return busy_counts(results, cause)[1] if stated is None else stated


def ahead(results: Results, span: slice, model: str, cause: str = ALL, more_than: int | None = None) -> pd.DataFrame:
    """A row per day and zone: the whole region first, then its zones from the busiest on the first day down."""
    more_than = usual_threshold(results, cause) if more_than is None else more_than
    if more_than < 0:
        raise InputError(f"more_than counts fires, so it must be 0 or more, but is {more_than}.")
    zones, expected = results.array("totals/zone"), days.totals(results, "expected", cause, model)[span]
    order = np.r_[0, 1 + np.argsort(-expected[0, 1:], kind="stable")]
    numbers = {name: days.totals(results, name, cause, model)[span] for name in ("expected", "low", "high")}
    numbers["observed"] = days.totals(results, "observed", cause)[span]
    dispersion = days.totals(results, "dispersion", cause, model)[span]
    # Levels follow the number as it is shown, to one decimal place.
    all_fires = days.totals(results, "expected", ALL, model)[span].astype(float).round(1)
    level = np.where(np.isnan(all_fires), -1, (all_fires[:, :, None] >= level_limits(results)).sum(axis=2))
    numbers |= {"more_than": np.full(expected.shape, more_than)}
    numbers |= {"chance_of_more": chance_of_more(more_than, expected, dispersion)}
    numbers |= {"level": np.array([*level_names(results), days.NO_DATA])[level]}
    labels = {"date": results.dates[span].repeat(len(zones)), "zone": np.tile(zones[order].tolist(), len(expected))}
    return pd.DataFrame(labels | {"cause": cause} | {name: own[:, order].ravel() for name, own in numbers.items()})


def zone_table(results: Results, day: int, model: str, cause: str = ALL, more_than: int | None = None) -> pd.DataFrame:
    return ahead(results, slice(day, day + 1), model, cause, more_than)


def yesterday(results: Results, day: int, model: str, cause: str = ALL) -> pd.DataFrame:
    """The day before, by zone: the last forecast that was `issued` for it, or else its map from observed weather."""
    date, columns = results.dates[day] - DAY, ["date", "zone", "cause", "expected", "low", "high", "observed"]
    if day == 0 or results.dates[day - 1] != date:
        return pd.DataFrame(columns=[*columns, "issued"])
    if results.has_issues:
        rows = results.table("forecast/issued")
        rows = rows[(rows["date"] == date) & (rows["cause"] == cause) & (rows["model"] == model)]
        if len(rows):
            return rows.drop_duplicates("zone", keep="last")[[*columns, "issued"]].reset_index(drop=True)
    return zone_table(results, day - 1, model, cause)[columns].assign(issued=pd.NaT)
