"""How the chances of a large fire did: on the test seasons beside the baselines, and as they were issued."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.results.issued import issued_large_fires, outcomes
from firemap.analyses.large_fires.summary import MODELS
from firemap.errors import InputError, choose
from firemap.names import BASELINE, INDEX, REGION
from firemap.scoring import auc_pr
from firemap.scoring.resampling import ratio
from firemap.store.results import Results

CHANCE_BANDS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 1)
LEAD_COLUMNS = ["lead", "rows", "observed", "predicted", "log_score", "log_skill", "skill_low", "skill_high", "auc_pr"]


@lru_cache(maxsize=4)
def _known_test_days(results: Results) -> pd.DataFrame:
    arrays = stored.test_days(results)
    observed = outcomes(results, stored.summary(results).size_ha, with_forecasts=False)
    observed = observed.reindex(index=arrays["date"], columns=arrays["zone"]).to_numpy()
    day, zone = np.nonzero(~np.isnan(observed + arrays[BASELINE]))
    return pd.DataFrame(
        {
            "date": arrays["date"][day],
            "zone": arrays["zone"][zone],
            "observed": observed[day, zone].astype(int),
            **{model: arrays[model][day, zone] for model in MODELS},
        }
    )


def _of_zone(results: Results, rows: pd.DataFrame, zone: str | None) -> pd.DataFrame:
    """By default every zone's rows, without the region's unless it is the only one."""
    names = stored.test_days(results)["zone"].tolist()
    if zone is not None:
        return rows[rows["zone"] == choose("zone", zone, names)]
    return rows[rows["zone"] != REGION] if len(names) > 1 else rows.copy()


def test_days(results: Results, zone: str | None = None) -> pd.DataFrame:
    """A row per test day and zone whose outcome is known."""
    return _of_zone(results, _known_test_days(results.built), zone)


def _scored_days(results: Results, zone: str | None) -> pd.DataFrame:
    rows = test_days(results, zone)
    if rows.empty:
        raise InputError("No test day has both weather and fire records, so there is nothing to score.")
    return rows


def _losses(rows: pd.DataFrame, column: str) -> pd.Series:
    chance = rows[column].astype(float)
    return -np.log(chance.where(rows["observed"] == 1, 1 - chance))


def _skill(rows: pd.DataFrame, column: str, baseline: str) -> tuple[float, float, float]:
    """1 - log score / the baseline's, and the ends of its 95% interval from resampling whole weeks."""
    week = rows["date"].to_numpy("datetime64[W]")
    baseline_loss = _losses(rows, baseline).groupby(week).sum().to_numpy()
    loss = _losses(rows, column).groupby(week).sum().to_numpy()
    estimate = ratio((baseline_loss - loss)[:, None], baseline_loss)
    skill = estimate.value.item()
    margin = estimate.margin.item() if len(loss) > 1 else np.nan
    return skill, skill - margin, skill + margin


def _scores(rows: pd.DataFrame, column: str, baseline: str) -> dict[str, float]:
    observed = int(rows["observed"].sum())
    skill, low, high = _skill(rows, column, baseline)
    return {
        "rows": len(rows),
        "observed": observed,
        "predicted": rows[column].astype(float).sum(),
        "log_score": _losses(rows, column).mean(),
        "log_skill": skill,
        "skill_low": low,
        "skill_high": high,
        "auc_pr": auc_pr(rows["observed"], rows[column]) if observed else np.nan,
    }


def on_test_seasons(results: Results, zone: str | None = None) -> pd.DataFrame:
    """A row per model. Skill is against climatology, and gain is against the index."""
    rows = _scored_days(results, zone)
    by_model = []
    for model in MODELS:
        gain = dict(zip(("gain_on_index", "gain_low", "gain_high"), _skill(rows, model, INDEX), strict=True))
        by_model.append({"model": model} | _scores(rows, model, BASELINE) | gain)
    return pd.DataFrame(by_model)


def calibration(results: Results, zone: str | None = None) -> pd.DataFrame:
    """A row per model and band of chance: its mean chance, and the share of its rows that had a large fire."""
    rows = _scored_days(results, zone).melt("observed", list(MODELS), "model", "chance")
    band = np.digitize(rows["chance"], CHANCE_BANDS[1:-1])
    rows = rows.assign(low=np.take(CHANCE_BANDS, band), high=np.take(CHANCE_BANDS, band + 1))
    return rows.groupby(["model", "low", "high"], as_index=False).agg(
        rows=("chance", "size"),
        observed=("observed", "sum"),
        mean_chance=("chance", "mean"),
        share_observed=("observed", "mean"),
    )


def by_lead(results: Results, zone: str | None = None) -> pd.DataFrame:
    """Each morning's last forecast as it was issued, scored once its fires' sizes are known."""
    issued = _of_zone(results, issued_large_fires(results), zone)
    is_last = issued["revision"] == issued.groupby("issued")["revision"].transform("max")
    scored = issued[is_last].dropna(subset=["observed", "chance"])
    rows = [{"lead": lead} | _scores(of_lead, "chance", "usual") for lead, of_lead in scored.groupby("lead")]
    return pd.DataFrame(rows, columns=LEAD_COLUMNS)
