"""A published folder, whose files all change in one step.

    briefing.pdf -> .firemap/current/briefing.pdf, and so on
    .firemap/current -> set-1f3a9c0e
    .firemap/set-1f3a9c0e/

Replacing the link `current` is atomic. The folder itself stays where it is, with its owner and rights, so it may be a
mounted volume, or lie where the job cannot write. Swapping two folders by renameat2 allows neither, and needs Linux.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from firemap.errors import InputError, listing
from firemap.exports.overwriting import digest_of

STORE = ".firemap"
CURRENT = "current"
SET_PREFIX = "set-"
DIGESTS = "digests.json"  # in each set
SPARE = "spare"  # where a link or a copy is made, before it takes its name
WAIT_SECONDS = 120  # for another publish
# A folder that holds only these is as good as empty.
HARMLESS = {"lost+found", ".DS_Store", "Thumbs.db", "desktop.ini", ".htaccess", ".gitkeep"}
FOLDER_RIGHTS = 0o2775  # the most that is passed on from the folder
FILE_RIGHTS = 0o664


def check_destination(folder: Path) -> None:
    if not folder.exists() or (folder / STORE).is_dir():
        return
    if not folder.is_dir():
        raise InputError("it is a file.", file=folder, setting="--out", remedy="Give --out a new or empty folder.")
    paths = [path for path in folder.iterdir() if path.name not in {STORE, *HARMLESS}]
    # Another language may have been published in a folder within it.
    foreign = sorted(path.name for path in paths if not os.path.isdir(path / STORE))  # noqa: PTH112, which never raises
    if foreign and not (folder / STORE).is_dir():  # another publish may have begun meanwhile
        raise InputError(
            f"it holds {listing(foreign, 3)}, which firemap did not publish.",
            file=folder,
            setting="--out",
            remedy="Give --out a new or empty folder.",
        )


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """For one publish at a time. Another waits its turn."""
    try:
        check_destination(folder)
        (folder / STORE).mkdir(parents=True, exist_ok=True)
        _pass_on_rights(folder, folder / STORE)
        with filelock.FileLock(folder / STORE / "lock", timeout=WAIT_SECONDS):
            yield
    except filelock.Timeout:
        raise InputError(
            f"another publish has been writing here for {WAIT_SECONDS} seconds.", file=folder, remedy="End it."
        ) from None
    except OSError as error:
        raise InputError(
            f"the briefing cannot be published ({error.strerror or error}).",
            file=folder,
            setting="--out",
            remedy="Free some space, close any program that holds its files, or choose another --out.",
        ) from error


def switch_to(folder: Path, files: Mapping[str, bytes]) -> None:
    """To be called while `holding` the folder."""
    store = folder / STORE
    _check_all_are_ours(folder, files)
    replaced = (store / CURRENT).resolve().name
    new = store / f"{SET_PREFIX}{secrets.token_hex(4)}"
    try:
        _write_set(folder, new, files)
    except BaseException:
        shutil.rmtree(new, ignore_errors=True)
        raise
    if _has_links(store):
        _switch_links(folder, new, files)
    else:
        _replace_one_by_one(folder, new, files)
    # The set just replaced stays, for a reader who has followed the link and not yet opened the file.
    for old in store.glob(f"{SET_PREFIX}*"):
        if old.name not in (new.name, replaced):
            shutil.rmtree(old, ignore_errors=True)


def _check_all_are_ours(folder: Path, names: Collection[str]) -> None:
    written = set()
    for path in (folder / STORE).glob(f"{SET_PREFIX}*/{DIGESTS}"):
        with suppress(ValueError):  # cut short by a crash, so its set was never shown
            written.update(json.loads(path.read_bytes()))
    for name in names:
        path = folder / name
        if _is_our_link(path):
            is_ours = not path.exists() or digest_of(path) in written
        else:
            is_ours = not path.is_symlink() and (not path.exists() or (path.is_file() and digest_of(path) in written))
        if not is_ours:
            raise InputError(
                "it is not as firemap published it, so nothing was replaced.",
                file=path,
                remedy="Keep a copy under another name if you need it, delete it, and publish again.",
            )


def _link_target(name: str) -> Path:
    return Path(STORE, CURRENT, name)


def _is_our_link(path: Path) -> bool:
    return path.is_symlink() and path.readlink() == _link_target(path.name)


def _write_set(folder: Path, new: Path, files: Mapping[str, bytes]) -> None:
    """All of it reaches the disk before anything points to it."""
    new.mkdir()
    _pass_on_rights(folder, new)
    digests = [hashlib.sha256(content).hexdigest() for content in files.values()]
    for name, content in {**files, DIGESTS: json.dumps(digests).encode()}.items():
        with (new / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _pass_on_rights(folder, new / name)
    _sync(new)


def _sync(directory: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _pass_on_rights(folder: Path, path: Path) -> None:
    """Whoever may read the folder may read what is published there, whatever the job's umask."""
    with suppress(OSError):  # some file systems have no rights
        path.chmod(folder.stat().st_mode & (FOLDER_RIGHTS if path.is_dir() else FILE_RIGHTS))


def _has_links(store: Path) -> bool:
    """Windows cannot replace a link to a folder in one step, and some shared drives have no links."""
    if os.name == "nt":
        return False
    (store / SPARE).unlink(missing_ok=True)
    try:
        (store / SPARE).symlink_to(CURRENT)
    except OSError:
        return False
    (store / SPARE).unlink()
    return True


def _switch_links(folder: Path, new: Path, names: Collection[str]) -> None:
    """In a first publish the names lead nowhere until the last step, so they too appear together."""
    store = folder / STORE
    current = store / CURRENT
    if current.is_dir() and not current.is_symlink():  # the folder was copied by something that follows links
        current.rename(store / f"{SET_PREFIX}copied-{new.name}")
    for name in names:
        if not os.path.lexists(folder / name):
            _link(folder / name, _link_target(name), store)
    _link(current, Path(new.name), store)
    for name in names:
        if not _is_our_link(folder / name):
            _link(folder / name, _link_target(name), store)
    _sync(store)


def _link(path: Path, target: Path, store: Path) -> None:
    (store / SPARE).symlink_to(target)
    (store / SPARE).replace(path)


def _replace_one_by_one(folder: Path, new: Path, names: Collection[str]) -> None:
    """Each file is always there and whole, but for a moment some are new and some are old."""
    spare = folder / STORE / SPARE
    spare.unlink(missing_ok=True)
    for name in names:
        shutil.copy(new / name, spare)
        spare.replace(folder / name)
