"""This analysis's part of a manifest, and the names of its files."""

from firemap.geography.pixels import Pixels
from firemap.store.summaries import Stored, Summary

ARRAYS = "fine_map"
SCORES_TABLE = "fine_scores"


class HistoryWeights(Stored):
    """How earlier fires weigh a pixel: (1 + Σ weight × density) ^ power."""

    weights: list[list[float]]  # by half-life, then by smoothing scale
    power: float


class Trust(Stored):
    """What one cause's map rests on. With neither earlier fires nor layers, it stays at the cell."""

    fires: int  # in the training seasons
    located_fires: int  # those of them whose positions can be believed to the pixel
    history: HistoryWeights | None = None
    layers: list[str] = []

    @property
    def sharpens(self) -> bool:
        return self.history is not None or bool(self.layers)


class FineMapSummary(Summary):
    key = "fine_map"

    pixels: Pixels | None = None  # None if the study has no such map
    pixels_a_side: int = 1  # of a cell
    trust: dict[str, Trust] = {}  # by cause
    why_none: str = ""
