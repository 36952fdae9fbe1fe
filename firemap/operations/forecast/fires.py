"""Merging new fire reports with the stored ones, so that each fire counts once, as last corrected."""

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.fitting.operational_models import OperationalModels
from firemap.errors import InputError
from firemap.inputs.fires import named_causes
from firemap.inputs.reports import no_reports, target_columns
from firemap.operations.forecast import corrections
from firemap.operations.forecast.input_log import STANDING, InputLog
from firemap.operations.forecast.matching import NO_MATCH, Matching
from firemap.seasons import Calendar
from firemap.store.runs import DateRange, in_ranges

FEWEST_DAYS_OF_REPLAY = 3  # with fires after the morning of issue; fewer may be slips
FEWEST_WITHOUT_CAUSE = 10  # fewer may all be under investigation
NOT_LOGGED = -1  # in `logged`, for a report from the study's file


def is_replay(reports: pd.DataFrame, issued: np.datetime64) -> bool:
    """Whether this is a past morning, run with a file that goes on after it."""
    later_dates = reports["date"][reports["date"] > issued]
    return later_dates.nunique() >= FEWEST_DAYS_OF_REPLAY


def standing_reports(log: InputLog, models: OperationalModels) -> pd.DataFrame:
    """Each fire's latest report, with its row in `log.fires` as `logged`."""
    of_study = models.fire_reports
    logged = log.fires.assign(logged=np.arange(len(log.fires)))
    standing = logged[logged["replaced_in"] == STANDING]
    replaced_by_runs = logged[logged["replaced_in"] > STANDING]
    matching = Matching(of_study, pd.concat([standing, replaced_by_runs]) if len(of_study) else no_reports())
    matching.exactly()
    untouched = of_study[~matching.is_listed].assign(logged=NOT_LOGGED)
    return pd.concat([untouched, standing.drop(columns=["run", "replaced_in"])], ignore_index=True)


def counted(reports: pd.DataFrame, models: OperationalModels, calendar: Calendar) -> pd.DataFrame:
    """Those that lie in the calendar and on covered land, in the form of a study's fires."""
    reports = _fires_in_region(reports, models)
    fires = reports[["date", "lat", "lon", "size_ha", "reported", *target_columns(reports)]].assign(
        day=calendar.locate(reports["date"].to_numpy()),
        cause=named_causes(reports["cause"], models.study.fires.causes),
        cell=models.land.grid.locate(reports["lon"].to_numpy(), reports["lat"].to_numpy()),
    )
    fires = fires[(fires["day"] >= 0) & models.land.covered[fires["cell"]]]
    return fires.sort_values(list(fires.columns), ignore_index=True)


def merge(
    log: InputLog, models: OperationalModels, new: pd.DataFrame, replaced: list[DateRange], issued: np.datetime64
) -> tuple[pd.DataFrame, list[str]]:
    """The log's fires with one more run's, and notes on what changed."""
    slips = new.head(0) if is_replay(new, issued) else new[new["date"] > issued]
    new = new.drop(slips.index).reset_index(drop=True)
    stored, new, logged = _with_same_targets(standing_reports(log, models), new, log.fires)

    matching = Matching(stored, new)
    stored_position = matching.with_revisions()
    is_known = stored_position != NO_MATCH
    before = stored.reindex(stored_position).set_axis(new.index)  # row by row beside `new`; blank for a new fire
    new = corrections.filled_from(before, new)

    is_changed = is_known & corrections.is_changed(before, new)
    is_older = corrections.is_from_older_export(new, before, logged, log.runs, matching.is_listing)
    is_outdated = is_changed & is_older & ~in_ranges(new["date"].to_numpy(), replaced)
    is_corrected = is_changed & ~is_outdated
    is_added = ~is_known & new["date"].notna()
    _require_causes(new, int(is_added.sum()), models)
    is_replaced = in_ranges(stored["date"].to_numpy(), replaced)
    taken_out = stored[is_replaced & ~matching.is_listed & (stored["withdrawn"] == 0)]

    logged = _append_run(
        logged,
        log.next_run_number,
        superseded=pd.concat([stored.iloc[stored_position[is_corrected]], taken_out]),
        standing=pd.concat([new[is_corrected | is_added], taken_out.assign(withdrawn=1.0)]),
        slips=slips,
    )

    added = _fires_in_region(new[is_added], models)
    tally = f"{len(added):,} new, {is_corrected.sum():,} corrected, {(is_known & ~is_corrected).sum():,} known already"
    if replaced:
        tally += f", {len(taken_out):,} taken out"
    notes = [
        f"Fires: {tally}.",
        *corrections.notes_on_changes(before[is_corrected], new[is_corrected]),
        *corrections.notes_on_outdated(before[is_outdated]),
        *_notes_on_uncounted(slips, added, issued, models.period_start),
    ]
    return logged, notes


def _with_same_targets(*tables: pd.DataFrame) -> list[pd.DataFrame]:
    """Each with every column of aircraft targets that any of them has."""
    targets = sorted({name for table in tables for name in target_columns(table)})
    completed = []
    for table in tables:
        lacking = [name for name in targets if name not in table]
        completed.append(table.assign(**dict.fromkeys(lacking, np.nan)))
    return completed


def _require_causes(new: pd.DataFrame, added_fires: int, models: OperationalModels) -> None:
    settings = models.study.fires
    if settings.causes and added_fires >= FEWEST_WITHOUT_CAUSE and (new["cause"] == "").all():
        raise InputError(
            f"None of the {added_fires:,} new fires has a cause, so no model could learn from them.",
            remedy=f"Give the file its column {settings.columns.cause or 'cause'!r}.",
        )


def _append_run(
    logged: pd.DataFrame, run: int, superseded: pd.DataFrame, standing: pd.DataFrame, slips: pd.DataFrame
) -> pd.DataFrame:
    """A report that is kept but never counts enters the log as replaced by the run that brought it.

    That goes for a slip, and for a superseded report from the study's file.
    """
    logged = logged.copy()
    is_logged = superseded["logged"] != NOT_LOGGED
    logged.loc[superseded["logged"][is_logged], "replaced_in"] = run
    never_counted = logged[logged["replaced_in"] == logged["run"]]
    new_slips = slips[Matching(never_counted, slips).exactly() == NO_MATCH]
    only_kept = pd.concat([superseded[~is_logged], new_slips]).assign(run=run, replaced_in=run)
    standing = standing.assign(run=run, replaced_in=STANDING)
    return pd.concat([logged, only_kept[logged.columns], standing[logged.columns]], ignore_index=True)


def _fires_in_region(reports: pd.DataFrame, models: OperationalModels) -> pd.DataFrame:
    placed = reports[reports["withdrawn"] == 0].dropna(subset=["lat", "lon"])
    return placed[models.land.in_grid(placed["lon"].to_numpy(), placed["lat"].to_numpy())]


def _notes_on_uncounted(
    slips: pd.DataFrame, added: pd.DataFrame, issued: np.datetime64, period_start: np.datetime64
) -> list[str]:
    notes = []
    if len(slips):
        notes.append(
            f"{len(slips):,} fires are dated after {issued}, so they are kept but not counted. Feed them in again."
        )
    early_fires = int((added["date"] < period_start).sum())
    if early_fires:
        notes.append(
            f"{early_fires:,} of the new fires are from before {period_start}. They are kept, but the models take "
            "those seasons from the study's own file."
        )
    return notes
