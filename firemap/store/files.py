"""Reading a version's tables, documents and arrays. Each is checked, given today's layout, and if small, kept."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import zarr

from firemap.errors import InputError
from firemap.store import migrations
from firemap.store.checked_store import CheckedStore
from firemap.store.damage import damaged
from firemap.store.listing import Damaged, Listing
from firemap.store.migrations import Manifest


def _path_of_array(name: str) -> str:
    """
    >>> _path_of_array("daily/fires")
    'daily.zarr/fires'
    """
    return name.replace("/", ".zarr/")


class StoredFiles:
    def __init__(self, folder: Path, manifest: Manifest, is_listed: bool, subfolder: str = "") -> None:
        """Names start from `subfolder` of the manifest's version. A draft has no listing to check its files against."""
        self.folder = folder
        self.manifest = manifest
        self.is_listed = is_listed
        self._version: Path = folder / manifest["contents"]
        self._prefix = f"{subfolder}/" if subfolder else ""
        self._root = self._version / subfolder
        self._tables: dict[str, pd.DataFrame] = {}
        self._documents: dict[str, Any] = {}
        self._open_arrays: dict[str, zarr.Array] = {}
        self._whole_arrays: dict[str, np.ndarray] = {}

    def file(self, name: str) -> bytes:
        """As it was written."""
        with self._reading(name):
            content = (self._root / name).read_bytes()
            self._check(name, content)
        return content

    def has_file(self, name: str) -> bool:
        """Whether it was written, whether or not it is still there."""
        if not self.is_listed:
            return (self._root / name).is_file()
        with self._reading(name):
            return self._prefix + name in self._listing.entries

    def files_in(self, folder: str) -> list[str]:
        """The names of those that were written there, whether or not they still are."""
        if not self.is_listed:
            return [f"{folder}/{path.name}" for path in (self._root / folder).glob("*")]
        with self._reading(folder):
            listed = [name for name in self._listing.entries if name.startswith(f"{self._prefix}{folder}/")]
        return [name.removeprefix(self._prefix) for name in listed]

    def table(self, name: str) -> pd.DataFrame:
        """Without any geometry."""
        if name not in self._tables:
            self._tables[name] = self._read_table(name)
        return self._tables[name].copy(deep=False)

    def _read_table(self, name: str) -> pd.DataFrame:
        source = migrations.source_of_table(self.manifest, self._prefix + name).removeprefix(self._prefix)
        content = self.file(f"{source}.parquet")
        with self._reading(f"{source}.parquet"), pq.ParquetFile(pa.BufferReader(content)) as file:
            columns = [column for column in file.schema_arrow.names if column != "geometry"]
            table = file.read(columns).to_pandas(ignore_metadata=True, date_as_object=False)
        return migrations.upgraded_table(self.manifest, self._prefix + name, table)

    def document(self, name: str) -> Any:
        if name not in self._documents:
            content = self.file(f"{name}.json")
            with self._reading(f"{name}.json"):
                document = json.loads(content)
            self._documents[name] = migrations.upgraded_document(self.manifest, self._prefix + name, document)
        return self._documents[name]

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """Those of an `.npz` file."""
        content = self.file(f"{name}.npz")
        with self._reading(f"{name}.npz"), np.load(io.BytesIO(content), allow_pickle=False) as file:
            arrays = dict(file)
        return migrations.upgraded_arrays(self.manifest, self._prefix + name, arrays)

    def has_array(self, name: str) -> bool:
        return (self._root / _path_of_array(name)).is_dir()

    def dimensions(self, name: str) -> tuple[str, ...]:
        return self._open(name).metadata.dimension_names

    def part(self, name: str, selection: Any) -> np.ndarray:
        """Part of the Zarr array `group/variable`."""
        array = self._open(name)
        with self._reading(_path_of_array(name)):
            values = np.asarray(array[selection])
        if not self._root.is_dir():  # the parts that went with it would have read as no data
            raise self._replaced()
        return values

    def array(self, name: str) -> np.ndarray:
        """The whole of a small Zarr array."""
        if name not in self._whole_arrays:
            values = self._read_array(name)
            values.flags.writeable = False
            self._whole_arrays[name] = values
        return self._whole_arrays[name]

    def _read_array(self, name: str) -> np.ndarray:
        return self.part(name, ...)

    def _open(self, name: str) -> Any:
        if name not in self._open_arrays:
            path = _path_of_array(name)
            with self._reading(path):
                store = CheckedStore(self._root / path, lambda key, content: self._check(f"{path}/{key}", content))
                # Zarr's format 2 would allow a pickle codec, and opening results must not run code.
                self._open_arrays[name] = zarr.open_array(store, mode="r", zarr_format=3)
        return self._open_arrays[name]

    @cached_property
    def _listing(self) -> Listing:
        return Listing.read(self._version, self.manifest)

    def _check(self, name: str, content: bytes | memoryview | None) -> None:
        if self.is_listed:
            self._listing.check(self._prefix + name, content)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        """Whatever goes wrong inside is told as damage to the file `name`."""
        try:
            if ".." in re.split(r"[/\\]", name):  # a manifest from elsewhere must not lead out of its folder
                raise ValueError(name)
            yield
        except (OSError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
            if not self._root.is_dir():
                raise self._replaced() from error
            culprit = error.name if isinstance(error, Damaged) else self._prefix + name
            added_models = self.manifest.get("occurrence", {}).get("added", ())
            raise damaged(self.folder, culprit, added_models) from error

    def _replaced(self) -> InputError:
        return InputError(
            "these results have been replaced by newer ones.", file=self.folder, remedy="Open them again."
        )
