"""Models of whether a cell has at least one fire on a day. To add one, write a module and list it here."""

from typing import Any

from firemap.analyses.occurrence.models import adaptive, climatology, constant, forests, gam, logistic, networks

MODELS: dict[str, Any] = {
    "constant": constant,
    "climatology": climatology,
    "logistic": logistic,
    "gam": gam,
    "bagged_trees": forests.BAGGED_TREES,
    "random_forest": forests.RANDOM_FOREST,
    "neural_nets": networks.NEURAL_NETS,
    "adaptive": adaptive,  # not a `Model`: its days depend on those before, so it is taken through them in order
}
