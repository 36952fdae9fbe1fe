"""What a draft's files hold. They are read again only when they change, or a choice that bears on them does."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import shapely

from firemap.errors import InputError
from firemap.inputs import values
from firemap.inputs.files import Files
from firemap.inputs.maps import equal_area, project, read_features
from firemap.inputs.setup import columns, infer, layer_files, region, zoning
from firemap.inputs.setup.draft import Draft
from firemap.inputs.setup.settings import Settings, dotted, nested
from firemap.inputs.setup.survey import Survey, survey
from firemap.inputs.weather import is_gridded
from firemap.ui.new_study import labels

READ_BY = ("fires.", "weather.", "region.boundary", "region.far_islands", "region.zones.path", "timezone", "simulated")
MAY_LAPSE = ("fires.causes", "fires.skip", "holidays", "region.zones.column", "region.zones.path")
MOST_LAYERS_REMEMBERED = 32
# PROJ would take other text for the name of a file to open.
PROJECTION = re.compile(r"(?i)(EPSG:|ESRI:)?\d+")


def _last_change(paths: list[Path]) -> int:
    """It is part of each cache's key, since a study's files may be changed outside the page."""
    return max((path.stat().st_mtime_ns for path in paths), default=0)


@lru_cache(maxsize=2)
def _survey(folder: Path, changed: int, settings: str) -> Survey:
    return survey(nested(json.loads(settings)), folder)


def _require_code(typed_crs: object, setting: str) -> None:
    if typed_crs and not PROJECTION.fullmatch(str(typed_crs)):
        raise InputError("A projection is given by its code.", setting=setting, example="EPSG:3005")


def survey_of(draft: Draft) -> Survey:
    stated = dotted(draft.stated())
    settings = {key: value for key, value in stated.items() if key.startswith(READ_BY) and key != "fires.causes"}
    for table in labels.COLUMNS:
        crs = settings.get(f"{table}.crs")
        if crs != draft.choices.opened.get(f"{table}.crs"):
            _require_code(crs, f"{table}.crs")
    paths = [path for setting in labels.MAIN_SLOTS | labels.MORE_SLOTS for path in draft.files(setting)]
    return _survey(draft.folder, _last_change(paths), json.dumps(settings))


def proposed(draft: Draft, surveyed: Survey) -> infer.Proposal:
    stated = draft.stated()
    # First what needs no valid seasons, so that the form has values to show even if they are not.
    draft.remember({key: surveyed.settings[key] for key in ("name", "timezone")})
    draft.remember(dotted({"period": infer.seasons_of(stated, surveyed)}))
    proposal = infer.settle(stated, surveyed)
    # What an earlier proposal had, and this one lacks, must go from the form.
    draft.remember(dict.fromkeys(MAY_LAPSE, "") | dotted(proposal.settings))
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


class Attributes(NamedTuple):
    """Of a map's shapes."""

    shape_count: int
    values: dict[str, list[str]]  # of each column that tells some shapes from others
    name_column: str


@lru_cache(maxsize=2)
def _attributes(path: Path, changed: int) -> Attributes:
    shapes = read_features([path]).drop(columns="geometry")
    distinct = {str(name): sorted(set(values.text(column)) - {""}) for name, column in shapes.items()}
    telling = {name: held for name, held in distinct.items() if len(held) > 1}
    name_column = zoning.name_column(path.name, Files(path.parent)) if telling else ""
    return Attributes(len(shapes), telling, name_column if name_column in telling else next(iter(telling), ""))


def boundary_attributes(draft: Draft) -> Attributes | None:
    """None without one file that can be read. The survey says what is wrong with it."""
    paths = draft.files("region.boundary")
    try:
        return _attributes(paths[0], _last_change(paths)) if len(paths) == 1 else None
    except InputError:
        return None


@lru_cache(maxsize=MOST_LAYERS_REMEMBERED)
def _layer_contents(path: Path, changed: int, sheet: str | None, encoding: str | None) -> layer_files.Contents:
    return layer_files.contents(path, sheet, encoding)


def layer_contents(draft: Draft, layer: Settings) -> layer_files.Contents:
    paths = Files(draft.folder).matching(layer["path"])
    if not paths:
        raise InputError("the file has gone.", file=layer["path"], remedy="Remove the layer.")
    return _layer_contents(paths[0], _last_change(paths), layer.get("sheet"), layer.get("encoding"))


@lru_cache(maxsize=MOST_LAYERS_REMEMBERED)
def _require_usable(folder: Path, changed: int, layer: str, land: shapely.Geometry, crs: str) -> None:
    layer_files.require_usable(json.loads(layer), Files(folder), gpd.GeoSeries([land], crs=crs))


def require_usable(draft: Draft, layer: Settings, proposal: infer.Proposal) -> None:
    if layer.get("crs") not in [opened.get("crs") for opened in draft.choices.opened.get("layers", [])]:
        _require_code(layer.get("crs"), "layers.crs")
    crs = equal_area(*region.centre(*proposal.boundary.get_coordinates().to_numpy().T))
    land = project(proposal.boundary, crs).union_all()
    _require_usable(
        draft.folder, _last_change(Files(draft.folder).matching(layer["path"])), json.dumps(layer), land, crs
    )
