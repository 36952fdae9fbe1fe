"""What has changed for the day shown since the last issue that reached it."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import outlook
from firemap.language import tr
from firemap.names import FORECAST_DAYS
from firemap.operations.briefing import mornings
from firemap.operations.briefing.zone_lists import named, zone_rows
from firemap.operations.forecaster.changes import with_overrides
from firemap.seasons import DAY
from firemap.store.issues import Issue, issues_of
from firemap.ui import text

if TYPE_CHECKING:
    from firemap.operations.briefing.content import Briefing

NOTABLE_SHARE = 0.1  # of the expected fires
NOTABLE_FIRES = 0.2


def what_changed(briefing: "Briefing") -> str:
    """A revision that left the day's figures as they were, as one that adds a note does, is passed over."""
    results = briefing.results
    status = briefing.morning.status
    if status.issued is None:
        return ""
    this_issue = Issue(status.issued, status.revision)
    oldest = briefing.date - FORECAST_DAYS * DAY
    earlier = [issue for issue in issues_of(results) if issue.morning > oldest and issue < this_issue]
    unchanged_since = None
    for issue in reversed(earlier):
        forecast = mornings.as_issued(results, issue)
        if briefing.date not in forecast.date or briefing.cause not in forecast.cause:
            continue
        if forecast.model != briefing.model and not briefing.morning.is_as_issued:
            return ""  # the viewer has chosen a model that issues nothing
        lead = int(np.searchsorted(forecast.date, briefing.date))
        table = outlook.as_issued(results, forecast, slice(lead, lead + 1), briefing.cause)
        before = with_overrides(table, results, forecast, briefing.cause)
        if issue.morning == status.issued and _shown(before) == _shown(briefing.zones):
            unchanged_since = issue
            continue
        level_names = outlook.thresholds_of(results, forecast).level_names
        return _sentence(briefing, issue, before, has_same_levels=level_names == briefing.level_names)
    if unchanged_since:
        return tr("The figures are the same as in this morning’s first issue.")
    return tr("This is the first issue that covers {date}.", date=text.short_day(briefing.date))


def _shown(table: pd.DataFrame) -> dict[str, tuple[str, str]]:
    return {row.zone: (row.level, text.fires(row.expected)) for row in table.itertuples()}


def _sentence(briefing: "Briefing", issue: Issue, before: pd.DataFrame, has_same_levels: bool) -> str:
    change = _of_total(before["expected"].iloc[0], briefing.zones["expected"].iloc[0])
    if has_same_levels:
        change = tr("{clause}; {next_clause}", clause=change, next_clause=_of_levels(briefing, before))
    if issue.morning == briefing.morning.status.issued:
        return tr("Since revision {number}, {change}.", number=issue.revision, change=change)
    return tr("Since the issue of {date}, {change}.", date=text.short_day(issue.morning), change=change)


def _of_total(before: float, now: float) -> str:
    values = {"before": text.fires(before), "now": text.fires(now)}
    if np.isnan(before):
        return tr("the day has gained a prediction")
    shown_before, shown_now = outlook.as_shown(np.array([before, now]))
    if round(abs(shown_now - shown_before), 1) < max(NOTABLE_FIRES, NOTABLE_SHARE * shown_before):
        return tr("the total has hardly changed")
    if now > before:
        return tr("the total has risen from {before} to {now}", **values)
    return tr("the total has fallen from {before} to {now}", **values)


def _of_levels(briefing: "Briefing", before: pd.DataFrame) -> str:
    zones = zone_rows(briefing.zones)
    levels = pd.Index(briefing.level_names)
    rank = levels.get_indexer(zones["level"])
    rank_before = levels.get_indexer(before.set_index("zone")["level"].reindex(zones["zone"]))
    steps = np.where((rank >= 0) & (rank_before >= 0), rank - rank_before, 0)
    up = zones["zone"][steps > 0]
    down = zones["zone"][steps < 0]
    if len(up) and len(down):
        return tr("the level is up in {up}, and down in {down}", up=named(up), down=named(down))
    if len(up):
        return tr("the level is up in {zones}", zones=named(up))
    if len(down):
        return tr("the level is down in {zones}", zones=named(down))
    return tr("no level has changed")
