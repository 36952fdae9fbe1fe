"""Which weather drives a bad day in a zone."""

import numpy as np

from firemap.analyses.occurrence.naming import kind_of
from firemap.analyses.occurrence.results import zone_weather
from firemap.names import BASELINE, INDEX, REASON_STEP, REASONS, Reason
from firemap.operations.briefing.facts import RECENT_FIRES
from firemap.store.issues import IssuedForecast
from firemap.store.results import Results
from firemap.weather.danger_index import danger_sign
from firemap.weather.variables import reason_of

BAD_SIDE_FROM = 85  # a variable is on its bad side if it is worse than on this percentage of the zone's days
LEAST_EFFECT = np.log(1.1)  # on the logit: a reason counts if it raises the odds by a tenth
NEVER_DRIVES = ("rain",)  # most days have none, so the lack of it tells little
WITHOUT_WEATHER = ("constant", BASELINE)  # models


def zone_reasons(results: Results, forecast: IssuedForecast, span: slice) -> np.ndarray | None:
    """What each `Reason` adds to the logit, as reasons x days x zones. None if the model gives none.

    Cells and causes count by their chance of fire, so that the reasons are those of the fires that are expected.
    """
    if forecast.model != results.occurrence.explained:
        return None
    steps = results.part(f"daily/{REASONS}", np.s_[:, :, span])  # causes x reasons x days x cells
    if not steps.any():  # compact results keep only their last season's
        return None
    chance = np.nan_to_num(forecast.probability)
    membership = zone_weather.membership_of(results.built)
    weighted = np.einsum("crdx,cdx->rdx", steps, chance) @ membership
    with np.errstate(invalid="ignore"):
        return REASON_STEP * weighted / (chance.sum(axis=0) @ membership)


def able_to_drive(model: str, variables: list[str], index: str | None) -> list[str]:
    """Weather that a model does not take cannot be behind its numbers."""
    if kind_of(model) in WITHOUT_WEATHER:
        return []
    if kind_of(model) == INDEX:
        return [name for name in variables if name == index]
    return [name for name in variables if name not in NEVER_DRIVES]


def driver(percentiles: dict[str, float], reasons: np.ndarray | None) -> str:
    """Of one zone on one day. `reasons` are by `Reason`.

    Of the variables on their bad side, it is the one whose reason raises the odds most. Between those of one reason,
    or without reasons, it is the most extreme.

    >>> driver({"temp": 90, "rh": 4, "wind": 50}, None), driver({"temp": 60, "rh": 96}, None)
    ('rh', '')
    """
    badness = {name: rank if danger_sign(name) > 0 else 100 - rank for name, rank in percentiles.items()}
    on_bad_side = [name for name, rank in badness.items() if rank >= BAD_SIDE_FROM]
    if reasons is None:
        return max(on_bad_side, key=badness.__getitem__, default="")

    effect = {name: reasons[reason_of(name)] for name in on_bad_side if reason_of(name) < len(reasons)}
    raising = [name for name in effect if effect[name] >= LEAST_EFFECT]
    if raising:
        return max(raising, key=lambda name: (effect[name], badness[name]))
    of_recent_fires = reasons[Reason.NEARBY] + reasons[Reason.REGION]
    return RECENT_FIRES if of_recent_fires >= LEAST_EFFECT else ""


def drivers(percentiles: dict[str, np.ndarray], reasons: np.ndarray | None, is_bad: np.ndarray) -> list[list[str]]:
    """As days x zones, like each of the `percentiles`. Only a day that `is_bad` has one."""
    names = np.full(is_bad.shape, "", object)
    for day, zone in np.argwhere(is_bad):
        ranks = {name: values[day, zone] for name, values in percentiles.items()}
        names[day, zone] = driver(ranks, None if reasons is None else reasons[:, day, zone])
    return names.tolist()
