"""A proposed study as a commented file."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from firemap.errors import InputError
from firemap.inputs.setup.infer import Proposal, propose
from firemap.inputs.setup.settings import Settings

PATHS = ("path", "boundary", "coverage")
CHECKED = ("timezone", "units", "causes")
ABOUT = {
    "region": "The land to map, in square cells. With zones = { path = ..., name = ... }, fires are counted by zone.",
    "period": "Models learn from the training seasons, and are scored on the test seasons.",
    "fires": "A row per fire. Paths start at this file's folder.",
    "weather": "Noon readings and the day's rain. With all of temp, rh, wind and rain, the FWI codes are worked out.",
    "occurrence": "The daily maps. Other analyses have tables of their own, such as [burned_area].",
}


def _moved(value: Any, folder: Path, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: own if name == "columns" else _moved(own, folder, name) for name, own in value.items()}
    if key not in PATHS or not isinstance(value, str):
        return value
    path = Path(value).expanduser().absolute()
    with suppress(ValueError):  # another drive
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve()))
        path = relative if relative.parts.count("..") <= 2 else path
    return path.as_posix()


def as_text(settings: Settings, remarks: dict[str, str]) -> str:
    def item(value: Any) -> Any:
        if not isinstance(value, dict):
            return tomlkit.item(value)
        table = tomlkit.inline_table()
        table.update({name: item(own) for name, own in value.items()})
        return table

    def add(table: Any, key: str, value: Any, place: str) -> None:
        if remark := remarks.get(place) or remarks.get(f"{place}.*"):
            table.add(
                tomlkit.comment(f"Check: {remark}." if place.endswith(CHECKED) else f"{remark[0].upper()}{remark[1:]}.")
            )
        table.add(key, value if isinstance(value, list) and value and isinstance(value[0], dict) else item(value))

    document = tomlkit.document()
    for key, value in sorted(settings.items(), key=lambda own: isinstance(own[1], dict)):
        if not isinstance(value, dict):
            add(document, key, value, key)
            continue
        table = tomlkit.table()
        if key in ABOUT:
            table.add(tomlkit.comment(ABOUT[key]))
        for name, own in sorted(value.items(), key=lambda own: own[0] != "path"):
            add(table, name, own, f"{key}.{name}")
        document.add(key, table)
    return tomlkit.dumps(document)


def write_boundary(found: Proposal, path: Path) -> None:
    path.write_text(found.boundary.set_precision(1e-5).to_json(drop_id=True), encoding="utf-8")


def write_study(stated: Settings, out: Path) -> None:
    """Nothing that exists is replaced."""
    drawn = None if stated.get("region", {}).get("boundary") else out.with_name(f"{out.stem}_boundary.geojson")
    for path in (out, drawn):
        if path and path.exists():
            raise InputError(
                "it exists already.", file=path, setting="--out", remedy="Delete it, or give --out another name."
            )
    found = propose(({} if out.stem == "study" else {"name": out.stem[:80]}) | stated)
    settings = found.settings | ({"region": found.settings["region"] | {"boundary": str(drawn)}} if drawn else {})
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        if drawn:
            write_boundary(found, drawn)
        out.write_text(as_text(_moved(settings, out.parent), found.remarks), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"the file cannot be written ({error.strerror}).", file=out, setting="--out", remedy="Choose another --out."
        ) from None
