"""A study's fires as the joint model's seasons, and the fits as tables."""

from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.count_and_size.models.rounding import Rounding
from firemap.analyses.count_and_size.models.season import Season, Variant
from firemap.analyses.count_and_size.settings import CountAndSize
from firemap.errors import InputError
from firemap.store.stages import Arrays

FEWEST_FIRES, MOST_FIRES, MOST_ZONES = 30, 50_000, 40
SUMMARY = ["mean", "lower", "upper"]


def require_numpyro() -> None:
    if not find_spec("numpyro"):
        raise InputError(
            "Fitting count and size needs NumPyro. Install it with: pip install 'firemap[bayes]', or in a checkout "
            "pip install -e '.[bayes]'. Results that are already built open without it."
        )


def variants(spec: CountAndSize) -> list[Variant]:
    return [Variant(*own) for own in dict.fromkeys(product(spec.rounding, spec.effect, spec.hurdle))]


def season_of(
    fires: pd.DataFrame, known: np.ndarray, year: int, spec: CountAndSize, weather: list[np.ndarray], zones: np.ndarray
) -> Season:
    """`fires` has their days from the season's start. `weather` is days x cells, and `zones` each cell's zone."""
    fires = fires[known[fires["day"]]]
    day, cell = fires["day"].to_numpy(), fires["cell"].to_numpy()
    members = np.eye(zones.max() + 1)[zones]
    at_fires, in_zones = np.zeros((len(fires), len(weather))), np.zeros((len(known), members.shape[1], len(weather)))
    for at, field in enumerate(weather):
        at_fires[:, at], in_zones[..., at] = (
            _standard(field[day, cell]),
            _standard(field @ members / members.sum(axis=0)),
        )
    rounding = Rounding(spec.step, tuple(spec.heaps), spec.spot)
    rounding = rounding.in_acres() if year < (spec.acres_before or 0) else rounding
    return Season(known, day, zones[cell], fires["size_ha"].to_numpy(), at_fires, in_zones, rounding)


def _standard(values: np.ndarray) -> np.ndarray:
    """A day without weather counts as a usual one."""
    known = values[~np.isnan(values)]
    if not len(known) or np.ptp(known) == 0:
        return np.zeros(values.shape)
    return np.nan_to_num((values - known.mean()) / known.std())


def can_fit(season: Season) -> bool:
    return int((~np.isnan(season.hectares)).sum()) >= FEWEST_FIRES


def room_for(seasons: list[Season]) -> int:
    """One size for all, so that the sampler is compiled once."""
    if (most := max((len(season.day) for season in seasons), default=1)) > MOST_FIRES:
        raise InputError(f"One season has {most:,} fires of one cause; [count_and_size] takes up to {MOST_FIRES:,}.")
    return -(-most // 128) * 128


def fit_row(season: Season, found: Arrays | None) -> dict[str, Any]:
    """How a fit went and, only if it can be believed, γ over the whole region."""
    row: dict[str, Any] = {"fires": len(season.day), "status": "too few fires"}
    row |= dict.fromkeys(["r_hat", "effective_draws", "divergent", "attempts", *SUMMARY], np.nan)
    if found:
        row |= {name: float(found[name]) for name in ("r_hat", "effective_draws", "divergent", "attempts")}
        row["status"] = "converged" if found["converged"] else "failed"
        row |= dict(zip(SUMMARY, found["whole_link"].astype(float), strict=True)) if found["converged"] else {}
    return row


def unsized(season: Season) -> np.ndarray:
    """The zones with no fire of known size, where the posterior is only the prior."""
    return ~np.isin(np.arange(season.counts.shape[1]), season.zone[~np.isnan(season.hectares)])


def link_rows(season: Season, found: Arrays | None, zones: list[str]) -> pd.DataFrame:
    table = pd.DataFrame({"zone": zones} | dict.fromkeys([*SUMMARY, "r_hat"], np.nan))
    if found:
        table["r_hat"] = found["link_r_hat"].astype(float)
        table[SUMMARY] = found["link"].astype(float) if found["converged"] else np.nan
    table.loc[unsized(season), SUMMARY] = np.nan
    return table.assign(fires=season.counts.sum(axis=0), status=fit_row(season, found)["status"])
