"""Parts of an issued forecast that are small typed records."""

from typing import ClassVar, Self

import numpy as np

from firemap.store.issues import Arrays, IssuedForecast
from firemap.store.summaries import Stored

JSON = "json"


class IssuePart(Stored):
    """It is kept as the bytes of its JSON, since each array of a file costs more than most of these fields do."""

    key: ClassVar[str]  # among a forecast's parts

    @classmethod
    def kept_in(cls, forecast: IssuedForecast) -> Self | None:
        """None if the forecast was issued without it."""
        part = forecast.parts.get(cls.key)
        return cls.model_validate_json(part[JSON].tobytes()) if part else None

    def as_part(self) -> dict[str, Arrays]:
        return {self.key: {JSON: np.frombuffer(self.model_dump_json().encode(), np.uint8)}}


class RevisionNotes(IssuePart):
    """Why one of the model's revisions has moved the expected fires as far as it has. They are in English."""

    key = "revision_notes"

    revision: int
    notes: list[str]

    def told_in(self, revision: int) -> list[str]:
        """What the model moved still matters in a forecaster's later revision, but that is no longer "this" one.

        >>> RevisionNotes(revision=2, notes=["This revision moves the fires."]).told_in(3)
        ['Revision 2 moves the fires.']
        """
        if revision == self.revision:
            return self.notes
        return [note.replace("This revision", f"Revision {self.revision}", 1) for note in self.notes]
