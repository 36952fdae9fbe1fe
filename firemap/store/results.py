"""Reading one version of a results folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import zarr

from firemap.errors import InputError, choose
from firemap.names import ALL, OTHER


class Results:
    """A study's stored results. Small tables are read once; days x cells arrays are read by season."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder, self.manifest = folder, manifest
        self.contents: Path = folder / manifest["contents"]
        with self._reading("manifest.json"):
            self.study: dict[str, Any] = manifest["study"]
            self.name: str = self.study["name"]
            self.causes: list[str] = manifest["causes"]  # those with models of their own
            self.zones: list[str] = manifest["zones"]
        self._tables: dict[str, pd.DataFrame] = {}
        self._arrays: dict[str, zarr.Array] = {}
        self._whole: dict[str, np.ndarray] = {}
        self._documents: dict[str, Any] = {}

    def __fspath__(self) -> str:
        return str(self.folder)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise InputError(
                f"{self.folder}: {name} is missing or damaged. Copy the whole folder again, or rebuild the study."
            ) from error

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            with self._reading(f"{name}.parquet"), pq.ParquetFile(self.contents / f"{name}.parquet") as file:
                columns = [column for column in file.schema_arrow.names if column != "geometry"]
                self._tables[name] = file.read(columns).to_pandas(ignore_metadata=True, date_as_object=False)
        return self._tables[name].copy(deep=False)

    def model_table(self, model: str, name: str) -> pd.DataFrame:
        return self.table(f"models/{model}/{name}")

    def document(self, name: str) -> Any:
        if name not in self._documents:
            with self._reading(f"{name}.json"):
                self._documents[name] = json.loads((self.contents / f"{name}.json").read_bytes())
        return self._documents[name]

    def part(self, name: str, selection: Any) -> np.ndarray:
        """Part of the array `group/variable`."""
        group, variable = name.split("/")
        with self._reading(f"{group}.zarr/{variable}"):
            if name not in self._arrays:
                # Format 2 would allow a pickle codec, and opening results must not run code.
                path = self.contents / f"{group}.zarr" / variable
                self._arrays[name] = zarr.open_array(path, mode="r", zarr_format=3)
            return np.asarray(self._arrays[name][selection])

    def array(self, name: str) -> np.ndarray:
        """The whole of a small array."""
        if name not in self._whole:
            self._whole[name] = self.part(name, ...)
            self._whole[name].flags.writeable = False
        return self._whole[name]

    def analysis(self, name: str) -> dict[str, Any]:
        if name not in self.manifest:
            raise InputError(f"This study has no [{name}] table. Add one to the study file, and build again.")
        return self.manifest[name]

    @property
    def models(self) -> list[str]:
        return self.analysis("occurrence")["models"]

    @property
    def parts(self) -> list[str]:
        """The causes that add up to all fires."""
        return self.manifest["parts"]

    @property
    def cause_choices(self) -> list[str]:
        return [ALL] if self.causes == [ALL] else [ALL, *self.causes]

    def parts_of(self, cause: str) -> list[str]:
        return self.parts if choose("cause", cause, dict.fromkeys([ALL, *self.parts])) == ALL else [cause]

    @cached_property
    def dates(self) -> np.ndarray:
        self.analysis("occurrence")
        return self.array("daily/date").astype("datetime64[D]")

    @property
    def season(self) -> np.ndarray:
        """The season of each of `dates`."""
        self.analysis("occurrence")
        return self.array("daily/season")

    def span(self, season: int) -> slice:
        """A season's place in `dates`, without the days after the latest one."""
        whole = self.whole_span(season)
        return slice(whole.start, min(whole.stop, self.analysis("occurrence")["days"]))

    def whole_span(self, season: int) -> slice:
        choose("season", str(season), map(str, np.unique(self.season)))
        return slice(*np.searchsorted(self.season, [season, season + 1]).tolist())

    @property
    def test_seasons(self) -> list[int]:
        first, last = self.study["period"]["test"]
        return list(range(first, last + 1))

    def probability(self, model: str, cause: str, days: slice, cells: slice = slice(None)) -> np.ndarray:
        """The chance of at least one fire, as days x cells. Causes are taken to be independent."""
        choose("model", model, self.models)
        total = None
        for part in self.parts_of(cause):
            if part == OTHER:
                p = self.part("daily/probability_of_other", (days, cells))
            else:
                p = self.part(f"daily/{model}", (self.causes.index(part), days, cells))
            total = p if total is None else total + p * (1 - total)
        return np.asarray(total)
