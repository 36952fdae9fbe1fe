"""A results folder's layout, and the switch from old results to new.

`manifest.json` names one subfolder, `v-<digest>`, which never changes once it has that name. A build
fills a new one and then replaces the manifest, which is atomic.
"""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from firemap.errors import InputError
from firemap.store.migrations import FORMAT, migrated
from firemap.threads import in_parallel

if TYPE_CHECKING:
    from firemap.store.results import Results

MANIFEST = "manifest.json"
LISTING = "files.json"
GRACE, MOST_RECENT = 600, 3  # the seconds for which earlier versions stay, and how many may
STAGES = ".stages"
_LOCK = ".lock"
_DRAFT = ".draft"
_VERSION = re.compile(r"v-[0-9a-f]{16}")


def dashboard_folder() -> Path:
    """Where `app.py` and the demo are: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "dashboard" if (package / "dashboard").is_dir() else package.parent


def demo_folder() -> Path:
    return dashboard_folder() / "data"


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder}: there are no firemap results here. Make them with: firemap build STUDY.toml --out FOLDER"
        )
    manifest = _parse(path)
    if manifest is None:
        raise InputError(f"{path}: the file is damaged, or is not firemap's. Build the study again in a new folder.")
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{folder}: these results have format {manifest['format']}, and this firemap reads up to "
            f"{FORMAT}. Upgrade firemap."
        )
    try:
        return migrated(manifest)
    except (KeyError, TypeError, AttributeError):
        raise damaged(folder, MANIFEST) from None


def _parse(path: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads(path.read_bytes())
        ours = manifest["product"] == "firemap" and isinstance(manifest["format"], int)
        if ours and (manifest["format"] > FORMAT or _VERSION.fullmatch(manifest["contents"])):
            return manifest
    return None


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but firemap's own results or an unfinished build of them."""
    if folder.resolve().is_relative_to(demo_folder().resolve()):
        raise InputError(
            f"{folder}: this is the bundled demo, which cannot be altered. Make a district of your own with: "
            "firemap simulate FOLDER"
        )
    if not folder.exists():
        return
    if folder.is_dir():
        if _parse(folder / MANIFEST):
            read_manifest(folder)
            return
        names = [path.name for path in folder.iterdir()]
        unfinished = _LOCK in names or STAGES in names
        if not names or (unfinished and all(n in (_LOCK, STAGES, _DRAFT) or _VERSION.fullmatch(n) for n in names)):
            return
    raise InputError(f"{folder}: it exists and does not hold firemap results. Give --out a new or empty folder.")


@dataclass(frozen=True)
class Draft:
    """Results being written. Nothing shows until `publish`."""

    folder: Path

    @property
    def contents(self) -> Path:
        return self.folder / _DRAFT / "contents"

    def results(self, manifest: dict[str, Any]) -> "Results":
        """What has been written so far."""
        from firemap.store.results import Results

        return Results(self.folder, manifest | {"contents": str(self.contents.relative_to(self.folder))})

    def share(self, contents: Path, but: str) -> None:
        """Start from a version's files, none of which may be written to."""
        link_tree(contents, self.contents, {contents / but, contents / LISTING})

    def publish(self, manifest: dict[str, Any]) -> None:
        previous = _parse(self.folder / MANIFEST)
        (self.contents / LISTING).unlink(missing_ok=True)
        (self.contents / LISTING).write_text(
            json.dumps({own: path.stat().st_size for own, path in _files(self.contents)})
        )
        name = f"v-{folder_digest(self.contents, sync=True)}"
        target = self.folder / name
        if target.exists() and folder_digest(target) != name[2:]:  # damaged since it was written
            _remove(target)
        if not target.exists():
            self.contents.rename(target)
        text = json.dumps({"product": "firemap", "format": FORMAT} | manifest | {"contents": name}, indent=1)
        with (self.folder / _DRAFT / MANIFEST).open("wb") as file:
            file.write(text.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self.folder / MANIFEST)
        # A viewer may be in the middle of reading the last results, or those that were replaced a moment ago.
        with suppress(OSError):
            os.utime(self.folder / (previous["contents"] if previous else name))
        times = {path.name: path.stat().st_mtime for path in self.folder.glob("v-*") if path.name != name}
        recent = [
            own for own in sorted(times, key=times.__getitem__)[-MOST_RECENT:] if time.time() - times[own] < GRACE
        ]
        _remove_versions(self.folder, keep={name, *recent})


