"""Whose public holidays a new study keeps."""

import difflib
import math

import numpy as np

from firemap.inputs import headers
from firemap.world.countries import country_at
from firemap.world.towns import nearest_towns

FIRES_TO_JUDGE_BY = 300
# Of the fires, in one country or state. Near a border, the nearest town may be the neighbour's.
LEAST_SHARE = 0.75
SAME_NAME = 0.85  # how alike two spellings are, as "Castille-La Mancha" and "Castilla-La Mancha"


def main_country(lon: np.ndarray, lat: np.ndarray) -> str | None:
    """The code of the one that nearly all these fires lie in."""
    step = math.ceil(len(lon) / FIRES_TO_JUDGE_BY)
    return _prevailing([country for country in map(country_at, lon[::step], lat[::step]) if country])


def holidays_at(lon: np.ndarray, lat: np.ndarray) -> str | None:
    """The study's `holidays`, such as "PT", or "CA-BC" if the fires lie in one state."""
    import holidays

    country = main_country(lon, lat)
    if country is None or country not in holidays.list_supported_countries():
        return None
    step = math.ceil(len(lon) / FIRES_TO_JUDGE_BY)
    state = _prevailing(nearest_towns(lon[::step], lat[::step])["state"].tolist())
    calendar = holidays.country_holidays(country)
    code_of_state = {headers.key(name): code for name, code in calendar.subdivisions_aliases.items()}
    code_of_state |= {headers.key(code): code for code in calendar.subdivisions}
    alike = difflib.get_close_matches(headers.key(state or ""), code_of_state, n=1, cutoff=SAME_NAME)
    return f"{country}-{code_of_state[alike[0]]}" if alike else country


def _prevailing(names: list[str]) -> str | None:
    return next((name for name in set(names) if names.count(name) >= LEAST_SHARE * len(names)), None)
