"""The resampled counts of some results, as stored or for format 1 as worked out from its fires, and their masses."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results.belief import Masses, class_masses
from firemap.analyses.susceptibility.results.resampling import Resamples, resample
from firemap.analyses.susceptibility.results.stored import RESAMPLES_DOCUMENT, StoredSusceptibility
from firemap.analyses.susceptibility.summary import StoredResamples


@lru_cache(maxsize=32)
def resamples(stored: StoredSusceptibility, cause: str) -> Resamples:
    if stored.summary.resamples:
        entry = StoredResamples.model_validate(stored.results.document(RESAMPLES_DOCUMENT)[cause])
        return Resamples(entry.unit, {name: np.array(counts) for name, counts in entry.with_fire.items()})
    marks = _marks_from_points(stored, cause)
    rows = np.searchsorted(stored.sample_pixel, marks["pixel"])
    levels = {name: stored.sample_levels(name)[rows] for name in stored.factor_names}
    return resample(stored, cause, marks, levels)


def _marks_from_points(stored: StoredSusceptibility, cause: str) -> pd.DataFrame:
    """Format 1 kept no outlines, so a burnt pixel with no fire's point in it goes to the nearest fire."""
    from scipy.spatial import KDTree

    burnt = stored.sample_pixel[stored.is_drawn_fire(cause)]
    fires = stored.fire_points(cause)
    marks = fires[fires["pixel"].isin(burnt)]
    unclaimed = np.setdiff1d(burnt, marks["pixel"])
    if len(unclaimed) and len(fires):
        fire_places = np.column_stack(stored.pixels.row_and_column(fires["pixel"].to_numpy()))
        unclaimed_places = np.column_stack(stored.pixels.row_and_column(unclaimed))
        _, nearest_fire = KDTree(fire_places).query(unclaimed_places)
        marks = pd.concat([marks, fires.iloc[nearest_fire].assign(pixel=unclaimed)])
    return marks.sort_values("pixel", kind="stable", ignore_index=True)


@lru_cache(maxsize=256)
def resampled_masses(stored: StoredSusceptibility, cause: str, name: str, discount: float, weighting: str) -> Masses:
    """One factor's classes x resamples, with a last row for no data."""
    pixels = stored.counts(cause, name).pixels
    resampled_counts = resamples(stored, cause).with_fire[name]
    belief = np.zeros((len(pixels) + 1, len(resampled_counts)))
    disbelief = np.zeros_like(belief)
    for number, with_fire in enumerate(resampled_counts):
        masses = class_masses(pixels, with_fire, discount, weighting).masses
        belief[:-1, number] = masses.belief
        disbelief[:-1, number] = masses.disbelief
    return Masses(belief, disbelief)
