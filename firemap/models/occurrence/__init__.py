"""Models of whether a cell has at least one fire on a day. To add one, write a module and list it here."""

from firemap.models.occurrence import climatology, constant, forests, gam, logistic, networks
from firemap.models.occurrence.base import Model

MODELS: dict[str, Model] = {
    "constant": constant,
    "climatology": climatology,
    "logistic": logistic,
    "gam": gam,
    "bagged_trees": forests.BAGGED_TREES,
    "random_forest": forests.RANDOM_FOREST,
    "neural_nets": networks.NEURAL_NETS,
}
