"""The variables that the size models treat in a special way, by name."""

from typing import Literal

import numpy as np
import pandas as pd

from firemap.weather.variables import FIRE_WEATHER, RAIN_MEMORIES, is_weather, weather_variable

# A higher value may only lower the chance of a large fire, may do either, or may only raise it.
Direction = Literal[-1, 0, 1]

INITIAL_SIZE = "initial_size"  # in hectares, when the fire was first assessed
COLUMN_SUFFIX = " (column)"  # ends the name of a predictor that is called like a built-in variable
LAYER_SUFFIX = " (layer)"
FRIDAY = 4  # counting from Monday as 0. The models' weekend starts with it

# The variables of the Montesinho fires (Cortez and Morais 2007)
PLACE_AND_TIME = ("X", "Y", "month", "weekend")
FWI_CODES = ("ffmc", "dmc", "dc", "isi")
WEATHER_READINGS = ("temp", "rh", "wind")
MONTESINHO_VARIABLES = (*PLACE_AND_TIME, *FWI_CODES, *WEATHER_READINGS)

# Hotter, drier or windier never gives a smaller fire.
RAISING_SIZE = ("temp", "wind", "c_haines", *FIRE_WEATHER)
LOWERING_SIZE = ("rh", "rain", *RAIN_MEMORIES)


def direction_of(name: str) -> Direction:
    """
    >>> direction_of("temp"), direction_of("rh"), direction_of("slope")
    (1, -1, 0)
    """
    variable = name.removesuffix(COLUMN_SUFFIX)
    if variable in RAISING_SIZE:
        return 1
    if variable in LOWERING_SIZE:
        return -1
    return 0


def unit_of(name: str) -> str:
    """Empty for a study's own columns, whose units are not known."""
    if name == INITIAL_SIZE:
        return "ha"
    return weather_variable(name).unit if is_weather(name) else ""


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def as_values(variables: pd.DataFrame) -> dict[str, np.ndarray]:
    """A table's columns as a distribution takes them."""
    return {str(name): column.to_numpy(object if is_category(column) else float) for name, column in variables.items()}
