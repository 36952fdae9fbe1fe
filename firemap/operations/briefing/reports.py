"""The fire reports that a past morning had, without those that came later or any later correction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from pyproj import Transformer

from firemap.exports import gis
from firemap.names import ALL, REGION
from firemap.seasons import DAY
from firemap.store.current import FORECAST
from firemap.store.issues import Issue, model_issues_of
from firemap.store.results import Results
from firemap.store.runs import Run, read_runs


@dataclass(frozen=True, eq=False)
class ReportsThen:
    complete_through: np.datetime64 | None
    yesterdays: pd.DataFrame | None  # the `zone` and `cause` of the day before's fires; None if it was not complete

    def of_yesterday(self, results: Results, cause: str) -> dict[str, float]:
        """The number of fires, by zone and in the whole region."""
        fires = self.yesterdays
        if fires is None:
            return dict.fromkeys([REGION, *results.zones], np.nan)
        if cause != ALL:
            fires = fires[fires["cause"] == cause]
        return {zone: float((fires["zone"] == zone).sum()) for zone in results.zones} | {REGION: float(len(fires))}


def reports_then(results: Results, issue: Issue) -> ReportsThen:
    if results.replay:
        return in_replay(results, issue.morning)

    runs = read_runs(results)
    run_number = _run_that_issued(results, runs, issue)
    complete_through = np.datetime64(runs[run_number - 1].fires_through, "D")
    yesterday = issue.morning - DAY
    if complete_through < yesterday:
        return ReportsThen(complete_through, None)
    logged = results.table(f"{FORECAST}/fed_fires")
    logged = logged[logged["date"] == yesterday]
    if logged.empty:  # there were none, or they are in the study's own file
        return ReportsThen(complete_through, _stored_fires(results, issue.morning))
    was_replaced = logged["replaced_in"].between(1, run_number)
    was_standing = (logged["run"] <= run_number) & ~was_replaced & (logged["withdrawn"] == 0)
    was_reported = ~(logged["reported"] > issue.morning)
    return ReportsThen(complete_through, _placed(results, logged[was_standing & was_reported]))


def in_replay(results: Results, morning: np.datetime64) -> ReportsThen:
    known_dates = results.dates[results.array("daily/fires_known") & (results.dates < morning)]
    if not len(known_dates):
        return ReportsThen(None, None)
    is_complete = known_dates[-1] == morning - DAY
    return ReportsThen(known_dates[-1], _stored_fires(results, morning) if is_complete else None)


def _stored_fires(results: Results, morning: np.datetime64) -> pd.DataFrame:
    """Yesterday's, but for those whose report is dated later."""
    fires = results.table("fires")
    fires = fires[fires["date"] == morning - DAY]
    if "reported" in fires:
        fires = fires[~(fires["reported"] >= morning)]
    return fires[["zone", "cause"]]


def _run_that_issued(results: Results, runs: list[Run], issue: Issue) -> int:
    """Its number, from 1.

    A run that changes nothing issues no revision. So a morning's nth run is the one that issued its nth revision or
    an earlier one, and its last run says the same as its last revision. A forecaster's revisions do not count.
    """
    numbers = [number for number, run in enumerate(runs, start=1) if run.morning == issue.morning]
    by_model = [other for other in model_issues_of(results) if other.morning == issue.morning]
    place = sum(other.revision < issue.revision for other in by_model) - (issue not in by_model)
    return numbers[-1] if place == len(by_model) - 1 else numbers[place]


def _placed(results: Results, reports: pd.DataFrame) -> pd.DataFrame:
    """The zone and cause of those logged reports that lie on land that the records cover."""
    from firemap.inputs.fires import named_causes  # the first page draws without the readers

    squares = gis.squares(results)
    projection = Transformer.from_crs("EPSG:4326", squares.crs, always_xy=True)
    points = shapely.points(*projection.transform(reports["lon"].to_numpy(), reports["lat"].to_numpy()))
    report, cell = squares.sindex.query(points, predicate="intersects")
    cells = results.table("cells").iloc[cell]
    causes = named_causes(reports["cause"].iloc[report], results.study["fires"]["causes"])
    placed = pd.DataFrame({"report": report, "zone": cells["zone"].to_numpy(), "cause": causes})
    placed = placed[cells["covered"].to_numpy()]
    return placed.drop_duplicates("report")[["zone", "cause"]]  # one on an edge touches two cells
