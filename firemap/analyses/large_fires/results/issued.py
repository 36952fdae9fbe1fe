"""The issued chances of a large fire, beside what happened."""

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.summary import DAYS_TO_FINAL_SIZE, LargeFireSummary
from firemap.names import REGION
from firemap.seasons import DAY
from firemap.store.issues import model_issues_of, read_issue
from firemap.store.results import Results
from firemap.store.summaries import ForecastSummary

COLUMNS = ["issued", "revision", "date", "lead", "zone", "chance", "usual", "observed"]


def issued_large_fires(results: Results) -> pd.DataFrame:
    """A row per issued forecast, day and zone. `observed` is 1 or 0, or NaN where it is unknown or not known yet."""
    outcomes_by_size: dict[float, pd.DataFrame] = {}  # a rebuild may have changed the size
    tables = []
    for issue in model_issues_of(results):
        forecast = read_issue(results, issue)
        part = forecast.parts.get(LargeFireSummary.key)
        if not part:
            continue
        size_ha = float(part["size_ha"])
        if size_ha not in outcomes_by_size:
            outcomes_by_size[size_ha] = outcomes(results, size_ha)
        dates = part["date"]
        observed = outcomes_by_size[size_ha].reindex(index=dates, columns=part["zone"])
        day, zone = np.indices(part["chance"].shape).reshape(2, -1)
        columns = {
            "issued": issue.morning,
            "revision": issue.revision,
            "date": dates[day],
            "lead": (dates - issue.morning).astype(int)[day],
            "zone": part["zone"][zone],
            "chance": part["chance"].ravel(),
            "usual": part["usual"].ravel(),
            "observed": observed.to_numpy().ravel(),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def outcomes(results: Results, size_ha: float, with_forecasts: bool = True) -> pd.DataFrame:
    """Dates x the region and its zones: whether a fire started that reached the size.

    It is NaN where the records do not cover the day, where the fires may still be growing, and where a fire has no
    size and no other was large.
    """
    current = results.built.current if with_forecasts else results.built
    zones = pd.Index(current.array("totals/zone").tolist())
    fires = current.table("fires")
    shape = (len(current.dates), len(zones))

    def has_any(chosen: pd.DataFrame) -> np.ndarray:
        found = np.zeros(shape, bool)
        found[chosen["day"], zones.get_indexer(chosen["zone"])] = True
        if REGION in zones:
            found[chosen["day"], zones.get_loc(REGION)] = True
        return found

    has_large = has_any(fires[fires["size_ha"] >= size_ha])
    has_unsized = has_any(fires[fires["size_ha"].isna()])
    fires_of_all_causes = current.array("totals/observed")[0]
    is_known = ~np.isnan(fires_of_all_causes) & (has_large | ~has_unsized)
    is_known &= (current.dates <= _sizes_final_through(results.built))[:, None]
    return pd.DataFrame(np.where(is_known, has_large, np.nan), index=current.dates, columns=zones)


def _sizes_final_through(built: Results) -> np.datetime64:
    """The sizes in a study's own file count as final. Those fed to forecasts do once they are old enough."""
    last_day = built.dates[built.array("daily/fires_known")][-1]
    if built.has(ForecastSummary):
        last_morning = np.datetime64(built.summary(ForecastSummary).issued)
        last_day = max(last_day, last_morning - DAYS_TO_FINAL_SIZE * DAY)
    return last_day
