"""What makes a layer unfit for a region, for a build and for the form that comes before it."""

import numpy as np
import shapely

from firemap.errors import InputError
from firemap.inputs.maps import MapLayer

MOST_CLASSES = 250
FARTHEST_LAYER_KM = 1000


def nothing_in_region(layer: MapLayer) -> InputError:
    return InputError(
        f"layer {layer.settings.name!r} has nothing in the region.",
        file=layer.paths[0],
        remedy="Check its CRS, or remove it.",
    )


def limit_classes(layer: MapLayer, count: int) -> None:
    if count > MOST_CLASSES:
        raise InputError(
            f"layer {layer.settings.name!r} has {count:,} classes; the limit is {MOST_CLASSES}.",
            file=layer.paths[0],
            setting="layers.categorical",
            remedy="If its values are measurements, set categorical = false.",
        )


def require_near(layer: MapLayer, region: shapely.Geometry) -> None:
    """Distances to shapes on another continent would pass for a gentle trend across the region."""
    if layer.kind == "raster":
        return
    nearest_km = layer.features.envelope.distance(region.envelope).min() / 1000
    if np.isnan(nearest_km) or nearest_km > FARTHEST_LAYER_KM:
        raise InputError(
            f"layer {layer.settings.name!r} has nothing within {FARTHEST_LAYER_KM:,} km of the region.",
            file=layer.paths[0],
            remedy="Check its CRS and the order of its coordinates, or remove it.",
        )
