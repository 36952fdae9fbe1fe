import io

import pytest
from PIL import Image

import firemap
from firemap.inputs.files import Files
from firemap.operations.briefing.logo import read_logo

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 20 10">{}</svg>'
GREEN_HALF = '<rect width="10" height="10" fill="#008000"/>'


def stored(folder, name):
    return Image.open(io.BytesIO(read_logo(name, Files(folder))))


@pytest.mark.parametrize(("name", "mode"), [("logo.png", "P"), ("logo.JPG", "RGB"), ("print.jpg", "CMYK")])
def test_a_picture_is_made_small_and_keeps_its_shape_and_colour(tmp_path, name, mode):
    Image.new("RGB", (1000, 500), "red").convert(mode).save(tmp_path / name)
    logo = stored(tmp_path, name)
    assert logo.size == (480, 240)
    assert logo.getpixel((9, 9)) == pytest.approx((255, 0, 0, 255), abs=3)


def test_an_svg_is_drawn_without_its_scripts_or_other_files(tmp_path):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "other.png")
    other_file = f'<image x="10" width="10" height="10" xlink:href="{(tmp_path / "other.png").as_uri()}"/>'
    (tmp_path / "logo.svg").write_text(SVG.format(f"<script>alert(1)</script>{GREEN_HALF}{other_file}"))
    logo = stored(tmp_path, "logo.svg")
    assert (logo.format, logo.size) == ("PNG", (240, 240))
    assert [colour for _, colour in logo.getcolors()] == [(0, 128, 0, 255)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"%PDF-1.7", "not a whole PNG, JPEG or SVG"),
        (b"", "not a whole PNG, JPEG or SVG"),
        (SVG.format("").encode(), "nothing shows"),
        (bytes(2_000_001), "up to 2 MB"),
    ],
    ids=["pdf", "empty", "blank", "large"],
)
def test_what_is_no_logo_is_refused(tmp_path, content, words):
    (tmp_path / "logo.png").write_bytes(content)
    with pytest.raises(firemap.InputError, match=words):
        stored(tmp_path, "logo.png")


def test_too_many_pixels_are_refused_before_they_are_read(tmp_path):
    Image.new("1", (6000, 5000)).save(tmp_path / "logo.png")
    with pytest.raises(firemap.InputError, match="25 million pixels"):
        stored(tmp_path, "logo.png")


@pytest.mark.parametrize(
    ("setting", "words"),
    [('logo = "gone.png"', "no such file"), ('site = "javascript:alert(1)"', "must be a web address")],
)
def test_check_finds_a_wrong_setting(tiny, setting, words):
    tiny.text += f"[briefing]\n{setting}"
    with pytest.raises(firemap.InputError, match=words):
        firemap.check_study(tiny.write())
