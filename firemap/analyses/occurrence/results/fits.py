"""What the fits learned and warned of, and the fires that they were given."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results.days import totals
from firemap.errors import InputError
from firemap.names import ALL
from firemap.store.results import Results

CLIPPED = "{:,} probabilities at or next to 0 or 1 were moved just inside, to keep scores finite."


def findings(results: Results, name: str, cause: str = ALL, model: str | None = None) -> pd.DataFrame:
    """`effects`, `coefficients`, `term_tests` or `importance`, for every model that has them."""
    stored = results.occurrence.findings
    models = [own for own, names in stored.items() if name in names and model in (None, own)]
    if not models:
        raise InputError(f"{'No model of this study has' if model is None else f'Model {model!r} has no'} {name}.")
    table = pd.concat([results.model_table(own, name).assign(model=own) for own in models])
    table = table[["cause", "model", *table.columns[1:-1]]]
    return table[table["cause"].isin(results.parts_of(cause))].reset_index(drop=True)


def candidates(results: Results) -> pd.DataFrame:
    results.require_daily_maps()
    return results.table("candidates")


def interpolation(results: Results) -> pd.DataFrame:
    """How each reading was spread over the cells, and its error at a site left out."""
    weather = results.occurrence.weather
    methods = weather.interpolation if weather else {}
    entries = [(name, entry.method, entry.error) for name, entry in methods.items()]
    return pd.DataFrame(entries, columns=["reading", "method", "rmse"]).astype({"rmse": float})


def warnings(results: Results) -> pd.DataFrame:
    summary = results.occurrence
    clipped = [
        {"cause": ALL, "model": name, "warning": CLIPPED.format(origin.clipped)}
        for name, origin in summary.added.items()
        if origin.clipped
    ]
    return pd.DataFrame([*map(dict, summary.warnings), *clipped], columns=["cause", "model", "warning"])


def fires_by_day(results: Results, cause: str = ALL) -> pd.DataFrame:
    """The mean number of fires on each day of the year, in the training and in the test seasons."""
    days = pd.DataFrame(
        {"day": pd.DatetimeIndex(results.dates).strftime("%m-%d"), "fires": totals(results, "observed", cause)[:, 0]}
    )
    days["split"] = np.where(results.array("daily/out_of_fold"), "training", "test")
    means = days.pivot_table("fires", "day", "split", dropna=False).reindex(
        days["day"].unique(), columns=["training", "test"]
    )
    return means.drop("02-29", errors="ignore").rename_axis(columns=None).reset_index().assign(cause=cause)


def fires_by_cell(results: Results, cause: str = ALL) -> pd.DataFrame:
    """The number of fires in each cell, in the training and in the test seasons."""
    cells, fires = results.table("cells"), results.table("fires")
    fires = fires[fires["cause"].isin(results.parts_of(cause))]
    results.require_daily_maps()
    training = results.array("daily/out_of_fold")[fires["day"]]
    counts = {
        split: pd.Series(np.bincount(fires["cell"][rows], minlength=len(cells)), dtype="Int64").where(cells["covered"])
        for split, rows in (("training", training), ("test", ~training))
    }
    return cells[["cell", "lat", "lon", "zone"]].assign(cause=cause, **counts)
