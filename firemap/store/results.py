"""Reading one version of a results folder."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import zarr

from firemap.errors import InputError, choose
from firemap.names import ALL, BASELINE, OTHER
from firemap.store.checked_store import CheckedStore
from firemap.store.kept import damaged
from firemap.store.listing import Damaged, Listing
from firemap.store.summaries import ForecastSummary, OccurrenceSummary, Summary

SomeSummary = TypeVar("SomeSummary", bound=Summary)


class Results:
    """A study's stored results. Small tables are read once; days x cells arrays are read by season."""

    def __init__(self, folder: Path, manifest: dict[str, Any], is_listed: bool = True) -> None:
        """A draft has no listing to check its files against."""
        self.folder, self.manifest, self.is_listed = folder, manifest, is_listed
        self.contents: Path = folder / manifest["contents"]
        with self._reading("manifest.json"):
            self.study: dict[str, Any] = manifest["study"]
            self.name: str = self.study["name"]
            self.causes: list[str] = manifest["causes"]  # those with models of their own
            self.zones: list[str] = manifest["zones"]
        self.built = self  # without the days of any forecasts
        self._tables: dict[str, pd.DataFrame] = {}
        self._arrays: dict[str, zarr.Array] = {}
        self._whole: dict[str, np.ndarray] = {}
        self._documents: dict[str, Any] = {}
        self._summaries: dict[str, Any] = {}

    def __fspath__(self) -> str:
        return str(self.folder)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            if ".." in re.split(r"[/\\]", name):  # a manifest from elsewhere must not lead out of its folder
                raise ValueError(name)
            yield
        except (OSError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
            if not self.contents.is_dir():
                raise self._gone() from error
            name = error.args[0] if isinstance(error, Damaged) else self._listed_as(name)
            raise damaged(self.folder, name, self.manifest.get("occurrence", {}).get("added", ())) from error

    @cached_property
    def _listing(self) -> Listing:
        return Listing.read(self.folder / self.manifest["contents"])

    def _listed_as(self, name: str) -> str:
        return (self.contents / name).relative_to(self.folder / self.manifest["contents"]).as_posix()

    def _check(self, name: str, content: bytes | memoryview | None) -> None:
        if self.is_listed:
            self._listing.check(self._listed_as(name), content)

    def file(self, name: str) -> bytes:
        """One of the stored files, as it was written."""
        with self._reading(name):
            content = (self.contents / name).read_bytes()
            self._check(name, content)
        return content

    def files_in(self, folder: str) -> list[str]:
        """The names of those that were written there, whether or not they still are."""
        if not self.is_listed:
            return [f"{folder}/{path.name}" for path in (self.contents / folder).glob("*")]
        with self._reading(folder):
            return [name for name in self._listing.entries if name.startswith(f"{folder}/")]

    def _gone(self) -> InputError:
        return InputError(f"{self.folder}: these results have been replaced by newer ones. Open them again.")

    def table(self, name: str) -> pd.DataFrame:
        if name in ("cells", "fires") and "region" not in self.study:
            raise InputError(f"This study is a bare table, so it has no table {name}. Try burned_area_residuals.")
        if name not in self._tables:
            content = self.file(f"{name}.parquet")
            with self._reading(f"{name}.parquet"), pq.ParquetFile(pa.BufferReader(content)) as file:
                columns = [column for column in file.schema_arrow.names if column != "geometry"]
                self._tables[name] = file.read(columns).to_pandas(ignore_metadata=True, date_as_object=False)
        return self._tables[name].copy(deep=False)

    def model_table(self, model: str, name: str) -> pd.DataFrame:
        return self.table(f"models/{model}/{name}")

    def document(self, name: str) -> Any:
        if name not in self._documents:
            content = self.file(f"{name}.json")
            with self._reading(f"{name}.json"):
                self._documents[name] = json.loads(content)
        return self._documents[name]

    @cached_property
    def current(self) -> "Results":
        """With the days of its forecasts, if it has any."""
        from firemap.store.current import Current

        return Current(self) if self.forecast else self

    @property
    def forecast(self) -> ForecastSummary | None:
        """How the latest forecast stands. None if there is none, or if a rebuilt study now reaches further."""
        if self.has(ForecastSummary) and self.summary(ForecastSummary).first:
            return self.summary(ForecastSummary)
        return None

    @property
    def has_issues(self) -> bool:
        """Whether any forecast has been issued."""
        return self.has(ForecastSummary) and self.summary(ForecastSummary).latest_issue is not None

    def is_later(self, day: int) -> bool:
        """Whether a day's maps are by the models that were fitted again for forecasts."""
        return False

    def has_array(self, name: str) -> bool:
        return (self.contents / name.replace("/", ".zarr/")).is_dir()

    def _open(self, name: str) -> Any:
        if name not in self._arrays:
            with self._reading(path := name.replace("/", ".zarr/")):
                # Format 2 would allow a pickle codec, and opening results must not run code.
                store = CheckedStore(self.contents / path, lambda key, content: self._check(f"{path}/{key}", content))
                self._arrays[name] = zarr.open_array(store, mode="r", zarr_format=3)
        return self._arrays[name]

    def dimensions(self, name: str) -> tuple[str, ...]:
        return self._open(name).metadata.dimension_names

    def part(self, name: str, selection: Any) -> np.ndarray:
        """Part of the array `group/variable`."""
        array = self._open(name)
        with self._reading(name.replace("/", ".zarr/")):
            values = np.asarray(array[selection])
        if not self.contents.is_dir():  # the parts that went with it would have read as no data
            raise self._gone()
        return values

    def array(self, name: str) -> np.ndarray:
        """The whole of a small array."""
        if name not in self._whole:
            lacking = name == "totals/dispersion" and not self.has_array(name)
            self._whole[name] = self._steady_dispersion() if lacking else self.part(name, ...)
            self._whole[name].flags.writeable = False
        return self._whole[name]

    def _steady_dispersion(self) -> np.ndarray:
        """For results that were built with one dispersion for all of a zone's days."""
        by_model = np.array([self.totals_fit(model)["dispersion"] for model in self.models], np.float32)
        return np.broadcast_to(by_model[:, :, None], self.array("totals/expected").shape)

    def totals_fit(self, model: str) -> dict[str, np.ndarray]:
        """The step from cells to fires. An added model borrows the default's."""
        summary = self.occurrence
        return self.arrays(f"models/{summary.default_model if model in summary.added else model}/totals")

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        content = self.file(f"{name}.npz")
        with self._reading(f"{name}.npz"), np.load(io.BytesIO(content), allow_pickle=False) as file:
            return dict(file)

    def has(self, kind: type[Summary]) -> bool:
        return kind.key in self.manifest

    def summary(self, kind: type[SomeSummary]) -> SomeSummary:
        if kind.key not in self._summaries:
            self._summaries[kind.key] = kind.model_validate(self.analysis(kind.key))
        return self._summaries[kind.key]

    @property
    def occurrence(self) -> OccurrenceSummary:
        return self.summary(OccurrenceSummary)

    @property
    def has_daily_maps(self) -> bool:
        return self.has(OccurrenceSummary)

    def require_daily_maps(self) -> None:
        self.summary(OccurrenceSummary)

    def analysis(self, name: str) -> dict[str, Any]:
        if name not in self.manifest:
            raise InputError(f"This study has no [{name}] table. Add one to the study file, and build again.")
        return self.manifest[name]

    @property
    def models(self) -> list[str]:
        return self.occurrence.models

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
        self.require_daily_maps()
        return self.array("daily/date").astype("datetime64[D]")

    @property
    def season(self) -> np.ndarray:
        """The season of each of `dates`."""
        self.require_daily_maps()
        return self.array("daily/season")

    def span(self, season: int) -> slice:
        """A season's place in `dates`, without the days after the latest one."""
        whole = self.whole_span(season)
        return slice(whole.start, min(whole.stop, self.occurrence.days))

    def whole_span(self, season: int) -> slice:
        choose("season", str(season), map(str, np.unique(self.season)))
        return slice(*np.searchsorted(self.season, [season, season + 1]).tolist())

    @property
    def test_seasons(self) -> list[int]:
        first, last = self.study["period"]["test"]
        return list(range(first, last + 1))

    def counts(self, cause: str, days: slice) -> np.ndarray:
        """The fires of one of `causes` as days x cells, NaN where unknown."""
        return self.part("daily/fires", (self.causes.index(cause), days))

    def probability(self, model: str, cause: str, days: slice, cells: slice = slice(None)) -> np.ndarray:
        """The chance of at least one fire, as days x cells. Causes are taken to be independent."""
        choose("model", model, dict.fromkeys([*self.models, BASELINE]))
        total = None
        for part in self.parts_of(cause):
            if part == OTHER:
                p = self.part("daily/probability_of_other", (days, cells))
            else:
                p = self.part(f"daily/{model}", (self.causes.index(part), days, cells))
            total = p if total is None else total + p * (1 - total)
        return np.asarray(total)
