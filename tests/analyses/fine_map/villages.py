"""A tiny study whose human fires start around villages, and whose lightning fires start anywhere."""

import numpy as np
import shapely

from tests.tiny import COLUMNS, ROWS, Tiny, degrees, write_shapes

VILLAGES = np.array([(0.25, 0.75), (1.55, 2.25), (2.85, 0.35), (3.15, 3.65), (4.45, 1.55), (1.95, 1.05)])  # in cells
SCATTER = 0.08  # cells


def village_study(folder) -> Tiny:
    """The boundary cuts off the north-west corner."""
    tiny = Tiny(folder)
    random = np.random.default_rng(7)
    boundary = shapely.Polygon([(0, 0), (COLUMNS, 0), (COLUMNS, ROWS), (0.83, ROWS), (0, 3.17)])
    write_shapes(folder / "boundary.gpkg", [boundary])
    write_shapes(folder / "villages.gpkg", shapely.points(VILLAGES))
    is_human = tiny.fires["cause"] == "H"
    places = random.normal(random.choice(VILLAGES, is_human.sum()), SCATTER)
    tiny.fires.loc[is_human, ["lon", "lat"]] = np.column_stack(degrees(*places.T)).round(5)
    tiny.edit(', "logistic"', "")
    return tiny
