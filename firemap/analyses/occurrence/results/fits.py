"""What the fits learned and warned of, and the fires that they were given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import REGION_COLUMN, totals
from firemap.errors import InputError
from firemap.names import ALL
from firemap.store.results import Results

CLIPPED = "{:,} probabilities at or next to 0 or 1 were moved just inside, to keep scores finite."
LEAP_DAY = "02-29"


def findings(results: Results, name: str, cause: str = ALL, model: str | None = None) -> pd.DataFrame:
    """`effects`, `coefficients`, `term_tests` or `importance`, for one model or for all that have them."""
    models = [candidate for candidate, names in results.occurrence.findings.items() if name in names]
    if model is not None:
        if model not in models:
            raise InputError(f"Model {model!r} has no {name}.")
        models = [model]
    if not models:
        raise InputError(f"No model of this study has {name}.")

    table = pd.concat([results.model_table(chosen, name).assign(model=chosen) for chosen in models])
    keys = ["cause", "model"]
    table = table[[*keys, *table.columns.drop(keys)]]
    return table[table["cause"].isin(results.parts_of(cause))].reset_index(drop=True)


def candidates(results: Results) -> pd.DataFrame:
    """Every setting that was tried, with its score on held-out training seasons."""
    results.require_daily_maps()
    return results.table("candidates")


def interpolation(results: Results) -> pd.DataFrame:
    """How each reading was spread over the cells, and its error at a site left out."""
    weather = results.occurrence.weather
    by_reading = weather.interpolation if weather else {}
    entries = [(reading, chosen.method, chosen.error) for reading, chosen in by_reading.items()]
    return pd.DataFrame(entries, columns=["reading", "method", "rmse"]).astype({"rmse": float})


def warnings(results: Results) -> pd.DataFrame:
    summary = results.occurrence
    entries = [(warned.cause, warned.model, warned.warning) for warned in summary.warnings]
    for model, origin in summary.added.items():
        if origin.clipped:
            entries.append((ALL, model, CLIPPED.format(origin.clipped)))
    return pd.DataFrame(entries, columns=["cause", "model", "warning"])


def warnings_about(results: Results, models: Sequence[str], cause: str) -> pd.DataFrame:
    table = warnings(results)
    bears_on_cause = table["cause"].isin([ALL, *results.parts_of(cause)])
    return table[table["model"].isin(models) & bears_on_cause]


def fires_by_day(results: Results, cause: str = ALL) -> pd.DataFrame:
    """The mean number of fires on each day of the year, in the training and in the test seasons."""
    days = pd.DataFrame(
        {
            "day": pd.DatetimeIndex(results.dates).strftime("%m-%d"),
            "fires": totals(results, "observed", cause)[:, REGION_COLUMN],
            "split": np.where(results.array("daily/out_of_fold"), "training", "test"),
        }
    )
    means = days.pivot_table(values="fires", index="day", columns="split", dropna=False)
    in_season_order = means.reindex(days["day"].unique(), columns=["training", "test"])
    table = in_season_order.drop(LEAP_DAY, errors="ignore").rename_axis(columns=None)
    return table.reset_index().assign(cause=cause)


def fires_by_cell(results: Results, cause: str = ALL) -> pd.DataFrame:
    """The number of fires in each cell, in the training and in the test seasons."""
    cells = results.table("cells")
    fires = results.table("fires")
    fires = fires[fires["cause"].isin(results.parts_of(cause))]
    results.require_daily_maps()
    is_training = results.array("daily/out_of_fold")[fires["day"]]

    def count(is_chosen: np.ndarray) -> pd.Series:
        by_cell = np.bincount(fires["cell"][is_chosen], minlength=len(cells))
        return pd.Series(by_cell, dtype="Int64").where(cells["covered"])

    places = cells[["cell", "lat", "lon", "zone"]]
    return places.assign(cause=cause, training=count(is_training), test=count(~is_training))
