"""Costly steps, kept under a digest of their inputs and settings so that a rebuild skips them."""

import hashlib
import json
import shutil
import uuid
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from firemap.store.listing import folder_digest
from firemap.store.summaries import Stored
from firemap.store.versions import link_tree

Arrays = dict[str, np.ndarray]

# Has a cluster run some work ahead. It takes the work's name, its function, and each task's arguments.
Ahead = Callable[[str, Callable[..., object], Sequence[tuple[Any, ...]]], None]

DIGEST_DIGITS = 24
# Folders and files whose code no stage runs, so that a change to them keeps the stages
NOT_RUN_BY_STAGES = {"ui", "views", "dashboard", "simulate", "setup", "cli", "api", "language", "printing.py"}
LIBRARIES = (
    "firemap",
    "numpy",
    "scipy",
    "pandas",
    "xclim",
    "pygam",
    "lightgbm",
    "numba",
    "shapely",
    "rasterio",
    "zarr",
    "basemap-data",
    "pvlib",
    "reverse-geocode",
)


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache
def code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = []
    for path in sorted(package.rglob("*.py")):
        if NOT_RUN_BY_STAGES.isdisjoint(path.relative_to(package).parts):
            sources.append(path.read_text(encoding="utf-8"))
    return digest(library_versions(), sources)


def digest(*inputs: object) -> str:
    """A digest of arrays and tables, and of plain values in lists and dictionaries."""
    sha256 = hashlib.sha256()
    for value in inputs:
        if isinstance(value, np.ndarray):
            sha256.update(f"{value.dtype}{value.shape}".encode())
            sha256.update(np.ascontiguousarray(value).ravel().view(np.uint8).data)
        elif isinstance(value, pd.DataFrame):
            column_types = [str(dtype) for dtype in value.dtypes]
            row_hashes = pd.util.hash_pandas_object(value).to_numpy()
            sha256.update(digest(list(value.columns), column_types, row_hashes).encode())
        elif isinstance(value, dict):
            sha256.update(digest(*value.items()).encode())
        elif isinstance(value, list | tuple):
            sha256.update(digest(*value).encode())
        else:
            sha256.update(f"{value!r};".encode())
    return sha256.hexdigest()[:DIGEST_DIGITS]


class _FinishedStep(Stored):
    """What is kept beside the files that a step wrote."""

    summary: Any  # its part of the manifest
    notes: list[str]
    files_digest: str


class Stages:
    def __init__(self, folder: Path, cluster: Ahead | None = None, lasting: Path | None = None) -> None:
        """A forecast's stages are thrown away, but it may leave what speeds up the next one in `lasting`."""
        self.folder = folder.absolute()
        self.lasting = lasting
        self.used: set[Path] = set()
        self._cluster = cluster

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker gets the folder alone."""
        return Stages, (self.folder,)

    def ahead(self, what: str, work: Callable[..., object], tasks: Sequence[tuple[Any, ...]]) -> None:
        """If there is a cluster, have it call `work` with each task's arguments, for the stages that this leaves."""
        if self._cluster:
            self._cluster(what, work, tasks)

    def _claim(self, name: str, inputs: list[object], ending: str) -> Path:
        path = self.folder / f"{name}-{digest(code_digest(), inputs)}.{ending}"
        self.used.add(path)
        return path

    def run(self, name: str, inputs: list[object], compute: Callable[[], Arrays]) -> Path:
        """The file that holds what `compute` returns. `inputs` must cover all that it depends on."""
        path = self._claim(name, inputs, "npz")
        if _is_whole_zip(path):
            return path
        return save_whole(path, compute())

    def write(self, name: str, inputs: list[object], contents: Path, notes: list[str], write: Callable[[], Any]) -> Any:
        """A step that adds files to `contents` and lines to `notes`, and returns its part of the manifest."""
        stage = self._claim(name, inputs, "files")
        kept_files = stage / "files"
        record = stage / "done.json"
        with suppress(OSError, ValueError):
            finished = _FinishedStep.model_validate(json.loads(record.read_bytes()))
            if finished.files_digest == folder_digest(kept_files):
                link_tree(kept_files, contents)
                notes.extend(finished.notes)
                return finished.summary

        earlier_files = set(contents.iterdir())
        earlier_notes = len(notes)
        summary = write()
        shutil.rmtree(stage, ignore_errors=True)
        link_tree(contents, kept_files, but=earlier_files)
        finished = _FinishedStep(summary=summary, notes=notes[earlier_notes:], files_digest=folder_digest(kept_files))
        record.write_text(json.dumps(finished.model_dump()))
        return summary

    def discard_unused(self) -> None:
        for path in list(self.folder.glob("*")):
            if path in self.used or path.suffix not in (".npz", ".part", ".files"):
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def save_whole(path: Path, arrays: Arrays) -> Path:
    """Nobody sees the file half written."""
    partial = path.with_suffix(f".{uuid.uuid4().hex}.part")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    return partial.replace(path)


def _is_whole_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False


def load(path: Path, names: list[str] | None = None) -> Arrays:
    with np.load(path, allow_pickle=False) as file:
        if names is None:
            names = file.files
        return {name: file[name] for name in names}


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """For storing several sets of arrays in one file."""
    return {prefix + name: values for name, values in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """The set that was `prefixed` so."""
    return {name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)}
