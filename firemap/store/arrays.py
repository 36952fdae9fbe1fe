"""Writing Zarr groups that plain `xarray.open_zarr` reads."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import BloscCodec

PROBABILITY = "probability of at least one fire"
COMPACT_BITS = 4
CHUNKS = {"date": 128, "cell": 8192, "cause": 1, "part": 1}


class ArrayWriter:
    def __init__(self, group: zarr.Group, compact: bool) -> None:
        self.group, self.effort = group, 9 if compact else 3
        self.sizes = {name: array.shape[0] for name, array in group.arrays() if array.ndim == 1}

    def create(self, name: str, dims: tuple[str, ...], dtype: Any = "float32", **attributes: Any) -> zarr.Array:
        """An array to fill in parts. Floats that are never written read as NaN, and take no space."""
        shape = [self.sizes[dim] for dim in dims]
        largest = CHUNKS if len(dims) > 1 and "cell" in dims else {}
        return self.group.create_array(
            name,
            shape=shape,
            dtype=dtype,
            chunks=tuple(max(1, min(n, largest.get(dim, n))) for dim, n in zip(dims, shape, strict=True)),
            fill_value=np.nan if np.dtype(dtype).kind == "f" else None,
            compressors=BloscCodec(cname="zstd", clevel=self.effort, shuffle="shuffle"),
            dimension_names=dims,
            attributes=attributes,
        )

    def put(self, name: str, dims: tuple[str, ...], values: np.ndarray, **attributes: Any) -> None:
        if values.dtype.kind == "M":
            values = values.astype("datetime64[D]").astype("int32")
            attributes |= {"units": "days since 1970-01-01", "calendar": "proleptic_gregorian"}
        self.create(name, dims, str if values.dtype.kind in "UO" else values.dtype, **attributes)[...] = values


@contextmanager
def writing_arrays(path: Path, coordinates: dict[str, np.ndarray], compact: bool = False) -> Iterator[ArrayWriter]:
    zarr.create_group(path, zarr_format=3)
    with changing_arrays(path, compact) as writer:
        for name, values in coordinates.items():
            writer.sizes[name] = len(values)
            writer.put(name, (name,), values)
        yield writer


@contextmanager
def changing_arrays(path: Path, compact: bool = False) -> Iterator[ArrayWriter]:
    yield ArrayWriter(zarr.open_group(path, mode="r+", zarr_format=3, use_consolidated=False), compact)
    # xarray warns without this index, and zarr warns that it is not yet in the specification.
    with warnings.catch_warnings(action="ignore"):
        zarr.consolidate_metadata(path)


def keep_bits(values: np.ndarray, bits: int) -> np.ndarray:
    """Round float32 values to `bits` binary places after the leading digit, so that they compress."""
    dropped = 23 - bits
    raw = np.ascontiguousarray(values, np.float32).view(np.uint32)
    return ((raw + np.uint32(1 << (dropped - 1))) >> dropped << dropped).view(np.float32)
