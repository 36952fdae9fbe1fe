"""Publishing: every file is made in memory, and then the folder switches to them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from firemap.analyses.occurrence.results.status import forecast_status
from firemap.errors import InputError
from firemap.operations.briefing import masthead, sheet
from firemap.operations.briefing.chances import UNLISTED
from firemap.operations.briefing.choosing import Date, chosen_briefing
from firemap.operations.briefing.content import Briefing
from firemap.operations.publishing import document, folder, grids, plain
from firemap.store.issues import Issue, issues_of, read_issue
from firemap.store.results import Results


def briefing_to_publish(results: Results, issued: Date, revision: int | None) -> Briefing:
    """The latest issue is published as the latest, with any warning that it is stale, even if it is named."""
    results.require_daily_maps()
    briefing = chosen_briefing(results, issued=issued, revision=revision, as_then=True)
    chosen = briefing.morning.status
    if briefing.as_then and (chosen.issued, chosen.revision) == issues_of(results)[-1]:
        is_in_force = forecast_status(results).issued == chosen.issued
        return chosen_briefing(results) if is_in_force else chosen_briefing(results, issued=issued, revision=revision)
    return briefing


def publish(choose: Callable[[], Briefing], out: Path, site: str | None) -> None:
    """`choose` opens the results and gives their briefing."""
    results = choose().results  # a wrong choice is refused before any folder is made
    site = masthead.public_address(results, site)
    if out.resolve().is_relative_to(results.contents.resolve()):
        raise InputError(
            "it lies among the stored results, which must not change.",
            file=out,
            setting="--out",
            remedy="Choose another --out.",
        )
    with folder.holding(out):
        # Chosen again, or a publish that had to wait could put an older revision in the place of a newer.
        folder.switch_to(out, files_of(choose(), site))


def files_of(briefing: Briefing, site: str | None) -> dict[str, bytes]:
    """Where they have to be replaced one by one, it is in this order."""
    briefing = _as_issued(replace(briefing, printed=True))
    return {
        "briefing.pdf": sheet.as_pdf(briefing, site),
        "briefing.html": sheet.sheet(briefing, site).encode(),
        "briefing.txt": plain.plain_text(briefing, site=site).encode(),
        "map.png": sheet.map_png(briefing),
        "zones.geojson": document.zones_geojson(briefing),
        "forecast.nc": grids.forecast_nc(briefing),
        "forecast.qml": grids.forecast_qml(briefing),
        "forecast.tif": grids.forecast_tif(briefing),
        document.SCHEMA.name: document.SCHEMA.read_bytes(),
        "forecast.json": document.forecast_json(briefing),
    }


def _as_issued(briefing: Briefing) -> Briefing:
    """An issue keeps its maps rounded. Those are published from the start, so that a later copy is the same."""
    morning = briefing.morning
    if morning.is_past or morning.status.issued is None:
        return briefing
    issue = Issue(morning.status.issued, morning.status.revision)
    if issue not in issues_of(briefing.results):
        return briefing
    issued = read_issue(briefing.results, issue)
    shown = morning.forecast
    if issued.model != shown.model or not np.array_equal(issued.expected, shown.expected, equal_nan=True):
        return briefing
    of_unlisted_causes = {key: part for key, part in issued.parts.items() if key == UNLISTED}
    rounded = replace(shown, probability=issued.probability, parts=shown.parts | of_unlisted_causes)
    return replace(briefing, morning=replace(morning, forecast=rounded))
