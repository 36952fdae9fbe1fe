"""Seasons drawn from a fit: to check it against the real one, and to look ahead."""

from dataclasses import replace

import numpy as np

from firemap.analyses.count_and_size.models.findings import (
    RANGE_90_AND_MEDIAN,
    Estimate,
    Outlook,
    PredictiveChecks,
    RecordCounts,
    StatisticChecks,
)
from firemap.analyses.count_and_size.models.parameters import Parameters
from firemap.analyses.count_and_size.models.season import Season
from firemap.analyses.count_and_size.models.tail import SizeTail

RECORDS_SHOWN = 26  # by default, those from 0 to 2.5 ha
MOST_LOG_MEAN = 8  # about 3,000 fires in a zone's day: a wild draw must not fill the memory
MOST_LOG_SERIES_P = 1 - 1e-6  # at 1 that distribution does not exist


def counts_beyond_hurdle(mean: np.ndarray, dispersion: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Negative binomial counts with mean λ and dispersion a, given that they are not 0.

    Such a count is the sum of Poisson(ln(1 + aλ) / a) clusters, each log-series with p = aλ / (1 + aλ). To have at
    least one, the first cluster's time is drawn given that it comes, and then the number in the time that is left.
    """
    excess_variance = (mean * dispersion).astype(float)
    cluster_rate = np.log1p(excess_variance) / dispersion
    rate_after_first = cluster_rate + np.log1p(random.random(cluster_rate.shape) * np.expm1(-cluster_rate))
    clusters = 1 + random.poisson(np.maximum(rate_after_first, 0)).ravel()
    log_series_p = (excess_variance / (1 + excess_variance)).clip(max=MOST_LOG_SERIES_P)
    fires_by_cluster = random.logseries(np.repeat(log_series_p.ravel(), clusters))
    first_cluster = np.cumsum(clusters) - clusters
    return np.add.reduceat(fires_by_cluster, first_cluster).reshape(mean.shape)


def _draw_counts(
    parameters: Parameters, chance_of_fire: np.ndarray, weather_in_zones: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Draws x days x zones."""
    log_mean = (parameters.trend + parameters.daily_effect)[:, :, None] + parameters.count_level[:, None]
    log_mean += np.einsum("dzc,sc->sdz", weather_in_zones, parameters.count_effect)
    mean = np.exp(log_mean.clip(max=MOST_LOG_MEAN))
    counts = counts_beyond_hurdle(mean, parameters.dispersion[:, :, None], random)
    has_fire = random.random(chance_of_fire.shape) < chance_of_fire
    return np.where(has_fire, counts, 0)


def _draw_log_sizes(
    parameters: Parameters,
    draw: np.ndarray,
    day: np.ndarray,
    zone: np.ndarray,
    weather_effect: np.ndarray | float,
    tail: SizeTail | None,
    random: np.random.Generator,
) -> np.ndarray:
    """The true ln(ha) of fires."""
    centre = parameters.size_level[draw, zone] + parameters.link[draw, zone] * parameters.daily_effect[draw, day]
    centre = centre + weather_effect
    spread = parameters.size_spread[draw, zone]
    log_hectares = random.normal(centre, spread)
    return tail.applied(log_hectares, centre, spread, draw, random) if tail else log_hectares


def check(
    season: Season, parameters: Parameters, chance_of_fire: np.ndarray, random: np.random.Generator
) -> PredictiveChecks:
    """The season beside a replicate from each draw. A replicate has its daily effects, and sizes for its very fires."""
    rounding = season.rounding
    counts = _draw_counts(parameters, chance_of_fire, season.weather_in_zones, random)

    has_size = season.has_size
    zone = season.zone[has_size]
    draw = np.arange(len(chance_of_fire))[:, None]
    weather_effect = parameters.size_effect @ season.weather_at_fires[has_size].T
    log_hectares = _draw_log_sizes(parameters, draw, season.day[has_size], zone, weather_effect, season.tail, random)
    true_hectares = np.exp(log_hectares)
    is_heaped = random.random(true_hectares.shape) < parameters.heaping[:, zone]
    records = rounding.written(true_hectares, is_heaped)

    real_records = rounding.record(season.hectares[has_size])[None]
    observed = _statistics(season, season.counts[None], real_records)
    replicated = _statistics(season, counts, records)
    low, median, high = np.transpose([np.quantile(values, RANGE_90_AND_MEDIAN) for values in replicated.values()])
    return PredictiveChecks(
        statistics=StatisticChecks(np.array(list(observed)), np.hstack(list(observed.values())), low, median, high),
        records=RecordCounts(
            observed=_fires_by_record(real_records),
            expected=_fires_by_record(records),
            without_heaping=_fires_by_record(rounding.record(true_hectares)),
        ),
        daily_fires=Estimate.of(counts.sum(axis=2)),
    )


def _statistics(season: Season, counts: np.ndarray, records: np.ndarray) -> dict[str, np.ndarray]:
    """By replicate, from counts as replicates x days x zones and records as replicates x fires."""
    counts = counts[:, season.is_known]
    hectares = records * season.rounding.step
    heap_records = season.rounding.record(np.array(season.rounding.heaps))
    return {
        "Fires": counts.sum(axis=(1, 2)),
        "Zone-days without fire": (counts == 0).sum(axis=(1, 2)),
        "Fires on the busiest day": counts.sum(axis=2).max(axis=1),
        "Sizes on a heap": np.isin(records, heap_records).sum(axis=1),
        "Median size (ha)": np.median(hectares, axis=1),
        "Fires over 4 ha": (hectares > 4).sum(axis=1),
        "Fires over 200 ha": (hectares > 200).sum(axis=1),
        "Largest fire (ha)": hectares.max(axis=1),
        "Area burned (ha)": hectares.sum(axis=1),
    }


def _fires_by_record(records: np.ndarray) -> np.ndarray:
    """The mean over the rows of replicates x fires."""
    shown = records[records < RECORDS_SHOWN].astype(int)
    return np.bincount(shown, minlength=RECORDS_SHOWN) / len(records)


def look_ahead(
    parameters: Parameters,
    chance_of_fire: np.ndarray,
    days: slice,
    tail: SizeTail | None,
    largest_ha: float,
    random: np.random.Generator,
) -> Outlook:
    """For a fit with no weather. No data bear on these days, so their daily effects are integrated out.

    Without a `tail`, the lognormal's may run far past any real fire, so none is larger than `largest_ha`.
    """
    parameters = replace(
        parameters,
        trend=parameters.trend[:, days],
        daily_effect=parameters.daily_effect[:, days],
        dispersion=parameters.dispersion[:, days],
    )
    chance_of_fire = chance_of_fire[:, days]
    no_weather = np.zeros((*chance_of_fire.shape[1:], 0))
    counts = _draw_counts(parameters, chance_of_fire, no_weather, random)
    draw, day, zone = np.repeat(np.nonzero(counts), counts[counts > 0], axis=1)  # of each fire
    hectares = np.exp(_draw_log_sizes(parameters, draw, day, zone, weather_effect=0, tail=tail, random=random))
    if tail is None:
        hectares = hectares.clip(max=largest_ha)
    fires_by_day = counts.sum(axis=2)
    hectares_by_day = np.zeros(fires_by_day.shape)
    np.add.at(hectares_by_day, (draw, day), hectares)
    largest_by_day = np.zeros(fires_by_day.shape)
    np.maximum.at(largest_by_day, (draw, day), hectares)
    return Outlook(fires_by_day, hectares_by_day, largest_by_day)
