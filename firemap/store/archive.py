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
from firemap.store.folder import MANIFEST, whole_manifest
from firemap.store.results import Results

MOST_BYTES, MOST_FILES = 20 * 10**9, 500_000


def as_zip(results: Results) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(MANIFEST, json.dumps(results.built.manifest, indent=1))
        for path in sorted(own for own in results.contents.rglob("*") if own.is_file()):
            archive.write(path, path.relative_to(results.folder))
    return buffer.getvalue()


def unzip(content: IO[bytes], name: str, folder: Path) -> None:
    """Into a new `folder`. The results may lie in a folder of their own inside the zip."""
    try:
        with zipfile.ZipFile(content) as archive:
            members, size = archive.filelist, sum(member.file_size for member in archive.filelist)
            # Results are compressed already, so they hardly shrink.
            if size > min(MOST_BYTES, 10**8 + 20 * content.seek(0, 2)) or len(members) > MOST_FILES:
                raise InputError(
                    f"it unpacks to {size / 1e9:,.1f} GB, far more than results of its size would.", file=name
                )
            roots = [own.removesuffix(MANIFEST) for own in archive.namelist() if own.rpartition("/")[2] == MANIFEST]
            for member in members if roots else ():
                inner = member.filename.removeprefix(min(roots, key=len))
                parts = inner.split("/")
                safe = all(re.fullmatch(r"[^\\:\0]+", part) and part.strip(". ") for part in parts)
                if safe and (inner == MANIFEST or parts[0].startswith("v-")):
                    (folder / inner).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as packed, (folder / inner).open("wb") as file:
                        shutil.copyfileobj(packed, file)
        if not (folder / MANIFEST).exists():
            raise InputError("there are no firemap results in it.", file=name)
        Results(folder, whole_manifest(folder))
    except (InputError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        problem = error.problem if isinstance(error, InputError) else f"it cannot be unpacked ({error})."
        raise InputError(problem, file=name) from None
