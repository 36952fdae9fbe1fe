"""What the page calls each setting. The controls and the messages both take their names from here."""

from dataclasses import dataclass

from firemap.inputs import uploads

MORE_FILES = "More files"
BUILD_AS_NEW = "Build as a new study"


@dataclass(frozen=True)
class Slot:
    """A place to upload to."""

    label: str
    hint: str
    endings: tuple[str, ...]
    several: bool = False


MAIN_SLOTS = {
    "fires.path": Slot("Fires", ": a row for each", uploads.ENDINGS, several=True),
    "weather.path": Slot("Weather", " (optional)", uploads.ENDINGS + uploads.GRIDS, several=True),
    "region.boundary": Slot("Boundary", " (optional)", uploads.MAP_ENDINGS),
}
MORE_SLOTS = {
    "region.zones.path": Slot("Zones", "", uploads.MAP_ENDINGS),
    "weather.places.path": Slot("Stations’ positions", ", if the weather has none", uploads.ENDINGS),
    "fires.places.path": Slot("Places’ positions", ", if the fires have none", uploads.ENDINGS),
}
LAYERS = "Map layers"
LAYER_SLOT = Slot(
    "Further layers",
    " (optional): GeoTIFFs, maps, or tables of points",
    uploads.RASTERS + uploads.ENDINGS,
    several=True,
)
# By key of a layer
LAYER = {
    "name": "Layer’s name",
    "measure": "Use it as",
    "columns.lat": "Points’ latitude or y",
    "columns.lon": "Points’ longitude or x",
    "crs": "Points’ projection",
}
_PLACED = {"lat": "Latitude or y", "lon": "Longitude or x"}
_DATE = "Date, or year, month and day"
# By table and role
COLUMNS = {
    "fires": {"date": _DATE, **_PLACED, "size": "Size", "cause": "Cause", "place": "Place", "id": "Id"}
    | {"reported": "Date of report"},
    "weather": {"date": _DATE, "time": "Time", **_PLACED, "station": "Station"}
    | {"temp": "Temperature", "rh": "Humidity", "wind": "Wind", "rain": "Rain"},
}
# By key, in either table
HOW_WRITTEN = {
    "date_format": "Form of the dates",
    "crs": "Projection",
    "degrees": "Reading of the positions",
    "encoding": "Encoding",
    "missing": "Codes for no value",
    "most_dropped": "Share of rows that may be faulty",
    "rain_hours": "Hours of rain in one value",
    "running_total": "Rain is a running total",
}
SHEET = "Sheet"
STUDY = {"name": "Name", "timezone": "Time zone", "region.cell_km": "Cell (km)", "region.zones.name": "Zones’ names"}
STUDY |= {
    "region.boundary.where": "Areas to keep",
    "region.zones.column": "Zones from",
    "holidays": "Public holidays",
    "fires.skip": "Leave out false alarms and prescribed burns",
}
# By table of the study file
ANALYSES = {
    "occurrence": "a briefing, daily maps down to 1 km",
    "susceptibility": "susceptibility with its uncertainty",
    "burned_area": "fire size and large fires",
}
SPANS = {
    "period.season": ("Season from", "Season to"),
    "period.train": ("Train from", "Train to"),
    "period.test": ("Test from", "Test to"),
}
USUAL_CAUSES = ("human", "lightning")


def columns_title(table: str) -> str:
    return f"Columns of the {table}"


def how_written_title(table: str) -> str:
    return f"How the {table} table is written"


def unit(table: str, role: str) -> str:
    return f"{COLUMNS[table][role]} unit"


def causes(cause: str) -> str:
    return f"{cause.capitalize()} causes"


def _directions() -> dict[str, str]:
    found = {setting: f"“{label}”" for setting, label in STUDY.items()}
    found |= {setting: f"“{first}” and “{last}”" for setting, (first, last) in SPANS.items()}
    found["period"] = "the years under “The study”"
    found["fires.causes"] = " and ".join(f"“{causes(cause)}”" for cause in USUAL_CAUSES)
    found["encoding"] = f"“{HOW_WRITTEN['encoding']}”, under how its table is written"
    for setting, slot in MAIN_SLOTS.items():
        found[setting] = f"the files under “{slot.label}”" if slot.several else f"the file under “{slot.label}”"
    for setting, slot in MORE_SLOTS.items():
        found[setting] = found[setting.removesuffix(".path")] = f"“{slot.label}” under “{MORE_FILES}”"
    for table, roles in COLUMNS.items():
        under = f"under “{columns_title(table)}”"
        found[f"{table}.columns"] = f"the choices {under}"
        found[f"{table}.sheet"] = f"“{SHEET}” {under}"
        for role, label in roles.items():
            found[f"{table}.columns.{role}"] = f"“{label}” {under}"
            found[f"{table}.units.{role}"] = f"“{unit(table, role)}” {under}"
        for key, label in HOW_WRITTEN.items():
            found[f"{table}.{key}"] = f"“{label}” under “{how_written_title(table)}”"
    found |= {f"layers.{key}": f"“{label}”" for key, label in LAYER.items()}
    found["layers.sum"] = found["layers.categorical"] = found["layers.measure"]
    # Rows that seem to repeat a station's day may lack its id, their time or its position.
    found["weather.columns.station"] = f"“Station” and “Time” under “{columns_title('weather')}”"
    return found


# By setting: how to find its control
DIRECTIONS = _directions()
