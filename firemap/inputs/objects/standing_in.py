"""The files that stand in for a caller's objects during one call."""

import datetime as dt
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd
import tomlkit

from firemap.errors import InputError, wrong_type
from firemap.inputs.files import STAND_INS

FILE_KEYS = ("path", "boundary", "coverage", "split")  # the settings whose file may be an object
IN_MEMORY = "{} (in memory)"
KINDS = "a path, a DataFrame, a GeoDataFrame or an xarray Dataset"


@dataclass
class StandIns:
    """Writes objects into `folder`, each under the `naming` of what it is given as."""

    folder: Path
    naming: Callable[[str], str] = IN_MEMORY.format
    written: dict[str, Path] = field(default_factory=dict)  # by file name

    def file(self, given: object, argument: str) -> Path:
        """A path stays as it is."""
        if isinstance(given, str | os.PathLike):
            return Path(given)
        ending, write = _way_to_write(given, argument)
        path = self.folder / f"{self.naming(argument)}{ending}"
        if path.exists():
            raise InputError("it exists already.", file=path, remedy="Delete it, or give out another name.")
        self.written[path.name] = path
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write(given, path)
        except InputError as error:
            raise error.within(IN_MEMORY.format(argument)) from None
        except (ValueError, TypeError, OSError, RuntimeError) as error:
            raise InputError(f"it cannot be read as it is: {error}", file=IN_MEMORY.format(argument)) from None
        return path

    def files(self, given: object, argument: str) -> list[Path]:
        """Of none, one, or several."""
        if given is None:
            return []
        if not isinstance(given, list | tuple | set | Iterator):
            return [self.file(given, argument)]
        return [self.file(one, f"{argument} {number}") for number, one in enumerate(given, 1)]

    def study_file(self, study: object) -> Path:
        """A dict becomes a study file, in which each object has only a name. `Files` knows where that leads."""
        if isinstance(study, str | os.PathLike):
            return Path(study)
        if not _is_of_settings(study):
            raise wrong_type("study", study, "the path of a study file, or a dict with its tables")
        path = self.folder / f"{self.naming('study')}.toml"
        self.written[path.name] = path
        path.write_text(tomlkit.dumps(self.settings(study, lambda file: file.name)), encoding="utf-8")
        return path

    def settings(self, value: Any, cite: Callable[[Path], str], key: str = "") -> Any:
        """A copy that holds only what TOML can. `cite` says what to put in the place of an object, from its file."""
        if _is_of_settings(value):
            stated = {str(name): inner for name, inner in value.items() if inner is not None}
            return {name: self.settings(inner, cite, f"{key}.{name}".lstrip(".")) for name, inner in stated.items()}
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, list | tuple | range):
            return [self.settings(inner, cite, f"{key}.{number}") for number, inner in enumerate(value, 1)]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, str | int | float | dt.date | dt.time):
            return value
        if key.rpartition(".")[-1] in FILE_KEYS:
            return cite(self.file(value, key.removesuffix(".path")))
        raise InputError(
            f"{key} cannot be of the type {type(value).__name__}.",
            remedy='A setting is text, a number, a date, a list or a dict. Data goes under "path", '
            'as in "fires": {"path": table}.',
        )


def _is_of_settings(given: object) -> TypeGuard[Mapping[str, Any]]:
    """A Dataset is a mapping too."""
    return isinstance(given, Mapping) and not _is_of_xarray(given)


def _is_of_xarray(given: object) -> bool:
    xarray = sys.modules.get("xarray")  # it is slow to load, and whoever has one of its objects has loaded it
    return xarray is not None and isinstance(given, xarray.Dataset | xarray.DataArray)


def _way_to_write(given: Any, argument: str) -> tuple[str, Callable[[Any, Path], None]]:
    """The file's ending, and the function that writes it."""
    from firemap.inputs.objects import frames

    if isinstance(given, pd.DataFrame):
        return (".fgb", frames.write_shapes) if frames.has_shapes(given) else (".parquet", frames.write_table)
    if isinstance(given, pd.Series) and given.dtype.name == "geometry":
        return ".fgb", lambda shapes, path: frames.write_shapes(shapes.to_frame("geometry"), path)
    if _is_of_xarray(given):
        from firemap.inputs.objects import grids

        is_layer = argument.startswith("layers") and grids.is_one_map(given)
        return (".tif", grids.write_raster) if is_layer else (".nc", grids.write_dataset)
    raise wrong_type(argument, given, KINDS)


@contextmanager
def for_one_call(data_dir: Path | None = None) -> Iterator[StandIns]:
    """The files are gone afterwards, so a message names them without a folder: neither theirs, nor `data_dir`."""
    with tempfile.TemporaryDirectory(prefix="firemap-objects-", ignore_cleanup_errors=True) as folder:
        stand_ins = StandIns(Path(folder).resolve())
        token = STAND_INS.set(stand_ins.written)
        try:
            yield stand_ins
        except InputError as error:
            for name, path in stand_ins.written.items():
                _reword(error, str(path), name)
                _reword(error, str((data_dir or Path()) / name), name)
            raise
        finally:
            STAND_INS.reset(token)


def _reword(error: InputError, old: str, new: str) -> None:
    for part in fields(error):
        words = getattr(error, part.name)
        if isinstance(words, str):
            setattr(error, part.name, words.replace(old, new))
    error.args = tuple(words.replace(old, new) for words in error.args)


@contextmanager
def beside(study_file: Path) -> Iterator[StandIns]:
    """A study file needs its data for good, so the objects are saved next to it. They go again if it is not written."""
    stand_ins = StandIns(study_file.parent, lambda argument: f"{study_file.stem}_{argument.replace('.', '_')}")
    try:
        yield stand_ins
    except BaseException:
        for path in stand_ins.written.values():
            with suppress(OSError):
                path.unlink()
        raise
