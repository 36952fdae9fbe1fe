"""A study with built-in layers. The tiny study lies in the mountains of British Columbia."""

import numpy as np
import pytest
import tomlkit

from firemap.errors import InputError
from firemap.sources.reading import read_sources
from firemap.study import default_layers, load_study
from firemap.ui.text import credit
from firemap.world import CREDITS
from firemap.world.heights import heights
from tests.tiny import CELL, COLUMNS, ROWS, write_raster

DEFAULT_LAYERS = tomlkit.dumps({"layers": default_layers()})


def sources_of(tiny):
    path = tiny.write()
    return read_sources(load_study(path), path, tiny.folder)


def test_they_serve_every_analysis_and_are_credited(tiny):
    tiny.edit('name = "Tiny"', 'name = "Tiny"\ncredit = "Fires: invented."')
    tiny.text += f'[burned_area]\n[susceptibility]\ndem = "elevation"\nterrain = ["slope"]\n{DEFAULT_LAYERS}'
    results = tiny.build()
    factors = results.manifest["susceptibility"]["layers"]
    assert factors == ["towns", "population", "elevation", "slope", "ruggedness", "water"]
    cells = results.table("cells")
    assert np.corrcoef(cells["elevation"], heights(cells["lon"], cells["lat"]))[0, 1] > 0.95
    assert credit(results.study) == " ".join(
        ["Fires: invented.", CREDITS["towns"], CREDITS["heights"], CREDITS["land"]]
    )


@pytest.mark.parametrize(("lapse", "is_used"), [(-6.5, True), (0, False), (6.5, False)])
def test_the_weather_takes_built_in_heights_only_where_they_help(tiny, lapse, is_used):
    tiny.use_fire_weather(months=[5, 6])
    height_km = heights(tiny.weather["lon"], tiny.weather["lat"]) / 1000
    tiny.weather["temp"] += lapse * (height_km - height_km.mean())
    tiny.text += DEFAULT_LAYERS
    sources = sources_of(tiny)
    assert sources.weather.series["temp"].method.lapse == pytest.approx(lapse if is_used else 0, abs=0.5)
    assert ("Temperature is interpolated with the built-in heights." in sources.audit.notes) == is_used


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