@contextmanager
def drafting(folder: Path) -> Iterator[Draft]:
    """Hold a results folder for one writer."""
    import filelock

    check_destination(folder)
    try:
        (folder / STAGES).mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / _LOCK, blocking=False):
            shutil.rmtree(folder / _DRAFT, ignore_errors=True)
            draft = Draft(folder)
            draft.contents.mkdir(parents=True)
            try:
                yield draft
            finally:
                shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    except filelock.Timeout:
        raise InputError(f"{folder}: another build or forecast is writing here. Wait for it to end.") from None
    except OSError as error:
        raise InputError(
            f"{folder}: the results cannot be written ({error.strerror or error}). Free some space or choose "
            "another --out. Earlier results are as they were."
        ) from error


def strip(folder: Path) -> None:
    """Leave only the current results: no earlier version, and nothing kept to speed up a rebuild."""
    _remove_versions(folder, keep={read_manifest(folder)["contents"]})
    shutil.rmtree(folder / STAGES, ignore_errors=True)
    shutil.rmtree(folder / _DRAFT, ignore_errors=True)
    (folder / _LOCK).unlink(missing_ok=True)


def _remove_versions(folder: Path, keep: set[str]) -> None:
    for path in folder.iterdir():
        if _VERSION.fullmatch(path.name) and path.name not in keep:
            _remove(path)


def _remove(version: Path) -> None:
    """It goes in one step, or a reader would take its missing parts for no data."""
    with suppress(OSError):  # on Windows, not while it is being read
        (version.parent / _DRAFT).mkdir(exist_ok=True)
        shutil.rmtree(version.rename(version.parent / _DRAFT / version.name), ignore_errors=True)


def _files(folder: Path) -> list[tuple[str, Path]]:
    return sorted((path.relative_to(folder).as_posix(), path) for path in folder.rglob("*") if path.is_file())


def folder_digest(folder: Path, sync: bool = False) -> str:
    """With `sync`, the files are also flushed to the disk."""

    def of_file(entry: tuple[str, Path]) -> bytes:
        with entry[1].open("r+b" if sync else "rb") as file:  # Windows syncs only a file that is open for writing
            if sync:
                os.fsync(file.fileno())
            return entry[0].encode() + hashlib.file_digest(cast(BufferedReader, file), "sha256").digest()

    return hashlib.sha256(b"".join(in_parallel(of_file, _files(folder)))).hexdigest()[:16]


def link_tree(source: Path, target: Path, but: Collection[Path] = ()) -> None:
    """Linked and not copied, so none of the files may be written to."""

    def link(one: str, other: str) -> None:
        try:
            os.link(one, other)
        except OSError:  # some file systems have no links
            shutil.copy(one, other)

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in but]

    try:
        shutil.copytree(source, target, ignore=left_out, copy_function=link, dirs_exist_ok=True)
    except shutil.Error as error:  # it lists every file that failed, with its reason
        raise OSError(error.args[0][0][2]) from error


def whole_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, once all its files are seen to be there. A missing part of an array would read as no data."""
    contents, name = folder / (manifest := read_manifest(folder))["contents"], LISTING
    try:
        listing = json.loads((contents / name).read_bytes()) if (contents / name).exists() else {}
        for name, size in listing.items():
            if ".." in name or os.stat(f"{contents}/{name}").st_size != size:  # noqa: PTH116
                raise ValueError
    except (OSError, ValueError, AttributeError):
        raise damaged(folder, name) from None
    if not contents.is_dir():
        raise damaged(folder, contents.name)
    return manifest


def damaged(folder: Path, name: str) -> InputError:
    return InputError(f"{folder}: {name} is missing or damaged. Copy the whole folder again, or rebuild the study.")
