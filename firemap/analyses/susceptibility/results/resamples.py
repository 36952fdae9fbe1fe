"""The resampled counts of some results: as stored, or for format 1 as worked out from its fires."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.resampling import Resamples, resample
from firemap.analyses.susceptibility.results.stored import Stored

DOCUMENT = "evidence_resamples"


@lru_cache(maxsize=32)
def resamples(stored: Stored, cause: str) -> Resamples:
    if "resamples" in stored.summary:
        entry = stored.results.document(DOCUMENT)[cause]
        return Resamples(entry["unit"], {name: np.array(counts) for name, counts in entry["with_fire"].items()})
    marks = _marks_from_points(stored, cause)
    rows = np.searchsorted(stored.pixel, marks["pixel"])
    return resample(stored, cause, marks, {name: stored.sample[name][rows] for name in stored.names})


def _marks_from_points(stored: Stored, cause: str) -> pd.DataFrame:
    """Format 1 kept no outlines, so a burnt pixel with no fire's point in it goes to the nearest fire."""
    from scipy.spatial import KDTree

    burnt = stored.pixel[stored.drawn(cause)]
    fires = stored.fire_points(cause)
    marks = fires[fires["pixel"].isin(burnt)]
    unclaimed = np.setdiff1d(burnt, marks["pixel"])
    if len(unclaimed) and len(fires):
        points = np.column_stack(np.divmod(fires["pixel"].to_numpy(), stored.pixels.columns))
        _, nearest = KDTree(points).query(np.column_stack(np.divmod(unclaimed, stored.pixels.columns)))
        marks = pd.concat([marks, fires.iloc[nearest].assign(pixel=unclaimed)])
    return marks.sort_values("pixel", kind="stable", ignore_index=True)
