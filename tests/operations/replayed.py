"""Results in the form that a replay leaves, whose forecasts are known: the stored ones, fading to climatology's."""

import shutil

import numpy as np

import firemap
from firemap.names import BASELINE, FORECAST_DAYS
from firemap.operations.forecast import issued_scores, issues
from firemap.scoring.ranges import count_range, stepped
from firemap.store.folder import drafting
from firemap.store.issues import Issue, IssuedForecast
from firemap.store.summaries import ForecastSummary, ReplaySummary

KEPT_A_DAY = 0.85  # of the model's departure from climatology
LARGE_HA = 8.0


def replayed(source, out, season, model, parts=lambda forecast: {}):
    shutil.copytree(source.folder, out, ignore=shutil.ignore_patterns(".*"))
    results = firemap.open_results(out)
    span = results.span(season)
    last = str(results.dates[span][-1])
    replay = ReplaySummary(season=season, weather="simulated")
    summary = ForecastSummary(issued=last, first=None, latest_issue=last, replay=replay)
    manifest = results.manifest | {"forecast": summary.as_json()}
    maps = {
        name: np.array([results.probability(name, cause, span) for cause in results.causes])
        for name in (model, BASELINE)
    }
    with drafting(out) as draft:
        draft.share(results.contents, but="forecast")
        folder = draft.contents / "forecast"
        folder.mkdir()
        for first in range(span.stop - span.start):
            forecast = _faded(results, model, maps, span, slice(first, first + FORECAST_DAYS))
            forecast.parts.update(parts(forecast))
            issues.write(folder, Issue(forecast.date[0], 1), forecast)
        issued_scores.write(draft.results(manifest), folder)
        draft.publish(manifest)
    return firemap.open_results(out)


def _faded(results, model, maps, season, days):
    dates = results.dates[season][days]
    kept = KEPT_A_DAY ** np.arange(len(dates), dtype=np.float32)[:, None]

    def faded(of_model, usual):
        return kept * of_model[:, days] + (1 - kept) * usual[:, days]

    def total(name):
        stored = results.array(f"totals/{name}")[:, :, season]
        return faded(stored[results.models.index(model)], stored[results.models.index(BASELINE)])

    expected = total("expected")
    dispersion = stepped(total("dispersion"))
    low, high = count_range(expected.astype(float), dispersion)
    labels = {name: np.array(results.array(f"totals/{name}").tolist()) for name in ("cause", "zone")}
    probability = faded(maps[model], maps[BASELINE])
    return IssuedForecast(
        model, dates, probability, expected=expected, low=low, high=high, dispersion=dispersion, **labels
    )


def large_fires(forecast):
    """A chance that follows the expected fires."""
    chance = 1 - np.exp(-0.2 * forecast.expected[0, :, 1:])
    part = {"date": forecast.date, "zone": forecast.zone[1:], "size_ha": np.array(LARGE_HA)}
    return {"large_fires": part | {"chance": chance, "usual": np.full_like(chance, 0.07)}}


def tiny_replay(tiny):
    """Of 2020, in a study whose fires follow the weather and are reported up to two days late."""
    tiny.use_fire_weather()
    days_late = np.arange(len(tiny.fires)) % 3
    tiny.fires["told"] = (tiny.fires["date"].to_numpy("datetime64[D]") + days_late).astype(str)
    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\ncolumns = { reported = "told" }')
    return replayed(tiny.build(), tiny.folder / "replay", 2020, "logistic", large_fires)
