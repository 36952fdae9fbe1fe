"""Further layers in a draft, without a browser."""

import io

import numpy as np
import pytest
import rasterio
import shapely

from firemap.inputs.setup import saving
from firemap.store.workspace import Job
from firemap.study import load_study
from tests.inputs.test_setting_up import draft, proposed  # noqa: F401
from tests.tiny import write_raster, write_shapes

HEIGHTS = np.add.outer(np.arange(40.0), np.arange(50.0)) * 10.5


@pytest.fixture
def form(request):
    return request.getfixturevalue("draft")


def add(form, *paths):
    return [error.problem for error in form.add_layers([(path.name, io.BytesIO(path.read_bytes())) for path in paths])]


def test_a_files_first_use_follows_from_its_name_and_values(form, tmp_path):
    write_raster(tmp_path / "MDT_25.tif", HEIGHTS, 1000)
    write_raster(tmp_path / "cover.tif", HEIGHTS // 1 % 5, 1000)
    write_raster(tmp_path / "dem_aspect.tif", HEIGHTS % 360, 1000)
    write_shapes(tmp_path / "cover.gpkg", shapely.points([1, 2], [1, 2]), Población=[10, 20])
    assert not add(form, *(tmp_path / name for name in ("MDT_25.tif", "cover.tif", "dem_aspect.tif", "cover.gpkg")))
    assert [{key: layer[key] for key in layer if key != "path"} for layer in form.layers] == [
        {"name": "elevation"},
        {"name": "cover", "categorical": True},
        {"name": "dem aspect", "measure": "direction"},
        {"name": "cover 2", "sum": "Población"},
    ]
    form.change_layer("cover 2", {"name": "cover"})
    assert form.layers[-1]["name"] == "cover 2"


def test_a_raster_that_is_none_or_has_no_place_or_names_another_file_is_not_added(form, tmp_path):
    (tmp_path / "text.tif").write_text("1,2,3")
    write_raster(tmp_path / "nowhere.tif", HEIGHTS, 1000, crs=None)
    write_raster(tmp_path / "linked.tif", HEIGHTS, 1000)
    with rasterio.open(tmp_path / "linked.tif", "r+") as raster:
        raster.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(tmp_path / "nowhere.tif"))
    not_tiff, no_crs, linked = add(form, *(tmp_path / name for name in ("text.tif", "nowhere.tif", "linked.tif")))
    assert "not what its ending" in not_tiff
    assert "no coordinate reference system" in no_crs
    assert "refers to other files" in linked
    assert not form.layers
    assert not list(form.folder.glob("files/layer-*"))


def test_the_built_in_heights_give_way_to_the_users_and_come_back(form, tmp_path):
    def heights_in(job):
        return [layer.builtin for layer in load_study(job.study).layers if layer.name == "elevation"]

    write_raster(tmp_path / "dem.tif", HEIGHTS, 1000)
    add(form, tmp_path / "dem.tif")
    saving.save(form, proposed(form), job := Job.new("Hills"))
    assert heights_in(job) == [None]
    edit = saving.reopen(job)
    edit.remove_layer("elevation")
    saving.save(edit, proposed(edit), job)
    assert heights_in(job) == ["elevation"]
    assert not list(job.folder.glob("files/layer-*"))
