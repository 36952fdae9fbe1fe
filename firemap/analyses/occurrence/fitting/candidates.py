"""The models that a study asks for, each with its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from firemap.analyses.occurrence.models import MODELS
from firemap.analyses.occurrence.models.base import Settings
from firemap.analyses.occurrence.models.classifier import from_classifier
from firemap.analyses.occurrence.models.learner import Learner
from firemap.analyses.occurrence.naming import MODEL_LABELS, check_model_name
from firemap.analyses.occurrence.settings import Occurrence
from firemap.errors import InputError, choose, suggest
from firemap.names import VARIANT

# How a setting with several values shows in its candidates' names.
TOKENS = {
    "predictors": "{}_predictors".format,
    "historical_rate": lambda used: "with_rate" if used else "no_rate",
    "calibration": lambda method: "uncalibrated" if method == "none" else f"{method}_scaling",
    "undersample": lambda share: f"keep_{100 * share:g}pc".replace(".", "p"),
}


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: str
    model: Any
    settings: Settings

    @property
    def storable(self) -> bool:
        return not isinstance(self.model, Learner) or self.model.storable

    @classmethod
    def default(cls, kind: str) -> "Candidate":
        return cls(kind, kind, MODELS[kind], MODELS[kind].DEFAULTS)


def list_candidates(spec: Occurrence, classifiers: Mapping[str, Any]) -> list[Candidate]:
    """One per model, or one for each combination where its settings list several values."""
    wanted = [choose("occurrence model", name, MODELS) for name in spec.models or MODELS]
    models: dict[str, Any] = {name: model for name, model in MODELS.items() if name in wanted}
    for name, classifier in classifiers.items():
        check_model_name(name, [*MODEL_LABELS, *MODEL_LABELS.values(), *models])
        models[name] = from_classifier(name, classifier)
    for name in spec.settings.keys() - models.keys():
        raise InputError(f"occurrence.settings names {name!r}, which this build does not fit. {suggest(name, models)}")

    candidates = []
    for kind, model in models.items():
        given = spec.settings[kind].model_dump(exclude_none=True) if kind in spec.settings else {}
        for key in given.keys() - model.DEFAULTS.keys():
            takes = ", ".join(model.DEFAULTS) or "none"
            raise InputError(f"occurrence.settings.{kind}: {key} does not apply. Its settings are: {takes}.")
        if "trees" in model.DEFAULTS and "formula" in given.get("calibration", ()):
            raise InputError(
                f'occurrence.settings.{kind}: the formula is not valid for trees. Use "gam" or "logistic".'
            )
        lists = {key: list(dict.fromkeys(values)) for key, values in given.items() if key in TOKENS}
        for values in product(*lists.values()):
            chosen = dict(zip(lists, values, strict=True))
            tokens = [TOKENS[key](value) for key, value in chosen.items() if len(lists[key]) > 1]
            candidates.append(Candidate(VARIANT.join([kind, *tokens]), kind, model, model.DEFAULTS | given | chosen))
    return candidates
