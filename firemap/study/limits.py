"""How large a study may be. Both a build and the page that sets one up ask."""

import math

from firemap.errors import InputError

MOST_CELLS = 200_000
MOST_CELL_DAYS = 500_000_000
# A scattered region is still laid out on its whole bounding box, of which this many squares cost as much as a cell.
SQUARES_A_CELL = 25


def require_few_cells(area_m2: float, bounds: tuple[float, float, float, float], cell_m: float) -> None:
    west, south, east, north = (edge / cell_m for edge in bounds)
    squares = (math.ceil(east) - math.floor(west)) * (math.ceil(north) - math.floor(south))
    cell_count = max(area_m2 / cell_m**2, squares / SQUARES_A_CELL)
    if cell_count > MOST_CELLS:
        raise InputError(
            f"The region needs about {cell_count:,.0f} cells; the limit is {MOST_CELLS:,}.",
            setting="region.cell_km",
            action="Raise",
            remedy="Raise region.cell_km.",
        )


def require_few_cell_days(cells: int, days: int) -> None:
    if cells * days > MOST_CELL_DAYS:
        raise InputError(
            f"the study has {cells * days:,} cell-days; the limit is {MOST_CELL_DAYS:,}.",
            setting="region.cell_km",
            action="Raise",
            remedy="Raise region.cell_km, or use fewer seasons.",
        )
