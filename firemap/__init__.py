"""Daily wildfire probability maps, and an honest account of how far to trust each model."""

from importlib import import_module
from typing import TYPE_CHECKING

from firemap.api.building import add_model, build_study, check_study, init_study, remove_model, simulate_district
from firemap.api.daily import daily
from firemap.api.forecaster import note, override, withdraw_note, withdraw_override
from firemap.api.forecasting import forecast, replay, season
from firemap.api.publishing import briefing, publish
from firemap.api.reading import export, open_demo, open_results, power_study, review, score, serve, table
from firemap.errors import InputError

if TYPE_CHECKING:
    from firemap import estimators, figures, scoring
    from firemap.library.results import Results

__all__ = [
    "InputError",
    "Results",
    "add_model",
    "briefing",
    "build_study",
    "check_study",
    "daily",
    "estimators",
    "export",
    "figures",
    "forecast",
    "init_study",
    "note",
    "open_demo",
    "open_results",
    "override",
    "power_study",
    "publish",
    "remove_model",
    "replay",
    "review",
    "score",
    "scoring",
    "season",
    "serve",
    "simulate_district",
    "table",
    "withdraw_note",
    "withdraw_override",
]


if not TYPE_CHECKING:  # or a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        """These load pandas, plotly or scikit-learn, so they wait until they are used."""
        if name == "Results":
            return import_module("firemap.library.results").Results
        if name in ("estimators", "figures", "scoring"):
            return import_module(f"firemap.{name}")
        raise AttributeError(f"module 'firemap' has no attribute {name!r}")
