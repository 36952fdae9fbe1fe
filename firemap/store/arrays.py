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
COMPACT_BITS = 4  # the binary places that a compact study keeps of a probability
FLOAT32_BITS = 23  # the binary places of a float32
MAP_CHUNKS = {"date": 128, "cell": 8192, "cause": 1, "part": 1}
ZSTD_LEVEL = 3
COMPACT_ZSTD_LEVEL = 9


class ArrayWriter:
    def __init__(self, group: zarr.Group, compact: bool) -> None:
        self.group = group
        self.sizes = {name: array.shape[0] for name, array in group.arrays() if array.ndim == 1}
        self._zstd_level = COMPACT_ZSTD_LEVEL if compact else ZSTD_LEVEL

    def create(self, name: str, dims: tuple[str, ...], dtype: Any = "float32", **attributes: Any) -> zarr.Array:
        """An array to fill in parts. Floats that are never written read as NaN, and take no space."""
        return self.group.create_array(
            name,
            shape=[self.sizes[dim] for dim in dims],
            dtype=dtype,
            chunks=self._chunks(dims),
            fill_value=np.nan if np.dtype(dtype).kind == "f" else None,
            compressors=BloscCodec(cname="zstd", clevel=self._zstd_level, shuffle="shuffle"),
            dimension_names=dims,
            attributes=attributes,
        )

    def _chunks(self, dims: tuple[str, ...]) -> tuple[int, ...]:
        """Maps are cut up. Any other array is one chunk."""
        is_of_maps = len(dims) > 1 and "cell" in dims
        chunks = []
        for dim in dims:
            length = self.sizes[dim]
            if is_of_maps and dim in MAP_CHUNKS:
                length = min(length, MAP_CHUNKS[dim])
            chunks.append(max(1, length))
        return tuple(chunks)

    def put(self, name: str, dims: tuple[str, ...], values: np.ndarray, **attributes: Any) -> None:
        """Write a whole array. Dates are stored as the CF conventions have them."""
        if np.issubdtype(values.dtype, np.datetime64):
            values = values.astype("datetime64[D]").astype("int32")
            attributes |= {"units": "days since 1970-01-01", "calendar": "proleptic_gregorian"}
        is_text = values.dtype.kind in "UO"
        array = self.create(name, dims, str if is_text else values.dtype, **attributes)
        array[...] = values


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
    write_index(path)


def write_index(path: Path) -> None:
    """xarray warns without this index of a group's arrays, and zarr warns that it is not yet in the specification."""
    with warnings.catch_warnings(action="ignore"):
        zarr.consolidate_metadata(path)


def keep_bits(values: np.ndarray, bits: int) -> np.ndarray:
    """Round float32 values to `bits` binary places after the leading digit, so that they compress.

    >>> keep_bits(np.array([1.3, 0.1]), 2).tolist()
    [1.25, 0.09375]
    """
    dropped_bits = FLOAT32_BITS - bits
    bit_patterns = np.ascontiguousarray(values, np.float32).view(np.uint32)
    half_a_step = np.uint32(1 << (dropped_bits - 1))
    rounded = (bit_patterns + half_a_step) >> dropped_bits << dropped_bits
    return rounded.view(np.float32)
