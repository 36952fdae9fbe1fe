"""The study file: what to read, and what to fit on it."""

from firemap.study.briefing import Briefing
from firemap.study.builtin import default_layers
from firemap.study.inputs import Fires, Layer, Lightning, Period
from firemap.study.loading import load_study, read_tables
from firemap.study.model import Study, TableStudy
from firemap.study.weather import Weather

__all__ = [
    "Briefing",
    "Fires",
    "Layer",
    "Lightning",
    "Period",
    "Study",
    "TableStudy",
    "Weather",
    "default_layers",
    "load_study",
    "read_tables",
]
