"""Finding the files that a study names."""

import glob
import hashlib
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from firemap.errors import InputError

# By name: the files that stand in for Python objects during the call that is under way
STAND_INS: ContextVar[dict[str, Path]] = ContextVar("stand_ins")


def short_name(name: str) -> str:
    """A file's or a sheet's name without the file's folder.

    >>> short_name("/data (old)/fires.zip (2020/north.csv)")
    'fires.zip (2020/north.csv)'
    """
    path, zipped, member = name.partition(".zip (")
    return Path(path).name + zipped + member


@dataclass
class Files:
    """Resolves a study's paths against one folder, and keeps the digest of every file found."""

    folder: Path
    digests: dict[str, str] = field(default_factory=dict)
    # By table: whether its dates have put the day first. It settles later files that are too short to tell.
    day_first: dict[str, bool] = field(default_factory=dict)
    # By table: the setting `degrees` that its positions have shown, where the study has none. That settles them too.
    degrees: dict[str, str] = field(default_factory=dict)
    # What the study's weather has shown, such as whether a column of rain is a running total. That too settles
    # short files.
    running_totals: dict[str, bool] = field(default_factory=dict)
    # By table: its table of places, as last read. It stands in where that file has gone.
    places: dict[str, pd.DataFrame] = field(default_factory=dict)
    # By file and reading: the unit that its values have shown it to be in, whatever else says.
    true_units: dict[tuple[str, str], str] = field(default_factory=dict)
    stand_ins: dict[str, Path] = field(default_factory=lambda: STAND_INS.get({}))

    def matching(self, pattern: str) -> list[Path]:
        if pattern in self.stand_ins:
            return [self.stand_ins[pattern]]
        path = self.folder / Path(pattern).expanduser()
        # A name that exists is taken as it is, so that brackets in it are not read as a pattern.
        if path.exists():
            return [path]
        matches = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
        return [self.folder / match for match in sorted(matches)]

    def find(self, pattern: str, setting: str) -> list[Path]:
        paths = self.matching(pattern)
        if not paths:
            raise InputError(
                "no such file.",
                file=self.folder / Path(pattern).expanduser(),
                setting=setting,
                action="Check",
                remedy=f"Correct {setting} in the study file, or name the folder that holds the data with --data-dir.",
            )
        for path in paths:
            files = sorted(path.rglob("*")) if path.suffix == ".zarr" else [path]  # a Zarr store is a folder
            for file in filter(Path.is_file, files):
                self._keep_digest(file)
        return paths

    def _keep_digest(self, path: Path) -> None:
        is_in_folder = path.is_relative_to(self.folder) and path not in self.stand_ins.values()
        name = path.relative_to(self.folder).as_posix() if is_in_folder else path.name
        with path.open("rb") as file:
            self.digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
