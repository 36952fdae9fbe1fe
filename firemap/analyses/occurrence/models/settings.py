"""What models' settings have in common, and how a study file's tables of them are checked."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, TypeAdapter, create_model

from firemap.analyses.occurrence.models import MODELS, REGISTRY
from firemap.errors import suggest
from firemap.study.base import Several, Some, Table


@dataclass(frozen=True)
class Varies:
    """Marks a setting for which a study file may list several values, to get a candidate with each."""

    token: Callable[[Any], str]  # how a value shows in its candidate's name


# The GAM's predictors, or also every other weather variable and `more_layers`.
PredictorSet = Annotated[Literal["all", "gam"], Varies("{}_predictors".format)]


class ModelSettings(Table):
    """One candidate's settings. A model's subclass declares them as fields, each with its default."""

    model_config = ConfigDict(extra="forbid")

    @property
    def takes_all_predictors(self) -> bool:
        return False

    @property
    def only_weather(self) -> list[str] | None:
        """The weather variables of a model that names its own, in place of the study's predictors."""
        return None

    def for_fitting(self) -> dict[str, Any]:
        """Those that its fits depend on. Candidates that agree in them share their fits."""
        return self.model_dump()

    @classmethod
    def varying(cls) -> dict[str, Varies]:
        marks: dict[str, Varies] = {}
        for key, field in cls.model_fields.items():
            for mark in field.metadata:
                if isinstance(mark, Varies):
                    marks[key] = mark
        return marks


class PredictorSettings(ModelSettings):
    predictors: PredictorSet = "gam"

    @property
    def takes_all_predictors(self) -> bool:
        return self.predictors == "all"


def checked_table(kind: str, table: dict[str, Any]) -> dict[str, Any]:
    """A model's table in `[occurrence.settings]`, with a list for each setting that varies.

    A fault is reported under the model's name. Whether the build has such a model is known only once any classifiers
    have been passed, so that, and settings that belong to other models, are left to `list_candidates`.
    """
    checked = Annotated[dict[str, Any], AfterValidator(partial(_checked_values, kind))]
    return TypeAdapter(dict[str, checked]).validate_python({kind: table})[kind]


def _checked_values(kind: str, table: dict[str, Any]) -> dict[str, Any]:
    stated = {key: value for key, value in table.items() if value is not None}  # format 1 stores the rest as null
    settings_class = MODELS[kind].settings_class if kind in REGISTRY else _classifier_settings()
    applicable = {key: value for key, value in stated.items() if key in settings_class.model_fields}
    for key in stated:
        if key not in applicable and key not in _every_setting():
            raise ValueError(f"unknown key {key!r}. {suggest(key, _every_setting())}")
    return stated | _table_class(settings_class).model_validate(applicable).model_dump(exclude_none=True)


def _classifier_settings() -> type[ModelSettings]:
    from firemap.analyses.occurrence.models.classifier import ClassifierSettings

    return ClassifierSettings


def _every_setting() -> list[str]:
    classes = [*(model.settings_class for model in MODELS.values()), _classifier_settings()]
    return list(dict.fromkeys(key for settings_class in classes for key in settings_class.model_fields))


@cache
def _table_class(settings_class: type[ModelSettings]) -> type[Table]:
    """The same settings as a study file has them: each may be left out, and those that vary may be lists."""
    fields: dict[str, Any] = {}
    for key, field in settings_class.model_fields.items():
        annotation: Any = field.rebuild_annotation()
        if key in settings_class.varying():
            annotation = Annotated[list[annotation], Several, Some]
        fields[key] = (annotation | None, None)
    return create_model(f"{settings_class.__name__}Table", __base__=Table, **fields)
