"""What the producers of gridded weather call things. A weather variable's own names are in its row of the table."""

from firemap.weather.variables import READINGS, UPPER_AIR, further_readings, weather_variable

# By role, the likeliest first: the producers' own names, and CF's standard names.
OTHER_NAMES = {
    "dew": ("d2m", "2d", "tdps", "dew_point_temperature", "2m_dewpoint_temperature"),
    "east": ("u10", "10u", "uas", "eastward_wind", "10m_u_component_of_wind"),
    "north": ("v10", "10v", "vas", "northward_wind", "10m_v_component_of_wind"),
    "lat": ("lat", "latitude", "nav_lat", "xlat"),
    "lon": ("lon", "longitude", "nav_lon", "xlong"),
}
PART_OF = {"dew": "rh", "east": "wind", "north": "wind"}  # the reading that each helps to give
UNIT_KIND_OF_PART = {"dew": "temp", "east": "wind", "north": "wind"}

# What these hold in a file with one value a day, unless its `cell_methods` say otherwise.
DAILY_STATISTICS = {
    "max": ("tasmax", "tmax", "tx", "tmmx", "mx2t"),
    "min": ("hursmin", "rmin"),
    "mean": ("tas", "tg", "hurs", "hu", "sfcwind", "vs", "fg", "uas", "vas", "tdps"),
}

ECMWF_INSTANTS = (
    *("t2m", "2t", "2m_temperature", "d2m", "2d", "2m_dewpoint_temperature", "r2"),
    *("u10", "10u", "v10", "10v", "si10"),
)
ECMWF_RAIN = ("tp", "total_precipitation")  # an hour's in ERA5, and a total from 00 UTC in ERA5-Land
ERA5_LAND_STEP_DEGREES = 0.1


def names_by_role() -> dict[str, tuple[str, ...]]:
    """All that is looked for in a grid, in small letters."""
    names = {}
    for role in (*READINGS, "temp_min", *UPPER_AIR, *further_readings()):
        variable = weather_variable(role)
        others = variable.grid_names or variable.usual_names
        names[role] = (role, *(name.casefold().replace(" ", "_") for name in others))
    return names | OTHER_NAMES


def reading_of(role: str) -> str:
    return PART_OF.get(role, role)


def unit_kind_of(role: str) -> str:
    return UNIT_KIND_OF_PART.get(role) or weather_variable(role).unit_kind or role
