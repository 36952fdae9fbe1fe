"""What occurrence models are called, and which names a new one may take."""

import re
from collections.abc import Iterable

from firemap.errors import InputError
from firemap.names import OTHER, STRIKES, VARIANT
from firemap.weather.variables import WEATHER

MODEL_LABELS = {
    "constant": "Constant",
    "climatology": "Climatology",
    "logistic": "Logistic",
    "gam": "GAM",
    "bagged_trees": "Bagged trees",
    "random_forest": "Random forest",
    "neural_nets": "Neural nets",
    "adaptive": "Adaptive",
    STRIKES: "With observed lightning",
    "base_rate": "Base rate",
    "lasso": "Lasso ensemble",
    "boosted": "Boosted",
}
PREDICTION_COLUMNS = ("date", "cell", "lat", "lon", "zone", "cause", "fire")
# A model's name is also a column and an array, beside these.
COLUMNS = (
    *PREDICTION_COLUMNS,
    *("fires", "season", "observed", "issued", "lead", "none", "days", "station_km", "zarr.json", OTHER),
    *("out_of_fold", "fires_known", "has_weather", "weather_filled", "after_gap"),
    *("fires_of_other", "probability_of_other", *WEATHER),
)


def check_model_name(name: str, taken: Iterable[str]) -> None:
    if not re.fullmatch(r"[^\W_]([\w .-]{0,38}[^\W_])?", name) or VARIANT in name or name.endswith(("_low", "_high")):
        raise InputError(
            f"{name!r} cannot name a model. Use up to 40 letters, digits, spaces, dots, dashes and single "
            "underscores, with a letter or digit at each end, and do not end in _low or _high."
        )
    if name.casefold().replace(" ", "_") in {other.casefold().replace(" ", "_") for other in (*taken, *COLUMNS)}:
        raise InputError(f"The name {name!r} is taken by another model or a column. Choose another.")


def model_name(model: str) -> str:
    """A model's label, with the settings that tell it from its other candidates.

    >>> model_name("gam__keep_0p5pc__with_rate")
    'GAM (keep 0.5%, with rate)'
    """
    kind, *settings = model.split(VARIANT)
    if kind in MODEL_LABELS.values():  # results of format 1 may hold such a name
        settings.insert(0, "added")
    label = MODEL_LABELS.get(kind, kind)
    if not settings:
        return label
    details = ", ".join(settings).replace("_", " ").replace("gam ", "GAM ")
    details = re.sub(r"(?<=\d)p(?=\d)", ".", details)
    details = re.sub(r"(?<=\d)pc", "%", details)
    return f"{label} ({details})"
