"""Rasters often mark no data with one of the usual codes, and lose the tag that says so, or have two such codes."""

from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import rasterio
from rasterio.dtypes import dtype_rev, typename_fwd

NEVER_MEASURED = (-9999, -99999, -999999, -32767, -32768, -2147483647, -2147483648, 4294967295)
LARGEST_MEASURE = 1e30
# These may be true depths, heights or counts. They are codes where they stand well apart from all other values.
SOMETIMES_MEASURED = (-99, -99.9, -128, -999, -999.9, -8888, 255, 999, 9999, 32767, 65535, 99999, 2147483647)
APART_SHARE = 0.3  # of the code
SAMPLE_SIDE = 4000  # pixels; a larger raster is thinned to this


def codes_among(values: np.ndarray) -> list[float]:
    """The no-data codes, peeled off the two ends of the values' range.

    >>> codes_among(np.array([-9999.0, 120.0, 340.0, 32767.0]))
    [-9999.0, 32767.0]
    """
    values = values[np.isfinite(values)]
    codes = []
    while values.size:
        extremes = (values.min(), values.max())
        code = next((extreme for extreme in extremes if _is_code(extreme, values)), None)
        if code is None:
            break
        codes.append(float(code))
        values = values[values != code]
    return codes


def _is_code(extreme: np.generic, values: np.ndarray) -> bool:
    """Whether the lowest or the highest of the values is one."""
    number = float(extreme)
    if number in NEVER_MEASURED or abs(number) > LARGEST_MEASURE:
        return True
    if not np.isclose(number, SOMETIMES_MEASURED, rtol=1e-7).any():
        return False
    others = values[values != extreme]
    if not others.size:
        return False
    lowest = float(others.min())
    highest = float(others.max())
    # A mask that holds 0 and 255 alone has no other values for 255 to stand apart from.
    if number == 255 and lowest == highest:
        return False
    gap = lowest - number if number < 0 else number - highest
    return gap > APART_SHARE * abs(number)


def codes_in_file(path: Path) -> list[float]:
    """Other than the one that it declares."""
    status = path.stat()
    return _codes_in_file(path, status.st_mtime_ns, status.st_size)


@lru_cache(64)
def _codes_in_file(path: Path, modified: int, size: int) -> list[float]:
    """`modified` and `size` only keep the cache from answering for a file that has changed."""
    with rasterio.open(path) as raster:
        sample_shape = tuple(min(side, SAMPLE_SIDE) for side in raster.shape)
        sample = raster.read(1, out_shape=sample_shape)
        if raster.nodata is not None:
            sample = sample[sample != raster.nodata]
        return codes_among(sample)


def without_code(raster: rasterio.DatasetReader, code: float) -> bytes:
    """A GDAL virtual raster of the first band, in which a code reads as no data."""

    def add(parent: ElementTree.Element, tag: str, text: object = "", **attributes: str) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag, attributes)
        element.text = str(text)
        return element

    dataset = ElementTree.Element("VRTDataset", rasterXSize=str(raster.width), rasterYSize=str(raster.height))
    add(dataset, "SRS", raster.crs.to_wkt())
    add(dataset, "GeoTransform", ",".join(map(repr, raster.transform.to_gdal())))
    band = add(dataset, "VRTRasterBand", dataType=typename_fwd[dtype_rev[raster.dtypes[0]]], band="1")
    add(band, "NoDataValue", code if raster.nodata is None else raster.nodata)
    add(band, "Scale", raster.scales[0])
    add(band, "Offset", raster.offsets[0])
    source = add(band, "ComplexSource")
    add(source, "SourceFilename", raster.name, relativeToVRT="0")
    add(source, "SourceBand", 1)
    add(source, "NODATA", code)
    return ElementTree.tostring(dataset)
