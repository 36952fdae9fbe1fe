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
