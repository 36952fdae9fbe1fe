"""A study with built-in layers. The tiny study lies in the mountains of British Columbia."""

import numpy as np
import pytest
import tomlkit

from firemap.errors import InputError
from firemap.sources.reading import read_sources
from firemap.study import default_layers, load_study
from firemap.world.heights import heights
from tests.tiny import CELL, COLUMNS, ROWS, write_raster

DEFAULT_LAYERS = tomlkit.dumps({"layers": default_layers()})


def sources_of(tiny):
    path = tiny.write()
    return read_sources(load_study(path), path, tiny.folder)


def test_they_serve_every_analysis(tiny):
    tiny.text += f'[burned_area]\n[susceptibility]\ndem = "elevation"\nterrain = ["slope"]\n{DEFAULT_LAYERS}'
    results = tiny.build()
    factors = results.manifest["susceptibility"]["layers"]
    assert factors == ["towns", "population", "elevation", "slope", "ruggedness", "water"]
    cells = results.table("cells")
    assert np.corrcoef(cells["elevation"], heights(cells["lon"], cells["lat"]))[0, 1] > 0.95


@pytest.mark.parametrize("name", ["elevation", "DEM"])
def test_a_users_heights_outrank_the_built_in_ones(tiny, name):
    write_raster(tiny.folder / "dem.tif", np.full((ROWS, COLUMNS), 77, np.float32), CELL)
    tiny.text += f'[susceptibility]\ndem = "elevation"\n{DEFAULT_LAYERS}\n[[layers]]\nname = "{name}"\npath = "dem.tif"'
    assert sources_of(tiny).study_weather.terrain.heights == pytest.approx(77)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "either a path"),
        ('builtin = "towns"\npath = "towns.gpkg"', "either a path"),
        ('builtin = "forest"', "ruggedness"),
        ('builtin = "water"\ncategorical = true', "categorical is for a layer from a file"),
    ],
)
def test_a_layer_has_one_origin(tiny, table, message):
    tiny.text += f'[[layers]]\nname = "mine"\n{table}'
    with pytest.raises(InputError, match=message):
        load_study(tiny.write())
