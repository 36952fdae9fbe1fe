"""Models of whether a cell has at least one fire on a day. To add one, write a module and list it here."""

from firemap.models.occurrence import climatology, constant, gam, logistic
from firemap.models.occurrence.base import Model

MODELS: dict[str, Model] = {"constant": constant, "climatology": climatology, "logistic": logistic, "gam": gam}
