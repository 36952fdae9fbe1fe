"""Which of a study's weather variables is the fire danger index that its agency would go by."""

from collections.abc import Sequence

from firemap.errors import InputError
from firemap.weather.variables import EXTRA, RAIN_MEMORIES

# An index that the agency publishes comes before the FWI that is worked out here, and both before a single reading.
PREFERRED = (
    *(EXTRA + name for name in ("erc", "ffdi", "fwi", "bi", "gfdi")),
    "fwi",
    EXTRA + "kbdi",
    *("temp", "rh", "recent_rain", "wind"),
)
SAFER_WHEN_HIGHER = ("rh", "rain", *RAIN_MEMORIES)


def choose_index(variables: Sequence[str], named: str | None = None, setting: str = "weather.index") -> str | None:
    """The one of a study's `variables` that is `named` in its `setting`, or else the first of PREFERRED.

    >>> choose_index(["temp", "rain"]), choose_index(["temp", "fwi"]), choose_index([])
    ('temp', 'fwi', None)
    >>> choose_index(["fwi", "extra__erc"]), choose_index(["fwi", "extra__danger"], named="danger")
    ('extra__erc', 'extra__danger')
    """
    if named is None:
        return next((name for name in PREFERRED if name in variables), None)
    for name in (EXTRA + named, named):
        if name in variables:
            return name
    available = ", ".join(name.removeprefix(EXTRA) for name in variables) or "nothing"
    raise InputError(
        f"This study's weather cannot give {named!r}, which is named as its index.",
        setting=setting,
        wording=f"{setting} names {named!r}, which this study's weather cannot give. It gives: {available}. "
        "Any other column of the weather can be added in weather.extra.",
    )


def danger_sign(index: str) -> int:
    """1 if the danger rises with the variable, and -1 if it falls."""
    return -1 if index in SAFER_WHEN_HIGHER else 1
