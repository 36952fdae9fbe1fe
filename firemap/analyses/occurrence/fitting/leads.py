"""How the adaptive model does when the latest fire reports are some days old, and how wide its ranges are then."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from firemap.analyses.occurrence.fitting.adaptive import LEADS, days_ahead
from firemap.analyses.occurrence.fitting.fitted import Fitted, fire_counts
from firemap.analyses.occurrence.fitting.recording import Recorder
from firemap.names import ALL
from firemap.scoring import auc_pr, log_score
from firemap.store.stages import Arrays, load
from firemap.store.tables import write_table

BAND_STARTS = (1, 3, 7)  # days without reports, from which totals get a fit of their own
FEWEST_DAYS = 50  # in a band; with fewer, the band before serves


def band_of(unreported: np.ndarray) -> np.ndarray:
    return np.searchsorted(BAND_STARTS, unreported, side="right")


def write_leads(
    recorder: Recorder, fits: dict[str, Fitted], baseline: dict[str, Fitted], other_sums: np.ndarray, folder: Path
) -> None:
    bands = _fit_bands(recorder, fits, other_sums, load(folder / "totals.npz"))
    np.savez(folder / "bands.npz", allow_pickle=False, **{k: np.array([b[k] for b in bands]) for k in bands[0]})
    calendar, sources, entries = recorder.calendar, recorder.sources, []
    observed = recorder.totals.with_sums(recorder.fires)[:, :, 0]
    chosen = {season: _days(recorder, season) for season in calendar.test}
    # Across New Year a year-round study's first days would be scored with fresher reports than their lead says.
    skipped = max(LEADS) * calendar.year_round
    usable = recorder.predictors.plan.has_weather & sources.known_days & (calendar.day_of_season >= skipped)
    days = np.concatenate(list(chosen.values()))
    scored = usable[days]

    def rows(tables: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(tables)[scored][sources.known_cells(days[scored])]

    for cause, fitted in fits.items() if scored.any() else ():
        within = {season: own - calendar.span(season).start for season, own in chosen.items()}
        fire = rows([fire_counts(sources, cause, calendar.span(s))[at] > 0 for s, at in within.items()])
        usual = rows([baseline[cause].probability(baseline[cause].output(s)[at]) for s, at in within.items()])
        ahead, usual_score = [fitted.staged(season, "ahead") for season in chosen], log_score(fire, usual)
        part, row = sources.parts.index(cause), sources.parts.index(cause) + (cause != ALL)
        for view, lead in enumerate((0, *LEADS)):
            outputs = (
                [_chance(own[view - 1]) for own in ahead]
                if lead
                else [fitted.output(s)[at] for s, at in within.items()]
            )
            outputs = list(map(fitted.probability, outputs))
            sums = recorder.totals.blank()
            sums[part, days[scored]] = recorder.totals.by_zone(np.concatenate(outputs)[scored])
            _, low, high, _ = recorder.totals.of(sums, bands[band_of(np.array(lead))])[:, row, days[scored], 0]
            p, fires = rows(outputs), observed[row, days[scored]]
            score, area = log_score(fire, p), auc_pr(fire, p) if fire.any() else np.nan
            whole = ~np.isnan(fires)
            held = ((low <= fires) & (fires <= high))[whole].mean() if whole.any() else np.nan
            entries.append(
                (cause, lead, len(p), fire.sum(), p.sum(dtype=float), area, score, 1 - score / usual_score, held)
            )
    columns = ["cause", "lead", "rows", "observed", "predicted", "auc_pr", "log_score", "log_skill", "in_range"]
    write_table(pd.DataFrame(entries, columns=columns), folder, "leads")


def _chance(logits: np.ndarray) -> np.ndarray:
    return special.expit(logits.astype(np.float32))


def _days(recorder: Recorder, season: int) -> np.ndarray:
    span = recorder.calendar.span(season)
    return np.arange(span.start, span.stop)[days_ahead(span.stop - span.start, len(recorder.sources.land.grid))]


def _fit_bands(recorder: Recorder, fits: dict[str, Fitted], other_sums: np.ndarray, fresh: Arrays) -> list[Arrays]:
    """From out-of-fold predictions for training days whose last reports were withheld."""
    calendar, sums, band = recorder.calendar, other_sums.copy(), np.zeros(len(recorder.calendar.dates), int)
    for cause, fitted in fits.items():
        for season in calendar.train:
            days, span = _days(recorder, season), calendar.span(season)
            probability = fitted.probability(_chance(fitted.staged(season, "ahead")[0]))
            sums[recorder.sources.parts.index(cause), days] = recorder.totals.by_zone(probability)
            band[span] = band_of(fitted.staged(season, "unreported")[1]) * recorder.sources.known_days[span]
    bands = [fresh]
    for number in range(1, len(BAND_STARTS) + 1):
        enough = (band == number).sum() >= FEWEST_DAYS
        bands.append(
            recorder.totals.fit(sums, recorder.burning, recorder.fires, band == number) if enough else bands[-1]
        )
    return bands
