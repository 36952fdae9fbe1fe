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

from firemap.store.folder import link_tree
from firemap.store.listing import folder_digest

Arrays = dict[str, np.ndarray]

Ahead = Callable[[str, Callable[..., object], Sequence[tuple[Any, ...]]], None]

NO_RESULTS = {
    "ui",
    "views",
    "dashboard",
    "simulate",
    "setup",
    "cli.py",
    "api.py",
    "printing.py",
}  # code that no stage runs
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
)


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache
def code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = [path for path in sorted(package.rglob("*.py")) if not NO_RESULTS & {*path.relative_to(package).parts}]
    return digest(library_versions(), [path.read_text(encoding="utf-8") for path in sources])


def digest(*inputs: object) -> str:
    """A digest of arrays and tables, and of plain values in lists and dictionaries."""
    running = hashlib.sha256()
    for value in inputs:
        if isinstance(value, np.ndarray):
            running.update(f"{value.dtype}{value.shape}".encode())
            running.update(np.ascontiguousarray(value).ravel().view(np.uint8).data)
        elif isinstance(value, pd.DataFrame):
            rows = pd.util.hash_pandas_object(value).to_numpy()
            running.update(digest(list(value.columns), [str(own) for own in value.dtypes], rows).encode())
        elif isinstance(value, dict):
            running.update(digest(*value.items()).encode())
        elif isinstance(value, list | tuple):
            running.update(digest(*value).encode())
        else:
            running.update(f"{value!r};".encode())
    return running.hexdigest()[:24]


class Stages:
    def __init__(self, folder: Path, cluster: Ahead | None = None) -> None:
        self.folder, self._cluster = folder.absolute(), cluster
        self.used: set[Path] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Stages, (self.folder,)

    def ahead(self, what: str, work: Callable[..., object], tasks: Sequence[tuple[Any, ...]]) -> None:
        """If there is a cluster, have it call `work` with each task's arguments, for the stages that this leaves."""
        if self._cluster:
            self._cluster(what, work, tasks)

    def run(self, name: str, inputs: list[object], compute: Callable[[], Arrays]) -> Path:
        """The file that holds what `compute` returns. `inputs` must cover all that it depends on."""
        path = self.folder / f"{name}-{digest(code_digest(), inputs)}.npz"
        self.used.add(path)
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as kept:
            if kept.testzip() is None:
                return path
        arrays = compute()
        with path.with_suffix(f".{uuid.uuid4().hex}.part").open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        return Path(file.name).replace(path)

    def write(self, name: str, inputs: list[object], contents: Path, notes: list[str], write: Callable[[], Any]) -> Any:
        """A step that adds files to `contents` and lines to `notes`, and returns its part of the manifest."""
        kept = self.folder / f"{name}-{digest(code_digest(), inputs)}.files"
        self.used.add(kept)
        with suppress(OSError, ValueError, KeyError):
            done = json.loads(kept.joinpath("done.json").read_bytes())
            if done["digest"] == folder_digest(kept / "files"):
                link_tree(kept / "files", contents)
                notes += done["notes"]
                return done["manifest"]
        before, noted = set(contents.iterdir()), len(notes)
        part = write()
        shutil.rmtree(kept, ignore_errors=True)
        link_tree(contents, kept / "files", before)
        done = {"manifest": part, "notes": notes[noted:], "digest": folder_digest(kept / "files")}
        kept.joinpath("done.json").write_text(json.dumps(done))
        return part

    def discard_unused(self) -> None:
        for path in {own for ending in ("npz", "part", "files") for own in self.folder.glob(f"*.{ending}")} - self.used:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def load(path: Path, names: list[str] | None = None) -> Arrays:
    with np.load(path, allow_pickle=False) as file:
        return {name: file[name] for name in (file.files if names is None else names)}


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: values for name, values in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)}
