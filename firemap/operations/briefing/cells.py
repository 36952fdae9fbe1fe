"""A past morning's maps, cell by cell."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days
from firemap.names import BASELINE
from firemap.operations.briefing.content import Briefing
from firemap.store import places


def normal(briefing: Briefing) -> np.ndarray:
    """Climatology's chance of fire, as days on offer x cells."""
    return briefing.results.probability(BASELINE, briefing.cause, briefing.span)


def day_table(briefing: Briefing) -> pd.DataFrame:
    """The map of the day shown, as a GIS wants it."""
    results = briefing.results
    probability = briefing.probability[briefing.lead]
    usual = normal(briefing)[briefing.lead]
    table = results.table("cells")[["cell", "lat", "lon", "zone"]]
    table.insert(0, "date", briefing.date)
    columns = {
        "cause": briefing.cause,
        "model": briefing.model,
        "issued": briefing.morning.status.issued,
        "probability": probability,
        "class": days.class_by(briefing.legend, probability),
        "normal": usual,
        "times_normal": probability / usual,
        "near": places.describe_cells(results.built),
    }
    return table.assign(**columns)
