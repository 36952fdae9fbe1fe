"""Keeping, through a rebuild, the predictions of models that the study file cannot make."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.naming import kind_of
from firemap.errors import InputError
from firemap.names import ALL
from firemap.seasons import Calendar
from firemap.store.results import Results
from firemap.store.summaries import AddedModel
from firemap.study import Study


@dataclass(frozen=True)
class Rebuild:
    models: list[str]
    causes: dict[str, list[str]]  # each one's values in the fire records
    test_dates: np.ndarray
    is_scored: np.ndarray  # test dates x cells
    has_same_cells: bool


class CarriedModel(NamedTuple):
    probability: np.ndarray  # causes x the rebuild's test dates x cells
    origin: AddedModel


def carried_over(old: Results, rebuild: Rebuild) -> dict[str, CarriedModel]:
    """By name. It stops the rebuild if one would be lost."""
    carried = {}
    for name, origin in old.occurrence.from_elsewhere.items():
        is_passed_again = origin.classifier and kind_of(name) in map(kind_of, rebuild.models)
        if is_passed_again:
            continue
        obstacle = _obstacle(old, name, rebuild)
        if obstacle:
            raise _would_be_lost(old, name, obstacle)
        probability = _probabilities(old, name, rebuild)
        missing = np.count_nonzero(np.isnan(probability) & rebuild.is_scored)
        if missing:
            raise _would_be_lost(old, name, f"it has no probability for {missing:,} of the rows that are now scored")
        carried[name] = CarriedModel(probability, origin)
    return carried


def _obstacle(old: Results, name: str, rebuild: Rebuild) -> str | None:
    if name.casefold() in map(str.casefold, rebuild.models):
        return "the study now has a model of that name"
    if not rebuild.is_scored.any():
        return "the study now has no scored rows"
    if not rebuild.has_same_cells:
        return "the cells have changed"
    if not _definitions(rebuild.causes) <= _definitions(old.study["fires"]["causes"]):
        return "the causes have changed"
    return None


def _definitions(causes: dict[str, list[str]]) -> set[tuple[str, frozenset[str]]]:
    return {(name, frozenset(values)) for name, values in (causes or {ALL: []}).items()}


def _probabilities(old: Results, name: str, rebuild: Rebuild) -> np.ndarray:
    """NaN on dates that the old results did not test."""
    calendar = Calendar(Study.model_validate(old.study).period)
    old_test_days = np.flatnonzero(~calendar.is_train)
    stored = old.part(f"daily/{name}", (slice(None), slice(old_test_days[0], old_test_days[-1] + 1)))
    causes = [old.causes.index(cause) for cause in rebuild.causes or [ALL]]
    day = pd.Index(calendar.dates[old_test_days]).get_indexer(rebuild.test_dates)
    return np.where(day[:, None] >= 0, stored[causes][:, day], np.nan)


def _would_be_lost(old: Results, name: str, reason: str) -> InputError:
    if name not in old.occurrence.added:
        return InputError(
            f"the predictions of the classifier {name!r} would be lost, because {reason}.",
            file=old.folder,
            setting="--out",
            remedy="Pass it again in `classifiers`, or build into another folder.",
        )
    return InputError(
        f"the added model {name!r} would be lost, because {reason}.",
        file=old.folder,
        setting="--out",
        remedy=f"Build into another folder, or first run: firemap remove-model {old.folder} --name '{name}'",
    )
