"""The layers that need no file, and which of them a study gets without asking."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

Builtin = Literal["towns", "population", "elevation", "ruggedness", "water"]
HEIGHT_NAME = re.compile(r"(?i)(elevation|elev|altitude|heights?|dem|dtm|srtm|topography)([ _]\(?m\)?)?")


def default_layers(beside: Iterable[str] = ()) -> list[dict[str, str]]:
    """The `[[layers]]` tables of a new study, less those that the user's layers, named in `beside`, outrank.

    >>> default_layers()[0]
    {'name': 'towns', 'builtin': 'towns'}
    >>> [layer["name"] for layer in default_layers(beside=["DEM", "Towns"])]
    ['population', 'ruggedness', 'water']
    """
    outranked = {"elevation" if HEIGHT_NAME.fullmatch(name) else name.casefold() for name in beside}
    return [{"name": builtin, "builtin": builtin} for builtin in get_args(Builtin) if builtin not in outranked]
