"""The country of a position, by way of its time zone, whose borders are far more exact than the map's."""

from functools import cache

from tzfpy import get_tz

from firemap.world.packages import data_file
from firemap.world.sphere import positions
from firemap.world.towns import nearest_towns

# These reach into a second country: northern Vietnam, and Kosovo.
SHARED_ZONES = {"Asia/Bangkok": {"TH", "VN"}, "Europe/Belgrade": {"RS", "XK"}}
NAMES = {"GB": "United Kingdom", "KP": "North Korea", "KR": "South Korea", "XK": "Kosovo"}  # others are tzdata's


def country_at(lon: float, lat: float) -> str | None:
    """Its ISO 3166 alpha-2 code. A country's coastal waters count, and the open sea has none.

    >>> country_at(-8.61, 41.15), country_at(-30, 40)
    ('PT', None)
    """
    [lon], [lat], [is_on_earth] = positions(lon, lat)
    if not is_on_earth:
        return None
    zone = get_tz(lon, lat)
    if zone in SHARED_ZONES:
        country = nearest_towns(lon, lat).loc[0, "country"]
        if country in SHARED_ZONES[zone]:
            return country
    return _country_of_zone().get(zone)


def country_name(code: str) -> str:
    """In English. An unknown code stands for itself.

    >>> country_name("CL")
    'Chile'
    """
    names = dict(_table("iso3166.tab")) | NAMES
    return names.get(code.upper(), code)


@cache
def _country_of_zone() -> dict[str, str]:
    return {zone: country for country, _position, zone, *_ in _table("zone.tab")}


@cache
def _table(name: str) -> list[list[str]]:
    lines = data_file("tzdata", f"zoneinfo/{name}").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
