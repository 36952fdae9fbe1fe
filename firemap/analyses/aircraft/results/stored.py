"""Reading the stored aircraft analysis."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.settings import Aircraft
from firemap.analyses.aircraft.summary import AircraftSummary, TypeSummary
from firemap.errors import InputError, choose
from firemap.names import VARIANT
from firemap.store.results import Results

FOLDER = "aircraft"
CONDITIONAL = ("constant", "base_rate", "lasso", "boosted")  # the models of P(aircraft | fire)
FOLLOW_WEATHER = ("lasso", "boosted")
TARGET_COLUMNS = ["aircraft", "date", "cell", "lat", "lon", "cause", "size_ha"]


def array_name(type_number: int, model: str) -> str:
    return VARIANT.join([FOLDER, str(type_number), model])


def fit_name(type_number: int, is_operational: bool) -> str:
    return f"operational-{type_number}" if is_operational else f"fit-{type_number}"


def require_aircraft(results: Results) -> None:
    results.summary(AircraftSummary)


@lru_cache(maxsize=8)
def settings(results: Results) -> Aircraft:
    """As the study file had them."""
    require_aircraft(results)
    return Aircraft.model_validate(results.study[Aircraft.key])


def types(results: Results) -> list[str]:
    return list(results.summary(AircraftSummary).types)


def choose_type(results: Results, aircraft: str) -> str:
    """Refuse a type that the study does not have."""
    return choose("aircraft type", aircraft, types(results))


def type_number(results: Results, aircraft: str) -> int:
    return types(results).index(choose_type(results, aircraft))


def type_summary(results: Results, aircraft: str) -> TypeSummary:
    return results.summary(AircraftSummary).types[choose_type(results, aircraft)]


def table(results: Results, name: str, aircraft: str | None = None) -> pd.DataFrame:
    require_aircraft(results)
    rows = results.table(f"{FOLDER}/{name}")
    if aircraft is None:
        return rows
    return rows[rows["aircraft"] == choose_type(results, aircraft)]


def has_bases(results: Results) -> bool:
    return not table(results, "bases").empty


def bases(results: Results) -> pd.DataFrame:
    rows = table(results, "bases")
    if rows.empty:
        raise InputError(
            "This study has no bases.",
            setting="aircraft.bases",
            remedy='Add them under [aircraft], as in bases = { path = "bases.csv" }.',
        )
    return rows


def base_names(results: Results) -> list[str]:
    return list(bases(results)["base"])


def has_map(results: Results) -> np.ndarray:
    """Which days have maps of targets: those that the conditional models did not learn from."""
    is_training = results.array("daily/out_of_fold")
    has_fire_map = np.arange(len(results.dates)) < results.occurrence.days
    return has_fire_map & ~is_training


def given_fire(results: Results, aircraft: str, conditional: str | None, cause: str, days: slice) -> np.ndarray:
    """Days x cells: the chance that fire of one cause needs the aircraft."""
    model = choose("conditional model", conditional or type_summary(results, aircraft).default, CONDITIONAL)
    name = array_name(type_number(results, aircraft), model)
    return results.part(f"daily/{name}", (results.parts.index(cause), days))
