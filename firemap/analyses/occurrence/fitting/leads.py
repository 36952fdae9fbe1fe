"""How a model does when the latest fire reports are some days old, and how wide its ranges are then.

The days without reports fall into bands, and each band has a fit of the totals.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.fitting.fires import fire_counts
from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.analyses.occurrence.fitting.totals import WHOLE_REGION, FireTotals, TotalsFit
from firemap.analyses.occurrence.models.adaptive.following import LEADS, days_predicted_ahead
from firemap.scoring import auc_pr, log_score
from firemap.store.stages import Arrays
from firemap.store.tables import write_table

BAND_STARTS = (1, 3, 7)  # days without reports; band 0 has none
FEWEST_DAYS = 50  # in a band; with fewer, the band before serves


class LeadScore(NamedTuple):
    cause: str
    lead: int  # days
    rows: int
    observed: int  # cell-days with fire
    predicted: float
    auc_pr: float
    log_score: float
    log_skill: float  # against climatology
    in_range: float  # the share of days on which the region's fires lay in their range


def band_of(days_unreported: np.ndarray) -> np.ndarray:
    return np.searchsorted(BAND_STARTS, days_unreported, side="right")


def band_fit(bands: Arrays, band: int) -> TotalsFit:
    return TotalsFit.from_arrays({name: by_band[band] for name, by_band in bands.items()})


def widened_for_missing_reports(
    totals: FireTotals, recorder: Recorder, fitted: Fitted, zone_sums: np.ndarray, bands: Arrays, bits: int | None
) -> FireTotals:
    """A forecast's totals, with each day's from its band's fit. `bands` is what `write_leads` stored."""
    from_own_morning = [fitted.staged(season, "unreported")[0] for season in recorder.calendar.used]
    band_of_day = band_of(np.concatenate(from_own_morning))
    for band in np.unique(band_of_day[band_of_day > 0]):
        fit = band_fit(bands, band)
        totals = totals.replaced_on(band_of_day == band, recorder.totals.predict(zone_sums, fit, bits))
    return totals


def write_leads(
    recorder: Recorder,
    fits: dict[str, Fitted],
    baseline: dict[str, Fitted],
    unlisted_sums: np.ndarray,
    fresh_fit: TotalsFit,
    folder: Path,
) -> None:
    """`fresh_fit` is for days whose reports are up to date. `unlisted_sums` has unlisted causes' zone sums."""
    bands = _fit_bands(recorder, fits, unlisted_sums, fresh_fit)
    by_band = [band.as_arrays() for band in bands]
    stacked = {name: np.array([arrays[name] for arrays in by_band]) for name in by_band[0]}
    np.savez(folder / "bands.npz", allow_pickle=False, **stacked)

    test_days = _TestDays(recorder)
    scores: list[LeadScore] = []
    if test_days.days.size:
        for cause, fitted in fits.items():
            scores += _score_leads(recorder, test_days, cause, fitted, baseline[cause], bands)
    write_table(pd.DataFrame(scores, columns=list(LeadScore._fields)), folder, "leads")


def _fit_bands(
    recorder: Recorder, fits: dict[str, Fitted], unlisted_sums: np.ndarray, fresh_fit: TotalsFit
) -> list[TotalsFit]:
    """From out-of-fold predictions for training days whose last reports were withheld."""
    sources = recorder.sources
    zone_sums = unlisted_sums.copy()
    band_of_day = np.zeros(len(sources.calendar.dates), int)
    for cause, fitted in fits.items():
        for season in sources.calendar.train:
            span = sources.calendar.span(season)
            [logits] = fitted.staged(season, "ahead")
            _, days_withheld = fitted.staged(season, "unreported")
            days = span.start + _days_within(recorder, season)
            zone_sums[sources.parts.index(cause), days] = recorder.totals.by_zone(fitted.probability(_output(logits)))
            band_of_day[span] = np.where(sources.known_days[span], band_of(days_withheld), 0)

    bands = [fresh_fit]
    for band in range(1, len(BAND_STARTS) + 1):
        in_band = band_of_day == band
        bands.append(recorder.fit_totals(zone_sums, in_band) if in_band.sum() >= FEWEST_DAYS else bands[-1])
    return bands


