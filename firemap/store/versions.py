"""The subfolders of a results folder. Each `v-<digest>` is a version, which never changes once it has that name."""

import os
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

VERSION_NAME = re.compile(r"v-[0-9a-f]{16}")
DRAFT = ".draft"  # where a version is written, and where one goes to be deleted
# A viewer may be in the middle of reading a version that was replaced a moment ago, so a few of those stay a while.
GRACE_SECONDS = 600
MOST_REPLACED_KEPT = 3


def versions_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("v-*") if VERSION_NAME.fullmatch(path.name)]


def retire_versions(folder: Path, current: str, replaced: str) -> None:
    """Start the grace of the version just `replaced`, and remove those whose grace is over."""
    with suppress(OSError):
        os.utime(folder / replaced)
    replaced_at = {path.name: path.stat().st_mtime for path in versions_in(folder) if path.name != current}
    latest = sorted(replaced_at, key=lambda name: replaced_at[name])[-MOST_REPLACED_KEPT:]
    in_grace = [name for name in latest if time.time() - replaced_at[name] < GRACE_SECONDS]
    remove_versions(folder, keep={current, *in_grace})


def remove_versions(folder: Path, keep: Collection[str]) -> None:
    for version in versions_in(folder):
        if version.name not in keep:
            remove_version(version)


def remove_version(version: Path) -> None:
    """It goes in one step, or a reader would take its missing parts for no data."""
    with suppress(OSError):  # on Windows, not while it is being read
        out_of_sight = version.parent / DRAFT
        out_of_sight.mkdir(exist_ok=True)
        moved = version.rename(out_of_sight / version.name)
        shutil.rmtree(moved, ignore_errors=True)


def link_tree(source: Path, target: Path, but: Collection[Path] = ()) -> None:
    """Linked and not copied, so none of the files may be written to."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in but]

    try:
        shutil.copytree(source, target, ignore=left_out, copy_function=_link_or_copy, dirs_exist_ok=True)
    except shutil.Error as error:
        (failures,) = error.args
        _source, _target, reason = failures[0]
        raise OSError(reason) from error


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # some file systems have no links
        shutil.copy(source, target)
