"""Writing images of a byte per pixel, each with smaller copies of every second, fourth and further pixel."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import zarr
from zarr.codecs import BloscCodec

from firemap.geography.pixels import NO_DATA, TILE, Pixels, Window, tiles
from firemap.names import VARIANT
from firemap.store.arrays import write_index
from firemap.threads import in_parallel

GROUP = "pixels"
LAND = f"{VARIANT}land"
OVERVIEW_PIXELS = 500_000  # the smallest copy has at most so many
LEVELS = 256  # of a byte


def boosted_band(cause: str) -> str:
    return f"{VARIANT}boosted {cause}"


def level_counts(levels: np.ndarray) -> np.ndarray:
    """How many pixels have each level, as bands x 256, from bands of bytes.

    >>> level_counts(np.array([[0, 2, 2]], np.uint8))[0, :3].tolist()
    [1, 0, 2]
    """
    counts = np.zeros((len(levels), LEVELS), np.int64)
    for number, band in enumerate(levels):
        pixels = np.ascontiguousarray(band).ravel()
        paired = len(pixels) - len(pixels) % 2
        # Reading two neighbours as one number halves the work.
        by_pair = np.bincount(pixels[:paired].view(np.uint16), minlength=LEVELS**2).reshape(LEVELS, LEVELS)
        left_over = np.bincount(pixels[paired:], minlength=LEVELS)
        counts[number] = by_pair.sum(axis=0) + by_pair.sum(axis=1) + left_over
    return counts


class BandWriter:
    """Different threads may write different tiles or bands."""

    def __init__(self, folder: Path, pixels: Pixels, names: list[str]) -> None:
        self.path = folder / f"{GROUP}.zarr"
        self.pixels = pixels
        self.names = names
        group = zarr.create_group(self.path, zarr_format=3, attributes={"bands": names, "crs": pixels.crs})
        widest_step = pixels.step_for(OVERVIEW_PIXELS)
        steps = [2**power for power in range(widest_step.bit_length())]
        self.arrays = {step: self._create(group, step) for step in steps}

    def _create(self, group: zarr.Group, step: int) -> zarr.Array:
        return group.create_array(
            f"every_{step}",
            shape=(len(self.names), *self.pixels.shape_at(step)),
            chunks=(1, TILE, TILE),
            dtype="uint8",
            fill_value=NO_DATA,
            compressors=BloscCodec(cname="zstd", clevel=1, shuffle="noshuffle"),
            dimension_names=("band", f"row_{step}", f"column_{step}"),
        )

    @property
    def _full_size(self) -> zarr.Array:
        return self.arrays[1]

    def write(self, name: str, window: Window, levels: np.ndarray) -> None:
        self._full_size[self.names.index(name), *window.slices] = levels

    def read(self, name: str, window: Window) -> np.ndarray:
        return np.asarray(self._full_size[self.names.index(name), *window.slices])

    def land(self, window: Window) -> np.ndarray:
        return self.read(LAND, window)

    def overview(self, name: str, step: int) -> np.ndarray:
        return np.asarray(self.arrays[step][self.names.index(name)])

    def reduce(self, names: list[str]) -> None:
        """Make the smaller copies of finished bands."""
        in_parallel(self._reduce_band, map(self.names.index, names))

    def _reduce_band(self, band: int) -> None:
        for finer_step, step in pairwise(self.arrays):
            for window in tiles(*self.pixels.shape_at(step)):
                finer_window = Window(*(2 * edge for edge in window))
                finer = np.asarray(self.arrays[finer_step][band, *finer_window.slices])
                self.arrays[step][band, *window.slices] = finer[::2, ::2]

    def close(self) -> None:
        write_index(self.path)
