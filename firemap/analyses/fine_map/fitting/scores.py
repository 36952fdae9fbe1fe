"""Scoring the test seasons' maps by cell and by pixel, on the same pixel-days.

A study has billions of those. Every fire counts, and the land is stood for by a weighted sample, which is densest
where the chance is high.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.fine_map.results.maps import FineMaps
from firemap.names import ALL
from firemap.sources.reading import Sources

TOP_SHARE = 0.01  # of the land-days
SAMPLED_CELL_DAYS = 24_000
PIXELS_A_CELL_DAY = 32
SMALLEST_CHANCE = 1e-12
COLUMNS = ["cause", "model", "map", "fires", "fires_outside", "top_1_percent", "log_skill"]


@dataclass(frozen=True)
class _Season:
    """`fires` and `land` have a row for each pixel-day, with its `day`, `cell` and `place`."""

    span: slice
    is_scored: np.ndarray  # days x cells
    fires: pd.DataFrame
    land: pd.DataFrame  # with the `weight` of each: how many pixel-days it stands for


def score_table(maps: FineMaps, sources: Sources) -> pd.DataFrame:
    """For each cause, a row for the default model's cells spread evenly over their land, and one for the pixels."""
    results = maps.results
    model = results.occurrence.default_model
    random = np.random.default_rng(sources.study.seed)
    spans = [results.span(season) for season in results.test_seasons if season in results.occurrence.mapped_seasons]
    seasons = [_season(maps, sources, span, SAMPLED_CELL_DAYS // len(spans), random) for span in spans]
    if not any(len(season.fires) for season in seasons):
        return pd.DataFrame(columns=COLUMNS)
    points = pd.concat([table for season in seasons for table in (season.fires, season.land)], ignore_index=True)
    day, cell, place = points[["day", "cell", "place"]].to_numpy().T
    is_sample = points["weight"].notna().to_numpy()
    weight = points["weight"].to_numpy()[is_sample]
    is_on_land = maps.is_land[cell, place]
    shares = _shares(maps, day, cell, place)

    rows = []
    for cause in results.cause_choices:
        is_fire = points["cause"].isin(results.parts_of(cause)).to_numpy()
        fires = np.flatnonzero(is_fire & is_on_land)
        if not len(fires):
            continue
        parts = [results.parts.index(part) for part in results.parts_of(cause)]
        of_cell = np.empty((len(parts), len(points)), np.float32)
        expected = 0.0
        for season in seasons:
            chances = maps.cell_chances(model, cause, season.span)
            is_in_season = (day >= season.span.start) & (day < season.span.stop)
            of_cell[:, is_in_season] = chances[:, day[is_in_season] - season.span.start, cell[is_in_season]]
            expected += chances[:, season.is_scored].sum(dtype=float)
        burnt = points.iloc[fires].drop_duplicates(["day", "cell", "place"]).index
        by_map = {
            "cell": of_cell.sum(axis=0) / maps.is_land.sum(axis=1)[cell],
            "pixel": (of_cell * shares[parts]).sum(axis=0),
        }
        for name, chance in by_map.items():
            caught = share_in_top(chance[fires], chance[is_sample], weight)
            skill = _log_skill(chance[burnt], chance[is_sample], weight, expected)
            rows.append([cause, model, name, len(fires), int(is_fire.sum()) - len(fires), caught, skill])
    return pd.DataFrame(rows, columns=COLUMNS)


def _season(maps: FineMaps, sources: Sources, span: slice, cell_days: int, random: np.random.Generator) -> _Season:
    chance = maps.results.probability(maps.results.occurrence.default_model, ALL, span)
    is_scored = sources.known_cells(span) & np.isfinite(chance)
    fires = maps.fires.loc[maps.fires["day"].between(span.start, span.stop - 1), ["day", "cell", "place", "cause"]]
    fires = fires[is_scored[fires["day"] - span.start, fires["cell"]]]
    if not is_scored.any():
        return _Season(span, is_scored, fires, land=fires.assign(weight=0.0))

    # A systematic sample of cell-days, half in proportion to their chance and half evenly.
    scored_cell, scored_day = np.nonzero(is_scored.T)
    size = chance[scored_day, scored_cell].astype(float)
    size += size.mean()
    step = size.sum() / min(cell_days, len(size))
    drawn = size.cumsum().searchsorted(np.arange(step / 2, size.sum(), step)).repeat(PIXELS_A_CELL_DAY)
    cell = scored_cell[drawn]

    land_pixels = maps.is_land.sum(axis=1)
    first_of_cell = land_pixels.cumsum() - land_pixels
    pixel = np.flatnonzero(maps.is_land)[first_of_cell[cell] + random.integers(land_pixels[cell])]
    land = {
        "day": span.start + scored_day[drawn],
        "cell": cell,
        "place": pixel % maps.layout.places,
        "weight": step / size[drawn] * land_pixels[cell] / PIXELS_A_CELL_DAY,
    }
    return _Season(span, is_scored, fires, pd.DataFrame(land))


def _shares(maps: FineMaps, day: np.ndarray, cell: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Parts x pixel-days."""
    shares = np.empty((len(maps.results.parts), len(day)), np.float32)
    for one_cell, rows in pd.Series(cell).groupby(cell).indices.items():
        days, day_of_row = np.unique(day[rows], return_inverse=True)
        shares[:, rows] = maps.shares(ALL, one_cell, maps.results.dates[days])[:, day_of_row, place[rows]]
    return shares


def share_in_top(at_fires: np.ndarray, at_land: np.ndarray, weight: np.ndarray, top: float = TOP_SHARE) -> float:
    """The share of fires on the `top` share of land-days with the highest chances. Ties are shared out.

    >>> share_in_top(np.array([9.0, 1.0]), np.array([9.0, 1.0]), weight=np.array([1, 3]), top=0.125)
    0.25
    """
    order = np.argsort(at_land)
    share_below = np.r_[0, weight[order].cumsum()] / weight.sum()
    lower = share_below[at_land[order].searchsorted(at_fires, side="left")]
    not_higher = share_below[at_land[order].searchsorted(at_fires, side="right")]
    tied = np.maximum(not_higher - lower, np.finfo(float).eps)
    return float(np.clip((not_higher - (1 - top)) / tied, 0, 1).mean())


def _log_skill(at_fires: np.ndarray, at_land: np.ndarray, weight: np.ndarray, expected: float) -> float:
    """1 - the log score over that of the best constant chance. `expected` is the sum of all the chances."""
    at_fires = at_fires.astype(float).clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    at_land = at_land.astype(float).clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    # Σ -ln(1 - p) is nearly Σ p, which is known exactly. The sample supplies only the small remainder.
    if_no_fire = expected + weight @ (-np.log1p(-at_land) - at_land)
    score = if_no_fire - np.sum(np.log(at_fires) - np.log1p(-at_fires))
    land_days = weight.sum()
    rate = len(at_fires) / land_days
    constant_score = -land_days * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    return float(1 - score / constant_score)
