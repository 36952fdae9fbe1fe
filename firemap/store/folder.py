"""A results folder, and the switch from its old results to new ones.

`manifest.json` names one version. A writer fills a new one and then replaces the manifest, which is atomic.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from firemap.errors import InputError
from firemap.store.damage import damaged
from firemap.store.listing import LISTING, Entry, Listing, file_names, measure, version_name
from firemap.store.manifests import (
    MANIFEST,
    MANIFEST_COPY,
    PRODUCT,
    as_written,
    manifest_to_replace,
    read_manifest,
    reporting_damage,
)
from firemap.store.manifests import whole_manifest as whole_manifest
from firemap.store.migrations import FORMAT, UNSEALED, Manifest
from firemap.store.versions import DRAFT, link_tree, remove_version, remove_versions, retire_versions

if TYPE_CHECKING:
    from firemap.store.results import Results

STAGES = ".stages"
LOCK = ".lock"
USUAL_WAIT_SECONDS = 3  # for the lock, so that a forecaster's saving a note never fails the morning's run


def dashboard_folder() -> Path:
    """Where `app.py` and the demo are: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "dashboard" if (package / "dashboard").is_dir() else package.parent


def demo_folder() -> Path:
    return dashboard_folder() / "data"


def is_demo(folder: Path) -> bool:
    return folder.resolve().is_relative_to(demo_folder().resolve())


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but firemap's results or an unfinished build of them."""
    if is_demo(folder):
        raise InputError(
            "this is the bundled demo, which cannot be altered.",
            file=folder,
            remedy="Make a district of your own with: firemap simulate FOLDER",
        )
    if not folder.exists():
        return
    if folder.is_dir() and (manifest_to_replace(folder) or _is_empty_or_unfinished(folder)):
        return
    raise InputError(
        "it exists and does not hold firemap results.",
        file=folder,
        setting="--out",
        remedy="Give --out a new or empty folder.",
    )


def _is_empty_or_unfinished(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    was_started = LOCK in names or STAGES in names
    return not names or (was_started and names <= {LOCK, STAGES, DRAFT})


@dataclass(frozen=True)
class Draft:
    """Results being written. Nothing shows until `publish`."""

    folder: Path
    _shared: dict[str, Entry] = field(default_factory=dict)  # the files taken over, as they were listed

    @property
    def contents(self) -> Path:
        return self.folder / DRAFT / "contents"

    def results(self, manifest: Manifest) -> "Results":
        """What has been written so far."""
        from firemap.store.results import Results  # with pandas and zarr, which a server starts without

        contents = str(self.contents.relative_to(self.folder))
        return Results(self.folder, manifest | {"contents": contents}, is_listed=False)

    def share(self, contents: Path, but: str) -> None:
        """Start from links to a version's files, `but` for one subfolder. None of them may be written to."""
        with reporting_damage(self.folder):
            listing = _listing_of(contents)
            if not listing.has_checksums:
                listing.check_all()
        left_out = (but, LISTING, MANIFEST_COPY)
        link_tree(contents, self.contents, {contents / name for name in left_out})
        if listing.has_checksums:
            for name, entry in listing.entries.items():
                if name.split("/")[0] not in left_out:
                    self._shared[name] = entry

    def copy(self, contents: Path, but: str | None = None) -> None:
        """Start from copies of a version's files, which may be changed, `but` for one subfolder."""
        with reporting_damage(self.folder):
            _listing_of(contents).check_all()
        shutil.copytree(contents, self.contents, dirs_exist_ok=True)
        if but:
            shutil.rmtree(self.contents / but, ignore_errors=True)

    def unshare(self, name: str) -> None:
        """Drop the link to one file, so that it can be written anew."""
        (self.contents / name).unlink(missing_ok=True)
        self._shared.pop(name, None)

    def publish(self, manifest: Manifest, check_shared: bool = True) -> None:
        """Without `check_shared`, linked files are not read. They keep their checksums, so any damage still shows."""
        previous = as_written(self.folder)
        manifest = {"product": PRODUCT, "format": FORMAT} | manifest
        for of_previous_version in ("contents", UNSEALED):
            manifest.pop(of_previous_version, None)
        name = self._seal(manifest, check_shared)
        self._move_to(self.folder / name)
        self._replace_manifest(manifest | {"contents": name})
        retire_versions(self.folder, current=name, replaced=previous["contents"] if previous else name)

    def _seal(self, manifest: Manifest, check_shared: bool) -> str:
        """List the files with their checksums, and return the version's name."""
        (self.contents / LISTING).unlink(missing_ok=True)
        (self.contents / MANIFEST_COPY).write_text(json.dumps(manifest, separators=(",", ":")))
        unread = {} if check_shared else self._shared
        names = [name for name in file_names(self.contents) if name not in unread]
        measured = measure(self.contents, names, sync=True)
        entries = unread | {name: file.entry for name, file in measured.items()}
        # A new checksum must not vouch for a file that was damaged while it lay in the last version.
        for name, entry in self._shared.items():
            if entries.get(name) != entry:
                raise damaged(self.folder, name)
        Listing(self.contents, entries).write()
        return version_name(measured | measure(self.contents, [LISTING], sync=True))

    def _move_to(self, version: Path) -> None:
        """A version of that name has the same files already, unless it has been damaged since."""
        if version.exists() and version_name(measure(version, file_names(version))) != version.name:
            remove_version(version)
        if not version.exists():
            self.contents.rename(version)

    def _replace_manifest(self, manifest: Manifest) -> None:
        path = self.folder / DRAFT / MANIFEST
        with path.open("wb") as file:
            file.write(json.dumps(manifest, indent=1).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        path.replace(self.folder / MANIFEST)


def _listing_of(contents: Path) -> Listing:
    """Of a folder's current version."""
    return Listing.read(contents, read_manifest(contents.parent))


class Busy(InputError):
    """Another writer holds the folder."""


@contextmanager
def drafting(folder: Path, wait_seconds: float = USUAL_WAIT_SECONDS) -> Iterator[Draft]:
    """Hold a results folder for one writer."""
    import filelock

    check_destination(folder)
    try:
        (folder / STAGES).mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / LOCK, timeout=wait_seconds):
            shutil.rmtree(folder / DRAFT, ignore_errors=True)
            draft = Draft(folder)
            draft.contents.mkdir(parents=True)
            try:
                yield draft
            finally:
                shutil.rmtree(folder / DRAFT, ignore_errors=True)
    except filelock.Timeout:
        raise Busy("another build or forecast is writing here.", file=folder, remedy="Wait for it to end.") from None
    except OSError as error:
        raise InputError(
            f"the results cannot be written ({error.strerror or error}).",
            file=folder,
            setting="--out",
            remedy="Free some space or choose another --out. Earlier results are as they were.",
            file_remedy="Free some space.",
        ) from error


def strip(folder: Path) -> None:
    """Leave only the current results: no earlier version, and nothing kept to speed up a rebuild."""
    remove_versions(folder, keep={read_manifest(folder)["contents"]})
    shutil.rmtree(folder / STAGES, ignore_errors=True)
    shutil.rmtree(folder / DRAFT, ignore_errors=True)
    (folder / LOCK).unlink(missing_ok=True)
