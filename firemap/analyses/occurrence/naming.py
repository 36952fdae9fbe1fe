"""What models are called, and which names a new one may take."""

import re
from collections.abc import Iterable

from firemap.analyses.occurrence.models import REGISTRY
from firemap.errors import InputError
from firemap.language import mark, tr, units
from firemap.language.causes import cause_word
from firemap.names import ALL, OTHER, STRIKES, VARIANT
from firemap.weather.variables import WEATHER

# The correction for observed lightning, and the models of aircraft targets and susceptibility.
FURTHER_LABELS = {
    STRIKES: mark("With observed lightning"),
    "base_rate": mark("Base rate"),
    "lasso": mark("Lasso ensemble"),
    "boosted": mark("Boosted"),
}
PREDICTION_COLUMNS = ("date", "cell", "lat", "lon", "zone", "cause", "fire")
# A model's name is also a column and an array, beside these.
RESERVED_NAMES = (
    *PREDICTION_COLUMNS,
    *("fires", "season", "observed", "issued", "lead", "none", "days", "station_km", "zarr.json", OTHER),
    *("out_of_fold", "fires_known", "has_weather", "weather_filled", "after_gap"),
    *("fires_of_other", "probability_of_other", *WEATHER),
)
RANGE_ENDINGS = ("_low", "_high")  # of the columns that hold a model's range
WELL_FORMED_NAME = r"[^\W_]([\w .-]{0,38}[^\W_])?"


def _labels() -> dict[str, str]:
    return {kind: registration.label for kind, registration in REGISTRY.items()} | FURTHER_LABELS


def built_in_names() -> list[str]:
    """The names and labels of firemap's models."""
    labels = _labels()
    return [*labels, *labels.values()]


def check_model_name(name: str, taken: Iterable[str]) -> None:
    if not re.fullmatch(WELL_FORMED_NAME, name) or VARIANT in name or name.endswith(RANGE_ENDINGS):
        raise InputError(
            f"{name!r} cannot name a model.",
            remedy="Use up to 40 letters, digits, spaces, dots, dashes and single underscores, with a letter or digit "
            "at each end, and do not end in _low or _high.",
        )
    if _folded(name) in map(_folded, (*taken, *RESERVED_NAMES)):
        raise InputError(f"The name {name!r} is taken by another model or a column.", remedy="Choose another.")


def _folded(name: str) -> str:
    return name.casefold().replace(" ", "_")


def kind_of(model: str) -> str:
    """A candidate's name without its settings."""
    return model.split(VARIANT)[0]


def model_name(model: str) -> str:
    """A model's label, with the settings that tell it from its other candidates.

    >>> model_name("gam__keep_0p5pc__with_rate")
    'GAM (keep 0.5%, with rate)'
    """
    labels = _labels()
    kind, *tokens = model.split(VARIANT)
    if kind in labels.values():  # results of format 1 may hold an added model of such a name
        tokens.insert(0, "added")
    label = tr(labels[kind]) if kind in labels else kind
    if not tokens:
        return label
    details = ", ".join(tokens).replace("_", " ").replace("gam ", "GAM ")
    details = re.sub(r"(?<=\d)p(?=\d)", ".", details)
    details = re.sub(r"(?<=\d)pc", "%", details)
    return f"{label} ({details})"


def chance_title(study: dict, model: str, cause: str) -> str:
    cell = units.in_words(study["region"]["cell_km"], "km")
    if cause == ALL:
        return tr("{model}: daily chance of fire in a {width} cell", model=model_name(model), width=cell)
    return tr(
        "{model}: daily chance of {cause} fire in a {width} cell",
        model=model_name(model),
        cause=cause_word(cause),
        width=cell,
    )
