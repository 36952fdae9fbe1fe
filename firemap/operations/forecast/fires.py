"""Merging new fire reports with the stored ones, so that each fire counts once, as last corrected."""

from dataclasses import replace

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational import OperationalModels
from firemap.errors import InputError, listing
from firemap.inputs.fires import named_causes
from firemap.inputs.reports import no_reports, target_columns
from firemap.operations.forecast.input_log import InputLog, day
from firemap.operations.forecast.matching import Matching
from firemap.seasons import Calendar

FEWEST_LATER_DAYS = 3  # with fires after the morning of issue; fewer may be slips
VALUES = ["date", "reported", "lat", "lon", "size_ha", "cause", "withdrawn"]
LABELS = {"lat": "latitude", "lon": "longitude", "size_ha": "size in ha"}
FIRES_NAMED = 10
FEWEST_WITHOUT_CAUSE = 10  # fewer may all be under investigation


def merge(
    fed: InputLog, refit: OperationalModels, new: pd.DataFrame, replaced: list[list[str]], issued: np.datetime64
) -> tuple[pd.DataFrame, list[str]]:
    """The log of reports with one more run's, and notes on what changed."""
    run, stored = len(fed.runs) + 1, current(fed, refit)
    slips = new[:0] if reaches_beyond(new, issued) else new[new["date"] > issued]
    new = new.drop(slips.index).reset_index(drop=True)
    targets = sorted({*target_columns(stored), *target_columns(new), *target_columns(fed.fires)})
    stored, new, log = (_with_columns(reports, targets) for reports in (stored, new, fed.fires))
    fed = replace(fed, fires=log)
    matching = Matching(stored, new)
    found = matching.with_revisions()
    is_known = found >= 0
    before = stored.reindex(found).set_axis(new.index)
    new = _filled_from(before, new)

    is_changed = is_known & (_differences(before, new).any(axis=1) | ((before["id"] == "") & (new["id"] != "")))
    is_outdated = is_changed & _is_outdated(fed, new, before, matching.is_listing) & ~_within(new, replaced)
    is_changed &= ~is_outdated
    is_added = ~is_known & new["date"].notna()
    if refit.study.fires.causes and is_added.sum() >= FEWEST_WITHOUT_CAUSE and (new["cause"] == "").all():
        raise InputError(
            f"None of the {is_added.sum():,} new fires has a cause, so no model could learn from them. Give the file "
            f"its column {refit.study.fires.columns.cause or 'cause'!r}."
        )
    taken_out = stored[~matching.is_listed & _within(stored, replaced) & (stored["withdrawn"] == 0)]

    log = fed.fires.copy()
    superseded = pd.concat([stored.iloc[found[is_changed]], taken_out])
    log.loc[superseded["logged"][superseded["logged"] >= 0], "replaced_in"] = run
    # The study's own fires are not in the log, so they enter it as already replaced.
    of_study = superseded[superseded["logged"] < 0]
    new_slips = slips[Matching(log[log["replaced_in"] == log["run"]], slips).exactly() < 0]
    past = pd.concat([of_study, new_slips]).assign(run=run, replaced_in=run)
    standing = pd.concat([new[is_changed | is_added], taken_out.assign(withdrawn=1.0)]).assign(run=run, replaced_in=0)
    log = pd.concat([log, past[log.columns], standing[log.columns]], ignore_index=True)

    added = _in_region(new[is_added], refit)
    counts = f"{len(added):,} new, {is_changed.sum():,} corrected, {(is_known & ~is_changed).sum():,} known already"
    notes = [f"Fires: {counts}, {len(taken_out):,} taken out." if replaced else f"Fires: {counts}."]
    notes += _change_notes(before[is_changed], new[is_changed])
    if is_outdated.any():
        notes.append(
            f"This export is older than the corrections of {is_outdated.sum():,} fires, which stand: "
            f"{listing(map(_name, before[is_outdated].itertuples()), FIRES_NAMED)}. To undo them, use --replace."
        )
    if len(slips):
        notes.append(
            f"{len(slips):,} fires are dated after {issued}, so they are kept but not counted. Feed them in again."
        )
    if early := int((added["date"] < refit.start).sum()):
        notes.append(
            f"{early:,} of the new fires are from before {refit.start}. They are kept, but the models take those "
            "seasons from the study's own file."
        )
    return log, notes


