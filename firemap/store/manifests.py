"""Reading `manifest.json`, which describes a folder's results and names the version that holds them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from firemap.errors import InputError
from firemap.store.damage import damaged
from firemap.store.listing import LISTING, Damaged, Listing
from firemap.store.migrations import FORMAT, Manifest, is_sealed, migrated
from firemap.store.versions import VERSION_NAME, versions_in

MANIFEST = "manifest.json"
MANIFEST_COPY = "manifest-copy.json"  # in the version, from which a rebuild restores a lost manifest
PRODUCT = "firemap"


def as_written(folder: Path) -> Manifest | None:
    """The folder's manifest in whatever format it has, or None if it has no readable one of firemap's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["product"] != PRODUCT or not isinstance(manifest["format"], int):
            return None
        if manifest["format"] > FORMAT or VERSION_NAME.fullmatch(manifest["contents"]):
            return manifest
    return None


def read_manifest(folder: Path) -> Manifest:
    """In today's format."""
    manifest = as_written(folder)
    if manifest:
        return _up_to_date(folder, manifest)
    if versions_in(folder):
        raise damaged(folder, MANIFEST)
    if not (folder / MANIFEST).is_file():
        raise InputError(
            "there are no firemap results here.",
            file=folder,
            remedy="Make them with: firemap build STUDY.toml --out FOLDER",
        )
    raise InputError(
        "the file is damaged, or is not firemap's.",
        file=folder / MANIFEST,
        setting="--out",
        remedy="Build the study again in a new folder.",
    )


def _up_to_date(folder: Path, manifest: Manifest) -> Manifest:
    if manifest["format"] > FORMAT:
        raise InputError(
            f"these results have format {manifest['format']}, and this firemap reads up to {FORMAT}.",
            file=folder,
            remedy="Upgrade firemap.",
        )
    try:
        return migrated(manifest)
    except (KeyError, TypeError, AttributeError):
        raise damaged(folder, MANIFEST) from None


def whole_manifest(folder: Path) -> Manifest:
    """The manifest, once all its files are seen to be there. Their checksums are compared as they are read."""
    manifest = read_manifest(folder)
    contents = folder / manifest["contents"]
    if not contents.is_dir():
        raise damaged(folder, contents.name)
    with reporting_damage(folder):
        Listing.read(contents, manifest).check_sizes()
    if is_sealed(manifest):
        _compare_with_copy(folder, manifest)
    return manifest


def _compare_with_copy(folder: Path, manifest: Manifest) -> None:
    try:
        copy = migrated(json.loads((folder / manifest["contents"] / MANIFEST_COPY).read_bytes()))
    except (OSError, ValueError, KeyError):
        raise damaged(folder, MANIFEST_COPY) from None
    # As text, since NaN does not equal itself.
    if json.dumps(copy | {"contents": manifest["contents"]}) != json.dumps(manifest):
        raise damaged(folder, MANIFEST)


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise damaged(folder, error.name) from None


def manifest_to_replace(folder: Path) -> Manifest | None:
    """For a rebuild: that of the results in a folder, even if manifest.json has been lost."""
    manifest = as_written(folder)
    if manifest:
        if manifest["format"] <= FORMAT:
            manifest = _copy_in(folder / manifest["contents"]) or manifest
        return _up_to_date(folder, manifest)
    versions = versions_in(folder)
    if not versions:
        return None
    copy = _copy_in(max(versions, key=_how_recent))
    if copy:
        return _up_to_date(folder, copy)
    raise InputError(
        f"{MANIFEST} is missing or damaged, and a build would delete any forecasts that are stored here.",
        file=folder,
        setting="--out",
        remedy="Restore that file from a copy, or build into another folder.",
        file_remedy="Restore that file from a copy.",
    )


def _copy_in(version: Path) -> Manifest | None:
    """The version's copy of its manifest, unless that is damaged. Without a listing it is taken on trust."""
    with suppress(OSError, ValueError):
        content = (version / MANIFEST_COPY).read_bytes()
        copy = json.loads(content)
        if (version / LISTING).exists():
            Listing.read(version, copy).check(MANIFEST_COPY, content)
        return copy | {"contents": version.name}
    return None


def _how_recent(version: Path) -> tuple[int, float]:
    """The log of runs only grows. Dates on files settle ties only, since copying may lose them."""
    runs = version / "forecast/runs.json"
    copy = version / MANIFEST_COPY
    bytes_of_runs = runs.stat().st_size if runs.exists() else 0
    written_at = copy.stat().st_mtime if copy.exists() else 0
    return bytes_of_runs, written_at
