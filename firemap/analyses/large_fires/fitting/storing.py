"""Building large-fire potential: its two fits, and its chances on the test days beside the baselines'."""

from pathlib import Path

import numpy as np

from firemap.analyses.large_fires.fitting.history import History
from firemap.analyses.large_fires.fitting.training import Training, show_seasons
from firemap.analyses.large_fires.models.baselines import chance_by_index
from firemap.analyses.large_fires.models.potential import CHANCE_LIMITS, REASONS
from firemap.analyses.large_fires.results import stored
from firemap.analyses.large_fires.summary import LargeFireSummary
from firemap.names import ADAPTIVE, BASELINE, INDEX, REGION
from firemap.store.arrays import keep_bits
from firemap.store.issues import PROBABILITY_BITS
from firemap.store.stages import Arrays
from firemap.store.summaries import OperationalSummary
from firemap.weather.danger_index import choose_index


def build_large_fires(
    history: History, occurrence_model: str, operational: OperationalSummary | None, contents: Path
) -> LargeFireSummary:
    calendar = history.record.calendar
    held_out = Training(history, calendar.train)
    trainings = {stored.HELD_OUT_FIT: held_out}
    if operational:
        first, last = operational.seasons
        seasons = [season for season in calendar.used if first <= season <= last]
        trainings[stored.OPERATIONAL_FIT] = Training(history, seasons)
    show_seasons(history, list(trainings.values()))

    weather_settings = history.record.study.weather
    index = choose_index(history.variables, weather_settings.index if weather_settings else None)
    files = {name: training.model.as_arrays() for name, training in trainings.items()}
    files[stored.TEST_DAYS] = _test_days(held_out, index)
    (contents / stored.FOLDER).mkdir()
    for name, arrays in files.items():
        np.savez_compressed(contents / f"{name}.npz", allow_pickle=False, **arrays)
    return LargeFireSummary(
        size_ha=history.size_ha,
        training_fires=held_out.large_fires,
        occurrence_model=occurrence_model,
        index=index,
        reasons=list(REASONS),
    )


def area_names(zones: list[str]) -> np.ndarray:
    """As the totals have them: the whole region, and then any zones."""
    return np.array([REGION] if zones == [REGION] else [REGION, *zones])


def _test_days(training: Training, index: str | None) -> Arrays:
    history = training.history
    calendar = history.record.calendar
    chances = training.chances()
    by_index = _chance_by_index(training, index) if index else chances.usual
    by_index = np.where(np.isnan(chances.chance), np.nan, by_index)
    days = history.has_map & ~calendar.is_train
    by_model = {BASELINE: chances.usual, INDEX: by_index, ADAPTIVE: chances.chance}
    return {
        "date": calendar.dates[days],
        "zone": area_names(history.record.land.zone_names),
        "reasons": stored.in_steps(chances.reasons[:, days]),
        **{model: keep_bits(chance[days], PROBABILITY_BITS) for model, chance in by_model.items()},
    }


def _chance_by_index(training: Training, index: str) -> np.ndarray:
    """Days x the region and any zones. It learns from the same rows as the model."""
    dates = training.calendar.dates
    zone_index, region_index = training.history.weather_where_fires_start(index)
    zone_outcomes, region_outcomes = training.outcomes
    chance = chance_by_index(dates, region_outcomes, region_index)
    if training.history.record.land.zone_names != [REGION]:
        chance = np.hstack([chance, chance_by_index(dates, zone_outcomes, zone_index)])
    return chance.clip(*CHANCE_LIMITS)
