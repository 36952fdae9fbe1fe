"""Daily wildfire probability maps, and an honest account of how far to trust each model."""

from firemap.api import (
    add_model,
    briefing,
    build_study,
    check_study,
    export,
    forecast,
    init_study,
    open_results,
    power_study,
    remove_model,
    replay,
    score,
    season,
    serve,
    simulate_district,
    table,
)
from firemap.errors import InputError

__all__ = [
    "InputError",
    "add_model",
    "briefing",
    "build_study",
    "check_study",
    "export",
    "forecast",
    "init_study",
    "open_results",
    "power_study",
    "remove_model",
    "replay",
    "score",
    "season",
    "serve",
    "simulate_district",
    "table",
]
