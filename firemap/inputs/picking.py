"""Picking some of a map's shapes by their attributes."""

import re
import unicodedata
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd

from firemap.errors import InputError, listing
from firemap.inputs import values

MOST_LISTED = 40


def picked(features: gpd.GeoDataFrame, where: dict[str, list[str]], path: Path, setting: str) -> gpd.GeoDataFrame:
    """The shapes that have one of the listed values in each of the named columns."""
    texts = {str(name): values.text(features[name]) for name in features.columns if name != "geometry"}
    is_picked = np.ones(len(features), bool)
    for name, wanted in where.items():
        column = next((column for column in texts if _words(column) == _words(name)), None)
        if column is None:
            raise _no_column(name, wanted, texts, path, setting)
        held = texts[column][is_picked].unique().tolist()
        chosen = [value for one in wanted for value in _one_meaning(one, held, column, path, setting)]
        is_picked &= texts[column].isin(chosen).to_numpy()
    return features[is_picked]


def _words(text: str) -> list[str]:
    """Without accents, letter case or leading zeros."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return [word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", plain.casefold())]


def matching(wanted: str, held: list[str]) -> list[str]:
    """The values that are the same but for accents, case and spaces; or else those that have it as whole words.

    >>> matching("biobio", ["Región del Bío-Bío", "Región del Maule"])
    ['Región del Bío-Bío']
    """
    letters = "".join(_words(wanted))
    same = [value for value in held if "".join(_words(value)) == letters]
    return same or [value for value in held if letters in _runs(_words(value))]


def _runs(words: list[str]) -> set[str]:
    return {"".join(words[start:stop]) for stop in range(len(words) + 1) for start in range(stop)}


def _one_meaning(wanted: str, held: list[str], column: str, path: Path, setting: str) -> list[str]:
    found = matching(wanted, held)
    if len({"".join(_words(value)) for value in found}) == 1:
        return found
    if found:
        problem = f"{wanted!r} could be any of {listing(sorted(found), MOST_LISTED)} in column {column!r}."
    else:
        problem = f"no shape has {wanted!r} in column {column!r}, which holds {listing(sorted(held), MOST_LISTED)}."
    raise InputError(problem, file=path, setting=setting, action="Check", remedy=f"Correct {setting}.")


def _no_column(name: str, wanted: list[str], texts: dict[str, pd.Series], path: Path, setting: str) -> InputError:
    holders = [column for column, text in texts.items() if matching(wanted[0], text.unique().tolist())]
    if holders:
        hint = f"{wanted[0]!r} is in {listing(holders)}."
    else:
        columns = [f"{column!r} ({listing(text.unique()[:2])})" for column, text in texts.items()]
        hint = f"Its columns are {', '.join(columns[:MOST_LISTED])}." if columns else "It has none."
    problem = f"there is no column {name!r}. {hint}"
    return InputError(problem, file=path, setting=setting, action="Check", remedy=f"Correct {setting}.")
