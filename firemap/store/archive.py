"""A results folder as one zip, to pass on."""

import io
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

from firemap.errors import InputError
from firemap.store.manifests import MANIFEST, whole_manifest
from firemap.store.results import Results

MOST_BYTES = 20 * 10**9
MOST_FILES = 500_000
# Results are compressed already, so a zip of them unpacks to little more than its size.
MOST_EXPANSION = 20
ALWAYS_ALLOWED_BYTES = 10**8


def as_zip(results: Results) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(results.built.manifest, indent=1))
        for path in sorted(results.contents.rglob("*")):
            if path.is_file():
                archive.write(path, path.relative_to(results.folder))
    return buffer.getvalue()


def unzip(content: IO[bytes], name: str, folder: Path) -> None:
    """Into a new `folder`. The results may lie in a folder inside the zip."""
    try:
        with zipfile.ZipFile(content) as archive:
            _check_size(archive, packed_bytes=content.seek(0, io.SEEK_END))
            _extract_results(archive, folder)
        if not (folder / MANIFEST).exists():
            raise InputError("there are no firemap results in it.")
        Results(folder, whole_manifest(folder))
    except (InputError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        problem = error.problem if isinstance(error, InputError) else f"it cannot be unpacked ({error})."
        raise InputError(problem, file=name) from None


def _check_size(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    unpacked_bytes = sum(member.file_size for member in archive.filelist)
    allowed_bytes = min(MOST_BYTES, ALWAYS_ALLOWED_BYTES + MOST_EXPANSION * packed_bytes)
    if unpacked_bytes > allowed_bytes or len(archive.filelist) > MOST_FILES:
        raise InputError(f"it unpacks to {unpacked_bytes / 1e9:,.1f} GB, far more than results of its size would.")


def _extract_results(archive: zipfile.ZipFile, folder: Path) -> None:
    """The outermost manifest, and the versions beside it."""
    manifests = [name for name in archive.namelist() if name.split("/")[-1] == MANIFEST]
    if not manifests:
        return
    root = min(manifests, key=len).removesuffix(MANIFEST)
    for member in archive.filelist:
        name = member.filename.removeprefix(root)
        if (name == MANIFEST or name.startswith("v-")) and _stays_inside(name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)


def _stays_inside(name: str) -> bool:
    """Whether it names a file below the folder that it is unpacked in, on any system."""
    return all(re.fullmatch(r"[^\\:\0]+", part) and part.strip(". ") for part in name.split("/"))
