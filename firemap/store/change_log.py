"""All that forecasters have written, as `forecast/changes.json` holds it. Dates are written as YYYY-MM-DD.

The log only grows. Each entry is a revision of its morning's issue, which shares the model's figures with the revision
before it. So the files in `forecast/issues` are the model's alone, and scores of them count no forecast twice.
"""

import datetime as dt
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import Field

from firemap.store.current import FORECAST
from firemap.store.results import Results
from firemap.store.summaries import Stored

CHANGES = "changes"
PART = "forecaster"  # of an issued forecast as it is read: the entries that bear on it


class Entry(Stored):
    kind: Literal["note", "override", "note withdrawn", "override withdrawn"]
    issued: str  # the morning that it revises
    revision: int  # the one that it makes
    who: str
    when: dt.datetime  # with the offset of the study's time zone
    made_on: str  # the date where the study lies
    text: str = ""  # the note, or the reason for the override
    note: int | None = None  # the revision that made the note that is withdrawn
    zone: str = ""
    dates: list[str] = Field(default_factory=list)
    expected: float | None = None  # fires a day, of all causes
    level: str | None = None
    levels: list[str] = Field(default_factory=list)  # the study's at the time, from the lowest


class ChangeLog(Stored):
    entries: list[Entry] = Field(default_factory=list)  # in the order in which they were made
    levels: list[str] = Field(default_factory=list)  # the study's as it is now built

    def revisions_of(self, morning: np.datetime64) -> list[int]:
        issued = str(morning)
        return [entry.revision for entry in self.entries if entry.issued == issued]

    def bearing_on(self, morning: np.datetime64, revision: int) -> Self:
        """That morning's entries up to the revision, and earlier ones about days that were still ahead."""
        issued = str(morning)
        entries = [
            entry
            for entry in self.entries
            if (entry.issued, entry.revision) <= (issued, revision) and max([entry.issued, *entry.dates]) >= issued
        ]
        return self.model_copy(update={"entries": entries})

    def as_part(self) -> dict[str, np.ndarray]:
        return {"log": np.array(self.model_dump_json())}

    @classmethod
    def from_part(cls, part: dict[str, np.ndarray] | None) -> Self:
        return cls.model_validate_json(part["log"].item()) if part else cls()


@lru_cache(maxsize=8)
def read_change_log(results: Results) -> ChangeLog:
    if not results.built.has_document(f"{FORECAST}/{CHANGES}"):
        return ChangeLog()
    return ChangeLog.model_validate(results.built.document(f"{FORECAST}/{CHANGES}"))
