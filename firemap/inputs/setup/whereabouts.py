"""Where a study lies, in words."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from pyproj import Proj

from firemap.inputs.maps import equal_area
from firemap.inputs.placing.words import most_central, place_of
from firemap.world import countries, towns

POSITIONS_USED = 1000
POSITIONS_FOR_COUNTRY = 100
TAIL_SHARE = 0.01  # of the positions at each end, which do not count towards the extent
LEAST_COUNTRY_SHARE = 0.1
LEAST_STATE_SHARE = 0.85
END_SHARE = 0.15  # of the length: the stretch at each end whose largest town is named
TOWN_REACH_KM = 25  # from a fire
WHOLE_COUNTRY_SHARE = 0.7  # of its towns' span


class Extent(NamedTuple):
    along_km: np.ndarray  # of each position, from the northern or western end
    length_km: float
    width_km: float


def in_words(lon: np.ndarray, lat: np.ndarray) -> str:
    """Such as "in central Chile, from Valparaíso to Temuco, about 900 by 200 km"."""
    lon, lat = _some_of(lon, lat, POSITIONS_USED)
    extent = _extent(lon, lat)
    size = f"about {_rounded(extent.length_km)} by {_rounded(extent.width_km)} km"
    nearest = towns.nearest_towns(lon, lat)
    codes = _countries(lon, lat)
    if not codes:
        return f"{place_of(lon, lat)}, {size}"
    nearest = nearest[nearest["country"].isin(codes)]
    phrases = [f"in {_territory(codes, nearest, lon, lat)}", _end_to_end(nearest, extent), size]
    return ", ".join(filter(None, phrases))


def name_of(lon: np.ndarray, lat: np.ndarray) -> str | None:
    """Such as "Central Chile", or "Alberta, Canada". None if it lies in no country."""
    lon, lat = _some_of(lon, lat, POSITIONS_USED)
    codes = _countries(lon, lat)
    if not codes:
        return None
    nearest = towns.nearest_towns(lon, lat)
    territory = _territory(codes, nearest[nearest["country"].isin(codes)], lon, lat)
    return territory[0].upper() + territory[1:]


def _some_of(lon: np.ndarray, lat: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    step = math.ceil(len(lon) / most)
    return np.asarray(lon, float)[::step], np.asarray(lat, float)[::step]


def _extent(lon: np.ndarray, lat: np.ndarray) -> Extent:
    """Along the direction in which the positions spread most, and across it."""
    middle = most_central(lon, lat)
    xy_km = np.column_stack(Proj(equal_area(lon[middle], lat[middle]))(lon, lat)) / 1000
    is_usual = np.hypot(*xy_km.T) <= np.quantile(np.hypot(*xy_km.T), 1 - 2 * TAIL_SHARE, method="higher")
    centred = xy_km[is_usual] - xy_km[is_usual].mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)
    across, along = directions.T
    eastward, northward = along
    is_reversed = northward > 0 if abs(northward) > abs(eastward) else eastward < 0
    along_km = xy_km @ (-along if is_reversed else along)
    start_km, end_km = np.quantile(along_km, [TAIL_SHARE, 1 - TAIL_SHARE])
    width_km = np.ptp(np.quantile(xy_km @ across, [TAIL_SHARE, 1 - TAIL_SHARE]))
    return Extent(along_km - start_km, float(end_km - start_km), float(width_km))


def _rounded(km: float) -> str:
    step_km = 50 if km >= 200 else 10 if km >= 20 else 1
    return f"{max(round(km / step_km), 1) * step_km:,}"


def _countries(lon: np.ndarray, lat: np.ndarray) -> list[str]:
    """The codes of those with a fair share of the positions, the largest share first."""
    counts = Counter(map(countries.country_at, *_some_of(lon, lat, POSITIONS_FOR_COUNTRY)))
    return [code for code, count in counts.most_common() if code and count >= LEAST_COUNTRY_SHARE * counts.total()]


def _territory(codes: list[str], nearest: pd.DataFrame, lon: np.ndarray, lat: np.ndarray) -> str:
    names = [countries.country_name(code) for code in codes]
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    state_shares = nearest["state"].value_counts(normalize=True).drop("", errors="ignore")
    if len(state_shares) and state_shares.iloc[0] >= LEAST_STATE_SHARE:
        return f"{state_shares.index[0]}, {names[0]}"
    return f"{_part_of_country(codes[0], lon, lat)} {names[0]}".strip()


def _part_of_country(code: str, lon: np.ndarray, lat: np.ndarray) -> str:
    """Such as "northern", within the span of its towns. It is "" for most of the country."""
    in_country = towns.towns((-180, -90, 180, 90)).query("country == @code")
    if in_country.empty:
        return ""
    middle = most_central(lon, lat)
    projection = Proj(equal_area(lon[middle], lat[middle]))
    tails = [TAIL_SHARE, 1 - TAIL_SHARE]
    low, high = np.quantile(projection(in_country["lon"].to_numpy(), in_country["lat"].to_numpy()), tails, axis=1)
    study_low, study_high = np.quantile(projection(lon, lat), tails, axis=1)
    span_m = np.maximum(high - low, 1)
    if ((study_high - study_low) / span_m).min() >= WHOLE_COUNTRY_SHARE:
        return ""
    offset = ((study_low + study_high) / 2 - low) / span_m - 0.5  # from -0.5 to 0.5, eastward and northward
    offset[span_m < span_m.max() / 2] = 0  # a narrow country has no sides worth naming
    axis = int(np.abs(offset).argmax())
    if abs(offset[axis]) < 1 / 6:
        return "central"
    lower_side, upper_side = [("western", "eastern"), ("southern", "northern")][axis]
    return upper_side if offset[axis] > 0 else lower_side


def _end_to_end(nearest: pd.DataFrame, extent: Extent) -> str:
    """`nearest` has the town nearest to each position, by the position's index."""
    if nearest.empty:
        return ""
    along = extent.along_km[nearest.index] / max(extent.length_km, 1)
    names = []
    for at_end in (nearest[along <= END_SHARE], nearest[along >= 1 - END_SHARE]):
        close = at_end[at_end["km"] <= max(TOWN_REACH_KM, at_end["km"].median())]
        names += close.nlargest(1, "population")["name"].tolist()
    if len(set(names)) == 2:
        return f"from {names[0]} to {names[1]}"
    return f"near {nearest['name'].mode()[0]}"
