"""Daily wildfire probability maps, and an honest account of how far to trust each model."""

from firemap.api.building import add_model, build_study, check_study, init_study, remove_model, simulate_district
from firemap.api.daily import daily
from firemap.api.forecaster import note, override, withdraw_note, withdraw_override
from firemap.api.forecasting import forecast, replay, season
from firemap.api.publishing import briefing, publish
from firemap.api.reading import export, open_results, power_study, score, serve, table
from firemap.errors import InputError

__all__ = [
    "InputError",
    "add_model",
    "briefing",
    "build_study",
    "check_study",
    "daily",
    "export",
    "forecast",
    "init_study",
    "note",
    "open_results",
    "override",
    "power_study",
    "publish",
    "remove_model",
    "replay",
    "score",
    "season",
    "serve",
    "simulate_district",
    "table",
    "withdraw_note",
    "withdraw_override",
]
