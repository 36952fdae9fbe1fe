"""Did the overrides beat the model? Each is set beside the figure that the crews would otherwise have been given."""

from dataclasses import asdict, fields
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import outlook
from firemap.names import ALL
from firemap.operations.forecaster.changes import Override, standing_overrides
from firemap.store.change_log import Entry, read_change_log
from firemap.store.results import Results

SCORED = "scored"
AWAITED = "awaiting reports"
TOO_LATE = "made after the day"
EXPECTED_FIRES = "expected fires"
LEVELS = "levels"
SIGN_FLIPS = 20_000
COLUMNS = [
    *("date", "zone", "status", "expected", "model_expected", "observed", "level", "model_level", "observed_level"),
    *("issued", "who", "when", "reason"),
]


class Score(NamedTuple):
    """Of one kind of override."""

    of: str
    zone_days: int
    weeks: int
    closer: int  # zone-days on which the forecaster was closer than the model
    further: int
    error: float  # for expected fires the root mean square, in fires; for levels the mean number of levels off
    model_error: float
    p_value: float  # against their being equally good


@lru_cache(maxsize=4)
def against_observed(results: Results) -> pd.DataFrame:
    """A row per override as it stood when its day ended, and one for any that was made after that."""
    log = read_change_log(results.built)
    in_time = standing_overrides(map(_for_days_not_over, log.entries), log.levels)
    too_late = [override for override in standing_overrides(log.entries, log.levels) if override not in in_time]
    if not (in_time or too_late):
        return pd.DataFrame(columns=COLUMNS)
    table = pd.DataFrame(map(asdict, in_time + too_late), columns=[column.name for column in fields(Override)])
    table["status"] = [SCORED] * len(in_time) + [TOO_LATE] * len(too_late)
    table["when"] = [override.when.isoformat() for override in in_time + too_late]
    table["expected"] = table["expected"].astype(float)
    table["level"] = table["level"].fillna("")

    table = table.merge(_last_said_by_model(results), how="left", on=["date", "zone"])
    is_unknown = table[["observed", "model_expected"]].isna().any(axis=1)
    table.loc[is_unknown & (table["status"] == SCORED), "status"] = AWAITED
    zones = table["zone"].tolist()
    table["model_level"] = outlook.levels_of(results, table["model_expected"].to_numpy(), zones)
    table["observed_level"] = outlook.levels_of(results, table["observed"].to_numpy(), zones)
    return table.sort_values(["date", "zone"], kind="stable", ignore_index=True)[COLUMNS]


def _for_days_not_over(entry: Entry) -> Entry:
    """Hindsight can neither add a good override nor take back a bad one."""
    return entry.model_copy(update={"dates": [date for date in entry.dates if date >= entry.made_on]})


def _last_said_by_model(results: Results) -> pd.DataFrame:
    issued = results.built.table("forecast/issued")
    last = issued[issued["cause"] == ALL].drop_duplicates(["date", "zone"], keep="last")
    return last[["date", "zone", "expected", "observed"]].rename(columns={"expected": "model_expected"})


def scores(results: Results) -> list[Score]:
    """For each kind that has any scored zone-day."""
    rows = against_observed(results)
    rows = rows[rows["status"] == SCORED]
    of_fires = rows.dropna(subset="expected")
    of_levels = rows[rows["level"] != ""]
    found = []
    if len(of_fires):
        # The squared error is least for the true mean. The absolute error would reward a forecast of no fires.
        misses = of_fires[["expected", "model_expected"]].sub(of_fires["observed"], axis=0)
        found.append(_score(EXPECTED_FIRES, of_fires["date"], misses.to_numpy(float), power=2))
    if len(of_levels):
        ranks = of_levels[["level", "model_level", "observed_level"]].map(outlook.level_names(results).index)
        misses = ranks[["level", "model_level"]].sub(ranks["observed_level"], axis=0)
        found.append(_score(LEVELS, of_levels["date"], misses.to_numpy(float), power=1))
    return found


def _score(of: str, dates: pd.Series, misses: np.ndarray, power: int) -> Score:
    """`misses` are zone-days x (the forecaster's, the model's)."""
    losses = np.abs(misses) ** power
    error, model_error = losses.mean(axis=0) ** (1 / power)
    gains = losses[:, 1] - losses[:, 0]
    by_week = pd.Series(gains).groupby(dates.dt.to_period("W").to_numpy()).sum().to_numpy()
    return Score(
        of=of,
        zone_days=len(gains),
        weeks=len(by_week),
        closer=int((gains > 0).sum()),
        further=int((gains < 0).sum()),
        error=float(error),
        model_error=float(model_error),
        p_value=sign_flip_p_value(by_week),
    )


def sign_flip_p_value(gains: np.ndarray) -> float:
    """How often a sum as far from 0 arises if each week's gain could as well have been a loss.

    Whole weeks are flipped, since zones and days within one move together. Unlike the bootstrap of the models' scores,
    this holds for a handful of weeks.

    >>> round(sign_flip_p_value(np.array([1.0, 2.0, 3.0])), 2)  # 2 of the 8 patterns of signs
    0.25
    """
    signs = np.random.default_rng(0).choice([-1, 1], (SIGN_FLIPS, len(gains)))
    distances = np.abs(signs @ gains)
    observed = abs(gains.sum())
    return float(((distances > observed) | np.isclose(distances, observed)).mean())
