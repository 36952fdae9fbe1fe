"""What a draft's files hold. They are read again only when they change, or a choice that bears on them does."""

import json
import re
from functools import lru_cache
from pathlib import Path

from firemap.errors import InputError
from firemap.inputs.setup import columns, infer
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.settings import dotted, nested
from firemap.inputs.setup.survey import Survey, survey
from firemap.inputs.weather import is_gridded
from firemap.ui.new_study import labels

READ_BY = ("fires.", "weather.", "region.boundary", "timezone")
# PROJ would take other text for the name of a file to open.
PROJECTION = re.compile(r"(?i)(EPSG:|ESRI:)?\d+")


def _last_change(paths: list[Path]) -> int:
    """It is part of each cache's key, since a study's files may be changed outside the page."""
    return max((path.stat().st_mtime_ns for path in paths), default=0)


@lru_cache(maxsize=2)
def _survey(folder: Path, changed: int, settings: str) -> Survey:
    return survey(nested(json.loads(settings)), folder)


def survey_of(draft: Draft) -> Survey:
    stated = dotted(draft.stated())
    settings = {key: value for key, value in stated.items() if key.startswith(READ_BY) and key != "fires.causes"}
    for table in labels.COLUMNS:
        crs = settings.get(f"{table}.crs")
        is_typed_here = crs and crs != draft.choices.opened.get(f"{table}.crs")
        if is_typed_here and not PROJECTION.fullmatch(str(crs)):
            raise InputError("A projection is given by its code.", setting=f"{table}.crs", example="EPSG:3005")
    paths = [path for setting in labels.MAIN_SLOTS | labels.MORE_SLOTS for path in draft.files(setting)]
    return _survey(draft.folder, _last_change(paths), json.dumps(settings))


def proposed(draft: Draft, surveyed: Survey) -> infer.Proposal:
    stated = draft.stated()
    # First what needs no valid seasons, so that the form has values to show even if they are not.
    draft.remember({key: surveyed.settings[key] for key in ("name", "timezone")})
    draft.remember(dotted({"period": infer.seasons_of(stated, surveyed)}))
    proposal = infer.settle(stated, surveyed)
    draft.remember({"fires.causes": {}} | dotted(proposal.settings))
    return proposal


@lru_cache(maxsize=6)
def _overview(
    paths: tuple[Path, ...], changed: int, table: str, sheet: str | None, encoding: str | None
) -> columns.Overview:
    kind = table if table in labels.COLUMNS else "fires"  # a map of zones is read as one of fires is
    return columns.overview(list(paths), kind, {"sheet": sheet, "encoding": encoding})


@lru_cache(maxsize=6)
def _sheet_titles(path: Path, changed: int, table: str, encoding: str | None) -> list[str]:
    return columns.sheet_titles(path, table, {"encoding": encoding})


def is_grid(draft: Draft, table: str) -> bool:
    try:
        return is_gridded(draft.files(f"{table}.path")[0])
    except InputError:
        return False


def overview(draft: Draft, table: str) -> columns.Overview | None:
    """None if the table cannot be read. The survey then says why."""
    paths = draft.files(f"{table}.path")
    chosen = draft.choices.chosen
    sheet = chosen.get(f"{table}.sheet") or None
    encoding = chosen.get(f"{table}.encoding") or None
    try:
        return _overview(tuple(paths), _last_change(paths), table, sheet, encoding)
    except InputError:
        return None


def sheet_titles(draft: Draft, table: str) -> list[str]:
    paths = draft.files(f"{table}.path")
    encoding = draft.choices.chosen.get(f"{table}.encoding") or None
    try:
        return _sheet_titles(paths[0], _last_change(paths), table, encoding)
    except InputError:
        return []
