"""Which of a study's fires were targets of each type of aircraft, and on which days that is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.fitting.bases import home_fleet, read_bases
from firemap.analyses.aircraft.fitting.reading import AircraftUse, by_log, by_rule
from firemap.analyses.aircraft.settings import Aircraft
from firemap.errors import InputError
from firemap.sources.reading import Sources

FEWEST_EACH_WAY = 30  # training fires with the aircraft, and without
# Where at least so many targets are expected, fewer than this share of them means that records are missing.
FEWEST_EXPECTED = 10
STRAY_SHARE = 0.1


@dataclass(frozen=True)
class TypeTargets:
    is_target: np.ndarray  # by fire
    is_known: np.ndarray  # by day
    fleet: list[int]  # by base


@dataclass(frozen=True)
class AircraftTargets:
    types: dict[str, TypeTargets]
    bases: pd.DataFrame


def read_targets(sources: Sources, settings: Aircraft, has_weather: np.ndarray) -> AircraftTargets:
    bases = pd.DataFrame({"base": []})
    if settings.bases:
        bases = read_bases(settings.bases, sources.files, sources.land.is_near)

    types = {}
    for name, aircraft in settings.types.items():
        use = by_log(aircraft.log, name, sources) if aircraft.log else by_rule(aircraft.any, name, sources)
        is_known = _known_days(name, use, sources)
        is_training_day = is_known & has_weather & sources.calendar.is_train
        _check_enough(name, use.is_target[is_training_day[sources.fires["day"]]], use.notes)
        fleet = home_fleet(aircraft.fleet, list(bases["base"]), f"aircraft.types.{name}.fleet")
        types[name] = TypeTargets(use.is_target, is_known, fleet)
    return AircraftTargets(types, bases)


def _known_days(aircraft: str, use: AircraftUse, sources: Sources) -> np.ndarray:
    """Records that skip a season, or a log that starts late or ends early, would teach that no aircraft went."""
    calendar = sources.calendar
    day = sources.fires["day"].to_numpy()
    is_training = calendar.is_train[day]
    usual_share = _usual_share(use.is_target[is_training], calendar.season[day][is_training])

    periods = [calendar.season == season for season in calendar.used]
    if len(use.record_dates):
        periods.append(calendar.dates < use.record_dates.min())
        periods.append(calendar.dates > use.record_dates.max())

    is_known = sources.whole_days
    for is_in_period in periods:
        expected = usual_share * is_in_period[day].sum()
        recorded = use.is_target[is_in_period[day]].sum()
        is_silent = expected >= FEWEST_EXPECTED and recorded < STRAY_SHARE * expected
        dates = calendar.dates[is_known & is_in_period]
        if is_silent and len(dates):
            sources.audit.notes.append(
                f"Hardly any {aircraft} target is on record from {dates[0]} to {dates[-1]}, so those days are unknown."
            )
            is_known = is_known & ~is_in_period
    return is_known


def _usual_share(is_target: np.ndarray, season: np.ndarray) -> float:
    """The share of fires that were targets, in the seasons that have records of aircraft."""
    by_season = pd.Series(is_target).groupby(season)
    # Shrunk, so that a season with a handful of fires does not set the standard.
    shares = by_season.sum() / (by_season.size() + FEWEST_EXPECTED)
    recorded_seasons = shares.index[shares >= STRAY_SHARE * shares.max()]
    return float(is_target[np.isin(season, recorded_seasons)].mean())


def _check_enough(aircraft: str, is_target: np.ndarray, rule_notes: list[str]) -> None:
    """`is_target` is by training fire."""
    if min(is_target.sum(), (~is_target).sum()) < FEWEST_EACH_WAY:
        setting = f"aircraft.types.{aircraft}"
        raise InputError(
            f"{is_target.sum():,} of {len(is_target):,} training fires are {aircraft} targets, and a model takes "
            f"{FEWEST_EACH_WAY} with and {FEWEST_EACH_WAY} without.",
            setting=setting,
            action="Check",
            remedy=" ".join([f"Check {setting}.", *rule_notes]),
        )
