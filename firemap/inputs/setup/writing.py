"""A proposed study as a commented file."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from firemap.errors import InputError
from firemap.inputs.questions import Ask, Undecided
from firemap.inputs.setup import whereabouts
from firemap.inputs.setup.infer import Proposal, propose
from firemap.inputs.setup.placing import within_areas
from firemap.inputs.setup.settings import Settings, nested
from firemap.study.base import LONGEST_NAME

PATH_KEYS = ("path", "boundary", "coverage")
KEYS_TO_CHECK = ("timezone", "units", "causes", "degrees", "skip")
MOST_FOLDERS_UP = 2  # a file that is farther away gets its whole path
BOUNDARY_PRECISION_DEGREES = 1e-5
ABOUT = {
    "region": "The land to map, in square cells. Fires are counted by zone, from a map or from a column of theirs.",
    "period": "Models learn from the training seasons, and are scored on the test seasons.",
    "fires": "A row per fire. Paths start at this file's folder.",
    "weather": "Noon readings and the day's rain. With all of temp, rh, wind and rain, the FWI codes are worked out.",
    "occurrence": "The daily maps. The 1 km map comes with them, and so do large fires where there are sizes.",
    "susceptibility": "Which land is prone to fire by the layers, and how sure that is.",
    "burned_area": "How large a fire is likely to grow.",
    "briefing": 'For the planning pages and the briefing. The language may be "en", and the units "metric" or "us".',
}
ABOUT_LAYERS = "What the land is like. For a layer of your own, add a table with a name and a path."


def _with_paths_from(folder: Path, settings: Settings) -> Settings:
    """The paths start at the working folder, and are made to start at `folder`."""
    moved = dict(settings)
    for key, value in settings.items():
        if isinstance(value, dict) and key not in ("columns", "skip", "where"):
            moved[key] = _with_paths_from(folder, value)
        elif key == "layers" and all(isinstance(layer, dict) for layer in value):
            moved[key] = [_with_paths_from(folder, layer) for layer in value]
        elif isinstance(value, str) and key in PATH_KEYS:
            moved[key] = _path_from(folder, value)
    return moved


def _path_from(folder: Path, written: str) -> str:
    path = Path(written).expanduser().absolute()
    with suppress(ValueError):  # another drive
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
        if relative.parts.count("..") <= MOST_FOLDERS_UP:
            path = relative
    return path.as_posix()


def as_text(settings: Settings, remarks: dict[str, str]) -> str:
    """`remarks` go by dotted key, and each becomes a comment above its setting."""
    document = tomlkit.document()
    tables = {key: value for key, value in settings.items() if isinstance(value, dict)}
    for key, value in settings.items():
        if key not in tables and not (key == "layers" and value):
            _add(document, key, value, _comment(key, remarks))
    for table_name, table_settings in tables.items():
        table = tomlkit.table()
        if table_name in ABOUT:
            table.add(tomlkit.comment(ABOUT[table_name]))
        path_first = sorted(table_settings, key=lambda key: key != "path")
        for key in path_first:
            _add(table, key, table_settings[key], _comment(f"{table_name}.{key}", remarks))
        document.add(table_name, table)
    if settings.get("layers"):
        document.add(tomlkit.nl())
        document.add(tomlkit.comment(ABOUT_LAYERS))
        document.add("layers", settings["layers"])
    return tomlkit.dumps(document)


def _comment(setting: str, remarks: dict[str, str]) -> str:
    remark = remarks.get(setting) or remarks.get(f"{setting}.*")
    if not remark:
        return ""
    return f"Check: {remark}." if setting.endswith(KEYS_TO_CHECK) else f"{remark[0].upper()}{remark[1:]}."


def _add(table: Any, key: str, value: Any, comment: str) -> None:
    if comment:
        table.add(tomlkit.comment(comment))
    is_list_of_tables = isinstance(value, list) and value and isinstance(value[0], dict)
    table.add(key, value if is_list_of_tables else _on_one_line(value))


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _on_one_line(inner) for key, inner in value.items()})
    return table


def write_boundary(proposal: Proposal, path: Path) -> None:
    rounded = proposal.boundary.set_precision(BOUNDARY_PRECISION_DEGREES)
    path.write_text(rounded.to_json(drop_id=True), encoding="utf-8")


def _answered(stated: dict[str, Any], ask: Ask | None) -> Proposal:
    """The proposal, once `ask` has settled each question that comes up."""
    while True:
        try:
            proposal = propose(nested(stated))
        except Undecided as error:
            if ask is None or error.question.setting in stated:
                raise
            question = error.question
        else:
            if ask is None or not proposal.questions:
                return proposal
            question = proposal.questions[0]
        stated = stated | {question.setting: ask(question).value}


def where_it_lies(proposal: Proposal) -> str:
    """By the fires within its boundary, since those beyond a drawn one are no part of it."""
    lon, lat = proposal.survey.fires[["lon", "lat"]].to_numpy().T
    is_within = within_areas(proposal.boundary)(lon, lat)
    return f"The study lies {whereabouts.in_words(lon[is_within], lat[is_within])}."


def closing_words(proposal: Proposal) -> list[str]:
    """What is still open, and where the study lies."""
    open_questions = [f"To choose, run it again. {question.with_options()}" for question in proposal.questions]
    return [*proposal.survey.notes, *open_questions, where_it_lies(proposal)]


def write_study(stated: dict[str, Any], out: Path, ask: Ask | None = None) -> Proposal:
    """`stated` goes by dotted key. Nothing that exists is replaced."""
    has_boundary = nested(stated).get("region", {}).get("boundary")
    drawn_boundary = None if has_boundary else out.with_name(f"{out.stem}_boundary.geojson")
    for path in (out, drawn_boundary):
        if path and path.exists():
            raise InputError(
                "it exists already.", file=path, setting="--out", remedy="Delete it, or give --out another name."
            )
    if out.stem != "study":
        stated = {"name": out.stem[:LONGEST_NAME]} | stated
    proposal = _answered(stated, ask)
    settings = proposal.settings
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        if drawn_boundary:
            write_boundary(proposal, drawn_boundary)
            settings = settings | {"region": settings["region"] | {"boundary": str(drawn_boundary)}}
        out.write_text(as_text(_with_paths_from(out.parent, settings), proposal.remarks), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"the file cannot be written ({error.strerror}).", file=out, setting="--out", remedy="Choose another --out."
        ) from None
    return proposal
