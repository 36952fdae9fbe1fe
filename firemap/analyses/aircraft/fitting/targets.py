"""Which of a study's fires were targets of each type of aircraft, and on which days that is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.fitting.reading import by_log, by_rule, read_bases
from firemap.analyses.aircraft.settings import Aircraft
from firemap.errors import InputError, suggest
from firemap.inputs.values import is_blank
from firemap.sources.reading import Sources

FEWEST_EACH_WAY = 30  # training fires with the aircraft, and without
SILENCE, STRAY_SHARE = 10, 0.1  # where so many targets are expected, under this share of them means missing records


@dataclass(frozen=True)
class AircraftTargets:
    targets: dict[str, np.ndarray]  # by type, then by fire
    known: dict[str, np.ndarray]  # by type, then by day
    bases: pd.DataFrame  # with each type's fleet
    fleets: dict[str, list[int]]


def read_targets(sources: Sources, spec: Aircraft, has_weather: np.ndarray) -> AircraftTargets:
    calendar, fires, audit = sources.calendar, sources.fires, sources.audit
    bases = read_bases(spec.bases, sources.files, sources.land.is_near) if spec.bases else pd.DataFrame({"base": []})
    flown, day = AircraftTargets({}, {}, bases, {}), fires["day"].to_numpy()
    for name, own in spec.types.items():
        known, setting = sources.whole_days, f"aircraft.types.{name}"
        # Records that skip a season, or a log that starts late or ends early, would teach that no aircraft went.
        spans = [calendar.season == season for season in calendar.used]
        if own.log:
            target, dates = by_log(own.log, name, fires, sources.details, sources.study, sources.files, audit)
        else:
            target = by_rule(own.any, sources.details.__getitem__, f"{setting}.any", audit)
            filled = np.any([~is_blank(sources.details[column]) for column in own.any], axis=0)
            # Where only targets are marked, a blank means no aircraft.
            dates = calendar.dates[day[filled & (filled.sum() > 1.5 * target.sum())]]
        spans += [calendar.dates < dates.min(), calendar.dates > dates.max()] if len(dates) else []
        usual = _usual_share(target[calendar.is_train[day]], calendar.season[day][calendar.is_train[day]])
        for span in spans:
            expected = usual * span[day].sum()
            if expected >= SILENCE and target[span[day]].sum() < STRAY_SHARE * expected and (known & span).any():
                first, last = calendar.dates[known & span][[0, -1]]
                audit.notes.append(
                    f"Hardly any {name} target is on record from {first} to {last}, so those days are unknown."
                )
                known &= ~span
        training = target[(known & has_weather & calendar.is_train)[day]]
        if min(training.sum(), (~training).sum()) < FEWEST_EACH_WAY:
            raise InputError(
                f"{training.sum():,} of {len(training):,} training fires are {name} targets, and a model takes "
                f"{FEWEST_EACH_WAY} with and {FEWEST_EACH_WAY} without. Check {setting}. "
                + " ".join(note for note in audit.notes if setting in note)
            )
        flown.targets[name], flown.known[name] = target, known
        flown.fleets[name] = _fleet(own.fleet, list(bases["base"]), setting)
    return flown


def _usual_share(target: np.ndarray, season: np.ndarray) -> float:
    """Of the fires in the training seasons that have records of aircraft."""
    shares = pd.Series(target).groupby(season).agg(lambda own: own.sum() / (len(own) + SILENCE))
    return float(target[np.isin(season, shares.index[shares >= STRAY_SHARE * shares.max()])].mean())


def _fleet(stated: dict[str, int] | None, bases: list[str], setting: str) -> list[int]:
    if stated is None:
        return [1] * len(bases)
    counts = dict.fromkeys((base.casefold() for base in bases), 0)
    for base, count in stated.items():
        if base.strip().casefold() not in counts:
            raise InputError(f"{setting}.fleet names no base {base!r}. {suggest(base, bases)}")
        counts[base.strip().casefold()] += count
    return list(counts.values())
