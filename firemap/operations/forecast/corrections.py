"""What a new report changes of a stored fire, whether that is news, and how to say it.

Throughout, `before` has the stored report of each row of `new`, under the same index.
"""

import numpy as np
import pandas as pd

from firemap.errors import listing
from firemap.inputs.reports import target_columns
from firemap.operations.forecast.input_log import STANDING
from firemap.store.runs import Run

COMPARED = ["date", "reported", "lat", "lon", "size_ha", "cause", "withdrawn"]
LABELS = {"lat": "latitude", "lon": "longitude", "size_ha": "size in ha"}
FIRES_NAMED = 10


def filled_from(before: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A value that a correction lacks, or leaves blank, stays as it was."""
    filled = new.fillna(before[["date", "reported", "size_ha", "withdrawn", *target_columns(new)]])
    is_unplaced = new["lat"].isna() | new["lon"].isna()
    for column in ("lat", "lon"):
        filled[column] = new[column].mask(is_unplaced, before[column])
    for column in ("cause", "id"):
        filled[column] = new[column].mask(new[column] == "", before[column].fillna(""))
    # A report date that only stood in for a missing one follows the fire's date.
    had_report_date = before["reported"] > before["date"]
    follows_date = (new["reported"].isna() & ~had_report_date) | (filled["reported"] < filled["date"])
    filled["reported"] = filled["reported"].mask(follows_date, filled["date"])
    return filled.fillna({"withdrawn": 0.0})


def is_changed(before: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    has_gained_id = (before["id"] == "") & (new["id"] != "")
    return _differences(before, new).any(axis=1) | has_gained_id


def _differences(before: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    old_values = _comparable(before)
    new_values = _comparable(new)
    are_both_blank = old_values.isna() & new_values.isna()
    return (old_values != new_values) & ~are_both_blank


def _comparable(reports: pd.DataFrame) -> pd.DataFrame:
    values = reports[[*COMPARED, *sorted(target_columns(reports))]]
    values = values.astype({"date": "M8[s]", "reported": "M8[s]", "cause": "str"})
    return values.assign(cause=values["cause"].str.casefold())


def is_from_older_export(
    new: pd.DataFrame, before: pd.DataFrame, logged: pd.DataFrame, runs: list[Run], is_listing: bool
) -> pd.Series:
    """The reports that come from an export made before the one which last corrected their fire.

    `logged` are the log's fires, and `is_listing` says that the new file lists the fires of its dates in full.
    """
    correcting_run = logged["run"].reindex(before["logged"])
    earlier_versions = _versions(logged[logged["replaced_in"] > STANDING])
    goes_back = _versions(new).isin(earlier_versions)
    is_older = goes_back & ~_has_newer_fires(new, logged, correcting_run)
    if is_listing and not _brings_later_news(before, new):
        is_older |= _ends_sooner(new, runs, correcting_run)
    return is_older


def _versions(reports: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(_comparable(reports), index=False)


def _has_newer_fires(new: pd.DataFrame, logged: pd.DataFrame, correcting_run: pd.Series) -> np.ndarray:
    """For each new report: whether its file has a later fire than any that the log had at the correcting run."""
    once_counted = logged[logged["replaced_in"] != logged["run"]]
    latest_by_run = once_counted.groupby("run")["date"].max().cummax()
    return (latest_by_run.reindex(correcting_run) < new["date"].max()).to_numpy()


def _brings_later_news(before: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Fires grow and false alarms come to light, so a file whose changes mostly go that way is the later one."""
    rising = ["size_ha", "withdrawn"]
    directions = np.sign(new[rising] - before[rising])
    return directions.sum().sum() > 0


def _ends_sooner(new: pd.DataFrame, runs: list[Run], correcting_run: pd.Series) -> pd.Series:
    """For each new report: whether its file starts on the same day as the correcting run's did, and ends sooner."""
    spans = [run.covered[-1] if run.covered else (None, None) for run in runs]
    run_numbers = range(1, len(runs) + 1)
    span_by_run = pd.DataFrame(spans, index=run_numbers, columns=["first", "last"]).astype("M8[s]")
    span = span_by_run.reindex(correcting_run).set_axis(new.index)
    return (new["date"].min() == span["first"]) & (new["date"].max() < span["last"])


def notes_on_changes(before: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """Withdrawals come first."""
    differences = _differences(before, new)
    differences["reported"] &= ~differences["date"]  # it only followed the date
    for column in target_columns(before):
        differences[column] &= before[column].notna()  # what was flown is often known only later
    changed = differences[differences.any(axis=1)].sort_values("withdrawn", ascending=False, kind="stable")
    notes = []
    for row, differs in changed.head(FIRES_NAMED).iterrows():
        change = _change_in_words(before.loc[row], new.loc[row], columns=list(changed.columns[differs]))
        notes.append(f"Fire {_name(before.loc[row])} {change}.")
    if len(changed) > FIRES_NAMED:
        notes.append(f"{len(changed) - FIRES_NAMED:,} more have changed. The table fed_fires has every version.")
    return notes


def notes_on_outdated(stored: pd.DataFrame) -> list[str]:
    """For the stored reports that an older export would have undone."""
    if stored.empty:
        return []
    names = listing((_name(report) for _, report in stored.iterrows()), FIRES_NAMED)
    return [
        f"This export is older than the corrections of {len(stored):,} fires, which stand: {names}. "
        "To undo them, use --replace."
    ]


def _change_in_words(before: pd.Series, new: pd.Series, columns: list[str]) -> str:
    if "withdrawn" in columns:
        return "is withdrawn" if new["withdrawn"] else "counts again"
    changes = [f"{LABELS.get(name, name)} from {_shown(before[name])} to {_shown(new[name])}" for name in columns]
    return f"has changed: {', '.join(changes)}"


def _name(report: pd.Series) -> str:
    """Its id, or else its date and any position."""
    if report["id"]:
        return report["id"].upper()
    date = f"{report['date']:%Y-%m-%d}"
    return date if np.isnan(report["lat"]) else f"{date} at {report['lat']:.3f}, {report['lon']:.3f}"


def _shown(value: object) -> str:
    if pd.isna(value) or value == "":
        return "blank"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)
