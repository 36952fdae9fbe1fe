"""What the commands print of this analysis."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from firemap.analyses.large_fires.results import outlook, scores, stored
from firemap.analyses.occurrence.results.status import forecast_status
from firemap.errors import InputError
from firemap.store.results import Results

FORMATS = {
    "rows": "{:,}".format,
    "predicted": "{:,.0f}".format,
    "auc_pr": "{:.3f}".format,
    **dict.fromkeys(["log_skill", "skill_low", "skill_high"], "{:+.1%}".format),
}


def describe(results: Results) -> Iterator[str]:
    summary = stored.summary(results)
    yield f"\nLarge-fire potential, for fires of {summary.size_ha:,g} ha or more, by test day and zone:"
    try:
        table = scores.on_test_seasons(results)
    except InputError as error:
        yield str(error)
        return
    columns = ["model", "rows", "observed", "predicted", "auc_pr", "log_skill", "skill_low", "skill_high"]
    yield table[columns].to_string(index=False, formatters=FORMATS, na_rep="")


def chances_ahead(results: Results) -> dict[str, list[str]]:
    """For each day of the latest forecast, in the whole region."""
    ahead = outlook.latest_forecast(results)
    if ahead is None:
        return {}
    dates = results.current.dates[forecast_status(results.current).span]
    chances = pd.Series(ahead.chance[:, 0], ahead.dates).reindex(dates)
    return {f"fire of {ahead.size_ha:,g} ha": ["" if np.isnan(chance) else f"{chance:.1%}" for chance in chances]}
