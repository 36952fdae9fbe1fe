"""Models of whether a cell has at least one fire on a day.

To add one, write a module with a subclass of `base.Model`, and give it a line in `REGISTRY`. The dashboard reads the
labels here, so a model's module is imported only when the model is needed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from firemap.language import mark

if TYPE_CHECKING:
    from firemap.analyses.occurrence.models.base import Model


@dataclass(frozen=True)
class Registration:
    label: str
    module: str  # within this package, if it starts with a dot
    class_name: str


# By the name that a study file uses, which is the model's `kind`.
REGISTRY = {
    "constant": Registration(mark("Constant"), ".constant", "Constant"),
    "climatology": Registration(mark("Climatology"), ".climatology", "Climatology"),
    "index": Registration(mark("Index"), ".index", "Index"),
    "logistic": Registration(mark("Logistic"), ".logistic", "Logistic"),
    "gam": Registration(mark("GAM"), ".gam", "Gam"),
    "bagged_trees": Registration(mark("Bagged trees"), ".forests", "BaggedTrees"),
    "random_forest": Registration(mark("Random forest"), ".forests", "RandomForest"),
    "neural_nets": Registration(mark("Neural nets"), ".networks", "NeuralNets"),
    "adaptive": Registration(mark("Adaptive"), ".adaptive.model", "Adaptive"),
}


class _Models(Mapping[str, "Model"]):
    """The registered models by kind."""

    def __getitem__(self, kind: str) -> Model:
        registration = REGISTRY[kind]
        module = import_module(registration.module, __name__)
        return getattr(module, registration.class_name)()

    def __iter__(self) -> Iterator[str]:
        return iter(REGISTRY)

    def __len__(self) -> int:
        return len(REGISTRY)


MODELS = _Models()