def _with_columns(reports: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return reports.assign(**{name: np.nan for name in names if name not in reports})


def _filled_from(before: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A value that a correction lacks, or leaves blank, stays as it was."""
    filled = new.fillna(before[["date", "reported", "size_ha", "withdrawn", *target_columns(new)]])
    is_unplaced = new["lat"].isna() | new["lon"].isna()
    for name in ("lat", "lon"):
        filled[name] = new[name].mask(is_unplaced, before[name])
    for name in ("cause", "id"):
        filled[name] = new[name].mask(new[name] == "", before[name].fillna(""))
    # A report date that only stood in for a missing one follows the fire's date.
    stood_in = new["reported"].isna() & ~(before["reported"] > before["date"])
    filled["reported"] = filled["reported"].mask(stood_in | (filled["reported"] < filled["date"]), filled["date"])
    return filled.fillna({"withdrawn": 0.0})


def _differences(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    before, after = (_comparable(reports) for reports in (before, after))
    return (before != after) & ~(before.isna() & after.isna())


def _comparable(reports: pd.DataFrame) -> pd.DataFrame:
    values = reports[[*VALUES, *sorted(target_columns(reports))]].astype(
        {"date": "M8[s]", "reported": "M8[s]", "cause": "str"}
    )
    return values.assign(cause=values["cause"].str.casefold())


def _is_outdated(fed: InputLog, new: pd.DataFrame, before: pd.DataFrame, is_listing: bool) -> pd.Series:
    """The reports that come from an export made before the one which last corrected their fire."""
    first, last = new["date"].min(), new["date"].max()
    spans = [run["covered"][-1] if run["covered"] else [None, None] for run in fed.runs]
    spans_by_run = pd.DataFrame(spans, range(1, len(spans) + 1), ["first", "last"]).astype("M8[s]")
    correcting_run = fed.fires["run"].reindex(before["logged"])
    corrected_by = spans_by_run.reindex(correcting_run).set_axis(new.index)

    def versions(reports: pd.DataFrame) -> pd.Series:
        return pd.util.hash_pandas_object(_comparable(reports), index=False)

    goes_back = versions(new).isin(versions(fed.fires[fed.fires["replaced_in"] > 0]))
    is_shorter_copy = is_listing & (first == corrected_by["first"]) & (last < corrected_by["last"])
    # Fires grow and false alarms come to light, so a short list that mostly does that holds later news.
    growth = np.sign(new[["size_ha", "withdrawn"]] - before[["size_ha", "withdrawn"]]).sum().sum()
    is_shorter_copy &= growth <= 0
    newest_then = fed.fires[fed.fires["replaced_in"] != fed.fires["run"]].groupby("run")["date"].max().cummax()
    has_newer_fires = (newest_then.reindex(correcting_run) < last).to_numpy()
    return (goes_back & ~has_newer_fires) | is_shorter_copy


def _within(reports: pd.DataFrame, ranges: list[list[str]]) -> np.ndarray:
    inside = np.zeros(len(reports), bool)
    for first, last in ranges:
        inside |= reports["date"].between(day(first), day(last)).to_numpy()
    return inside


def _in_region(reports: pd.DataFrame, refit: OperationalModels) -> pd.DataFrame:
    placed = reports[reports["withdrawn"] == 0].dropna(subset=["lat", "lon"])
    return placed[refit.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())]


def _name(fire: tuple) -> str:
    report = fire._asdict()  # type: ignore[attr-defined]
    place = "" if np.isnan(report["lat"]) else f" at {report['lat']:.3f}, {report['lon']:.3f}"
    return report["id"].upper() or f"{report['date']:%Y-%m-%d}{place}"


def _change_notes(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    def shown(value: object) -> str:
        if pd.isna(value) or value == "":
            return "blank"
        return (
            f"{value:%Y-%m-%d}"
            if isinstance(value, pd.Timestamp)
            else f"{value:g}"
            if isinstance(value, float)
            else f"{value}"
        )

    differences = _differences(before, after)
    differences["reported"] &= ~differences["date"]
    for name in target_columns(before):
        differences[name] &= before[name].notna()
    named = differences[differences.any(axis=1)].sort_values("withdrawn", ascending=False, kind="stable")
    notes = []
    for fire in before.loc[named.index[:FIRES_NAMED]].itertuples():
        at = fire.Index
        if named.at[at, "withdrawn"]:
            change = "is withdrawn" if after.at[at, "withdrawn"] else "counts again"
        else:
            change = "has changed: " + ", ".join(
                f"{LABELS.get(name, name)} from {shown(before.at[at, name])} to {shown(after.at[at, name])}"
                for name in named.columns[named.loc[at]]
            )
        notes.append(f"Fire {_name(fire)} {change}.")
    if len(named) > FIRES_NAMED:
        notes.append(f"{len(named) - FIRES_NAMED:,} more have changed. The table fed_fires has every version.")
    return notes


def reaches_beyond(reports: pd.DataFrame, issued: np.datetime64) -> bool:
    """Whether this is a past morning, replayed with a file that goes on after it."""
    return reports["date"][reports["date"] > issued].nunique() >= FEWEST_LATER_DAYS


def current(fed: InputLog, refit: OperationalModels) -> pd.DataFrame:
    """Each fire's latest report, with its row in `fed.fires` as `logged`, or -1 for those of the study itself."""
    of_study, log = refit.fire_reports, fed.fires.assign(logged=np.arange(len(fed.fires)))
    standing = log[log["replaced_in"] == 0]
    matching = Matching(of_study, pd.concat([standing, log[log["replaced_in"] > 0]]) if len(of_study) else no_reports())
    matching.exactly()
    unchanged = of_study[~matching.is_listed].assign(logged=-1)
    return pd.concat([unchanged, standing.drop(columns=["run", "replaced_in"])], ignore_index=True)


def counted(reports: pd.DataFrame, refit: OperationalModels, calendar: Calendar) -> pd.DataFrame:
    """Those that lie in the calendar and on covered land, in the form of a study's fires."""
    land, reports = refit.land, _in_region(reports, refit)
    fires = reports[["date", "lat", "lon", "size_ha", "reported", *target_columns(reports)]].assign(
        day=calendar.locate(reports["date"].to_numpy()),
        cause=named_causes(reports["cause"], refit.study.fires.causes),
        cell=land.grid.locate(reports["lon"].to_numpy(), reports["lat"].to_numpy()),
    )
    fires = fires[(fires["day"] >= 0) & land.covered[fires["cell"]]]
    return fires.sort_values(list(fires.columns), ignore_index=True)
