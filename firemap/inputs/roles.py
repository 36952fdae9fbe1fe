"""Which of a sheet's columns has which role, by the study's settings, a preset and the usual names."""

from firemap.inputs import headers, zones
from firemap.inputs.layout import Sheet
from firemap.inputs.presets import site_above, with_preset
from firemap.study.inputs import Source
from firemap.weather.variables import EXTRA

REPORTED_NAMES = "reported_date|date_reported"


def columns_by_role(settings: Source, sheet: Sheet, table: str, required: list[str]) -> dict[str, str]:
    """The date is always required, and so is the position unless something else gives it."""
    settings, preset = with_preset(settings, table, sheet.header)
    wanted = settings.columns.model_dump()
    wanted |= {EXTRA + name: column for name, column in getattr(settings, "extra", {}).items()}
    # These two roles are not looked for under their standard names.
    if not wanted["place"]:
        del wanted["place"]
    time = wanted.pop("time") or _unstated_time(settings, sheet, table)
    if time:
        wanted["time"] = time
    if table == "fires" and not wanted["reported"] and not headers.matches("reported", sheet.header):
        wanted["reported"] = headers.first_of(REPORTED_NAMES, sheet.header)

    required = ["date", *required]
    if settings.places:
        required.append("station" if table == "weather" and "place" not in wanted else "place")
        wanted = {"place": None} | wanted
    elif not settings.position and not site_above(preset, sheet):
        required += ["lat", "lon"]

    columns = headers.find_columns(sheet.name, sheet.header, wanted, required, table)
    for role in ("time", "reported"):
        if role in columns and columns[role] == columns.get("date"):
            del columns[role]
    return columns


def _unstated_time(settings: Source, sheet: Sheet, table: str) -> str | None:
    """A time of day matters for weather, and where a time zone may put a record on another date."""
    humidity = getattr(settings.columns, "rh", None)  # HR is the humidity in French and Spanish
    candidates = [column for column in headers.usual("time", headers.unrepeated(sheet.header)) if column != humidity]
    names_a_zone = any(map(zones.in_header, [*candidates, *headers.usual("date", sheet.header)]))
    if candidates and (table == "weather" or settings.times_in or names_a_zone):
        return candidates[0]
    return None
