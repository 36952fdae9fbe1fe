"""What the commands print of this analysis."""

from collections.abc import Iterator

from firemap.analyses.aircraft import tables
from firemap.analyses.aircraft.results import scores, stored
from firemap.errors import InputError
from firemap.store.results import Results


def describe(results: Results) -> Iterator[str]:
    yield "\nAircraft targets, as the area under the ROC curve on the test fires and on all cell-days:"
    for aircraft in stored.types(results):
        try:
            type_scores = scores.of_type(results, aircraft)
        except InputError as error:
            yield str(error)
            continue
        auc = type_scores.pivot(index="model", columns="rows", values="auc")[["fires", "all"]]
        yield auc.rename_axis(index=None, columns=aircraft).round(3).to_string(na_rep="")


def expected_targets(results: Results) -> dict[str, list[str]]:
    """For each type of aircraft and day of the latest forecast, in the whole region."""
    columns = {}
    for aircraft in stored.types(results):
        by_zone = tables.target_zones(results.current, aircraft=aircraft)
        days = by_zone.drop_duplicates("date").itertuples()  # the region comes first on each day
        columns[f"{aircraft} targets"] = [f"{day.expected:,.1f} ({day.low:,.0f} to {day.high:,.0f})" for day in days]
    return columns
