"""The sizes of the largest fires, learned from earlier seasons.

A lognormal that fits the many small fires is too long for some regions' largest ones, and too short for others'. So it
says only which fires pass a size u, and in what order. Beyond u, x = ln(size / u) is generalised Pareto:

    P(X > x) = (1 + ξ·x / σ)^(-1 / ξ)

The shape ξ is at most 0. Below 0 there is a largest possible fire, and at 0 the sizes themselves are Pareto.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

TAIL_SHARE = 0.05  # of the earlier seasons' fires, which lie beyond u
FEWEST_SEASONS = 3
FEWEST_FIRES_A_SEASON = 5  # beyond u, for a season to count among those
MOST_TIMES_RECORD = 10  # few seasons may show no bound, and a severe one would then burn more than the region
RESAMPLES = 40
RESAMPLING_SEED = 0
GRID_POINTS = 30
LEVEL_SHAPE = -1e-6  # stands for 0, which the formulas divide by


@dataclass(frozen=True)
class SizeTail:
    start_ha: float  # u
    most_ha: float
    shape: np.ndarray  # ξ, for each resample of the earlier seasons
    scale: np.ndarray  # σ, likewise
    season_spread: float  # the standard deviation, between seasons, of the log of their mean x

    def applied(
        self,
        log_hectares: np.ndarray,
        centre: np.ndarray,
        spread: np.ndarray,
        draw: np.ndarray,
        random: np.random.Generator,
    ) -> np.ndarray:
        """From ln(ha) that are Normal(centre, spread), with those beyond u moved to the same quantile of this tail.

        The fires of one `draw` share a resample, and a season's severity. That is the mean of -ln P(X > x) among them,
        which is 1 in a usual season.
        """
        log_start = np.log(self.start_ha)
        is_beyond = log_hectares > log_start
        severity = random.lognormal(0, self.season_spread, draw.max(initial=0) + 1)
        centre, spread, draw = (np.broadcast_to(part, is_beyond.shape)[is_beyond] for part in (centre, spread, draw))

        log_chance_of_start = special.log_ndtr((centre - log_start) / spread)
        log_chance_of_size = special.log_ndtr((centre - log_hectares[is_beyond]) / spread)
        rarity = severity[draw] * (log_chance_of_start - log_chance_of_size)  # -ln P(X > x)
        resample = draw % len(self.shape)
        shape = self.shape[resample]
        excess = self.scale[resample] * np.expm1(shape * rarity) / shape
        moved = log_hectares.astype(float)
        moved[is_beyond] = np.minimum(log_start + excess, np.log(self.most_ha))
        return moved


def fit_tail(hectares: np.ndarray, season: np.ndarray) -> SizeTail | None:
    """From earlier fires' sizes, NaN where unknown, and their seasons. None if they are too few."""
    has_size = ~np.isnan(hectares)
    start_ha = float(np.quantile(hectares[has_size], 1 - TAIL_SHARE)) if has_size.any() else 0
    if start_ha == 0:
        return None
    is_beyond = hectares > start_ha
    excess = np.log(hectares[is_beyond] / start_ha)
    by_season = [excess[season[is_beyond] == year] for year in np.unique(season[is_beyond])]
    season_means = [excesses.mean() for excesses in by_season if len(excesses) >= FEWEST_FIRES_A_SEASON]
    if len(season_means) < FEWEST_SEASONS:
        return None

    resamples = np.random.default_rng(RESAMPLING_SEED).integers(len(by_season), size=(RESAMPLES, len(by_season)))
    fits = [fit_pareto(np.concatenate([by_season[chosen] for chosen in resample])) for resample in resamples]
    shape, scale = np.transpose(fits)
    most_ha = MOST_TIMES_RECORD * float(np.nanmax(hectares))
    return SizeTail(start_ha, most_ha, shape, scale, season_spread=float(np.log(season_means).std(ddof=1)))


def fit_pareto(excess: np.ndarray) -> tuple[float, float]:
    """ξ and σ. Given θ = ξ / σ, the likeliest ξ is the mean of ln(1 + θ·x).

    θ is averaged over a grid, weighted by that profile likelihood, since its maximum can lie at the largest x.
    """
    midpoints = (np.arange(GRID_POINTS) + 0.5) / GRID_POINTS
    lower_quartile = np.quantile(excess, 0.25)
    ratios = (midpoints**-0.5 - 1) / (3 * lower_quartile) - 1 / excess.max()  # θ: every x is possible under each
    shapes = np.log1p(ratios[:, None] * excess).mean(axis=1)
    log_likelihood = len(excess) * (np.log(ratios / shapes) - shapes - 1)
    ratio = special.softmax(log_likelihood) @ ratios
    shape = float(np.log1p(ratio * excess).mean())
    if shape > LEVEL_SHAPE:
        return LEVEL_SHAPE, float(excess.mean())
    return shape, shape / ratio
