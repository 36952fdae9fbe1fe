"""Seasons drawn from a fit: to check it against the real one, and to look ahead."""

import numpy as np

from firemap.analyses.count_and_size.models.season import Season

Arrays = dict[str, np.ndarray]

RANGE = (0.05, 0.5, 0.95)
RECORDS_SHOWN = 26


def beyond_hurdle(mean: np.ndarray, dispersion: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Negative binomial counts, given that they are not 0: a Poisson number of log-series clusters, at least one."""
    excess = (mean * dispersion).astype(float)
    rate = np.log1p(excess) / dispersion
    after_first = rate + np.log1p(random.random(rate.shape) * np.expm1(-rate))
    clusters = 1 + random.poisson(np.maximum(after_first, 0)).ravel()
    sizes = random.logseries(np.repeat((excess / (1 + excess)).clip(max=1 - 1e-6).ravel(), clusters))
    return np.add.reduceat(sizes, np.cumsum(clusters) - clusters).reshape(mean.shape)


def draw_counts(values: Arrays, chance: np.ndarray, in_zones: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draws x days x zones."""
    log_mean = (values["trend"] + values["effect"])[:, :, None] + values["count_level"][:, None]
    log_mean += np.einsum("dzc,sc->sdz", in_zones, values["count_effect"])
    counts = beyond_hurdle(np.exp(log_mean.clip(max=8)), values["dispersion"][:, :, None], random)
    return counts * (random.random(chance.shape) < chance)


def draw_sizes(
    values: Arrays, draw: np.ndarray, day: np.ndarray, zone: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The true ln(ha) of fires, before their covariates."""
    centre = values["size_level"][draw, zone] + values["link"][draw, zone] * values["effect"][draw, day]
    return random.normal(centre, values["size_spread"][draw, zone])


def _statistics(counts: np.ndarray, hectares: np.ndarray, heaped: np.ndarray) -> Arrays:
    return {
        "Fires": counts.sum(axis=(1, 2)),
        "Zone-days without fire": (counts == 0).sum(axis=(1, 2)),
        "Fires on the busiest day": counts.sum(axis=2).max(axis=1),
        "Sizes on a heap": heaped.sum(axis=1),
        "Median size (ha)": np.median(hectares, axis=1),
        "Fires over 4 ha": (hectares > 4).sum(axis=1),
        "Fires over 200 ha": (hectares > 200).sum(axis=1),
        "Largest fire (ha)": hectares.max(axis=1),
        "Area burned (ha)": hectares.sum(axis=1),
    }


def check(season: Season, values: Arrays, chance: np.ndarray, random: np.random.Generator) -> Arrays:
    """The season beside its replicates, which share its daily effects, and whose sizes are for its own fires."""
    counts, rounding = draw_counts(values, chance, season.in_zones, random), season.rounding
    sized, draw = ~np.isnan(season.hectares), np.arange(len(chance))[:, None]
    zone = season.zone[sized]
    true = draw_sizes(values, draw, season.day[sized], zone, random) + values["size_effect"] @ season.at_fires[sized].T
    true = np.exp(true)
    records = rounding.written(true, random.random(true.shape) < values["heaping"][:, zone])
    real = rounding.record(season.hectares[sized])[None]
    heaps = rounding.record(np.array(rounding.heaps))
    observed, drawn = (
        _statistics(own[:, season.known], written * rounding.step, np.isin(written, heaps))
        for own, written in ((season.counts[None], real), (counts, records))
    )
    shown = [
        np.bincount(own[own < RECORDS_SHOWN].astype(int), minlength=RECORDS_SHOWN) / len(own)
        for own in (real, records, rounding.record(true))
    ]
    return {
        "check_names": np.array(list(drawn)),
        "checks": np.array([[observed[name][0], *np.quantile(own, RANGE)] for name, own in drawn.items()]),
        "records": np.array(shown).T,
        "daily_fires": np.c_[counts.sum(axis=2).mean(axis=0), np.quantile(counts.sum(axis=2), RANGE[::2], axis=0).T],
    }


def look_ahead(values: Arrays, chance: np.ndarray, days: slice, largest: float, random: np.random.Generator) -> Arrays:
    """Fires and their area as draws x days. No data bear on these days, so their daily effects are integrated out.

    The lognormal's tail runs far past any real fire, so none is larger than `largest`.
    """
    values = values | {name: values[name][:, days] for name in ("trend", "effect", "dispersion")}
    chance = chance[:, days]
    counts = draw_counts(values, chance, np.zeros((*chance.shape[1:], 0)), random)
    draw, day, zone = (np.repeat(own, counts[counts > 0]) for own in np.nonzero(counts))
    area = np.zeros(counts.shape[:2])
    np.add.at(area, (draw, day), np.exp(draw_sizes(values, draw, day, zone, random)).clip(max=largest))
    return {"fires": counts.sum(axis=2), "area": area}
