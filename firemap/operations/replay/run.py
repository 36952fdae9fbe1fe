"""One run of `firemap replay`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError, choose
from firemap.operations.forecast import issued_scores, issues
from firemap.operations.forecast.archive import read_archive
from firemap.operations.forecast.morning import Forecaster
from firemap.operations.replay.forecasts import ArchivedForecasts, NoForecasts, PastForecasts, SimulatedForecasts
from firemap.operations.replay.mornings import SeasonReplay
from firemap.operations.replay.stored_seasons import stored_predictors, weather_variables
from firemap.store.current import FORECAST
from firemap.store.folder import drafting
from firemap.store.issues import Issue
from firemap.store.manifests import manifest_to_replace, whole_manifest
from firemap.store.results import Results
from firemap.store.stages import Stages
from firemap.store.summaries import ForecastSummary, ReplaySummary
from firemap.store.today import DEMOS_TODAY

WeatherKind = Literal["archived", "simulated", "none"]


def replay(folder: Path, season: int, out: Path, archive: Sequence[Path], report: Callable[[str], None]) -> None:
    results = Results(folder, whole_manifest(folder))
    models = OperationalModels(results)
    _check(models, season, out)
    with drafting(out) as draft, threadpool_limits(1):
        draft.copy(results.contents, but=FORECAST)
        forecast_folder = draft.contents / FORECAST
        forecast_folder.mkdir()
        stages = Stages(draft.contents.with_name("stages"))
        stages.folder.mkdir()

        report(f"Following the fires up to {season}")
        predictors = stored_predictors(models, season, stages)
        forecaster = Forecaster(predictors, models.block_climate, weather_variables(results))
        kind, forecasts = _weather_forecasts(forecaster, models, archive)
        mornings = _issue_every_morning(
            SeasonReplay(models, forecaster, stages), forecaster, forecasts, forecast_folder, report
        )
        if not mornings:
            raise _nothing_to_replay(kind, season, archive)

        report("Scoring the issued forecasts")
        last = str(mornings[-1])
        described = ReplaySummary(season=season, weather=kind)
        summary = ForecastSummary(issued=last, first=None, latest_issue=last, revision=1, replay=described)
        manifest = results.manifest | {FORECAST: summary.as_json()}
        manifest.pop(DEMOS_TODAY, None)
        issued_scores.write(draft.results(manifest), forecast_folder)
        draft.publish(manifest)


def _check(models: OperationalModels, season: int, out: Path) -> None:
    results = models.results
    choose("test season", str(season), map(str, results.test_seasons))
    has_scored_fit = f"models/{models.summary.model}/fit-0.npz" in results.files_in(f"models/{models.summary.model}")
    if not (models.summary.has_climate and has_scored_fit):
        remedy = "Build the study again, without compact = true." if models.summary.has_climate else "Build it again."
        raise InputError("these results do not keep all that a replay needs.", file=results.folder, remedy=remedy)
    replaced = manifest_to_replace(out) if out.is_dir() else None
    if replaced and not replaced.get(FORECAST, {}).get("replay"):
        raise InputError(
            "it holds results that are not a replay, which would be lost.",
            file=out,
            setting="--out",
            remedy="Give --out a new or empty folder.",
        )


def _weather_forecasts(
    forecaster: Forecaster, models: OperationalModels, archive: Sequence[Path]
) -> tuple[WeatherKind, PastForecasts]:
    if not forecaster.climates:
        if archive:
            raise InputError("This study's models take no weather.", remedy="Leave out --forecasts.")
        return "none", NoForecasts(forecaster)
    if archive:
        return "archived", ArchivedForecasts(forecaster, models, read_archive(models, archive))
    return "simulated", SimulatedForecasts(forecaster, models.study.seed)


def _issue_every_morning(
    season: SeasonReplay, forecaster: Forecaster, forecasts: PastForecasts, folder: Path, report: Callable[[str], None]
) -> list[np.datetime64]:
    """Returns those that had weather and a forecast of it."""
    calendar = forecaster.calendar
    is_replayed = (calendar.season == calendar.used[-1]) & forecaster.predictors.plan.has_weather
    mornings = []
    for morning in calendar.dates[is_replayed]:
        report(f"The morning of {morning}")
        forecast = forecasts.on(morning)
        if forecast:
            issues.write(folder, Issue(morning, 1), season.issue(morning, forecast))
            mornings.append(morning)
    return mornings


def _nothing_to_replay(kind: WeatherKind, season: int, archive: Sequence[Path]) -> InputError:
    if kind == "archived":
        return InputError(
            f"no forecast there has the study's readings for a morning of {season}.",
            file=archive[0],
            remedy="Give that season's forecasts, or leave out --forecasts to simulate them.",
        )
    return InputError(f"No day of {season} has weather.", remedy="Choose another --season.")
