"""One run of `firemap forecast`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.names import STATIONS
from firemap.operations.forecast import weather_notes
from firemap.operations.forecast.feeding import feed
from firemap.operations.forecast.input_log import InputLog
from firemap.operations.forecast.period import ForecastPeriod, assemble
from firemap.operations.forecast.request import Request as Request
from firemap.operations.forecast.storing import store
from firemap.store.current import FORECAST
from firemap.store.folder import drafting
from firemap.store.manifests import whole_manifest
from firemap.store.results import Results
from firemap.store.runs import DateRange
from firemap.store.today import DEMOS_TODAY


def forecast(folder: Path, request: Request, report: Callable[[str], None]) -> bool:
    """Returns whether anything changed."""
    whole_manifest(folder)  # before the lock is taken, which would leave its file in a folder that is not results
    with drafting(folder) as draft, threadpool_limits(1):
        results = Results(folder, whole_manifest(folder))
        models = OperationalModels(results)
        report("Reading the new weather and fires")
        log = feed(models, InputLog.of(results), request)
        if log is None:
            return False
        period = assemble(models, log)
        log = _with_allowed_gaps(log, period, models, request.allow_gaps)

        draft.share(results.contents, but=FORECAST)
        summary = store(results, draft, models, log, period, report, issuing=True)
        manifest = dict(results.manifest)
        manifest.pop(DEMOS_TODAY, None)  # a copy of the demo lives in real time from its first forecast on
        if summary.stations:
            manifest[STATIONS] = True
        manifest[FORECAST] = summary.as_json()
        draft.publish(manifest)
        return True


def _with_allowed_gaps(log: InputLog, period: ForecastPeriod, models: OperationalModels, allow: bool) -> InputLog:
    """A long gap in the weather stops the run, unless it is allowed. One that reaches the day of issue never is."""
    if not (period.weather and models.summary.weather):
        return log
    allowed = []
    for gap in weather_notes.long_gaps(period.weather, models, log, period.calendar):
        if not allow or gap[-1] == log.issued:
            raise weather_notes.refusal(period.weather, gap, log.issued, period.calendar)
        allowed.append(DateRange.of(gap[0], gap[-1]))
    run = log.last_run.model_copy(update={"allowed_gaps": allowed})
    return replace(log, runs=[*log.runs[:-1], run])
