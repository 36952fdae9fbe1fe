"""Zipped files, and the limits on what they may unpack to."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from firemap.errors import InputError

MOST_BYTES = 4 * 10**9
MOST_MEMBERS = 200_000
HIDDEN = re.compile(r"(^|/)(__MACOSX|\.[^/.]|~\$)")  # what macOS and Office leave beside a user's files


@contextmanager
def open_zip(path: Path, most: int = MOST_BYTES) -> Iterator[zipfile.ZipFile]:
    """A member never yields more than its stated size, so those can be believed."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked_bytes = sum(member.file_size for member in archive.filelist)
            if unpacked_bytes > most or len(archive.filelist) > MOST_MEMBERS:
                raise too_large(path, most)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(
            f"the file is damaged, or has a password ({error}).", remedy="Save it again.", file=path
        ) from None


def too_large(source: str | Path, most: int) -> InputError:
    return InputError(
        f"it unpacks to over {most / 1e9:g} GB or {MOST_MEMBERS:,} files, which is the limit.",
        remedy="Keep only the rows and columns that are needed, or split it into several files.",
        file=source,
    )


def unpack(path: Path, folder: Path, endings: tuple[str, ...]) -> dict[str, Path]:
    """The members with these endings, by name. Each is written under a number, so none can leave `folder`."""
    number_of_stem: dict[str, int] = {}
    unpacked = {}
    with open_zip(path) as archive:
        for name in sorted(set(archive.namelist())):
            member = PurePosixPath(name.replace("\\", "/"))
            if member.suffix.lower() not in endings or HIDDEN.search(name):
                continue
            # A shapefile's parts keep one stem.
            stem = str(member.with_suffix("")).casefold()
            number = number_of_stem.setdefault(stem, len(number_of_stem))
            unpacked[name] = folder / f"{number}{member.suffix.lower()}"
            with archive.open(name) as packed, unpacked[name].open("wb") as file:
                shutil.copyfileobj(packed, file)
    return unpacked