class _TestDays:
    """Those that were predicted ahead, and can be scored."""

    def __init__(self, recorder: Recorder) -> None:
        calendar = recorder.calendar
        self.by_season = {season: _days_within(recorder, season) for season in calendar.test}
        predicted = np.concatenate([calendar.span(season).start + days for season, days in self.by_season.items()])
        is_usable = recorder.predictors.plan.has_weather & recorder.sources.known_days
        if calendar.year_round:  # a year's first days would be scored with fresher reports than their lead says
            is_usable &= calendar.day_of_season >= max(LEADS)
        self._is_scored = is_usable[predicted]
        self.days = predicted[self._is_scored]
        self.is_known = recorder.sources.known_cells(self.days)

    def joined(self, by_season: list[np.ndarray]) -> np.ndarray:
        """From each season's table of the days predicted ahead, to the scored days x cells."""
        return np.concatenate(by_season)[self._is_scored]

    def own_morning(self, fitted: Fitted) -> np.ndarray:
        return self.joined([fitted.probability(fitted.output(season)[days]) for season, days in self.by_season.items()])

    def by_lead(self, fitted: Fitted) -> Iterator[tuple[int, np.ndarray]]:
        """Each lead's probabilities."""
        yield 0, self.own_morning(fitted)
        ahead = [fitted.staged(season, "ahead") for season in self.by_season]
        for place, lead in enumerate(LEADS):
            yield lead, self.joined([fitted.probability(_output(logits[place])) for logits in ahead])


def _score_leads(
    recorder: Recorder, test_days: _TestDays, cause: str, fitted: Fitted, baseline: Fitted, bands: list[TotalsFit]
) -> Iterator[LeadScore]:
    sources = recorder.sources
    counts = [
        fire_counts(sources, cause, sources.calendar.span(season))[days] for season, days in test_days.by_season.items()
    ]
    fire = test_days.joined(counts)[test_days.is_known] > 0
    baseline_score = log_score(fire, test_days.own_morning(baseline)[test_days.is_known])
    for lead, maps in test_days.by_lead(fitted):
        probability = maps[test_days.is_known]
        score = log_score(fire, probability)
        yield LeadScore(
            cause=cause,
            lead=lead,
            rows=len(probability),
            observed=fire.sum(),
            predicted=probability.sum(dtype=float),
            auc_pr=auc_pr(fire, probability) if fire.any() else np.nan,
            log_score=score,
            log_skill=1 - score / baseline_score,
            in_range=_share_in_range(recorder, cause, test_days.days, maps, bands[band_of(np.array(lead))]),
        )


def _share_in_range(recorder: Recorder, cause: str, days: np.ndarray, maps: np.ndarray, fit: TotalsFit) -> float:
    zone_sums = recorder.totals.blank()
    zone_sums[recorder.sources.parts.index(cause), days] = recorder.totals.by_zone(maps)
    totals = recorder.totals.predict(zone_sums, fit)
    of_region = (recorder.totals.place_of(cause), days, WHOLE_REGION)
    fires = recorder.totals.with_sums(recorder.fires)[of_region]
    is_in_range = (totals.low[of_region] <= fires) & (fires <= totals.high[of_region])
    is_known = ~np.isnan(fires)
    return is_in_range[is_known].mean() if is_known.any() else np.nan


def _output(logits: np.ndarray) -> np.ndarray:
    return special.expit(logits.astype(np.float32))


def _days_within(recorder: Recorder, season: int) -> np.ndarray:
    """Those that were predicted ahead, counted from the season's first."""
    days = len(recorder.calendar.days_of(season))
    return np.arange(days)[days_predicted_ahead(days, len(recorder.sources.land.grid))]
