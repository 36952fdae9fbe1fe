"""Writing images of a byte per pixel, each with smaller copies of every second, fourth and further pixel."""

import warnings
from pathlib import Path

import numpy as np
import zarr
from zarr.codecs import BloscCodec

from firemap.geography.pixels import NO_DATA, TILE, Pixels, Window, tiles
from firemap.names import VARIANT
from firemap.threads import in_parallel

GROUP = "pixels"
LAND = f"{VARIANT}land"
OVERVIEW_PIXELS = 500_000  # the smallest copy has at most so many


def boosted_band(cause: str) -> str:
    return f"{VARIANT}boosted {cause}"


def level_counts(levels: np.ndarray) -> np.ndarray:
    """Bands x 256, from bands of bytes. Reading two neighbours as one number halves the passes."""
    counts = np.zeros((len(levels), 256), np.int64)
    for own, band in zip(counts, levels, strict=True):
        flat = np.ascontiguousarray(band).ravel()
        pairs = np.bincount(flat[: len(flat) // 2 * 2].view(np.uint16), minlength=65536).reshape(256, 256)
        own += pairs.sum(axis=0) + pairs.sum(axis=1) + np.bincount(flat[len(flat) // 2 * 2 :], minlength=256)
    return counts


class BandWriter:
    """Different threads may write different tiles or bands."""

    def __init__(self, folder: Path, pixels: Pixels, names: list[str]) -> None:
        self.path, self.pixels, self.names = folder / f"{GROUP}.zarr", pixels, names
        group = zarr.create_group(self.path, zarr_format=3, attributes={"bands": names, "crs": pixels.crs})
        steps = [2**power for power in range(pixels.step_for(OVERVIEW_PIXELS).bit_length())]
        self.arrays = {
            step: group.create_array(
                f"every_{step}",
                shape=(len(names), *pixels.shape_at(step)),
                chunks=(1, TILE, TILE),
                dtype="uint8",
                fill_value=NO_DATA,
                compressors=BloscCodec(cname="zstd", clevel=1, shuffle="noshuffle"),
                dimension_names=("band", f"row_{step}", f"column_{step}"),
            )
            for step in steps
        }

    def write(self, name: str, window: Window, levels: np.ndarray) -> None:
        self.arrays[1][self.names.index(name), *window.slices] = levels

    def read(self, name: str, window: Window) -> np.ndarray:
        return np.asarray(self.arrays[1][self.names.index(name), *window.slices])

    def land(self, window: Window) -> np.ndarray:
        return self.read(LAND, window)

    def overview(self, name: str, step: int) -> np.ndarray:
        return np.asarray(self.arrays[step][self.names.index(name)])

    def reduce(self, names: list[str]) -> None:
        """Make the smaller copies of finished bands."""

        def halve(band: int) -> None:
            for step, array in list(self.arrays.items())[1:]:
                for window in tiles(*self.pixels.shape_at(step)):
                    doubled = Window(*(2 * number for number in window))
                    array[band, *window.slices] = np.asarray(self.arrays[step // 2][band, *doubled.slices])[::2, ::2]

        in_parallel(halve, map(self.names.index, names))

    def close(self) -> None:
        with warnings.catch_warnings(action="ignore"):
            zarr.consolidate_metadata(self.path)
