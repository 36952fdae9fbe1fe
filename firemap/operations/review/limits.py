"""What a review's figures cannot be taken to show, worked out from the results themselves."""

from collections.abc import Iterator

from firemap.analyses.occurrence.naming import model_name
from firemap.analyses.occurrence.results import comparison, extremes, fits
from firemap.analyses.occurrence.results.summaries import Selection, selections
from firemap.names import ADAPTIVE, ALL, INDEX
from firemap.store.results import Results
from firemap.ui import text

FEWEST_TELLING_SEASONS = 3


def limits(results: Results) -> list[str]:
    found = []
    if results.study["simulated"]:
        found.append("The data is simulated, so nothing here says how a model would do on real fires.")
    found += [f"Low may mean unrecorded. {caution}" for caution in results.manifest["cautions"]]
    if results.has_daily_maps:
        found += [*_of_the_test(results), *_of_the_models(results)]
    found.append("The models predict recorded fires. A change in how fires are reported looks like a change in fire.")
    return found


def _of_the_test(results: Results) -> Iterator[str]:
    if not results.occurrence.scored:
        yield "No day of the test seasons has both fire records and weather, so no daily model is scored."
        return
    if results.occurrence.predictors.weather:
        yield "The scores are with the weather that came. A morning has only a forecast of it; a replay scores that."
    else:
        yield "The study has no weather, so no model can foresee a hot or dry spell."

    seasons = len(results.test_seasons)
    if seasons < FEWEST_TELLING_SEASONS:
        yield f"The test has only {text.counted(seasons, 'season')}, which may be unusually quiet or busy."
    yield "The intervals resample weeks within the test seasons. They do not cover a season unlike any of those."

    is_covered = results.table("cells")["covered"]
    if not is_covered.all():
        yield f"The fire records cover {is_covered.sum():,} of {len(is_covered):,} cells. The others are not scored."
    for selection in selections(results):
        yield from _of_one_cause(selection)


def _of_one_cause(selection: Selection) -> Iterator[str]:
    fires = _fires_of(selection.cause)
    weeks = comparison.weeks_with_fire(selection)
    if weeks < comparison.FEWEST_WEEKS:
        yield f"Only {text.counted(weeks, 'test week')} had {fires}, too few for an interval or a verdict."
        return
    model = selection.results.occurrence.default_model
    verdicts = extremes.extreme_days(selection, [model]).set_index("kind")["verdict"]
    for fault in (extremes.TOO_FEW, extremes.TOO_MANY):
        if verdicts[extremes.ALL_DAYS] == fault:
            yield f"{model_name(model)} {fault} {fires} over the test seasons as a whole."
        elif (verdicts == fault).any():
            yield f"{model_name(model)} {fault} {fires} on extreme days."


def _fires_of(cause: str) -> str:
    return "fires" if cause == ALL else f"{text.cause_word(cause)} fires"


def _of_the_models(results: Results) -> Iterator[str]:
    default = results.occurrence.default_model
    if not default.startswith(ADAPTIVE):
        yield f"{model_name(default)}, the default model, does not follow a trend in the number of fires."
    if not any(model.startswith(INDEX) for model in results.models):
        yield "No model stands for a fire danger index, so the gain over today’s practice is not known."
    for name in results.occurrence.added:
        yield f"{name} was fitted elsewhere. firemap cannot tell whether it saw the test seasons."
    for warned in fits.warnings(results).itertuples():
        yield f"{model_name(warned.model)}, for {_fires_of(warned.cause)}: {warned.warning}"
