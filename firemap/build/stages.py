"""Costly steps, kept under a digest of their inputs and settings so that a rebuild skips them."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

Arrays = dict[str, np.ndarray]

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
def _code_digest() -> str:
    package = Path(__file__).parents[1]
    sources = [path for part in ("cube", "models", "build") for path in sorted((package / part).rglob("*.py"))]
    sources += [package / "names.py", package / "seasons.py"]
    return digest(library_versions(), [path.read_text(encoding="utf-8") for path in sources])


def digest(*inputs: object) -> str:
    """A digest of arrays, and of plain values in lists and dictionaries."""
    running = hashlib.sha256()
    for value in inputs:
        if isinstance(value, np.ndarray):
            running.update(f"{value.dtype}{value.shape}".encode())
            running.update(np.ascontiguousarray(value).ravel().view(np.uint8).data)
        elif isinstance(value, dict):
            running.update(digest(*value.items()).encode())
        elif isinstance(value, list | tuple):
            running.update(digest(*value).encode())
        else:
            running.update(f"{value!r};".encode())
    return running.hexdigest()[:24]


class Stages:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.used: set[Path] = set()

    def run(self, name: str, inputs: list[object], compute: Callable[[], Arrays]) -> Path:
        """The file that holds what `compute` returns. `inputs` must cover all that it depends on."""
        path = self.folder / f"{name}-{digest(_code_digest(), inputs)}.npz"
        self.used.add(path)
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as kept:
            if kept.testzip() is None:
                return path
        arrays = compute()
        with path.with_suffix(".part").open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        return Path(file.name).replace(path)

    def discard_unused(self) -> None:
        for path in {*self.folder.glob("*.npz"), *self.folder.glob("*.part")} - self.used:
            path.unlink()


def load(path: Path, names: list[str] | None = None) -> Arrays:
    with np.load(path, allow_pickle=False) as file:
        return {name: file[name] for name in (file.files if names is None else names)}
