"""A new study's zones: from a file of them, from the boundary's parts, or from a column such as the fires' district."""

import math

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firemap.inputs import headers, values
from firemap.inputs.files import Files
from firemap.inputs.place_names import one_spelling_each
from firemap.inputs.positions import on_sphere
from firemap.inputs.setup import columns
from firemap.inputs.setup.names import read_name
from firemap.inputs.setup.settings import Settings

ZONE_NAMES = "name|nom|nombre|nome|zone|district|region|label"
IDEAL_ZONES = 10  # as many as a briefing shows at a glance
MOST_ZONES = 60
LEAST_SHARE_NAMED = 0.7  # of the fires
STRAY_SHARE = 0.002  # a name with fewer of the fires is not counted as a zone
LEAST_COHERENCE = 0.5
FIRES_TO_JUDGE_BY = 5000


def may_name_zones(title: str) -> bool:
    name = read_name(title)
    is_an_area = name.says("size") and not name.words_beyond("size", "name", "part")  # as in "forest_area"
    return (name.says("zone") or is_an_area) and not name.says("size_unit", "date")


def zone_column(areas: pd.DataFrame, lon: np.ndarray, lat: np.ndarray) -> str | None:
    """Of the fires' columns that may name zones, the one that divides the land into a handy number of them."""
    rows = slice(None, None, math.ceil(len(lon) / FIRES_TO_JUDGE_BY))
    places = on_sphere(lon[rows], lat[rows])
    ranks = {}
    for title, written in areas.items():
        names = one_spelling_each(written.iloc[rows]).to_numpy()
        is_named = names != ""
        shares = pd.Series(names[is_named]).value_counts(normalize=True)
        zone_count = (shares >= STRAY_SHARE).sum()
        if is_named.mean() < LEAST_SHARE_NAMED or not 2 <= zone_count <= MOST_ZONES:
            continue
        if _coherence(names[is_named], places[is_named], shares) >= LEAST_COHERENCE:
            are_codes = not any(letter.isalpha() for letter in "".join(shares.index))
            ranks[str(title)] = (are_codes, abs(math.log(zone_count / IDEAL_ZONES)))
    return min(ranks, key=ranks.__getitem__, default=None)


def _coherence(names: np.ndarray, places: np.ndarray, shares: pd.Series) -> float:
    """1 if each place has its nearest neighbour's name, and 0 if that is so only by chance: Cohen's kappa."""
    places, first_fire = np.unique(places, axis=0, return_index=True)
    if len(places) < 2:
        return 0
    names = names[first_fire]
    _, neighbour = KDTree(places).query(places, k=[2])  # the nearest of all is the place itself
    by_chance = (shares**2).sum()
    return float(((names == names[neighbour[:, 0]]).mean() - by_chance) / (1 - by_chance))


def name_column(pattern: str, files: Files) -> str:
    """In a map of zones: one with a usual name, or else the text column with most distinct values."""
    zones = columns.preview(files.find(pattern, "region.zones")[0], "fires", {})
    frame = zones.sheet.frame
    text_columns = [name for name in zones.header if frame[name].dtype == "str"]
    most_varied = max(text_columns, key=lambda name: frame[name].nunique(), default="name")
    return headers.first_of(ZONE_NAMES, zones.header) or most_varied


def boundary_parts(boundary: Settings, part_count: int, files: Files) -> Settings:
    """The boundary's file as `region.zones`, if the region is all of it, in a handy number of named parts."""
    pattern = boundary["path"]
    paths = files.find(pattern, "region.boundary")
    if len(paths) > 1 or not 2 <= part_count <= MOST_ZONES:
        return {}
    frame = columns.preview(paths[0], "fires", {}).sheet.frame
    name = name_column(pattern, files)
    is_whole = len(frame) == part_count or "where" in boundary
    if not is_whole or name not in frame or values.is_blank(frame[name]).any() or frame[name].nunique() < 2:
        return {}
    return boundary | {"name": name}
