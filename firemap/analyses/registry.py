"""The analyses, in the order of the menu. One that rests on another comes after it."""

from firemap.analyses.aircraft.analysis import AircraftAnalysis
from firemap.analyses.count_and_size.analysis import CountAndSizeAnalysis
from firemap.analyses.fine_map.analysis import FineMapAnalysis
from firemap.analyses.fire_size.analysis import FireSizeAnalysis
from firemap.analyses.large_fires.analysis import LargeFiresAnalysis
from firemap.analyses.occurrence.analysis import OccurrenceAnalysis
from firemap.analyses.protocol import Analysis
from firemap.analyses.susceptibility.analysis import SusceptibilityAnalysis

ANALYSES: list[Analysis] = [
    OccurrenceAnalysis(),
    LargeFiresAnalysis(),
    SusceptibilityAnalysis(),
    FireSizeAnalysis(),
    CountAndSizeAnalysis(),
    AircraftAnalysis(),
    FineMapAnalysis(),
]
