"""The fires of some results, on the pixels."""

import numpy as np
import pandas as pd
from pyproj import Transformer

from firemap.analyses.fine_map.models import positions
from firemap.analyses.fine_map.models.layout import Layout

METRES_A_KM = 1000


def located(fires: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """With each fire's `row`, `column` and `place`, the rounding of its position, and the date it is `known_on`."""
    pixels = layout.pixels
    lon, lat = fires[["lon", "lat"]].to_numpy().T
    x, y = Transformer.from_crs(4326, pixels.crs, always_xy=True).transform(lon, lat)
    row = (pixels.north - y) / pixels.size
    column = (x - pixels.west) / pixels.size
    step_km = positions.rounding_km(lon, lat)
    report_dates = fires[["date", "reported"]].max(axis=1) if "reported" in fires else fires["date"]
    return fires[["day", "cell", "cause"]].assign(
        row=row,
        column=column,
        place=layout.place_of(fires["cell"].to_numpy(), row, column),
        step_km=step_km,
        blur=step_km * METRES_A_KM / pixels.size / 2,  # wide enough to smooth the lattice away
        known_on=report_dates,
    )


def credence(fires: pd.DataFrame, layout: Layout, record: pd.DataFrame | None = None) -> np.ndarray:
    """Of `located` fires, judged against a `record` of earlier ones, or else against each other."""

    def points_km(table: pd.DataFrame) -> np.ndarray:
        return table[["row", "column"]].to_numpy() * layout.pixels.size / METRES_A_KM

    order = np.argsort(fires["known_on"].to_numpy(), kind="stable")
    in_order = fires.iloc[order]
    record_km = points_km(fires if record is None else record)
    judged = np.empty(len(fires), np.float32)
    step_km = in_order["step_km"].to_numpy()
    cause = in_order["cause"].to_numpy()
    judged[order] = positions.credence(points_km(in_order), step_km, cause, record_km, is_in_record=record is None)
    return judged
