"""The models that a study asks for, each with its settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from pydantic import ValidationError

from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.base import Model
from firemap.analyses.occurrence.models.classifier import Classifier
from firemap.analyses.occurrence.models.settings import ModelSettings
from firemap.analyses.occurrence.naming import built_in_names, check_model_name
from firemap.analyses.occurrence.settings import Occurrence
from firemap.errors import InputError, choose, suggest
from firemap.names import INDEX, VARIANT
from firemap.sources.reading import Record
from firemap.study.loading import first_problem
from firemap.weather.danger_index import choose_index


@dataclass(frozen=True)
class Candidate:
    """A model with one value for each of its settings."""

    name: str
    kind: str  # the model's name in the registry, or among the classifiers
    model: Model
    settings: dict[str, Any]  # as a manifest has them

    @classmethod
    def default(cls, kind: str) -> Self:
        model = MODELS[kind]
        return cls(kind, kind, model, model.settings_class().model_dump())

    @property
    def model_settings(self) -> ModelSettings:
        return self.model.settings_class.model_validate(self.settings)

    @property
    def storable(self) -> bool:
        return self.model.is_storable


def list_candidates(settings: Occurrence, classifiers: Mapping[str, Any]) -> list[Candidate]:
    """One per model, or one for each combination where its settings list several values."""
    wanted = [choose("occurrence model", kind, MODELS) for kind in settings.models or MODELS]
    models = {kind: MODELS[kind] for kind in MODELS if kind in wanted}
    for name, classifier in classifiers.items():
        check_model_name(name, [*built_in_names(), *models])
        models[name] = Classifier(name, classifier)
    for kind in settings.settings:
        if kind not in models:
            raise InputError(
                f"This build does not fit {kind!r}.",
                setting="occurrence.settings",
                action="Check",
                wording=f"occurrence.settings names {kind!r}, which this build does not fit. {suggest(kind, models)}",
            )

    candidates: list[Candidate] = []
    for kind, model in models.items():
        stated = settings.settings.get(kind, {})
        _check_that_they_apply(kind, model, stated)
        candidates += _combinations(kind, model, stated)
    return candidates


def with_study_index(candidates: list[Candidate], record: Record, settings: Occurrence) -> list[Candidate]:
    """Each candidate of the model `index` gets the full name of its weather variable."""
    variables = record.weather.variables if record.weather else []
    named = record.study.weather.index if record.study.weather else None
    study_index = choose_index(variables, named)
    if settings.weather == [] and not named:  # the study wants its models to do without weather
        study_index = None

    def completed(candidate: Candidate) -> Candidate:
        variable = study_index
        if stated := candidate.settings["variable"]:
            variable = choose_index(variables, stated, f"occurrence.settings.{INDEX}.variable")
        return replace(candidate, settings={"variable": variable})

    return [completed(candidate) if candidate.kind == INDEX else candidate for candidate in candidates]


def _check_that_they_apply(kind: str, model: Model, stated: dict[str, Any]) -> None:
    applicable = model.settings_class.model_fields
    for key in stated:
        if key not in applicable:
            choices = ", ".join(applicable) or "none"
            raise InputError(
                f"{kind} has no such setting.",
                setting=f"occurrence.settings.{kind}.{key}",
                action="Check",
                wording=f"occurrence.settings.{kind}: {key} does not apply. Its settings are: {choices}.",
            )


def _combinations(kind: str, model: Model, stated: dict[str, Any]) -> Iterator[Candidate]:
    varying = model.settings_class.varying()
    choices = {key: list(dict.fromkeys(stated[key])) for key in varying if key in stated}
    for values in product(*choices.values()):
        chosen = dict(zip(choices, values, strict=True))
        try:
            settings = model.settings_class.model_validate(stated | chosen)
        except ValidationError as error:
            raise first_problem(error, f"occurrence.settings.{kind}") from None
        tokens = [varying[key].token(value) for key, value in chosen.items() if len(choices[key]) > 1]
        yield Candidate(VARIANT.join([kind, *tokens]), kind, model, settings.model_dump(mode="json"))
