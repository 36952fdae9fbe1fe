"""Daily wildfire probability maps, and an honest account of how far to trust each model."""

from firemap.api import build_study, export, open_results, score, serve, simulate_district, table
from firemap.errors import InputError

__all__ = ["InputError", "build_study", "export", "open_results", "score", "serve", "simulate_district", "table"]
