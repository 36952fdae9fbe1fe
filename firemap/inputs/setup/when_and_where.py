"""Which columns hold the date and the position, in a table of fires or of weather."""

import numpy as np

from firemap.inputs import headers
from firemap.inputs.setup.contents import MOST, Column, Roles, best

# What a date's name says, from the best to the worst for the day on which a fire started
PLAIN, START, DETECTION, REPORT, UNTOLD, LATER = range(6)
DATE_WORDS = ("date", "time", "start", "detection", "report")
LONGEST_USUAL_REPORT_DAYS = 7

AXIS_WORDS = {"lat": ("lat", "north"), "lon": ("lon", "east")}
AXIS_LABELS = {"lat": "latitude", "lon": "longitude"}
HIGHEST_DEGREES = {"lat": 90, "lon": 360}
WIDEST_REGION_DEGREES = 60
_FINE_DEGREES = r"[.,]\d{3}|\d\s*[°º]"


def find_date(roles: Roles) -> None:
    header = [column.title for column in roles.free]
    dated = [column for column in roles.free if column.holds_dates]
    early = [column for column in dated if _stage(column) < LATER]
    fullest = max((column.share_filled for column in early), default=0)
    early = [column for column in early if column.share_filled >= MOST * fullest]
    likeliest = best(early, _date_rank)

    by_name = next(iter(headers.usual_date(header)), [])
    is_named_well = bool(likeliest) and _stage(likeliest[0]) < UNTOLD
    wording = "Which column has the day on which each fire started?"
    if roles.table == "weather":
        wording = "Which column has the date of the readings?"
    if by_name and not is_named_well:
        # If its values are no dates, reading them says how to give their form.
        roles.found["date"] = by_name[0] if len(by_name) == 1 else by_name
    elif likeliest:
        roles.settle("date", likeliest, wording, lambda column: column.dates)
    elif dated:
        roles.ask("date", dated, wording)


def _stage(column: Column) -> int:
    name = column.name
    if name.says("later"):
        return LATER
    for meaning, stage in (("start", START), ("detection", DETECTION), ("report", REPORT)):
        if name.says(meaning):
            return stage
    return PLAIN if name.says("date") and not name.words_beyond("date", "time", "air") else UNTOLD


def _date_rank(column: Column) -> tuple[int, bool, int, bool]:
    is_in_utc = not {"utc", "gmt"}.isdisjoint(headers.words(column.title))
    return _stage(column), column.title != "date", column.name.words_beyond(*DATE_WORDS), is_in_utc


def find_report_date(roles: Roles) -> None:
    """When each fire became known: its report, or else its detection, if that follows its start closely."""
    start = roles.column("date")
    if start is None:
        return
    known = [column for column in roles.free if _stage(column) in (DETECTION, REPORT) and _follows(column, start)]
    likeliest = best(known, lambda column: (_stage(column) != REPORT, column.name.words_beyond(*DATE_WORDS)))
    wording = "Which column has the day on which each fire was reported?"
    roles.settle("reported", likeliest, wording, lambda column: column.dates)


def _follows(column: Column, start: Column) -> bool:
    days_after = (column.dates - start.dates) / np.timedelta64(1, "D")
    days_after = days_after[~np.isnan(days_after)]
    if not (column.holds_dates and len(days_after)):
        return False
    return bool((days_after >= 0).mean() >= MOST and np.median(days_after) <= LONGEST_USUAL_REPORT_DAYS)


def find_position(roles: Roles, is_needed: bool) -> None:
    """`is_needed` is false where something else may give the positions."""
    for role, other_role in (("lat", "lon"), ("lon", "lat")):
        wording = f"Which column has the {AXIS_LABELS[role]}?"
        named = [column for column in roles.free if _names_axis(column, role, other_role)]
        if named:
            roles.settle(role, _best_for_axis(named, role), wording, lambda column: column.degrees)
        elif is_needed:
            fine = [column for column in roles.free if _could_be_degrees(column, role)]
            if len(fine) > 1 or (fine and roles.column(other_role)):
                roles.settle(role, fine, wording, lambda column: column.degrees)


def _names_axis(column: Column, role: str, other_role: str) -> bool:
    name = column.name
    if headers.usual(role, [column.title]):
        return True
    if name.says(*AXIS_WORDS[other_role]) or not name.says(*AXIS_WORDS[role]):
        return False
    # "y" is also Spanish for "and".
    is_plain = name.says(role) or not name.words_beyond(*AXIS_WORDS[role], "coordinate")
    return is_plain and column.mostly(~np.isnan(column.degrees))


def _best_for_axis(columns: list[Column], role: str) -> list[Column]:
    fullest = max(column.share_filled for column in columns)

    def rank(column: Column) -> tuple[bool, ...]:
        return (
            column.title != role,  # a map's shapes give this column
            column.share_filled < fullest / 2,
            not column.name.says(role),
            not column.mostly(column.degrees <= HIGHEST_DEGREES[role]),
            column.name.words_beyond(*AXIS_WORDS[role], "coordinate", "start") > 0,
        )

    return best(columns, rank)


def _could_be_degrees(column: Column, role: str) -> bool:
    if column.name.says("size", "size_unit") or not column.mostly(column.text.str.contains(_FINE_DEGREES).to_numpy()):
        return False
    if not column.mostly(column.degrees <= HIGHEST_DEGREES[role]):
        return False
    low, high = np.nanquantile(column.degrees, [0.05, 0.95])
    return bool(high - low <= WIDEST_REGION_DEGREES)
