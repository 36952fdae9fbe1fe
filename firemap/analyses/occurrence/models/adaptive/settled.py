"""Keeping one run's predictions for the next, which need only work out the days from its first change on."""

import zipfile
from pathlib import Path

import numpy as np
import xarray as xr

from firemap.analyses.occurrence.models.adaptive.reports import Reports
from firemap.analyses.occurrence.models.dataset import cube_digest
from firemap.store.stages import Arrays, code_digest, digest, load, save_whole

FINGERPRINTS = "fingerprints"


class SettledDays:
    def __init__(self, path: Path, start: str, cube: xr.Dataset, reports: Reports) -> None:
        """`start` is a digest of the fit, and of the state that it starts the season from."""
        self._path = path
        fingerprint = digest(code_digest(), start, cube_digest(cube.drop_vars("origin")))
        weather = cube["weather"].values
        fingerprints = []  # each covers all that its day's prediction rests on
        for day in range(cube.sizes["date"]):
            fingerprint = digest(fingerprint, weather[:, day], reports.of_day(day))
            fingerprints.append(fingerprint)
        self._fingerprints = np.array(fingerprints)

    def restore(self, by_day: Arrays) -> int:
        """Fill in the first days of these tables, as far as nothing has changed. Returns how many those are."""
        try:
            kept = load(self._path)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return 0
        days = int((kept[FINGERPRINTS] == self._fingerprints).sum())
        if days:
            for name, table in by_day.items():
                table[:days] = kept[name][:days]
        return days

    def keep(self, by_day: Arrays) -> None:
        save_whole(self._path, by_day | {FINGERPRINTS: self._fingerprints})
