"""The day before a morning: the fires reported by then, beside what had been said of it."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import outlook
from firemap.operations.briefing.mornings import Morning
from firemap.seasons import DAY
from firemap.store.results import Results

PREDICTED = ["expected", "low", "high"]


def yesterday_table(results: Results, morning: Morning, cause: str) -> pd.DataFrame:
    """As `outlook.yesterday` gives it, or gave it on a past morning."""
    forecast = morning.forecast
    if not morning.is_past:
        return outlook.yesterday(results, morning.status.span.start, forecast.model, cause)
    kept = morning.facts.yesterday
    if not kept or cause not in kept.observed:
        return pd.DataFrame(columns=outlook.YESTERDAY_COLUMNS)

    date = forecast.date[0] - DAY
    table = pd.DataFrame({"date": date, "zone": forecast.zone, "cause": cause, "observed": kept.observed[cause]})
    issued = outlook.last_issued_for(results, date, forecast.model, cause)
    if len(issued):
        table = table.merge(issued[["zone", *PREDICTED, "issued"]], how="left", on="zone")
    else:
        table = table.assign(**kept.predicted.get(cause, dict.fromkeys(PREDICTED, np.nan)), issued=pd.NaT)
    return table[outlook.YESTERDAY_COLUMNS]
