"""A results folder's layout, and the switch from old results to new.

`manifest.json` names one subfolder, `v-<digest>`, which never changes once it has that name. A build
fills a new one and then replaces the manifest, which is atomic.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firemap.errors import InputError
from firemap.store.kept import damaged
from firemap.store.listing import LISTING, Damaged, Entry, Listing, digest_of, file_names, folder_digest, measure
from firemap.store.migrations import FORMAT, migrated

if TYPE_CHECKING:
    from firemap.store.results import Results

MANIFEST = "manifest.json"
MANIFEST_COPY = "manifest-copy.json"  # in the version, from which a rebuild restores a lost manifest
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
    if not _parse(path) and _versions(folder):
        raise damaged(folder, MANIFEST)
    if not path.is_file():
        raise InputError(
            "there are no firemap results here.",
            file=folder,
            remedy="Make them with: firemap build STUDY.toml --out FOLDER",
        )
    manifest = _parse(path)
    if manifest is None:
        raise InputError(
            "the file is damaged, or is not firemap's.",
            file=path,
            setting="--out",
            remedy="Build the study again in a new folder.",
        )
    return _up_to_date(folder, manifest)


def _up_to_date(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format"] > FORMAT:
        raise InputError(
            f"these results have format {manifest['format']}, and this firemap reads up to {FORMAT}. Upgrade firemap.",
            file=folder,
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


def _versions(folder: Path) -> list[Path]:
    return [path for path in folder.glob("v-*") if _VERSION.fullmatch(path.name)]


def _copy_in(version: Path) -> dict[str, Any] | None:
    """The version's own copy of its manifest, if that is whole."""
    with suppress(OSError, ValueError):
        content = (version / MANIFEST_COPY).read_bytes()
        with suppress(FileNotFoundError):
            (version / LISTING).stat()
            Listing.read(version).check(MANIFEST_COPY, content)
        return json.loads(content) | {"contents": version.name}
    return None


def manifest_to_replace(folder: Path) -> dict[str, Any] | None:
    """For a rebuild: that of the results in a folder, even if manifest.json has been lost."""
    if manifest := _parse(folder / MANIFEST):
        copy = manifest["format"] <= FORMAT and _copy_in(folder / manifest["contents"])
        return _up_to_date(folder, copy or manifest)
    if not (versions := _versions(folder)):
        return None

    def progress(version: Path) -> tuple[int, float]:
        """The log of runs only grows. Dates on files settle ties only, since copying may lose them."""
        runs, copy = version / "forecast/runs.json", version / MANIFEST_COPY
        return runs.stat().st_size if runs.exists() else 0, copy.stat().st_mtime if copy.exists() else 0

    if copy := _copy_in(max(versions, key=progress)):
        return _up_to_date(folder, copy)
    raise InputError(
        f"{MANIFEST} is missing or damaged, and a build would delete any forecasts that are stored here.",
        file=folder,
        setting="--out",
        remedy="Restore that file from a copy, or build into another folder.",
        file_remedy="Restore that file from a copy.",
    )


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but firemap's own results or an unfinished build of them."""
    if folder.resolve().is_relative_to(demo_folder().resolve()):
        raise InputError(
            "this is the bundled demo, which cannot be altered. Make a district of your own with: "
            "firemap simulate FOLDER",
            file=folder,
        )
    if not folder.exists():
        return
    if folder.is_dir():
        if manifest_to_replace(folder):
            return
        names = [path.name for path in folder.iterdir()]
        unfinished = _LOCK in names or STAGES in names
        if not names or (unfinished and set(names) <= {_LOCK, STAGES, _DRAFT}):
            return
    raise InputError(
        "it exists and does not hold firemap results.",
        file=folder,
        setting="--out",
        remedy="Give --out a new or empty folder.",
    )


@dataclass(frozen=True)
class Draft:
    """Results being written. Nothing shows until `publish`."""

    folder: Path
    _shared: dict[str, Entry] = field(default_factory=dict)  # the files taken over, as they were listed

    @property
    def contents(self) -> Path:
        return self.folder / _DRAFT / "contents"

    def results(self, manifest: dict[str, Any]) -> "Results":
        """What has been written so far."""
        from firemap.store.results import Results

        return Results(
            self.folder, manifest | {"contents": str(self.contents.relative_to(self.folder))}, is_listed=False
        )

    def share(self, contents: Path, but: str) -> None:
        """Start from a version's files, none of which may be written to."""
        with _checking(self.folder):
            listing = Listing.read(contents)
            if not listing.has_checksums:
                listing.check_all()
        link_tree(contents, self.contents, {contents / name for name in (but, LISTING, MANIFEST_COPY)})
        for name, entry in listing.entries.items():
            if entry.crc32 is not None and name.split("/")[0] not in (but, MANIFEST_COPY):
                self._shared[name] = entry

    def copy(self, contents: Path) -> None:
        """Start from copies of a version's files, which may be changed."""
        with _checking(self.folder):
            Listing.read(contents).check_all()
        shutil.copytree(contents, self.contents, dirs_exist_ok=True)

    def _seal(self, manifest: dict[str, Any]) -> str:
        """List the files with their checksums, and return the version's name."""
        (self.contents / LISTING).unlink(missing_ok=True)
        (self.contents / MANIFEST_COPY).write_text(json.dumps(manifest, separators=(",", ":")))
        measured = measure(self.contents, file_names(self.contents), sync=True)
        # A new checksum must not vouch for a file that was damaged while it lay in the last version.
        for name, entry in self._shared.items():
            if name not in measured or measured[name].entry != entry:
                raise damaged(self.folder, name)
        Listing(self.contents, {name: file.entry for name, file in measured.items()}).write()
        return f"v-{digest_of(measured | measure(self.contents, [LISTING], sync=True))}"

    def publish(self, manifest: dict[str, Any]) -> None:
        previous = _parse(self.folder / MANIFEST)
        manifest = {"product": "firemap", "format": FORMAT} | manifest
        manifest.pop("contents", None)
        name = self._seal(manifest)
        target = self.folder / name
        if target.exists() and folder_digest(target) != name[2:]:  # damaged since it was written
            _remove(target)
        if not target.exists():
            self.contents.rename(target)
        text = json.dumps(manifest | {"contents": name}, indent=1)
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
        raise InputError("another build or forecast is writing here. Wait for it to end.", file=folder) from None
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
    """The manifest, once all its files are seen to be there. Their checksums are compared as they are read."""
    manifest = read_manifest(folder)
    contents = folder / manifest["contents"]
    if not contents.is_dir():
        raise damaged(folder, contents.name)
    with _checking(folder):
        listing = Listing.read(contents)
        listing.check_sizes()
        if MANIFEST_COPY in listing.entries:
            copy = json.loads((contents / MANIFEST_COPY).read_bytes())
            if json.dumps(migrated(copy) | {"contents": contents.name}) != json.dumps(manifest):
                raise Damaged(MANIFEST)
    return manifest


@contextmanager
def _checking(folder: Path) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise damaged(folder, error.args[0]) from None
    except (ValueError, KeyError):
        raise damaged(folder, MANIFEST_COPY) from None
